package verdict

import (
	"math"
	"slices"
)

const (
	// While the broad bet stands above broadSuspicion, the broadWave least-tried cases
	// are run again, each up to broadRounds times.
	broadSuspicion = 2
	broadWave      = 24
	broadRounds    = 3
	// standsOut is the bet from which a single case is named as the cause of a regression.
	standsOut = 6
)

// limit is the value at which the evidence confirms harm.
func (r Rule) limit() float64 { return float64(r.Targets) / r.Alpha }

// confirmation is one application of the confirm policy.
type confirmation struct {
	Rule
	*Decision
	records []record
	// broad is the bet on all trials, and local the mean of the suspects' own bets.
	broad, local float64
	// needed is how many losses in a row confirm one suspect with no other evidence.
	needed int
}

func (r Rule) confirm(cases []Case, d *Decision) {
	c := confirmation{Rule: r, Decision: d, records: make([]record, len(cases))}
	// Cases that differ only in their criteria get the same answers from a model that
	// repeats itself. That is one piece of evidence, so only the first of them counts.
	seen := map[uint64]bool{}
	for i := range cases {
		rec := r.record(cases[i])
		if len(rec.done) > 0 && rec.done[0].Judged {
			if rec.twin = seen[rec.done[0].Pair]; rec.twin {
				rec.fresh = rec.freshReruns
			}
			seen[rec.done[0].Pair] = true
		}
		c.records[i] = rec
	}
	c.weigh()
	c.describeCases()

	d.Next = c.firstRound()
	// The mean of two fair bets is a fair bet, so the two tests share one limit.
	harmed := len(d.Next) == 0 && (c.broad+c.local)/2 >= r.limit()
	if harmed {
		c.nameRegressed()
	} else if len(d.Next) == 0 {
		d.Next = c.furtherTrials()
	}
	// With the budget spent, an open question of harm leaves no verdict. One of improvement is let go.
	if slices.ContainsFunc(c.records, func(rec record) bool { return rec.starved }) {
		for i, rec := range c.records {
			c.Cases[i].Failed = rec.failed || rec.starved && len(d.Next) > 0
		}
		d.Next = nil
	} else if !harmed && len(d.Next) == 0 {
		d.Next = c.voteRound()
	}
	d.Verdict = c.verdict(harmed)
}

func (c *confirmation) weigh() {
	var all Tally
	suspects := 0
	for _, rec := range c.records {
		all = all.plus(rec.fresh)
		if rec.suspect() {
			suspects++
			c.local += SharpBet(rec.freshReruns)
		}
	}
	suspects = max(suspects, 1)
	c.broad = broadBet(all)
	c.local /= float64(suspects)
	c.needed = lossesToReach(2 * float64(suspects) * c.limit())
}

func (c *confirmation) describeCases() {
	for i, rec := range c.records {
		result := CaseResult{Better: rec.better(), Failed: rec.failed, Reruns: rec.reruns}
		failing := rec.alwaysFailsOnBothSides()
		result.FailsChecks = failing && rec.added && len(rec.done) >= failingTrials
		switch {
		case rec.leftOut:
			result.Standing = LeftOut
		case rec.suspect():
			result.Standing = rec.standing(c.needed)
		case result.Better == Old:
			result.Standing = Unconfirmed
		case failing:
			result.Standing = AlreadyFailing
		}
		c.Cases[i] = result
	}
}

func (c *confirmation) verdict(harmed bool) Verdict {
	switch {
	case len(c.Next) > 0 || c.anyFailed():
		return Incomplete
	case harmed:
		return Regression
	case c.anyFailsChecks():
		return FailedChecks
	case c.Total.Total() == 0:
		return NotEvaluated
	case c.standing(Repeating) > 0:
		return Inconclusive
	case c.improved():
		return CandidateImprovement
	case c.JudgeUnreliable():
		return Inconclusive
	default:
		return NoRegressionFound
	}
}

// nameRegressed picks the cases to show for a confirmed regression: those that lost
// on balance and hold at least half as much evidence as the worst one.
func (c *confirmation) nameRegressed() {
	worst := 0.0
	for i, rec := range c.records {
		if c.Cases[i].Better == Old {
			worst = max(worst, SharpBet(rec.freshReruns))
		}
	}
	c.Broad = worst < standsOut
	for i, rec := range c.records {
		result := &c.Cases[i]
		if result.Better == Old && (c.Broad || SharpBet(rec.freshReruns) >= math.Sqrt(worst)) {
			result.Standing = Regressed
		} else if result.Standing == Suspect {
			result.Standing = Unconfirmed
		}
	}
}

// requests asks want how many trials each case that can still run should get.
func (c *confirmation) requests(want func(i int, rec record) int) (next []Request) {
	for i, rec := range c.records {
		if !rec.runnable() {
			continue
		}
		if n := want(i, rec); n > 0 {
			next = append(next, Request{i, n})
		}
	}
	return next
}

func (c *confirmation) firstRound() []Request {
	return c.requests(func(_ int, rec record) int { return c.Repeats - len(rec.done) })
}

// furtherTrials spends on the most pressing question of harm. The base's cases come
// first, so that cases which a change adds cannot use up the budget before them.
func (c *confirmation) furtherTrials() []Request {
	for _, added := range [...]bool{false, true} {
		next := c.requests(func(i int, rec record) int {
			if rec.added != added {
				return 0
			}
			return c.toSettle(rec, c.Cases[i].Standing)
		})
		if len(next) > 0 {
			return next
		}
	}
	return c.broadRound()
}

func (c *confirmation) toSettle(rec record, standing Standing) int {
	switch {
	case standing == Suspect:
		return rec.batch(c.needed)
	case rec.retry, rec.added && rec.alwaysFailsOnBothSides() && len(rec.done) < failingTrials:
		return 1
	default:
		return 0
	}
}

func (c *confirmation) broadRound() []Request {
	if c.broad <= broadSuspicion {
		return nil
	}
	next := c.requests(func(_ int, rec record) int {
		if copied := rec.fresh.Total() < len(rec.done); copied || rec.reruns.Total() >= broadRounds {
			return 0
		}
		return 1
	})
	slices.SortStableFunc(next, func(a, b Request) int {
		return len(c.records[a.Case].done) - len(c.records[b.Case].done)
	})
	return next[:min(len(next), broadWave)]
}
