package derive

import (
	"slices"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

// notes returns the notes that apply, the weightiest first.
func notes(c *report.Comparison, d verdict.Decision) (all []diag.Diagnostic) {
	note := func(code diag.Code, level diag.Level, applies bool, counts diag.Counts) {
		if applies {
			all = append(all, diag.Diagnostic{Code: code, Level: level, Counts: counts})
		}
	}
	about := func(code diag.Code, level diag.Level, match func(report.Case) bool) {
		n := diag.Diagnostic{Code: code, Level: level}
		for _, rc := range c.Cases {
			if match(rc) {
				n.Cases = append(n.Cases, rc.ID)
			}
		}
		if n.Cases != nil {
			all = append(all, n)
		}
	}
	is := func(s verdict.Standing) func(report.Case) bool {
		return func(rc report.Case) bool { return rc.Standing == s }
	}
	failed, needed, lengths, triggers := len(c.Errors()), c.Config.CasesToImprove(), longerWins(c), triggerErrors(c)

	// Calls that were cut short are an effect of what stopped the run, which is told once elsewhere.
	note(report.CallsFailed, diag.Warning, failed > 0 && c.Status != report.Interrupted, diag.Counts{"trials": failed})
	about(report.StillSuspect, diag.Warning, is(verdict.Suspect))
	about(report.AnswersRepeat, diag.Warning, is(verdict.Repeating))
	note(report.JudgeUnreliable, diag.Warning, !c.Config.Graded() && d.JudgeUnreliable(),
		diag.Counts{"unclear": d.Muddled, "judged": d.Judged})
	balks := map[string]bool{}
	for i, result := range d.Cases {
		balks[c.Cases[i].ID] = result.Balks && !result.Failed
	}
	about(report.Balks, diag.Warning, func(rc report.Case) bool { return balks[rc.ID] })
	about(report.NewDeclines, diag.Warning, func(rc report.Case) bool { return !balks[rc.ID] && declinesUnderNew(rc) })
	about(report.CasesLeftOut, diag.Warning, is(verdict.LeftOut))
	about(report.GradingFailed, diag.Warning, gradingFailed)
	note(report.ExtraCutShort, diag.Warning, cutShort(c, d), nil)
	if !slices.ContainsFunc(c.Notes, func(n diag.Diagnostic) bool { return n.Code == report.NothingPasses }) {
		about(report.AlreadyFailing, diag.Warning, is(verdict.AlreadyFailing))
	}
	about(report.ChecksTraded, diag.Warning, tradesChecks)
	// The judge may be rewarding length when at least five in six of its winners are much the longer answer.
	note(report.LongerWins, diag.Warning, lengths["decided"] >= 5 && 6*lengths["longer"] >= 5*lengths["decided"], lengths)
	about(report.SameAnswers, diag.Notice, regressedOnCopies)
	about(report.Unconfirmed, diag.Notice, is(verdict.Unconfirmed))
	about(report.Abstained, diag.Notice, abstained)
	note(report.Triggers, diag.Notice, len(triggers) > 0, triggers)
	note(report.TooFewCases, diag.Notice, len(c.Cases) < needed && len(c.Regressed()) == 0,
		diag.Counts{"cases": len(c.Cases), "needed": needed})
	note(report.SameJudge, diag.Notice, d.Judged > 0 && c.Config.AdapterSHA256 == c.Config.JudgeAdapterSHA256, nil)
	return all
}

func abstained(c report.Case) bool {
	return slices.ContainsFunc(c.Trials, func(t report.Trial) bool { return t.Better == verdict.Abstain })
}

func gradingFailed(c report.Case) bool {
	return c.Passes.New.Passed+c.Passes.New.Failed == 0 &&
		slices.ContainsFunc(c.Trials, func(t report.Trial) bool { return t.GradingError != "" })
}

// declinesUnderNew reports whether the new text had at least two declined replies more than the old.
func declinesUnderNew(c report.Case) bool {
	declines := map[report.Stage]int{}
	for _, t := range c.Trials {
		for _, reply := range append([]report.Reask{{Stage: t.Stage, Declined: t.Declined}}, t.Reasked...) {
			if reply.Declined {
				declines[reply.Stage]++
			}
		}
	}
	return c.Status == report.Evaluated && declines[report.GenerateNew] >= declines[report.GenerateOld]+2
}

func tradesChecks(c report.Case) bool {
	return c.Status == report.Evaluated && c.Better != verdict.Old &&
		!slices.ContainsFunc(c.Trials, func(t report.Trial) bool {
			_, newAlone, _ := checkFailures(t)
			return newAlone == 0
		})
}

func regressedOnCopies(c report.Case) bool {
	if c.Standing != verdict.Regressed || len(c.Trials) <= 2 {
		return false
	}
	before, after := c.Trials[0].Shown(report.Old), c.Trials[0].Shown(report.New)
	return !slices.ContainsFunc(c.Trials[1:], func(t report.Trial) bool {
		return t.Shown(report.Old) != before || t.Shown(report.New) != after
	})
}

// longerWins takes one trial a case, so that the reruns of one case do not speak for the suite.
func longerWins(c *report.Comparison) diag.Counts {
	counts := diag.Counts{}
	for _, rc := range c.Cases {
		for _, t := range rc.Trials[:min(1, len(rc.Trials))] {
			byGrades := c.Config.Graded() && verdict.ByItems(changedItems(t)) != ""
			if len(t.Judgments) == 0 || byGrades || t.Better != verdict.Old && t.Better != verdict.New {
				continue
			}
			counts["decided"]++
			winner, loser := t.Answers[report.Old], t.Answers[report.New]
			if t.Better == verdict.New {
				winner, loser = loser, winner
			}
			if muchLonger(winner, loser) {
				counts["longer"]++
			}
		}
	}
	return counts
}

// muchLonger asks for a quarter more, and for a sentence or so. Bytes follow tokens more closely than characters do.
func muchLonger(answer, other string) bool {
	more := len(answer) - len(other)
	return more >= 100 && 4*more >= len(other)
}

// triggerErrors counts, for each kind of trigger check, its cases and those that each side fails.
func triggerErrors(c *report.Comparison) diag.Counts {
	counts := diag.Counts{}
	for _, rc := range c.Cases {
		if len(rc.Trials) == 0 || rc.Trials[0].Status != report.Evaluated {
			continue
		}
		for side, checks := range rc.Trials[0].Checks {
			for _, check := range checks {
				if check.Kind != suite.Triggers && check.Kind != suite.NotTriggers {
					continue
				}
				if side == report.Old {
					counts[string(check.Kind)]++
				}
				if !check.Passed {
					counts[string(check.Kind)+"_failed_"+string(side)]++
				}
			}
		}
	}
	return counts
}
