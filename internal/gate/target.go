package gate

import (
	"encoding/hex"
	"maps"
	"slices"

	"github.com/ruletrial/ruletrial/internal/blame"
	"github.com/ruletrial/ruletrial/internal/cache"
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
		Digest: digest(t), Size: report.Sides[int]{Old: len(t.Text.Old.Content), New: len(t.Text.New.Content)},
		CaseIDs: ids, CasesPath: t.CasesPath, EditedCases: t.Edited, RemovedCases: t.Removed, Blame: []blame.Hunk{},
	}
}

// digest covers every text of the target that a model would be given.
func digest(t plan.Target) string {
	parts := []string{t.Path, t.Text.Old.Content, t.Text.New.Content}
	for _, name := range slices.Sorted(maps.Keys(t.Views)) {
		parts = append(parts, name, t.Views[name].Old.Content, t.Views[name].New.Content)
	}
	key := cache.NewKey(parts...)
	return hex.EncodeToString(key[:])
}

func cases(t plan.Target) []compare.Case {
	converted := make([]compare.Case, len(t.Cases))
	for i, c := range t.Cases {
		converted[i] = compare.Case(c)
	}
	return converted
}

func input(t plan.Target, cases []compare.Case, rule verdict.Rule) compare.Input {
	in := compare.Input{Instructions: texts(t.Text), Views: map[string]report.Sides[string]{}, Cases: cases, Rule: rule}
	for name, view := range t.Views {
		in.Views[name] = texts(view)
	}
	return in
}

func texts(s plan.Sides) report.Sides[string] {
	return report.Sides[string]{Old: s.Old.Content, New: s.New.Content}
}
