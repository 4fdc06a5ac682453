package derive

import (
	"slices"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

// Grades returns a side's grade for each criterion, or nil if the trial has none. A grade
// stands only if the judge gave it in every place where it saw the answer.
func Grades(t report.Trial, side report.Side) []adapters.Grade {
	if t.Grading != nil {
		return agreed(gradesIn(*t.Grading, report.Old), gradesIn(*t.Grading, report.New))
	}
	if len(t.Judgments) == 0 {
		return nil
	}
	return agreed(gradesIn(t.Judgments[0], side), gradesIn(t.Judgments[len(t.Judgments)-1], side))
}

func gradesIn(j report.Judgment, side report.Side) (grades []adapters.Grade) {
	for _, g := range j.Grades {
		if slices.Index(j.PresentationOrder, side) == 0 {
			grades = append(grades, g.A)
		} else {
			grades = append(grades, g.B)
		}
	}
	return grades
}

func agreed(first, second []adapters.Grade) []adapters.Grade {
	if len(first) != len(second) {
		return nil
	}
	for i := range first {
		if first[i] != second[i] {
			first[i] = adapters.Unknown
		}
	}
	return first
}

func allMet(grades []adapters.Grade) bool {
	return len(grades) > 0 && !slices.ContainsFunc(grades, func(g adapters.Grade) bool { return g != adapters.Met })
}

func failsCheck(t report.Trial, side report.Side) bool {
	return slices.ContainsFunc(t.Checks[side], func(c suite.CheckResult) bool { return !c.Passed })
}

// AnswerFails reports whether a side's answer fails a check or a criterion.
func AnswerFails(t report.Trial, side report.Side) bool {
	return failsCheck(t, side) || slices.Contains(Grades(t, side), adapters.Unmet)
}

// changedItems returns a bit for each check and then each criterion: those that newly fail, and newly pass.
func changedItems(t report.Trial) (broke, mended uint64) {
	old, new := t.Checks[report.Old], t.Checks[report.New]
	item := 0
	note := func(oldPasses, oldFails, newPasses, newFails bool) {
		if oldPasses && newFails {
			broke |= 1 << (item % 64)
		} else if oldFails && newPasses {
			mended |= 1 << (item % 64)
		}
		item++
	}
	for i := range min(len(old), len(new)) {
		note(old[i].Passed, !old[i].Passed, new[i].Passed, !new[i].Passed)
	}
	newGrades := Grades(t, report.New)
	for i, was := range Grades(t, report.Old) {
		note(was == adapters.Met, was == adapters.Unmet, newGrades[i] == adapters.Met, newGrades[i] == adapters.Unmet)
	}
	return broke, mended
}

// Reading returns what one judgment says under rule 2: its grades, and its preference only where they
// leave that open. Like the sides, a loss and a win swap places in it.
func Reading(j report.Judgment) verdict.Outcome {
	switch broke, mended := changedItems(report.Trial{Judgments: []report.Judgment{j}}); {
	case broke != 0 && mended != 0:
		return verdict.Unstable
	case broke|mended != 0:
		return verdict.ByItems(broke, mended)
	case allMet(gradesIn(j, report.Old)) && allMet(gradesIn(j, report.New)):
		return verdict.Tie
	}
	return j.Better
}

// Settles reports whether a first judgment leaves the trial no way to become a loss or a win.
func Settles(rule verdict.Rule, first report.Judgment) bool {
	reading := Reading(first)
	return rule.Graded() && (reading == verdict.Tie || reading == verdict.Abstain)
}

// passRates counts a case's answers, and the criteria that they did not meet.
func passRates(rc report.Case, spec suite.Case) (rates report.Sides[report.PassRate], unmet []report.UnmetCriterion) {
	for _, text := range adapters.SplitCriteria(spec.Criteria) {
		unmet = append(unmet, report.UnmetCriterion{Criterion: text})
	}
	for _, t := range rc.Trials {
		for side, rate := range map[report.Side]*report.PassRate{report.Old: &rates.Old, report.New: &rates.New} {
			if _, answered := t.Answers[side]; !answered {
				continue
			}
			grades := Grades(t, side)
			switch {
			case AnswerFails(t, side):
				rate.Failed++
			case spec.Criteria == "" || allMet(grades):
				rate.Passed++
			case t.Status == report.Evaluated:
				rate.Ungraded++
			}
			for i, g := range grades[:min(len(grades), len(unmet))] {
				if g == adapters.Unmet && side == report.Old {
					unmet[i].Old++
				} else if g == adapters.Unmet {
					unmet[i].New++
				}
			}
		}
	}
	return rates, slices.DeleteFunc(unmet, func(u report.UnmetCriterion) bool { return u.Old+u.New == 0 })
}
