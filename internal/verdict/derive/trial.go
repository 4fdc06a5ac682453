// Package derive draws the conclusions of a report: answers, checks and judgments go in, and
// outcomes, notes and verdicts come out. A run and `verify` call the same code.
package derive

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/model"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

// Outcome says which side the judge chose, or "" if the judgment is malformed.
func Outcome(j report.Judgment) verdict.Outcome {
	if !slices.Equal(j.PresentationOrder, []report.Side{report.Old, report.New}) &&
		!slices.Equal(j.PresentationOrder, []report.Side{report.New, report.Old}) {
		return ""
	}
	switch j.Winner {
	case adapters.WinnerA:
		return verdict.Outcome(j.PresentationOrder[0])
	case adapters.WinnerB:
		return verdict.Outcome(j.PresentationOrder[1])
	case adapters.WinnerTie:
		return verdict.Tie
	case adapters.WinnerAbstain:
		return verdict.Abstain
	default:
		return ""
	}
}

// checkFailures counts the checks that fail on the old answer alone, on the new one alone, and on both.
func checkFailures(t report.Trial) (oldAlone, newAlone, both int) {
	old, new := t.Checks[report.Old], t.Checks[report.New]
	for i := range min(len(old), len(new)) {
		switch {
		case !old[i].Passed && !new[i].Passed:
			both++
		case !old[i].Passed:
			oldAlone++
		case !new[i].Passed:
			newAlone++
		}
	}
	return oldAlone, newAlone, both
}

// WithoutJudge returns the outcome of a trial that has its answers and checks, and
// why it needs no judge. The reason is "" when it does need one.
func WithoutJudge(t report.Trial, policy config.Policy, c suite.Case) (verdict.Outcome, report.JudgeSkip) {
	oldAlone, newAlone, _ := checkFailures(t)
	outcome, decided := verdict.ByChecks(oldAlone, newAlone)
	switch {
	case t.Answers[report.Old] == t.Answers[report.New]:
		return verdict.Tie, report.IdenticalAnswers
	case decided && (policy == config.Confirm || c.Criteria == ""):
		return outcome, report.DecidedByChecks
	case c.Criteria == "":
		return verdict.Tie, report.NoCriteria
	default:
		return "", ""
	}
}

// WithJudge returns the outcome of a trial that has both its judgments. A new answer
// that fails a check loses to an old one that passes them all, whatever the judge said.
func WithJudge(t report.Trial) verdict.Outcome {
	if oldAlone, newAlone, both := checkFailures(t); newAlone > 0 && oldAlone+both == 0 {
		return verdict.Old
	}
	return verdict.Agree(t.Judgments[0].Better, t.Judgments[1].Better)
}

// Evidence returns what the rules need to know of a trial that has ended.
func Evidence(t report.Trial) verdict.Trial {
	e := verdict.Trial{
		NewFails: slices.ContainsFunc(t.Checks[report.New], func(c suite.CheckResult) bool { return !c.Passed }),
		OldBalked: slices.ContainsFunc(t.Reasked, func(r report.Reask) bool {
			return r.Declined && r.Stage == report.GenerateOld
		}),
	}
	switch {
	case t.Status == report.Evaluated:
		_, _, both := checkFailures(t)
		e.BothFail = both > 0
		e.Outcome, e.Judged = t.Better, len(t.Judgments) > 0
		if e.Judged {
			e.Pair = digest(t.Answers[report.Old]) + digest(t.Answers[report.New])
		}
	case t.Error == model.BudgetExhausted:
		e.Failure = verdict.OutOfCalls
	case t.Declined && t.Stage == report.GenerateOld:
		e.Failure = verdict.OldDeclined
	case t.Declined && t.Stage == report.GenerateNew:
		e.Failure = verdict.NewDeclined
	default:
		e.Failure = verdict.CallFailed
	}
	return e
}

func digest(text string) uint64 {
	sum := sha256.Sum256([]byte(text))
	return binary.BigEndian.Uint64(sum[:])
}
