package derive

import (
	"fmt"
	"slices"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/verdict"
	"github.com/ruletrial/ruletrial/internal/verdict/audit"
)

// Search is an audit's search, run from its start on the stored trials.
type Search struct {
	audit.Findings
	// Wanted is the wave for which the trials ended, if they did.
	Wanted []audit.Probe
	// Trim are the rules that the next attempt should remove.
	Trim audit.Set
	// used counts the trials that are those which the search asked for.
	used int
}

// Replay runs an audit's search. It takes each attempt that has been derived to have failed as rejected.
func Replay(a *report.Audit) (s Search) {
	plan := audit.Plan{Alpha: a.Alpha, Width: a.Width}
	for _, c := range a.Cases {
		plan.Cases = append(plan.Cases, audit.Case{Rules: c.Rules, Mapped: c.Mapped})
	}
	for _, t := range a.Trials {
		plan.Cases[t.Case].Checks = max(plan.Cases[t.Case].Checks, len(t.Checks[report.New]))
	}
	var rejected []audit.Rejection
	for _, attempt := range a.Attempts {
		if !PassesGate(attempt.Verdict) {
			rejected = append(rejected, audit.Rejection{Rules: attempt.Rules, Cases: attempt.Broke})
		}
	}
	s.Findings = plan.Search(func(wave []audit.Probe) (results []audit.Result) {
		if s.used == len(a.Trials) {
			s.Wanted = wave
		}
		for _, p := range wave {
			if s.used == len(a.Trials) || !answers(a.Trials[s.used], p) {
				break
			}
			results, s.used = append(results, probeResult(a.Trials[s.used].Trial, a.Cases[p.Case])), s.used+1
		}
		return results
	}, rejected...)
	var removable audit.Set
	for _, r := range a.Rules() {
		if r.Stays == "" {
			removable = append(removable, r.Number)
		}
	}
	s.Trim = s.Findings.Trim(removable, rejected...)
	return s
}

func answers(t report.AuditTrial, p audit.Probe) bool {
	return t.Case == p.Case && t.Number == p.Number && t.Alone() != p.Paired && t.Proof == p.Proof &&
		slices.Equal(t.Removed, p.Removed) && slices.Equal(t.Against, p.Against)
}

func probeResult(t report.Trial, c report.AuditCase) (r audit.Result) {
	if r.Trial = Evidence(t); Result(t, c.Spec) == report.NotReached {
		r.Failure = verdict.OutOfCalls
	}
	item := 0
	note := func(passes, fails bool) {
		if bit := uint64(1) << (item % 64); fails {
			r.Fails |= bit
		} else if passes {
			r.Passes |= bit
		}
		item++
	}
	for _, check := range t.Checks[report.New] {
		note(check.Passed, !check.Passed)
	}
	grades := Grades(t, report.New)
	for _, grade := range grades {
		note(grade == adapters.Met, grade == adapters.Unmet)
	}
	r.Passes &^= r.Fails
	r.Ungraded = t.Status == report.Evaluated && r.Fails == 0 && c.Spec.Criteria != "" && !allMet(grades)
	return r
}

// PassesGate reports whether a verdict lets a patch be offered.
func PassesGate(v verdict.Verdict) bool {
	return v == verdict.NoRegressionFound || v == verdict.CandidateImprovement
}

// Attempt derives an attempt's verdict, and which of the cases it broke.
func Attempt(a *report.TrimAttempt, cases []report.AuditCase) {
	Comparisons(a.Comparisons()...)
	var verdicts []verdict.Verdict
	a.Broke = nil
	for _, t := range a.Targets {
		if t.Comparison == nil {
			continue
		}
		verdicts = append(verdicts, t.Comparison.Summary.Verdict)
		for _, k := range t.Comparison.Regressed() {
			if i := slices.IndexFunc(cases, func(c report.AuditCase) bool {
				return c.Target == t.Path && c.Spec.ID == t.Comparison.Cases[k].ID
			}); i >= 0 {
				a.Broke = append(a.Broke, i)
			}
		}
	}
	if a.Verdict = verdict.Overall(verdicts); a.Unaffordable > 0 {
		a.Verdict = verdict.Incomplete
	} else if verdicts == nil {
		a.Verdict = verdict.NotEvaluated
	}
}

