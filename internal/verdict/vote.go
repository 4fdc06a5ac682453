package verdict

import (
	"math"

	"github.com/ruletrial/ruletrial/internal/config"
)

// Improvement is a claim about cases, so the case is the unit. Each votes for the side
// that won more of its first VoteTrials trials, and a margin of two or more counts
// double. Every case has the same number of trials in the vote, because rerunning
// only the losers would favour the new text.

// votes counts cases by their side and weight.
type votes struct{ single, double Tally }

func (c *confirmation) votes(trials int) (v votes) {
	for _, rec := range c.records {
		if len(rec.done) < trials || rec.twin {
			continue
		}
		var t Tally
		for _, trial := range rec.done[:trials] {
			t.Add(trial.Outcome)
		}
		switch margin := t.Wins - t.Losses; {
		case margin >= 2:
			v.double.Wins++
		case margin == 1:
			v.single.Wins++
		case margin == -1:
			v.single.Losses++
		case margin <= -2:
			v.double.Losses++
		}
	}
	return v
}

// chance is the exact probability of a vote at least this good if every case were as
// likely to vote the other way: a sign-flip test.
func (v votes) chance() float64 {
	singles, doubles := v.single.Total(), v.double.Total()
	atLeast := make([]float64, singles+2)
	for k := singles; k >= 0; k-- {
		atLeast[k] = atLeast[k+1] + heads(singles, k)
	}
	score, p := v.single.Wins+2*v.double.Wins, 0.0
	for k := range doubles + 1 {
		p += heads(doubles, k) * atLeast[min(max(score-2*k, 0), singles+1)]
	}
	return p
}

// heads is the probability of exactly k heads in n tosses of a fair coin.
func heads(n, k int) float64 {
	logFactorial := func(n int) float64 {
		v, _ := math.Lgamma(float64(n + 1))
		return v
	}
	return math.Exp(logFactorial(n) - logFactorial(k) - logFactorial(n-k) - float64(n)*math.Ln2)
}

// pooledShare is the part of alpha that rule 2 keeps for the vote across targets.
const pooledShare = 2.0 / 3

// voteLimit is one over the chance with which one target may be called an improvement wrongly.
func (r Rule) voteLimit() float64 {
	if r.Graded() && r.Targets > 1 {
		return r.limit() / (1 - pooledShare)
	}
	return r.limit()
}

// PooledVote takes the vote of several targets' cases on their first round,
// and reports whether it shows an improvement.
func (r Rule) PooledVote(cases []Case) (Tally, bool) {
	v := r.focused(cases, &Decision{}).ballot().votes(r.Repeats)
	all := v.single.plus(v.double)
	return all, r.Graded() && r.Targets > 1 && all.Wins >= r.MinWins && v.chance() <= pooledShare*r.Alpha
}

// MostlyMuddled reports whether the judge gave no usable outcome in more than half of its trials, beyond chance.
func MostlyMuddled(muddled, judged int) bool {
	return 2*muddled > judged && votes{single: Tally{Wins: muddled, Losses: judged - muddled}}.chance() <= 0.05
}

// CasesToImprove is the fewest cases with which the rule can find an improvement.
func (r Rule) CasesToImprove() int {
	if r.Policy != config.Confirm {
		return r.MinWins
	}
	return max(r.MinWins, int(math.Ceil(math.Log2(r.voteLimit()))))
}

// promising says whether the first round is worth a vote. Passing a vote over can
// only lower the chance of a false improvement.
func (c *confirmation) promising() bool {
	v := c.votes(c.Repeats)
	lead := v.single.plus(v.double)
	return len(c.records) >= c.CasesToImprove() && lead.Wins >= c.CasesToImprove()-1 && v.chance() <= 0.2
}

func (c *confirmation) voteRound() []Request {
	if c.anyFailed() || c.anyFailsChecks() || c.standing(Repeating) > 0 || !c.promising() {
		return nil
	}
	return c.requests(func(_ int, rec record) int { return c.VoteTrials - len(rec.done) })
}

func (c *confirmation) improved() bool {
	if unfinished := len(c.voteRound()) > 0; unfinished || !c.promising() {
		return false
	}
	v := c.votes(c.VoteTrials)
	return v.single.Wins+v.double.Wins >= c.MinWins && v.chance() <= 1/c.voteLimit()
}
