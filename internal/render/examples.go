package render

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/verdict"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
	"github.com/ruletrial/ruletrial/internal/words"
)

// Concern is how much a case needs a reader.
type Concern int

// The levels of concern, lowest first.
const (
	NoConcern Concern = iota
	ConcernNote
	ConcernFailing
	ConcernOpen
	ConcernError
	ConcernRegressed
)

// ConcernOf ranks a case.
func ConcernOf(c report.Case) Concern {
	switch {
	case c.Standing == verdict.Regressed || c.Standing == "" && c.Better == verdict.Old:
		return ConcernRegressed
	case c.Status == report.Failed && c.Standing != verdict.LeftOut:
		return ConcernError
	case c.Standing == verdict.Suspect || c.Standing == verdict.Repeating:
		return ConcernOpen
	case c.Standing == verdict.AlreadyFailing || c.Standing == "" && slices.ContainsFunc(c.Trials, failsCheck):
		return ConcernFailing
	case c.Standing != "":
		return ConcernNote
	default:
		return NoConcern
	}
}

// failsCheck leaves out extra trials, among which a slip is to be expected.
func failsCheck(t report.Trial) bool { return !t.Extra && derive.Evidence(t).NewFails }

// ByConcern returns the indexes of a comparison's cases, the most concerning first.
func ByConcern(c *report.Comparison) []int {
	indexes, concern := make([]int, len(c.Cases)), make([]Concern, len(c.Cases))
	for i := range indexes {
		indexes[i], concern[i] = i, ConcernOf(c.Cases[i])
	}
	slices.SortStableFunc(indexes, func(a, b int) int {
		return cmp.Or(cmp.Compare(concern[b], concern[a]), c.Cases[b].Reruns.Losses-c.Cases[a].Reruns.Losses)
	})
	return indexes
}

// example is a case worth showing, with the trial that shows it best.
type example struct {
	report.Case
	status Status
	spec   suite.Case
	trial  report.Trial
}

// StatusSummary is CaseSummary for a view that has no label beside it, where a failing case must not read as a tie.
func StatusSummary(c report.Case, s Status) string {
	switch {
	case s != FailsCheck:
		return CaseSummary(c)
	case c.Standing == verdict.AlreadyFailing:
		return "is failing a check, on both sides"
	}
	return "is failing a check"
}

// examples returns the cases behind a verdict, worst first. Wins are shown only for an improvement.
func examples(c *report.Comparison) (shown []example) {
	if c == nil {
		return nil
	}
	statuses := StatusesOf(c)
	for _, i := range ByConcern(c) {
		rc := c.Cases[i]
		won := c.Summary.Verdict == verdict.CandidateImprovement && rc.Better == verdict.New
		for _, typical := range []func(report.Trial) bool{
			func(t report.Trial) bool { return t.Better == verdict.Old && !won },
			func(t report.Trial) bool { return t.Better == verdict.New && won },
			func(t report.Trial) bool { return t.Status == report.Evaluated && derive.AnswerFails(t, report.New) },
		} {
			if at := slices.IndexFunc(rc.Trials, typical); at >= 0 && (won || ConcernOf(rc) > NoConcern) {
				shown = append(shown, example{rc, statuses[i], c.Suite[i], rc.Trials[at]})
				break
			}
		}
	}
	return shown
}

// decisive reports whether the case bears on the verdict, unlike a loss that did not repeat.
func (e example) decisive() bool {
	return ConcernOf(e.Case) >= ConcernFailing || e.Better == verdict.New
}

// grounds says why the example's trial came out as it did: checks, then the judge.
func (e example) grounds() (lines []string) {
	if same := Likeness(e.trial); same != "" {
		lines = append(lines, same)
	}
	noun := "answer"
	if e.spec.NeedsTools() {
		noun = "run"
	}
	for _, side := range []report.Side{report.New, report.Old} {
		for _, check := range e.trial.Checks[side] {
			who, both := fmt.Sprintf("The %s %s fails", side, noun), slices.Contains(e.trial.Checks[other(side)], check)
			if both {
				who = "Both " + noun + "s fail"
			}
			if !check.Passed && len(lines) < 4 && (!both || side == report.New) {
				lines = append(lines, fmt.Sprintf("%s the check %s: %s", who, check.Kind, words.Clip(check.Value, 160)))
			}
		}
	}
	unmet := UnmetCriteria(e.Case)
	lines = append(lines, unmet[:min(len(unmet), 4)]...)
	if len(e.trial.Judgments) > 0 {
		lines = append(lines, judgeSays(e.trial.Judgments[0]))
	}
	return lines
}

func judgeSays(j report.Judgment) string {
	return JudgeHeading(j) + ": " + words.Clip(j.Reason, 600)
}
