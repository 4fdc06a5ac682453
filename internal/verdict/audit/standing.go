package audit

import (
	"cmp"
	"slices"
)

// Standing is what an audit makes of a rule.
type Standing string

// The standings.
const (
	Needed       Standing = "needed"
	Harmful      Standing = "harmful"
	NoEffectSeen Standing = "no_effect_seen"
	Untested     Standing = "untested"
	NotReached   Standing = "not_reached"
)

// Reason says why a rule is untested or not reached.
type Reason string

// The reasons. Beside these, that of a rule which is not reached may be the [State] of a case.
const (
	// NoCase is a rule that no case is known to reach.
	NoCase Reason = "no_case"
	// NoMap is the same where there is no map to say so.
	NoMap Reason = "no_map"
	// LoadsFile is a rule that brings in another file, which its removal in a trial does not take away.
	LoadsFile Reason = "loads_a_file"
	// IntroducesList is a rule without which the items below it could read otherwise.
	IntroducesList Reason = "introduces_a_list"
	// Unconfirmed is a rule that seemed to matter, in trials that neither proved nor refuted it.
	Unconfirmed Reason = "unconfirmed"
)

// Assessment is a rule's standing, with its evidence.
type Assessment struct {
	Standing Standing
	Reason   Reason
	// Cases are those that the standing rests on.
	Cases []int
	// Trials counts the trials of a proof, or else the answers that were given without the rule.
	Trials int
	// Changed counts the trials of a proof that spoke for it.
	Changed int
	// BackedBy are the rules that stand in for this one.
	BackedBy Set
}

// Assess returns a rule's standing.
func (f Findings) Assess(rule int) (a Assessment) {
	var reach []int
	confirmed, doubts := map[Claim][]Proof{}, []int(nil)
	for _, p := range f.Proofs {
		switch {
		case !p.Rules.Has(rule) || p.Dropped:
		case !p.Confirmed:
			doubts = append(doubts, p.Case)
		case p.Claim == BackUp:
			reach, a.BackedBy = append(reach, p.Case), a.BackedBy.With(p.Rules...).Without(Set{rule})
		default:
			confirmed[p.Claim] = append(confirmed[p.Claim], p)
		}
	}
	proofs := confirmed[Helps]
	if a.Standing = Needed; proofs == nil {
		a.Standing, proofs = Harmful, confirmed[Hurts]
	}
	for _, p := range proofs {
		a.Cases, a.Changed, a.Trials = NewSet(append(a.Cases, p.Case)...), a.Changed+p.Losses, a.Trials+p.Total()
	}
	if proofs != nil {
		return a
	}

	var searched []int
	for i, c := range f.plan.Cases {
		if c.Rules.Has(rule) {
			if searched = append(searched, i); c.Mapped.Has(rule) {
				reach = append(reach, i)
			}
		}
	}
	reach = NewSet(reach...)
	a.Standing, a.Reason, a.Cases = f.withoutProof(reach, searched)
	if doubts != nil {
		a.Standing, a.Reason, a.Cases = NotReached, Unconfirmed, NewSet(doubts...)
	}
	if a.Standing == NoEffectSeen {
		searched = a.Cases
	}
	for _, i := range searched {
		a.Trials += f.removals[i][rule]
	}
	return a
}

// withoutProof is the standing of a rule that showed no effect. That says something only of a case that reaches it.
func (f Findings) withoutProof(reach, searched []int) (Standing, Reason, []int) {
	in := func(cases []int, states ...State) []int {
		return slices.DeleteFunc(slices.Clone(cases), func(i int) bool {
			return !slices.Contains(states, f.States[i]) || !slices.Contains(searched, i)
		})
	}
	if open := in(reach, Open, Failed, Unclear); len(open) > 0 {
		return NotReached, Reason(f.States[open[0]]), open
	}
	// A case that fails anyway may well need the rule, whatever the others do.
	if failing := in(reach, NeverPasses); len(failing) > 0 {
		return Untested, Reason(NeverPasses), failing
	}
	if settled := in(reach, Settled); len(settled) > 0 {
		return NoEffectSeen, "", settled
	}
	if open := in(searched, Open, Failed); len(open) > 0 {
		return NotReached, Reason(f.States[open[0]]), nil
	}
	return Untested, NoCase, nil
}

// Rejection is a patch that did not pass the gate.
type Rejection struct {
	Rules Set
	// Cases are those that it broke.
	Cases []int
}

// Trim returns the rules that a patch should remove, out of those that may go. It keeps one of any
// that back each other up, and never holds the whole of a patch that was rejected.
func (f Findings) Trim(rules Set, rejected ...Rejection) Set {
	var harmful, trim Set
	for _, rule := range rules {
		switch f.Assess(rule).Standing {
		case Harmful:
			harmful, trim = append(harmful, rule), append(trim, rule)
		case NoEffectSeen:
			trim = append(trim, rule)
		}
	}
	for _, p := range f.Proofs {
		if p.Claim != Hurts && !p.Dropped && trim.Holds(p.Rules) {
			trim = trim.Without(Set{cmp.Or(append(p.Rules.Without(harmful), p.Rules[0])...)})
		}
	}
	for _, r := range rejected {
		// If the search has not explained it, the rules that are tied to its cases stay, or else all that do no harm.
		var tied Set
		for _, i := range r.Cases {
			tied = tied.With(f.plan.Cases[i].Mapped...)
		}
		for _, spared := range []Set{tied.Without(harmful), trim.Without(harmful), trim} {
			if trim.Holds(r.Rules) {
				trim = trim.Without(spared)
			}
		}
	}
	return trim
}
