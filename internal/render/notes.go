package render

import (
	"fmt"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/verdict"
	"github.com/ruletrial/ruletrial/internal/words"
)

// The notes that are worded straight from a target, and that a report does not store.
const (
	noBlame        diag.Code = "no_blame"
	editedCases    diag.Code = "edited_cases"
	removedCases   diag.Code = "removed_cases"
	noCoverageMap  diag.Code = "no_coverage_map"
	skippedFile    diag.Code = "skipped_file"
	anotherVerdict diag.Code = "verdict"
)

// Notes returns what else a reader should know of a target, beside its TargetSummary.
func Notes(t report.Target) (notes []diag.Diagnostic) {
	add := func(code diag.Code, level diag.Level, format string, args ...any) {
		notes = append(notes, diag.Diagnostic{Code: code, Level: level, Message: fmt.Sprintf(format, args...)})
	}
	if t.BlameSearch != nil && len(t.Blame) == 0 {
		add(noBlame, diag.Notice, "Blame: not isolated. The evidence singles out none of the %s.",
			words.Count(t.BlameSearch.Hunks, "change"))
	}
	if len(t.EditedCases) > 0 {
		add(editedCases, diag.Warning, "Edited by this change, and run as the base has them: %s.", names(t.EditedCases))
	}
	if len(t.RemovedCases) > 0 {
		add(removedCases, diag.Warning, "Removed by this change, and run as the base has them: %s.", names(t.RemovedCases))
	}
	if t.Comparison == nil {
		return notes
	}
	if text := stepLimit(t.Comparison); text != "" {
		add(report.OutOfSteps, diag.Warning, "%s", text)
	}
	// Reach says so for the other pass.
	if t.Coverage != nil && t.Coverage.Error != "" && t.Verdict == verdict.CandidateImprovement {
		add(noCoverageMap, diag.Notice, "No coverage map (%s), so nothing shows that a case reaches this edit.",
			Label(t.Coverage.Error))
	}
	lead, drafted := leadNote(t.Comparison), len(t.Drafted) > 0
	for i, n := range t.Comparison.Notes {
		switch {
		case !drafted && i == lead, drafted && n.Code == report.Sensitivity:
		case n.Code == report.TooFewCases && t.Verdict != verdict.NoRegressionFound:
			// Only after a pass does a reader wonder why it is no improvement.
		default:
			notes = append(notes, wordNote(t.Comparison, n))
		}
	}
	return notes
}
