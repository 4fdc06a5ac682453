package verdict

import (
	"math"
	"slices"
)

const (
	// FocusTrials is what a case gets that the edit is said to reach.
	FocusTrials = 6
	// A case that leads in losses is rerun until this many trials in a row were no loss, or up to mostTrials.
	quietPatience, noisyPatience, mostTrials = 11, 2, 60
)

// SpreadTrials is the FocusTrials of each of n cases when nothing says which the edit reaches.
// A large suite gets as many further trials in all as six cases do.
func SpreadTrials(n int) int {
	const cases = 6
	if each := min(FocusTrials, 1+cases*(FocusTrials-1)/max(n, 1)); each > 1 {
		return each
	}
	return 0
}

// focused is one application of rule 2. It first asks for what a verdict needs: the first round, and
// reruns of what keeps losing. Then it asks for extra trials, which look for harm that shows only at times.
type focused struct {
	Rule
	*Decision
	cases  []track
	groups []*group
}

func (r Rule) focused(cases []Case, d *Decision) *focused {
	f := &focused{Rule: r, Decision: d, cases: make([]track, len(cases))}
	seen := make(map[uint64]bool, len(cases))
	for i, c := range cases {
		f.cases[i] = r.track(c, seen)
		f.cases[i].index = i
	}
	f.groups = newGroups(f.cases)
	return f
}

// value is the sum of all bets.
func (f *focused) value() (sum float64) {
	for _, g := range f.groups {
		sum += g.share * broadShare * g.broad
		for _, h := range g.cases {
			sum += h.value()
		}
	}
	return sum
}

func (f *focused) some(match func(h *track) bool) bool {
	for i := range f.cases {
		if match(&f.cases[i]) {
			return true
		}
	}
	return false
}

// ask says how many trials a case should get now.
type ask func(g *group, h *track) int

// requests returns the first wave that is not empty, taking each ask in turn. Within an ask the
// base's cases come first, so that cases which a change adds cannot use up the budget before them.
func (f *focused) requests(asks ...ask) (next []Request) {
	for _, want := range asks {
		for _, g := range f.groups {
			for _, h := range g.cases {
				if n := want(g, h); n > 0 && h.runnable() {
					next = append(next, Request{h.index, n})
				}
			}
			if next != nil {
				return next
			}
		}
	}
	return nil
}

func (f *focused) decide() {
	f.describeCases()
	for i, h := range f.cases {
		if missing := f.Repeats - len(h.Trials); missing > 0 {
			f.Next = append(f.Next, Request{i, missing})
		}
	}
	harmed := f.Next == nil && f.value() >= f.limit()
	inExtra := f.some(func(h *track) bool {
		return slices.ContainsFunc(h.Trials, func(t Trial) bool { return t.Extra })
	})
	starved, votes := f.some(func(h *track) bool { return h.starved }), f.ballot()
	switch {
	case harmed:
		f.nameRegressed()
	case f.Next != nil || inExtra:
	case starved:
		// With the budget spent, an open question of harm leaves no verdict. One of improvement is let go.
		open := f.some(func(h *track) bool { return !h.failed && f.toSettle(nil, h) > 0 }) ||
			slices.ContainsFunc(f.groups, func(g *group) bool { return g.broad > broadSuspicion })
		for i, h := range f.cases {
			f.Cases[i].Failed = h.failed || h.starved && open
		}
	default:
		if f.Next = either(f.requests(f.toSettle), f.broadRound()); f.Next == nil {
			f.Next = votes.voteRound()
			f.Vote = f.Next != nil
		}
	}
	f.Verdict = f.verdict(harmed, votes)
	if harmed || f.Verdict == Incomplete {
		return
	}
	if f.CutShort = starved || f.some(func(h *track) bool { return h.cutShort }); !starved {
		f.Next = either(f.requests(f.toLookFurther), f.broadRound())
		f.Extra = f.Next != nil
	}
}

func either(first, second []Request) []Request {
	if first != nil {
		return first
	}
	return second
}

// needed is how many losses in a row confirm a case that lost the first round, with no other evidence.
func (f *focused) needed(h *track) int { return lossesToReach(f.limit() / h.rerunShare) }

// toSettle asks for the trials without which there is no verdict.
func (f *focused) toSettle(_ *group, h *track) int {
	switch {
	case h.leftOut:
		return 0
	case h.retry && h.pressing:
		return 1
	case len(h.done) < f.Repeats && !h.retry:
		return f.Repeats - len(h.done)
	case h.suspect() && h.standing(f.needed(h)) == Suspect:
		return min(h.batch(f.needed(h)), h.lossesToGo(f.limit()))
	case h.Added && h.alwaysFailsOnBothSides() && len(h.done) < failingTrials:
		return 1
	}
	return 0
}

