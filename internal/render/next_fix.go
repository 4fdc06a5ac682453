package render

import (
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/verdict"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
)

func afterFix(f *report.Fix, sections []Section) Prose {
	switch {
	case f.DryRun && f.Budget.FirstRound > 0:
		return afterDryRun(f.Origin)
	case f.Result == report.Fixed:
		return say(toApply)
	case f.Result == report.NotProved:
		return afterNoProof(f)
	case f.Result == report.NotARegression:
		return afterOtherBlock(f)
	case f.Result == report.FixIncomplete && !f.DryRun:
		return toFinishFix(f)
	case f.Check == nil:
		return atEase(&f.Header, sections)
	case f.Check.Verdict == verdict.Inconclusive || f.Check.Verdict == verdict.NotEvaluated:
		return NextStep(f.Check)
	}
	return say("If a case fails, run {} for an edit that makes it pass.", fixCases(f, "ID").prose())
}

// AfterWriting says what follows a patch that has been written to the work tree.
func AfterWriting(f *report.Fix) Prose {
	step := say("Read the edit, and run {} to confirm it.", checkOf(f.Origin).prose())
	if f.Check == nil {
		return step.then(say("Commit it together with any case that is new."))
	}
	return step
}

// fixCases returns the command that looks for an edit for the first few of some cases.
func fixCases(f *report.Fix, ids ...string) command {
	c := ruletrial("fix")
	for _, id := range ids[:min(len(ids), 5)] {
		c = c.onCase(id)
	}
	return c.again(f.Origin)
}

// afterOtherBlock follows a gate that fails for what no revert mends.
func afterOtherBlock(f *report.Fix) Prose {
	ids := derive.FailingAdded(f.Check)
	if ids == nil {
		return NextStep(f.Check)
	}
	step := say("Run {} to have a rule proposed, or correct the checks.", fixCases(f, ids...).prose())
	if f.Check.Verdict == verdict.Regression {
		return step.then(say("Then run this again, for the cases that regressed."))
	}
	return step
}

func afterNoProof(f *report.Fix) Prose {
	reseed := say("Another `--seed` asks for other proposals.")
	switch ids := goalIDs(f); {
	case f.Check != nil:
		return say("Edit the lines yourself, or change the case if the new behaviour is meant.")
	case len(ids) == 1:
		return say("Run {} to read the answers.", ruletrial("run").onCase(ids[0]).again(f.Origin).prose()).then(reseed)
	}
	return say("Fix cases that need different rules one at a time.").then(reseed)
}

func toFinishFix(f *report.Fix) Prose {
	switch {
	case f.Setback(report.NoRoomToProve) != nil:
		return say("Choose fewer cases, or raise max-calls.")
	case LimitReached(&f.Header):
		return toFinish(&f.Header, nil)
	case f.Check != nil && f.Check.Verdict == verdict.Incomplete:
		return NextStep(f.Check)
	case f.Check == nil && len(f.Cases) == 0:
		return toWriteCases(&f.Header, nil)
	case refusedRevert(f) != "":
		return say("Edit the lines yourself.")
	}
	return say("See why the calls failed, and run it again.")
}
