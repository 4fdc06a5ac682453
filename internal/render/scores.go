package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
	"github.com/ruletrial/ruletrial/internal/words"
)

// scoreRow words a case whose answers were graded alone. It was to get this many trials.
func scoreRow(s report.CaseScore, c suite.Case, planned int) CaseRow {
	row := CaseRow{Name: Name(s.ID), Score: fmt.Sprintf("%d/%d", s.Passed, s.Trials), Mark: Passing,
		Case: c, Trials: s.Evidence}
	var remarks []string
	for _, f := range s.Shortfalls[:min(len(s.Shortfalls), 2)] {
		remarks = append(remarks, shortfall(f))
	}
	if more := len(s.Shortfalls) - len(remarks); more > 0 {
		remarks = append(remarks, fmt.Sprintf("%d more", more))
	}
	if slices.ContainsFunc(s.Evidence, func(t report.Trial) bool { return t.Declined }) {
		remarks = append(remarks, "refused or cut off")
	}
	for _, open := range []struct {
		n    int
		mark Mark
		what string
	}{
		{s.Errors, Broken, "a call failed"}, {s.Ungraded, Unsettled, "not graded"},
		{planned - s.Trials, Unsettled, "not reached"},
	} {
		if open.n > 0 && planned > 1 {
			open.what += fmt.Sprintf(" in %d", open.n)
		}
		if open.n > 0 {
			row.Mark, remarks = min(row.Mark, open.mark), append(remarks, open.what)
		}
	}
	if s.Failed > 0 {
		row.Mark = Failing
	}
	row.Remark = strings.Join(remarks, "; ")
	row.Status = map[Mark]Status{Failing: FailsCheck, Broken: NoResult, Unsettled: NoResult, Passing: Passes}[row.Mark]
	if row.Mark == Unsettled && s.Ungraded > 0 {
		row.Status = NotGraded
	}
	return row
}

// misses has what an answer did that fails a check, where a few words say that.
var misses = map[suite.CheckKind]string{
	suite.Contains: "did not say", suite.IContains: "did not say", suite.NotContains: "said", suite.NotIContains: "said",
	suite.Triggers: "did not pick", suite.NotTriggers: "picked", suite.Ran: "did not run", suite.NotRan: "ran",
	suite.Read: "did not read", suite.Wrote: "did not write", suite.NotWrote: "wrote",
}

// shortfall words a check or a criterion that some answers miss.
func shortfall(f report.Shortfall) string {
	text := words.Clip(f.Text, 120)
	if f.Check == "" {
		return fmt.Sprintf(`"%s" unmet in %d`, text, f.Answers)
	}
	return fmt.Sprintf(`%s %s "%s"`, words.Count(f.Answers, "answer"),
		cmp.Or(misses[suite.CheckKind(f.Check)], "failed the check "+f.Check), text)
}

// failedCalls is a warning that tells of the first failed call among some cases, or nothing.
func failedCalls(scores []report.CaseScore, specs []suite.Case) []diag.Diagnostic {
	var failed []report.Trial
	for i, s := range scores {
		for _, t := range s.Evidence {
			if derive.Result(t, specs[i]) == report.CallFailed {
				failed = append(failed, t)
			}
		}
	}
	if failed == nil {
		return nil
	}
	return []diag.Diagnostic{{Level: diag.Warning, Code: report.CallsFailed, Message: fmt.Sprintf(
		"A call failed in %s. %s", words.Count(len(failed), "trial"), CallFailure(failed[0]))}}
}

// ResultWord says what became of an answer that was graded alone.
func ResultWord(r report.Result) string {
	return map[report.Result]string{report.Pass: "passes", report.Fail: "fails", report.Ungraded: "not graded",
		report.CallFailed: "a call failed", report.NotReached: "not reached"}[r]
}

// Ground is one reason for an answer's result: a check or a criterion.
type Ground struct {
	Mark Mark
	Text string
}

// Grounds lists how one side's answer did on each check and criterion.
func Grounds(t report.Trial, side report.Side, c suite.Case) (all []Ground) {
	for _, check := range Checks(t.Checks[side]) {
		g := Ground{Passing, "passes"}
		if !check.Passed {
			g = Ground{Failing, "fails"}
		}
		all = append(all, Ground{g.Mark, fmt.Sprintf("%s %s: %s", g.Text, check.Kind, words.Clip(check.Value, 300))})
	}
	grades, criteria := derive.Grades(t, side), adapters.SplitCriteria(c.Criteria)
	for i := range min(len(grades), len(criteria)) {
		g := cmp.Or(map[adapters.Grade]Ground{adapters.Met: {Passing, "meets"},
			adapters.Unmet: {Failing, "does not meet"}}[grades[i]], Ground{Unsettled, "no grade for"})
		all = append(all, Ground{g.Mark, g.Text + ": " + words.Clip(criteria[i], 300)})
	}
	return all
}

// Telling returns the index of the trial that shows best why a case stands as it does.
func (r CaseRow) Telling() int {
	for _, want := range []report.Result{report.Fail, report.CallFailed, report.Ungraded} {
		if i := slices.IndexFunc(r.Trials, func(t report.Trial) bool { return derive.Result(t, r.Case) == want }); i >= 0 {
			return i
		}
	}
	return 0
}

// Evidence tells that trial in lines, or nothing if the case has none.
func (r CaseRow) Evidence(steps int) (lines []string) {
	if len(r.Trials) == 0 {
		return nil
	}
	t := r.Trials[r.Telling()]
	lines = []string{"Input: " + r.Case.Input}
	if run := t.Runs[report.New]; run != nil {
		lines = append(lines, "Steps: "+strings.Join(Steps(run, steps), " → "))
	}
	lines = append(lines, "Answer: "+Answer(t, report.New))
	for _, g := range Grounds(t, report.New, r.Case) {
		if g.Mark != Passing {
			lines = append(lines, sentenceCase(g.Text))
		}
	}
	if t.Status == report.Failed {
		lines = append(lines, CallFailure(t))
	}
	return lines
}