// AuditEnding weighs an audit that nothing stopped.
func AuditEnding(a *report.Audit) Ending {
	tested := false
	for _, c := range a.Cases {
		if c.State == audit.Open || c.State == audit.Failed {
			return Unfinished
		}
		tested = tested || c.State == audit.Settled
	}
	switch {
	case a.LastAttempt().Verdict == verdict.Incomplete:
		return Unfinished
	case !tested && !slices.ContainsFunc(a.Proofs, func(p audit.Proof) bool { return p.Confirmed }):
		return NothingTested
	}
	return Measured
}

type audited struct{ *report.Audit }

func (a audited) derive() {
	for i := range a.Attempts {
		Attempt(&a.Attempts[i], a.Cases)
	}
	s := Replay(a.Audit)
	a.Proofs, a.Patch = s.Proofs, nil
	for i, c := range a.Cases {
		if a.Cases[i].State = ""; len(c.Rules) > 0 {
			a.Cases[i].State = s.States[i]
		}
	}
	var trimmed audit.Set
	// A gate that is stopped, or still under way, may pass on its first trials alone.
	if last := a.LastAttempt(); PassesGate(last.Verdict) && a.Status == report.Completed {
		a.Patch, trimmed = a.patchOf(last), last.Rules
	}
	for _, t := range a.Targets {
		for i := range t.Rules {
			r := &t.Rules[i]
			a.assess(r, t, s.Assess(r.Number))
			r.Trimmed = trimmed.Has(r.Number)
		}
	}
}

func (a audited) patchOf(attempt report.TrimAttempt) *report.TrimPatch {
	p := &report.TrimPatch{Rules: attempt.Rules}
	for _, f := range attempt.Files {
		p.Diff += f.Diff
	}
	for _, t := range a.Targets {
		if i := attempt.StandsFor(t); i >= 0 {
			p.TokensSaved += attempt.Targets[i].Tokens.Old - attempt.Targets[i].Tokens.New
		}
	}
	return p
}

func (a audited) assess(r *report.AuditRule, t report.AuditTarget, found audit.Assessment) {
	switch {
	case r.Stays != "" && found.Standing == audit.NoEffectSeen:
		found.Standing, found.Reason = audit.Untested, r.Stays
	case found.Reason == audit.NoCase && found.Trials > 0 && t.Unmapped.Has(r.Number):
		found.Reason = audit.NoMap
	}
	r.Standing, r.Reason, r.Cases = found.Standing, found.Reason, []string{}
	r.Trials, r.Changed, r.BackedBy = found.Trials, found.Changed, found.BackedBy
	for _, i := range found.Cases {
		id := a.Cases[i].Spec.ID
		if a.Cases[i].Target != t.Path {
			id = a.Cases[i].Target + ": " + id
		}
		r.Cases = append(r.Cases, id)
	}
}

func (a audited) exitCode() int {
	if AuditEnding(a.Audit) == Measured {
		return 0
	}
	return verdict.Incomplete.ExitCode()
}

func (a audited) evidence(d *differences) {
	rule := verdict.Rule{Version: 2, Policy: config.Confirm}
	for n := range a.Trials {
		t, where := &a.Trials[n], fmt.Sprintf("trials[%d]: ", n)
		if t.Alone() {
			d.alone(where, &t.Trial, a.Cases[t.Case].Spec)
		} else {
			d.trial(where, &t.Trial, rule, a.Cases[t.Case].Spec)
		}
	}
	if used := Replay(a.Audit).used; used < len(a.Trials) {
		d.add("", fmt.Sprintf("trials[%d] is not the trial that the search asks for", used))
	}
	for i, attempt := range a.Attempts {
		where, before := fmt.Sprintf("attempts[%d]: ", i), *a.Audit
		before.Trials, before.Attempts = a.Trials[:attempt.After], a.Attempts[:i]
		expect(d, where, "rules", attempt.Rules.String(), Replay(&before).Trim.String())
		var tried []report.Target
		for _, t := range attempt.Targets {
			if t.Comparison != nil {
				tried = append(tried, report.Target{Path: where + t.Path, Comparison: t.Comparison})
			}
		}
		d.comparisons(tried...)
	}
}
