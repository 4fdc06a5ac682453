package render

import (
	"fmt"
	"slices"

	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
	"github.com/ruletrial/ruletrial/internal/words"
)

// PassRate says how many of a side's answers passed: "5 of 6". No judge grades a trial that
// its checks decide, so an answer that passes them there is counted, and said to be.
func PassRate(c report.Case, side report.Side) string {
	r, checked := c.Passes.Of(side), 0
	for _, t := range c.Trials {
		if decidedByChecks(t) && !derive.AnswerFails(t, side) {
			checked++
		}
	}
	switch {
	case r.Total() == 0:
		return "no answer"
	case checked > 0 && r.Ungraded == checked:
		return fmt.Sprintf("%d of %d (%d on checks alone)", r.Passed+checked, r.Total(), checked)
	case r.Ungraded == r.Total():
		return "not graded"
	case r.Ungraded > 0:
		return fmt.Sprintf("%d of %d (%d not graded)", r.Passed, r.Total(), r.Ungraded)
	}
	return fmt.Sprintf("%d of %d", r.Passed, r.Total())
}

func decidedByChecks(t report.Trial) bool { return t.JudgeSkipped == report.DecidedByChecks }

// Graded reports whether any answer to a case is known to pass or to fail.
func Graded(c report.Case) bool {
	return c.Passes.Old.Passed+c.Passes.Old.Failed+c.Passes.New.Passed+c.Passes.New.Failed > 0
}

// PassRates has both sides of a case, or is "" if no answer was graded.
func PassRates(c report.Case) string {
	if !Graded(c) {
		return ""
	}
	return "old " + PassRate(c, report.Old) + ", new " + PassRate(c, report.New)
}

// UnmetCriteria has a line for each criterion of a case that some answer did not meet.
func UnmetCriteria(c report.Case) (lines []string) {
	answers := "answers"
	if slices.ContainsFunc(c.Trials, decidedByChecks) {
		answers = "answers, of those that the judge saw"
	}
	for _, u := range c.Unmet {
		lines = append(lines,
			fmt.Sprintf("Not met by %d old and %d new %s: %s", u.Old, u.New, answers, words.Clip(u.Criterion, 300)))
	}
	return lines
}

// gradedCases returns the cases that have a pass rate, the most concerning first.
func gradedCases(t report.Target) (cases []report.Case) {
	if t.Comparison == nil {
		return nil
	}
	for _, i := range ByConcern(t.Comparison) {
		if c := t.Comparison.Cases[i]; Graded(c) {
			cases = append(cases, c)
		}
	}
	return cases
}
