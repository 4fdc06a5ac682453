package verdict

import (
	"math"
	"slices"
)

const (
	// mostTries is how many trials of a case the model may decline before it is left out: twice
	// that if only the old text was ever answered, and bothTries if neither was.
	mostTries, bothTries = 6, 2
	// refusalChance is the most chance with which the new text may be blamed for declined replies,
	// and doubtChance that with which they may hold back a pass.
	refusalChance, doubtChance = 0.005, 0.05
)

// track is a case's trials, sorted for rule 2.
type track struct {
	// record steers the reruns. Its outcomes are as the bets read them, but a first trade is a loss.
	record
	Case
	index int
	// all and later are what the bets are on: all trials, and those after the first round. Neither has copies.
	all, later Tally
	// lead is the losses less the wins, and sinceLoss the number of trials after the last loss.
	// Copies are no losses here.
	lead, sinceLoss int
	// copiedLosses are those that only repeated an earlier pair of answers.
	copiedLosses int
	// changes counts the later trials whose pair of answers is not that of the trial before.
	changes int
	// lostFirstRound depends on the first wave alone, so it may set the share of a bet on later trials.
	lostFirstRound bool
	// cutShort is true when an extra trial failed.
	cutShort bool
	// balks is true when the new text seems to be declined more often than the old.
	balks bool
	// retry is true when the last trial was declined and another may settle why,
	// and pressing when that was under the new text alone.
	retry, pressing bool
	// focusShare and rerunShare are the parts of the whole stake that the case's two bets have.
	focusShare, rerunShare float64
}

// track reads a case. Seen holds the first pairs of answers of earlier cases, which make a twin of this one.
func (r Rule) track(c Case, seen map[uint64]bool) track {
	h := track{Case: c}
	var watch Watch
	read := make([]Trial, 0, len(c.Trials))
	for i, t := range c.Trials {
		if t.failed() {
			continue
		}
		if len(read) == 0 && t.Judged {
			h.twin, seen[t.Pair] = seen[t.Pair], true
		}
		if h.samples() && t.Broke|t.Mended != 0 {
			// Grades on answers that are known to be fresh count every time, as checks do.
			t.Judged = false
		}
		if n := len(read); n > 0 && i >= r.Repeats && t.Pair != read[n-1].Pair {
			h.changes++
		}
		fair, copied := watch.Read(t), t.IsCopy(read) || h.twin && len(read) == 0
		if watch.traded {
			t.Outcome = fair
		}
		watch.Add(t)
		read, h.sinceLoss = append(read, t), h.sinceLoss+1
		switch {
		case copied && t.Outcome == Old:
			h.copiedLosses++
		case copied:
		case t.Outcome == Old:
			h.lead, h.sinceLoss = h.lead+1, 0
		case t.Outcome == New:
			h.lead--
		}
		if !copied {
			h.all.Add(fair)
		}
		if !copied && i >= r.Repeats {
			h.later.Add(fair)
		}
	}
	twin := h.twin
	h.record = r.record(Case{Added: c.Added, Trials: read})
	h.twin = twin
	var first Tally
	for _, t := range c.Trials[:min(r.Repeats, len(c.Trials))] {
		first.Add(t.Outcome)
	}
	h.lostFirstRound = first.Losses > 0 && first.Losses >= first.Wins
	h.noteFailures()
	return h
}

// samples reports whether the answers keep changing, as they would not behind a cache.
func (h *track) samples() bool { return h.changes >= 2 }

// noteFailures tells a case that the model cannot answer under either text, which is left out, from
// one that the new text makes it decline, which must not pass. It goes by the rates of all replies.
func (h *track) noteFailures() {
	var old, new Replies
	declined, early := 0, false
	for _, t := range h.Trials {
		old, new = old.plus(t.Old), new.plus(t.New)
		h.retry = t.Failure == OldDeclined || t.Failure == NewDeclined
		switch {
		case h.retry:
			declined, early, h.pressing = declined+1, early || !t.Extra, t.Failure == NewDeclined && !t.Extra
		case t.failed() && t.Extra:
			h.cutShort = true
		case t.Failure == OutOfCalls:
			h.starved = true
		case t.Failure == CallFailed:
			h.failed = true
		}
	}
	chance, tries := chanceOfSoFewAnswers(new, old), mostTries
	h.balks = chance <= doubtChance
	if new.Answered == 0 && old.Answered > 0 {
		tries *= 2
	}
	switch hopeless := declined >= bothTries && old.Answered+new.Answered == 0; {
	case early && declined >= maxDeclines && chance <= refusalChance:
		h.failed = true
	case declined >= tries || hopeless:
		h.leftOut, h.retry, h.cutShort = len(h.done) == 0, false, len(h.done) > 0
	case h.retry && !h.pressing || h.cutShort:
		// Until a fresh try says otherwise.
		h.leftOut = len(h.done) == 0
	}
}

func (r Replies) plus(s Replies) Replies {
	return Replies{r.Answered + s.Answered, r.Declined + s.Declined}
}

// chanceOfSoFewAnswers is Fisher's exact test that one side answers less often than the other.
func chanceOfSoFewAnswers(side, other Replies) (p float64) {
	if side.Declined == 0 {
		return 1
	}
	n, m, answers := side.Answered+side.Declined, other.Answered+other.Declined, side.Answered+other.Answered
	for k := max(0, answers-m); k <= side.Answered; k++ {
		p += heads(n, k) * heads(m, answers-k) / heads(n+m, answers)
	}
	return math.Min(p, 1)
}

func (h *track) runnable() bool {
	return !h.failed && !h.starved && !h.cutShort && (!h.leftOut || h.retry)
}

// share is the part of the trials with an outcome that match.
func (h *track) share(match func(Trial) bool) (sum float64) {
	for _, t := range h.done {
		sum += oneIf(match(t))
	}
	return sum / float64(max(len(h.done), 1))
}

func neitherPasses(t Trial) bool { return t.NeitherPasses }

// neverPasses allows for trials in which the judge gave no grade.
func (h *track) neverPasses() bool {
	return h.share(neitherPasses) >= 0.5 && h.share(func(t Trial) bool { return t.NeitherPasses || t.Ungraded }) == 1
}

// blind reports whether harm would hardly show in the case.
func (h *track) blind() bool {
	return h.leftOut || h.neverPasses() || h.share(neitherPasses) > 0.5 ||
		h.share(func(t Trial) bool { return t.Outcome == Abstain }) == 1
}

// failsChecks reports whether an added case has shown that it cannot pass.
// After a failed call, fewer trials have to do.
func (h *track) failsChecks() bool {
	if !h.Added || len(h.done) > 0 && !h.alwaysFailsOnBothSides() {
		return false
	}
	return len(h.done) >= failingTrials ||
		h.failed && slices.ContainsFunc(h.Trials, func(t Trial) bool { return t.BothFail })
}

// repeats reports whether the case kept losing with answers that the judge had seen.
func (h *track) repeats(needed int) bool {
	total := h.first.plus(h.reruns)
	if h.samples() && h.share(func(t Trial) bool { return t.Outcome == Old && t.Broke == 0 }) == 0 {
		return false
	}
	return h.suspect() && h.standing(needed) == Repeating ||
		h.copiedLosses >= 3 && total.Losses-total.Wins >= 4 && h.copiedLosses >= h.all.Losses
}
