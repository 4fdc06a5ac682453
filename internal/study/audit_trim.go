package study

import (
	"context"
	"fmt"
	"slices"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/experiment"
	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/instructions/patch"
	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/verdict"
	"github.com/ruletrial/ruletrial/internal/verdict/audit"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
)

// planPatch makes the patch that removes some rules, and plans it as check would: with every target that loads them.
func (q *auditing) planPatch(ctx context.Context, rules audit.Set) (p patch.Patch, gated plan.Plan, err error) {
	files, _ := q.book.filesWithout(rules)
	if p, err = patch.To(q.Tree, files); err != nil {
		return nil, gated, err
	}
	gated, err = plan.Build(q.Tree, p.Revision(ctx, q.Tree), q.file,
		plan.Options{CasesFrom: config.FromHead, Tools: q.Scope.Tools, Unseen: q.Scope.Unseen})
	job := q.Job
	job.Plan = gated
	return p, job.ForBackend(ctx).Plan, err
}

// attempt puts the removal of some rules to the gate's rule, on fresh trials.
func (q *auditing) attempt(rules audit.Set) verdict.Verdict {
	p, gated, err := q.planPatch(q.executor.Context(), rules)
	a := report.TrimAttempt{Rules: rules, After: len(q.record.Trials), Files: report.FilesOf(p, q.Head)}
	if err != nil {
		a.Error = err.Error()
	}
	// Those with cases come first, in the order of the gate's comparisons.
	tried := slices.DeleteFunc(slices.Clone(gated.Targets), func(t plan.Target) bool { return len(t.Cases) == 0 })
	bare := slices.DeleteFunc(gated.Targets, func(t plan.Target) bool { return len(t.Cases) > 0 })
	for _, t := range slices.Concat(tried, bare) {
		a.Targets = append(a.Targets, report.TrimmedTarget{Path: t.Path, Tokens: report.Sides[int]{
			Old: instructions.Tokens(t.Text.Old.AtStart().Content), New: instructions.Tokens(t.Text.New.AtStart().Content)}})
	}

	var gate *experiment.Experiment[[]*report.Comparison]
	budget := experiment.Budget(q.Settings, tried...)
	if budget.MaxCalls > 0 && q.executor.Usage().Calls+budget.Planned() > budget.MaxCalls {
		a.Unaffordable = budget.Planned()
	} else if len(tried) > 0 {
		rule := experiment.Rule(q.Settings, budget, len(tried))
		// A patch need not show an improvement, so no calls go to a second round for that.
		rule.VoteTrials = rule.Repeats
		for k, t := range tried {
			for _, own := range q.record.Targets {
				if a.StandsFor(own) == k {
					t.Path = own.Path // the map knows its cases by this name
				}
			}
			q.focus(t, rules)
		}
		gate = q.executor.FreshComparisons(fmt.Sprint("trim ", len(q.gates)+1), rule, tried...)
	}
	earlier := q.record.Attempts
	q.update(func() { q.record.Attempts, q.gates = append(slices.Clip(earlier), a), append(q.gates, gate) })
	if gate != nil {
		a = withComparisons(a, gate.Run())
	}
	q.update(func() {
		for k, c := range a.Comparisons() {
			q.followUp(tried[k], c.Regressed())
		}
		derive.Attempt(&a, q.record.Cases)
		q.record.Attempts = append(slices.Clip(earlier), a)
	})
	return a.Verdict
}

// focus gives extra trials to the cases that reach a rule which goes. Those of a target with no map share some.
func (q *auditing) focus(t plan.Target, rules audit.Set) {
	for k, c := range t.Cases {
		i := q.indexOf(t, c)
		switch {
		case i < 0 || len(q.record.Cases[i].Mapped) == 0:
			t.Cases[k].FocusTrials = verdict.SpreadTrials(len(t.Cases))
		case len(q.record.Cases[i].Mapped.Within(rules)) > 0:
			t.Cases[k].FocusTrials = verdict.FocusTrials
		}
	}
}

func (q *auditing) indexOf(t plan.Target, c plan.Case) int {
	return slices.IndexFunc(q.record.Cases, func(known report.AuditCase) bool {
		return known.Target == t.Path && known.Spec.ID == c.ID
	})
}

// followUp lets the search take up cases of another target that a patch has broken.
func (q *auditing) followUp(t plan.Target, regressed []int) {
	for _, k := range regressed {
		if c := t.Cases[k]; q.indexOf(t, c) < 0 {
			q.addCase(t.Path, subject{c, t.TextOf(c).Old, t.Site}, nil)
		}
	}
}

func withComparisons(a report.TrimAttempt, comparisons []*report.Comparison) report.TrimAttempt {
	a.Targets = slices.Clone(a.Targets)
	for k, c := range comparisons {
		a.Targets[k].Comparison = c
	}
	return a
}

// Trimming returns the patch that an audit offers, to be written to a work tree.
func Trimming(a *report.Audit) (p patch.Patch) {
	if a.Patch == nil {
		return nil
	}
	for _, f := range a.LastAttempt().Files {
		p = append(p, patch.File{Path: f.Path, Old: []byte(f.Old), New: []byte(f.New)})
	}
	return p
}
