package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/model"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/verdict"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
	"github.com/ruletrial/ruletrial/internal/words"
)

// finding is what was found for a target, and, where that is no clear verdict, how to get one.
type finding struct{ what, remedy string }

func (f finding) String() string { return strings.TrimSpace(f.what + " " + sentenceCase(f.remedy)) }

// TargetSummary says what was found for a target.
func TargetSummary(t report.Target) string { return findingOf(t).String() }

func findingOf(t report.Target) finding {
	var why finding
	for _, d := range t.Reasons {
		f := reasonOf(d)
		why = finding{strings.TrimSpace(why.what + " " + f.what), cmp.Or(why.remedy, f.remedy)}
	}
	switch {
	case t.OverBudget:
		return finding{what: "Not started, because the run does not fit in its budget."}
	case len(t.Drafted) > 0:
		why.what += " " + advice(t)
		return why
	case t.Comparison == nil:
		return why
	case len(t.Reasons) > 0 && t.Verdict == verdict.NotEvaluated:
		why.what += " As for its description: " + result(t.Comparison).what
		return why
	case derive.Untested(t):
		return finding{what: "No working case reaches what this edit changes, so it was not tested."}
	default:
		return result(t.Comparison)
	}
}

func advice(t report.Target) string {
	text := fmt.Sprintf("A model drafted %s from this change; they are in the report, for a person to review.",
		words.Count(len(t.Drafted), "case"))
	switch c := t.Comparison; {
	case c == nil:
		return text
	case len(c.Regressed()) > 0:
		return text + " As advice only: " + regression(c)
	case c.Summary.Verdict == verdict.Incomplete:
		return text + " The trial of them did not finish."
	default:
		return text + " As advice only: no regression was confirmed on them."
	}
}

func result(c *report.Comparison) finding {
	cases, counts := words.Count(len(c.Cases), "case"), CountsOf(c)
	found := func(format string, args ...any) finding {
		return finding{what: fmt.Sprintf(Reworded(c.Config.Baseline, format), args...)}
	}
	switch c.Summary.Verdict {
	case verdict.Incomplete:
		return unfinishedComparison(c)
	case verdict.Regression:
		return found("The new text is worse: %s", regression(c))
	case verdict.FailedChecks:
		if c.Config.Policy == config.Confirm {
			return found("A check fails under the new text in %s. "+
				"It fails under the old one too, but a case that this change adds has to pass.", failingCases(c))
		}
		return found("A check fails under the new text in %s.", failingCases(c))
	case verdict.NotEvaluated:
		return finding{found("The model refused or cut off every answer, under the old text too.").what,
			doubts[report.MostLeftOut]}
	case verdict.Inconclusive:
		f := doubt(c)
		return finding{"The evidence cannot say. " + f.what, f.remedy}
	case verdict.InsufficientData:
		return found("The new text won %d of %s; an improvement needs %d.", counts[Won], cases, c.Config.MinWins)
	case verdict.CandidateImprovement:
		return found("The new text won %d of %s, with no regression found.%s", counts[Won], cases, lift(c))
	default:
		return found("Tried on %s, with no regression confirmed.%s",
			words.Count(len(c.Cases)-c.Summary.LeftOut, "case"), lift(c))
	}
}

func unfinishedComparison(c *report.Comparison) finding {
	f := finding{what: "The run did not finish."}
	if n := CountsOf(c)[NoResult]; n > 0 {
		f.what = fmt.Sprintf("No result for %d of %s.", n, words.Count(len(c.Cases), "case"))
	}
	if first, failed := firstFailure(c.Errors()); failed && c.Status != report.Interrupted {
		f.what += " " + failedCall(first)
		f.remedy = cmp.Or(first.Hint, "run it again") + "."
	}
	if len(c.Regressed()) > 0 {
		f.what += " Found so far: " + regression(c)
	}
	if c.Summary.FailedCheckCases > 0 {
		f.what += fmt.Sprintf(Reworded(c.Config.Baseline, " A check fails under the new text in %s."), failingCases(c))
	}
	return f
}

// firstFailure prefers a call that failed to one that the budget had no room for.
func firstFailure(trials []report.Trial) (first report.Trial, found bool) {
	for _, t := range trials {
		if t.Status == report.Failed && (!found || first.Error == model.BudgetExhausted && t.Error != first.Error) {
			first, found = t, true
		}
	}
	return first, found
}

func regression(c *report.Comparison) string {
	regressed := c.Regressed()
	var parts []string
	if d := derive.Decide(c); d.Broad {
		for _, i := range regressed {
			parts = append(parts, Name(c.Cases[i].ID))
		}
		return fmt.Sprintf("it lost %d of %s and won %d, across %s.", d.Total.Losses,
			words.Count(d.Total.Total(), "trial"), d.Total.Wins, words.List(parts))
	}
	if len(regressed) > 2 {
		return fmt.Sprintf("%d cases lost: %s.", len(regressed), names(idsOf(casesWith(c, Lost))))
	}
	for _, i := range regressed {
		parts = append(parts, Name(c.Cases[i].ID)+" "+CaseSummary(c.Cases[i]))
	}
	return words.List(parts) + "."
}

func failingCases(c *report.Comparison) string {
	var ids []string
	for i, r := range derive.Decide(c).Cases {
		if r.FailsChecks {
			ids = append(ids, c.Cases[i].ID)
		}
	}
	return names(ids)
}

// leadNote returns the index of the note that a comparison's result includes, or -1: why it is
// inconclusive or incomplete, or the lift of instructions that pass.
func leadNote(c *report.Comparison) int {
	return slices.IndexFunc(c.Notes, func(n diag.Diagnostic) bool {
		switch c.Summary.Verdict {
		case verdict.NoRegressionFound, verdict.CandidateImprovement:
			return n.Code == report.Lift
		case verdict.Incomplete:
			return n.Code == report.CallsFailed
		case verdict.Inconclusive:
			return doubts[n.Code] != ""
		}
		return false
	})
}

// lift follows the sentence of a pass, or is "".
func lift(c *report.Comparison) string {
	if i := leadNote(c); i >= 0 {
		return " " + wordNote(c, c.Notes[i]).Message
	}
	return ""
}

// doubt says why a comparison is inconclusive, and how to get a verdict.
func doubt(c *report.Comparison) finding {
	if i := leadNote(c); i >= 0 {
		remedy := doubts[c.Notes[i].Code]
		return finding{strings.TrimSuffix(wordNote(c, c.Notes[i]).Message, " "+remedy), remedy}
	}
	if unclear := CountsOf(c)[Unclear]; unclear > 0 {
		return finding{fmt.Sprintf("The result is unclear in %s.", words.Count(unclear, "case")),
			"Sharpen the criteria, or use the confirm policy."}
	}
	return finding{"Every case was a tie.",
		Reworded(c.Config.Baseline, "Add cases that the change should make a difference to.")}
}
