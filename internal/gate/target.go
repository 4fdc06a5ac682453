package gate

import (
	"github.com/ruletrial/ruletrial/internal/blame"
	"github.com/ruletrial/ruletrial/internal/compare"
	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

// describe returns what the report says of a target before any call.
func describe(t plan.Target) report.Target {
	ids := []string{}
	for _, c := range t.Cases {
		ids = append(ids, c.ID)
	}
	return report.Target{
		Path: t.Path, OldPath: t.OldPath, Status: t.Status, ChangedFiles: append([]string{}, t.ChangedFiles...),
		Digest: report.Digest(t.Path, texts(t.Text), views(t)), Size: report.Sides[int]{Old: len(t.Text.Old.Content), New: len(t.Text.New.Content)},
		CaseIDs: ids, CasesPath: t.CasesPath, EditedCases: t.Edited, RemovedCases: t.Removed, Blame: []blame.Hunk{},
	}
}

func cases(t plan.Target) []compare.Case {
	converted := make([]compare.Case, len(t.Cases))
	for i, c := range t.Cases {
		converted[i] = compare.Case(c)
	}
	return converted
}

func input(t plan.Target, cases []compare.Case, rule verdict.Rule) compare.Input {
	return compare.Input{Instructions: texts(t.Text), Views: views(t), Cases: cases, Rule: rule}
}

func views(t plan.Target) map[string]report.Sides[string] {
	all := map[string]report.Sides[string]{}
	for name, view := range t.Views {
		all[name] = texts(view)
	}
	return all
}

func texts(s plan.Sides) report.Sides[string] {
	return report.Sides[string]{Old: s.Old.Content, New: s.New.Content}
}
