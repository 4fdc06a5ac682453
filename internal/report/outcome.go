package report

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

// Outcome says which side the judge chose, or "" if the judgment is malformed.
func (j Judgment) Outcome() verdict.Outcome {
	if !slices.Equal(j.PresentationOrder, []Side{Old, New}) && !slices.Equal(j.PresentationOrder, []Side{New, Old}) {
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
func (t Trial) checkFailures() (oldAlone, newAlone, both int) {
	old, new := t.Checks[Old], t.Checks[New]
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
func (t Trial) WithoutJudge(policy verdict.Policy, c suite.Case) (verdict.Outcome, JudgeSkip) {
	oldAlone, newAlone, _ := t.checkFailures()
	outcome, decided := verdict.ByChecks(oldAlone, newAlone)
	switch {
	case t.Answers[Old] == t.Answers[New]:
		return verdict.Tie, IdenticalAnswers
	case decided && (policy == verdict.Confirm || c.Criteria == ""):
		return outcome, DecidedByChecks
	case c.Criteria == "":
		return verdict.Tie, NoCriteria
	default:
		return "", ""
	}
}

// WithJudge returns the outcome of a trial that has both its judgments. A new answer
// that fails a check loses to an old one that passes them all, whatever the judge said.
func (t Trial) WithJudge() verdict.Outcome {
	if oldAlone, newAlone, both := t.checkFailures(); newAlone > 0 && oldAlone+both == 0 {
		return verdict.Old
	}
	return verdict.Agree(t.Judgments[0].Better, t.Judgments[1].Better)
}

// Evidence returns what the rules need to know of a trial that has ended.
func (t Trial) Evidence() verdict.Trial {
	e := verdict.Trial{
		NewFails:  slices.ContainsFunc(t.Checks[New], func(c suite.CheckResult) bool { return !c.Passed }),
		OldBalked: slices.ContainsFunc(t.Reasked, func(r Reask) bool { return r.Declined && r.Stage == GenerateOld }),
	}
	switch {
	case t.Status == Evaluated:
		_, _, both := t.checkFailures()
		e.BothFail = both > 0
		e.Outcome, e.Judged = t.Better, len(t.Judgments) > 0
		if e.Judged {
			e.Pair = digest(t.Answers[Old]) + digest(t.Answers[New])
		}
	case t.Error == BudgetExhausted:
		e.Failure = verdict.OutOfCalls
	case t.Declined && t.Stage == GenerateOld:
		e.Failure = verdict.OldDeclined
	case t.Declined && t.Stage == GenerateNew:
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

// Decide applies the comparison's rule to the trials that have ended.
func (c *Comparison) Decide() verdict.Decision {
	cases := make([]verdict.Case, len(c.Cases))
	for i, rc := range c.Cases {
		cases[i].Added = rc.Added
		request := digest(fmt.Sprintf("%q %q %q", rc.View, c.Suite[i].Input, c.Suite[i].Context))
		for _, t := range rc.Trials {
			if t.Status != Running {
				e := t.Evidence()
				e.Pair += request
				cases[i].Trials = append(cases[i].Trials, e)
			}
		}
	}
	return c.Config.Decide(cases)
}

// Settle derives from the trials what the comparison says of its cases, its summary and its notes.
func (c *Comparison) Settle() {
	d := c.Decide()
	c.Summary = Summary{Verdict: d.Verdict}
	if c.Status != Completed {
		c.Summary.Verdict = verdict.Incomplete
	}
	for i, result := range d.Cases {
		rc := &c.Cases[i]
		rc.Better, rc.Standing, rc.Reruns = result.Better, result.Standing, result.Reruns
		switch {
		case result.Failed || result.Standing == verdict.LeftOut:
			rc.Status = Failed
		case result.Better == "" || len(rc.Trials) < c.Config.Repeats:
			rc.Status = Running
		default:
			rc.Status = Evaluated
		}
		c.Summary.count(*rc)
		if result.FailsChecks {
			c.Summary.FailedCheckCases++
		}
	}
	c.Notes = c.notes(d)
}

func (s *Summary) count(c Case) {
	switch {
	case c.Status == Running:
	case c.Standing == verdict.LeftOut:
		s.LeftOut++
	case c.Status == Failed:
		s.Errors++
	case c.Better == verdict.Old:
		s.Old++
	case c.Better == verdict.New:
		s.New++
	case c.Better == verdict.Tie:
		s.Tie++
	case c.Better == verdict.Abstain:
		s.Abstain++
	default:
		s.Unstable++
	}
}

// Regressed returns the indexes of the cases that the policy holds against the change.
func (c *Comparison) Regressed() (indexes []int) {
	for i, rc := range c.Cases {
		if rc.Standing == verdict.Regressed || c.Config.Policy != verdict.Confirm && rc.Better == verdict.Old {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// Errors returns the trials whose failure leaves a case unsettled.
func (c *Comparison) Errors() (trials []Trial) {
	for _, rc := range c.Cases {
		for _, t := range rc.Trials {
			if t.Status == Failed && rc.Status == Failed && rc.Standing != verdict.LeftOut {
				trials = append(trials, t)
			}
		}
	}
	return trials
}
