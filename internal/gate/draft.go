package gate

import (
	"fmt"

	"github.com/ruletrial/ruletrial/internal/compare"
	"github.com/ruletrial/ruletrial/internal/draft"
	"github.com/ruletrial/ruletrial/internal/report"
)

// maxDrafts is the most targets of one run that get cases drafted.
const maxDrafts = 5

// draft has cases written for a target that has none, and tries them as advice.
func (r *run) draft(i int) {
	t := r.Plan.Targets[i]
	written, err := draft.Write(r.runner, draft.Request{Old: t.Text.Old.Content, New: t.Text.New.Content, Skill: t.Skill, Count: draft.DefaultCount})
	if err != nil {
		r.noDraft(i, err)
		return
	}
	// Trigger cases are handed over for review and not run, and no other case can tell equal texts apart.
	var tried []compare.Case
	for _, c := range written {
		if !c.IsTrigger() && t.Text.Old.Content != t.Text.New.Content {
			tried = append(tried, compare.Case{Case: c})
		}
	}
	r.update(i, func(target *report.Target) { target.Drafted = written })
	if len(tried) == 0 {
		return
	}
	// Cases written from a change are bound to favour it, so no number of wins is enough.
	rule := r.Settings.Rule(r.report.Budget, 1)
	rule.MinWins = len(tried) + 1
	comparison := compare.New(r.runner, input(t, tried, rule))
	r.update(i, func(*report.Target) { r.comparisons[i] = comparison })
	comparison.Run()
}

func (r *run) noDraft(i int, err error) {
	r.update(i, func(target *report.Target) { target.Reason += fmt.Sprintf(" Cases could not be drafted: %v.", err) })
}
