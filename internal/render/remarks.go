package render

import (
	"fmt"
	"strings"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/words"
)

// Remarks returns what else a reader should know of a target, beside its Statement.
func Remarks(t report.Target) (remarks []report.Note) {
	add := func(level diag.Level, format string, args ...any) {
		remarks = append(remarks, report.Note{Level: level, Message: fmt.Sprintf(format, args...)})
	}
	if t.BlameSearch != nil && len(t.Blame) == 0 {
		add(diag.Notice, "Blame: not isolated. The evidence singles out none of the %s.", words.Count(t.BlameSearch.Hunks, "hunk"))
	}
	if len(t.EditedCases) > 0 {
		add(diag.Warning, "Edited by this change, and run as the base has them: %s.", words.List(t.EditedCases))
	}
	if len(t.RemovedCases) > 0 {
		add(diag.Warning, "Removed by this change, and run as the base has them: %s.", words.List(t.RemovedCases))
	}
	if t.Comparison == nil {
		return remarks
	}
	statement := Statement(t)
	for _, n := range t.Comparison.Notes {
		// More drafted cases would not show an improvement either.
		if !strings.Contains(statement, n.Message) && (len(t.Drafted) == 0 || n.Code != report.TooFewCases) {
			remarks = append(remarks, n)
		}
	}
	return remarks
}
