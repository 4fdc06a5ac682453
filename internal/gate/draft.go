package gate

import (
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/draft"
	"github.com/ruletrial/ruletrial/internal/experiment"
	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/report"
)

// maxDrafts is the most targets of one run that get cases drafted.
const maxDrafts = 5

// draft has cases written for a target that has none, and tries them as advice.
func (r *run) draft(i int) {
	t := r.Plan.Targets[i]
	written, err := draft.Advice(r.executor.Client, r.executor.Models.Generator, t)
	if err != nil {
		r.noDraft(i, err)
		return
	}
	// Trigger cases are handed over for review and not run, and no other case can tell equal texts apart.
	for _, c := range written {
		if !c.IsTrigger() && t.Text.Old.Content != t.Text.New.Content {
			t.Cases = append(t.Cases, plan.Case{Case: c})
		}
	}
	r.update(i, func(target *report.Target) { target.Drafted = written })
	if len(t.Cases) == 0 {
		return
	}
	// Cases written from a change are bound to favour it, so no number of wins is enough.
	rule := experiment.Rule(r.Settings, r.report.Budget, 1)
	rule.MinWins = len(t.Cases) + 1
	comparison := r.executor.Comparisons(rule, t)
	r.update(i, func(*report.Target) { r.groups = append(r.groups, group{[]int{i}, comparison}) })
	comparison.Run()
}

func (r *run) noDraft(i int, err error) {
	why := diag.Of(report.DraftFailed, err)
	why.Level = diag.Warning
	r.update(i, func(target *report.Target) { target.Reasons = append(target.Reasons, why) })
}
