package render

import (
	"fmt"
	"math"
	"slices"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/verdict"
	"github.com/ruletrial/ruletrial/internal/words"
)

// wouldCatch words a note on sensitivity.
func wouldCatch(n diag.Counts) string {
	switch blind := n["blind_cases"]; {
	case blind == 0:
		return chanceToCatch(n)
	case n["focus_cases"]+n["other_cases"] == 0:
		return "Harm would hardly show, since every case seldom passes or was not judged."
	default:
		return fmt.Sprintf("%s That leaves out %s in which harm would hardly show: seldom passed, or not judged.",
			chanceToCatch(n), words.Count(blind, "case"))
	}
}

func chanceToCatch(n diag.Counts) string {
	times := func(percent int) string {
		if percent < 5 {
			return "less than once in 10"
		}
		return "about " + words.Count(min(int(math.Round(float64(percent)/10)), 9), "time") + " in 10"
	}
	const lead = "A case that now fails half the time would be caught "
	switch {
	case n["other_cases"] == 0:
		return lead + times(n["focus_percent"]) + "."
	case n["focus_cases"] == 0:
		return lead + times(n["other_percent"]) + "."
	}
	return fmt.Sprintf("%s%s for the %s in focus, and %s for the other %s.", lead, times(n["focus_percent"]),
		words.Count(n["focus_cases"], "case"), times(n["other_percent"]), words.Number(n["other_cases"]))
}

// Reach says how much of a change the cases reach, or that nobody knows where a pass depends on it.
func Reach(t report.Target) string {
	switch c := t.Coverage; {
	case c == nil || c.Error != "" && t.Verdict != verdict.NoRegressionFound:
		return ""
	case c.Error != "":
		return "Whether any case reaches this edit is not known: the judge could not say (" + Label(c.Error) + ")."
	}
	reached, unreached := t.Reach()
	matter, all := len(reached)+len(unreached), len(t.Coverage.Hunks)
	text := fmt.Sprintf("In the judge's opinion, %d of %s", len(reached), words.Count(matter, "change"))
	switch {
	case matter == 0:
		return "In the judge's opinion, this edit changes only wording."
	case len(reached) == 1 || matter == 1:
		text += " is reached by a case"
	default:
		text += " are reached by a case"
	}
	if all > matter {
		text += fmt.Sprintf(", leaving aside %s of wording alone", words.Count(all-matter, "change"))
	}
	return text + "."
}

// Unreached says why a hunk that matters was not tested.
func Unreached(h report.MappedHunk) string {
	if len(h.Cases) == 0 {
		return "No case reaches this change."
	}
	return "A case that never passes, is left out or is not judged covers nothing, and only such reach this change: " +
		names(h.Cases) + "."
}

// ToReach says how to get a case for the changes of a target that none reaches.
func ToReach(g *report.Gate, t report.Target) Prose {
	return toDraft(g, t, "that reach what was not tested")
}

// nextReaches reports whether the next step already has the command that drafts cases for a target.
func nextReaches(g *report.Gate, t report.Target) bool {
	return slices.Contains(NextStep(g), Span{draftOf(g, t).String(), true})
}