// toLookFurther asks for extra trials.
func (f *focused) toLookFurther(g *group, h *track) int {
	if h.retry {
		return 1
	}
	n := max(f.toSettle(g, h), h.FocusTrials-len(h.done))
	if h.neverPasses() {
		// One unlucky old answer must not hide a broken case.
		n = max(n, min(2, failingTrials-len(h.done)))
	}
	if left := f.patienceLeft(g, h); left > 0 {
		n = max(n, min(left, h.lossesToGo(f.limit()), h.lead+2*int(oneIf(g.quiet))))
	}
	return n
}

// patienceLeft is how many more trials a case that leads in losses gets if none is a loss.
func (f *focused) patienceLeft(g *group, h *track) int {
	if !g.promising(h) || h.repeats(f.needed(h)) {
		return 0
	}
	return min(g.patience()-h.sinceLoss, mostTrials-len(h.done))
}

// promising asks for more than a bare lead where chance decides many trials.
func (g *group) promising(h *track) bool { return h.lead > 0 && (g.quiet || h.lead >= h.all.Wins) }

func (g *group) patience() int {
	if g.quiet {
		return quietPatience
	}
	return noisyPatience
}

// broadRound reruns the least tried cases of a group whose broad bet has risen.
func (f *focused) broadRound() []Request {
	next := f.requests(func(g *group, h *track) int {
		copied := h.fresh.Total() < len(h.done)
		return int(oneIf(g.broad > broadSuspicion && !h.leftOut && !copied && h.reruns.Total() < broadRounds))
	})
	slices.SortStableFunc(next, func(a, b Request) int { return len(f.cases[a.Case].done) - len(f.cases[b.Case].done) })
	return next[:min(len(next), broadWave)]
}

// ballot returns the vote on an improvement. There a trade is always a loss, which can only hold one back.
func (f *focused) ballot() *confirmation {
	c := &confirmation{Rule: f.Rule, Decision: f.Decision, records: make([]record, len(f.cases))}
	for i, h := range f.cases {
		c.records[i] = h.record
		c.records[i].done = completed(h.Trials)
		// A case that was declined has had its tries.
		c.records[i].leftOut = !h.runnable() || h.retry
	}
	return c
}

func (f *focused) describeCases() {
	for _, g := range f.groups {
		for _, h := range g.cases {
			result := CaseResult{Better: h.better(), Failed: h.failed, Reruns: h.reruns, FailsChecks: h.failsChecks()}
			result.Balks = h.balks
			switch {
			case h.leftOut:
				result.Standing = LeftOut
			case h.repeats(f.needed(h)):
				result.Standing = Repeating
			case h.suspect() && h.standing(f.needed(h)) == Suspect, h.lead >= 2 && f.patienceLeft(g, h) > 0:
				result.Standing = Suspect
			case h.suspect() || result.Better == Old:
				result.Standing = Unconfirmed
			case h.neverPasses():
				result.Standing = AlreadyFailing
			}
			f.Cases[h.index] = result
		}
	}
}

func (f *focused) verdict(harmed bool, votes *confirmation) Verdict {
	switch {
	case len(f.Next) > 0 || f.anyFailed():
		return Incomplete
	case harmed:
		return Regression
	case f.anyFailsChecks():
		return FailedChecks
	case f.some(func(h *track) bool { return h.balks }), f.standing(Repeating)+f.standing(Suspect) > 0:
		return Inconclusive
	case f.Total.Total() == 0:
		return NotEvaluated
	case votes.improved():
		return CandidateImprovement
	default:
		return NoRegressionFound
	}
}

// nameRegressed picks the cases to show for a confirmed regression: those that lost on
// balance and hold at least half as much evidence as the worst one.
func (f *focused) nameRegressed() {
	evidence := func(h track) float64 { return max(SharpBet(h.later), bet(h.all, focusLosses)/(2*focusLosses)) }
	worst := 0.0
	for _, h := range f.cases {
		worst = max(worst, evidence(h))
	}
	f.Broad = worst < standsOut
	for i, h := range f.cases {
		result := &f.Cases[i]
		if result.Better == Old && (f.Broad || evidence(h) >= math.Sqrt(worst)) {
			result.Standing = Regressed
		} else if result.Standing == Suspect {
			result.Standing = Unconfirmed
		}
	}
}
