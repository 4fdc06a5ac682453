package derive

import (
	"fmt"
	"slices"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/verdict"
	"github.com/ruletrial/ruletrial/internal/verdict/fix"
)

// Standstill returns the result of a fix that is to look for no patch, given its check or its first look
// at the cases. It is "" if there is something to fix.
func Standstill(f *report.Fix) report.FixResult {
	if f.Check == nil {
		return caseStandstill(f.Cases)
	}
	switch g := f.Check; {
	case g.DryRun || g.Verdict == verdict.Incomplete:
		return report.FixIncomplete
	case FailingAdded(g) != nil:
		return report.NotARegression
	case g.Verdict == verdict.Regression:
		return ""
	case !g.Passed:
		return report.NotARegression
	}
	return report.NothingToFix
}

func caseStandstill(cases []report.FixCase) report.FixResult {
	switch {
	case len(cases) == 0 || slices.ContainsFunc(cases, func(c report.FixCase) bool {
		return c.Before == nil || c.Before.Failed == 0 && c.Before.Trials-c.Before.Errors < fix.FirstLook
	}):
		return report.FixIncomplete
	case slices.ContainsFunc(cases, func(c report.FixCase) bool { return !c.PassesAlready() }):
		return ""
	}
	return report.NothingToFix
}

// FailingAdded returns the ids of the cases that a change adds, and whose checks fail under either text.
func FailingAdded(g *report.Gate) (ids []string) {
	for _, t := range g.Targets {
		if t.Comparison == nil || len(t.Drafted) > 0 {
			continue
		}
		for i, c := range Decide(t.Comparison).Cases {
			if id := t.Comparison.Cases[i].ID; c.FailsChecks && !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

// Passing reports whether a trial's new answer passes. Where it has no grades, it has to win.
func Passing(t report.Trial, c suite.Case) bool {
	result := Result(t, c)
	return result == report.Pass || result == report.Ungraded && t.Better == verdict.New
}

// PassesWith counts the passing answers to a chosen case in a proof's gate, and all its answers.
func PassesWith(p report.FixProof, c report.FixCase) (good, trials int) {
	for _, t := range TrialsOf(p.Gate, c) {
		if trials++; Passing(t, c.Spec) {
			good++
		}
	}
	return good, trials
}

// TrialsOf returns a case's trials in a gate, which may be nil. The target may go by another of its names there.
func TrialsOf(g *report.Gate, c report.FixCase) (trials []report.Trial) {
	for k := 0; g != nil && k < len(g.Targets); k++ {
		t := g.Targets[k]
		if t.Comparison == nil {
			continue
		}
		i := slices.IndexFunc(t.Comparison.Suite, func(s suite.Case) bool {
			return s.ID == c.Spec.ID && s.Input == c.Spec.Input
		})
		if i >= 0 && (trials == nil || t.Path == c.Target) {
			trials = t.Comparison.Cases[i].Trials
		}
	}
	return trials
}

// Recovered says whether a proof has confirmed the cases of every target better with its patch.
func Recovered(f *report.Fix, p report.FixProof) fix.Outcome {
	for _, target := range ailing(f) {
		i := slices.IndexFunc(p.Recoveries, func(r report.Recovery) bool { return r.Target == target })
		if i < 0 {
			return fix.Incomplete
		}
		switch tried := p.Recoveries[i].Comparison; {
		case tried.Summary.Verdict == verdict.Regression:
		case !ranToItsEnd(tried):
			return fix.Incomplete
		default:
			return fix.Unconfirmed
		}
	}
	return fix.Proved
}

// ailing returns the targets that regressed, and that of each chosen case which fails.
func ailing(f *report.Fix) (targets []string) {
	for i := 0; f.Check != nil && i < len(f.Check.Targets); i++ {
		if t := f.Check.Targets[i]; t.Verdict == verdict.Regression {
			targets = append(targets, t.Path)
		}
	}
	for _, c := range f.Cases {
		if c.Before != nil && !c.PassesAlready() {
			targets = append(targets, c.Target)
		}
	}
	return targets
}

// ranToItsEnd is false also where only extra trials are missing: they are what finds a case that half recovers.
func ranToItsEnd(c *report.Comparison) bool {
	d := Decide(c)
	return c.Summary.Verdict != verdict.Incomplete && d.Next == nil && !d.CutShort
}

// gateOutcome is stricter than the gate: whatever fail-on says, no harm may be found or left in doubt.
func gateOutcome(g *report.Gate) fix.Outcome {
	if g == nil || g.Verdict == verdict.Incomplete {
		return fix.Incomplete
	} else if !g.Passed || g.Verdict == verdict.Regression || g.Verdict == verdict.FailedChecks {
		return fix.Blocked
	}
	for _, t := range g.Targets {
		switch c := t.Comparison; {
		case c == nil:
		case !ranToItsEnd(c):
			return fix.Incomplete
		case slices.ContainsFunc(Decide(c).Cases, fix.InDoubt):
			return fix.Blocked
		}
	}
	return fix.Proved
}

// ProofOutcome reads a proof whose comparisons and gates have been derived.
func ProofOutcome(f *report.Fix, p report.FixProof) fix.Outcome {
	if outcome := Recovered(f, p); outcome != fix.Proved {
		return outcome
	} else if outcome = gateOutcome(p.Gate); outcome != fix.Proved {
		return outcome
	}
	for _, c := range f.Cases {
		if c.Before != nil && !c.PassesAlready() && !fix.Passes(PassesWith(p, c)) {
			return fix.StillFails
		}
	}
	switch g := p.Recheck; {
	case g == nil || g.Passed:
		return fix.Proved
	case g.Verdict == verdict.Incomplete:
		return fix.Incomplete
	}
	return fix.Blocked
}

type fixed struct{ *report.Fix }

func (f fixed) derive() {
	for _, c := range f.Cases {
		if c.Before != nil {
			Score(c.Before, c.Spec)
		}
	}
	cutShort := f.Status != report.Completed || f.Stopped != nil
	for i, p := range f.Proofs {
		f.Proofs[i].Outcome = ProofOutcome(f.Fix, p)
	}
	f.Result, f.Patch = Standstill(f.Fix), nil
	switch last := f.LastProof(); {
	case f.Result != "" && !cutShort:
	case last.Outcome == fix.Proved && len(f.Proofs) <= fix.MostProofs && !cutShort:
		f.Result, f.Patch = report.Fixed, &report.FixPatch{Kind: f.Candidates[last.Candidate].Kind, Files: last.Files}
		for _, file := range last.Files {
			f.Patch.Diff += file.Diff
		}
	case cutShort || slices.ContainsFunc(f.Proofs, func(p report.FixProof) bool { return p.Outcome == fix.Incomplete }),
		slices.ContainsFunc(f.Setbacks, func(d diag.Diagnostic) bool { return d.Level == diag.Error }):
		f.Result = report.FixIncomplete
	default:
		f.Result = report.NotProved
	}
}

func (f fixed) exitCode() int {
	switch f.Result {
	case report.Fixed, report.NothingToFix:
		return 0
	case report.FixIncomplete:
		return verdict.Incomplete.ExitCode()
	}
	return verdict.Inconclusive.ExitCode()
}

func (f fixed) evidence(d *differences) {
	within := func(where string, check func(*differences)) {
		var found differences
		check(&found)
		for _, problem := range found {
			d.add(where, problem)
		}
	}
	gate := func(where string, g *report.Gate) {
		if g != nil {
			within(where, func(d *differences) { d.gate(g) })
		}
	}
	gate("check: ", f.Check)
	for _, c := range f.Cases {
		if c.Before != nil {
			d.scored("before: ", c.Before, c.Spec)
		}
	}
	for i, p := range f.Proofs {
		where := fmt.Sprintf("proofs[%d]: ", i)
		for _, r := range p.Recoveries {
			expect(d, where, "the rule of "+r.Target, r.Comparison.Config.Rule, fix.RecoveryRule(f.Alpha))
			d.comparisons(report.Target{Path: where + r.Target, Comparison: r.Comparison})
		}
		gate(where+"gate: ", p.Gate)
		gate(where+"recheck: ", p.Recheck)
	}
}
