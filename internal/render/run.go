package render

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
	"github.com/ruletrial/ruletrial/internal/words"
)

func wordRun(r *report.Run) {
	for i := range r.Targets {
		t := &r.Targets[i]
		t.Reasons, t.Notes = Worded(t.Reasons), Worded(t.Notes)
	}
}

func runSheet(r *report.Run) (sheet Sheet) {
	var all []CaseRow
	cases := 0
	for _, t := range r.Targets {
		s := runSection(r, t)
		sheet.Sections, all, cases = append(sheet.Sections, s), append(all, s.Cases...), cases+len(t.Cases)
	}
	sheet.Title, sheet.Tone = casesThatPass(all)
	sheet.Headline = sheet.Title + "."
	if r.Repeats > 1 {
		sheet.Headline = fmt.Sprintf("%s in every trial, and %s of %s do.", sheet.Title,
			words.Number(r.Total.Passed), words.Count(r.Total.Trials, "trial"))
	}
	if n := r.Total.Ungraded; n > 0 {
		sheet.Headline += fmt.Sprintf(" Not graded: %s.", words.Count(n, "answer"))
	}
	switch ending := derive.RunEnding(r); {
	case len(r.Targets) == 0:
		sheet.Title, sheet.Tone = "Nothing tested", Bad
		sheet.Headline = noInstructions
	case cases == 0:
		sheet.Title, sheet.Tone = "Nothing tested", Bad
		sheet.Headline = noCases
	case r.DryRun:
		sheet.Headline = fmt.Sprintf("%s would run. That makes %s; max-calls is %s.", words.Count(cases, "case"),
			FirstRound(r.Budget), words.Number(r.Budget.MaxCalls))
	case ending == derive.Unfinished:
		sheet.Title, sheet.Tone = "Incomplete", Bad
		sheet.Headline += " " + unfinished(r, cases*r.Repeats)
	case ending == derive.NothingTested:
		sheet.Title, sheet.Tone = "Nothing tested", Bad
		sheet.Headline = "Nothing was tested: no answer was checked or graded."
	case ending == derive.BelowTheBar:
		sheet.Tone = Bad
		sheet.Headline += fmt.Sprintf(" The pass rate is %s, below fail-under, %s.", passRate(r.Total),
			percent(r.FailUnder))
	case r.FailUnder > 0:
		sheet.Headline += fmt.Sprintf(" The pass rate is %s, which meets fail-under, %s.", passRate(r.Total),
			percent(r.FailUnder))
	}
	if r.Total.Failed > 0 && len(r.CaseGlobs) == 0 {
		sheet.Tip = "To read the answers and grades of a case, add --case ID."
	}
	sheet.Headline += withoutCases(sheet.Sections)
	sheet.Next = afterRun(r, sheet.Sections)
	return sheet
}

func unfinished(r *report.Run, planned int) string {
	var sentences []string
	if n := r.Total.Errors; n > 0 {
		sentences = append(sentences, fmt.Sprintf("A call failed in %s.", words.Count(n, "trial")))
	}
	if n := planned - r.Total.Trials; n > 0 {
		sentences = append(sentences, fmt.Sprintf("Not reached: %s of %s.", words.Number(n), words.Count(planned, "trial")))
	}
	return strings.Join(sentences, " ")
}

// passRate rounds down, so that a rate below the bar never reads as the bar.
func passRate(s report.Score) string { return percent(float64(1000*s.Passed/s.Trials) / 1000) }

func percent(share float64) string { return fmt.Sprintf("%g%%", math.Round(share*1e6)/1e4) }

func casesThatPass(rows []CaseRow) (string, Tone) {
	passing, tone := 0, Good
	for _, row := range rows {
		if row.Mark == Passing {
			passing++
		} else {
			tone = Caution
		}
	}
	verb := "pass"
	if len(rows) == 1 {
		verb = "passes"
	}
	return fmt.Sprintf("%s of %s %s", words.Number(passing), words.Count(len(rows), "case"), verb), tone
}

func runSection(r *report.Run, t report.RunTarget) Section {
	s := Section{Path: t.Path, Notes: slices.Concat(failedCalls(t.Cases, t.Suite), Worded(t.Notes))}
	for _, why := range Worded(t.Reasons) {
		s.Notes = append(s.Notes, diag.Diagnostic{Level: diag.Warning, Message: why.Message})
	}
	var ids []string
	for i, c := range t.Cases {
		row := scoreRow(c, t.Suite[i], r.Repeats)
		row.Spelled = len(r.CaseGlobs) > 0
		s.Cases, ids = append(s.Cases, row), append(ids, row.Name)
	}
	slices.SortStableFunc(s.Cases, func(a, b CaseRow) int { return int(a.Mark - b.Mark) })
	switch s.Label, s.Tone = casesThatPass(s.Cases); {
	case len(ids) == 0:
		s.Label, s.Tone = noCasesLabel, Caution
	case r.Model == "":
		s.Label, s.Tone, s.Summary, s.Cases = words.Count(len(ids), "case"), Good, strings.Join(ids, ", "), nil
	}
	s.Notes = append(s.Notes, unscripted(s.Cases)...)
	return s
}

// unscripted tells of the commands that agents tried and that nothing answered, with the entries that would.
func unscripted(rows []CaseRow) (notes []diag.Diagnostic) {
	var c report.Comparison
	for _, row := range rows {
		c.Cases = append(c.Cases, report.Case{ID: row.Case.ID, Trials: row.Trials})
	}
	all := Unavailable(report.Target{Comparison: &c})
	for _, m := range all[:min(len(all), 4)] {
		notes = append(notes, diag.Diagnostic{Level: diag.Notice, Message: fmt.Sprintf(
			"The agent tried `%s` %s, and was told that it is not available. To script it, add to the case's commands: %s",
			m.Line, m.Where(), m.Entry)})
	}
	return notes
}
