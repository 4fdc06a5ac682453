// Package render shows a gate's report to people: a report goes in, and a terminal
// summary, a Markdown comment or annotations come out. What is said is decided once, in
// plain sentences; each view only lays those out and keeps untrusted text from acting.
package render

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/render/words"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/verdict"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
)

// View writes a report in one format.
type View func(io.Writer, report.Report) error

// Tone is the colour of a verdict.
type Tone int

// The tones.
const (
	Good Tone = iota
	Caution
	Bad
)

// ToneOf returns how alarming a verdict is.
func ToneOf(v verdict.Verdict) Tone {
	switch v {
	case verdict.Incomplete, verdict.Regression, verdict.FailedChecks:
		return Bad
	case verdict.NotEvaluated, verdict.Inconclusive, verdict.InsufficientData:
		return Caution
	default:
		return Good
	}
}

// OverallTone is that of a report: bad when the gate fails, and never when it passes.
func OverallTone(g *report.Gate) Tone {
	if !g.Passed {
		return Bad
	}
	if g.OnlyUntried() {
		return Caution
	}
	return min(ToneOf(g.Verdict), Caution)
}

// Label is a verdict, a reason or a code in words.
func Label[T ~string](name T) string { return strings.ReplaceAll(string(name), "_", " ") }

// Title is the overall verdict as a heading.
func Title(g *report.Gate) string {
	if g.DryRun && len(g.Targets) > 0 {
		return "Dry run"
	}
	if g.OnlyUntried() {
		return "Not tried"
	}
	return sentenceCase(Label(g.Verdict))
}

func sentenceCase(s string) string {
	if s == "" || s[0] < 'a' || s[0] > 'z' {
		return s
	}
	return strings.ToUpper(s[:1]) + s[1:]
}

// Headline is the verdict in a sentence or two.
func Headline(g *report.Gate) string {
	targets := WorstFirst(g)
	switch {
	case g.OnlyUntried():
		return "This change matters to an agent in a way that no case can try, so nothing was run. Read the warnings."
	case len(targets) == 0:
		return "No instructions changed for an agent, so nothing was run."
	case g.Stopped != nil && g.Verdict == verdict.Incomplete:
		stop := wordStop(*g.Stopped, estimated(g))
		return strings.TrimSpace(fmt.Sprintf("No verdict: %s. %s", stop.Message, remedy(stop.Hint)))
	case g.PooledVote.Total() > 0:
		return fmt.Sprintf(Reworded(g.Baseline, "Across %s the new text won %s and lost %d, with no regression found."),
			words.Count(len(targets), "target"), words.Count(g.PooledVote.Wins, "case"), g.PooledVote.Losses)
	case g.DryRun:
		return fmt.Sprintf("%s %s. The first round makes %s; max-calls is %s.",
			words.Count(len(targets), "target"), map[bool]string{true: "changed", false: "to try"}[g.Against == ""],
			FirstRound(g.Budget), words.Number(g.Budget.MaxCalls))
	}
	line := targets[0].Path + ": " + TargetSummary(targets[0])
	if alike := len(slices.DeleteFunc(targets, func(t report.Target) bool {
		return t.Verdict != g.Verdict
	})) - 1; alike > 0 {
		line += fmt.Sprintf(" The verdict is the same for %s.", words.Count(alike, "other target"))
	}
	return line
}

// Leads reports whether the headline holds the summary of the worst target.
func Leads(g *report.Gate) bool {
	return !g.DryRun && g.PooledVote.Total() == 0 && (g.Stopped == nil || g.Verdict != verdict.Incomplete)
}

// Name is a case's id, short enough for a sentence.
func Name(id string) string { return words.Clip(id, 80) }

func remedy(hint string) string {
	if hint == "" {
		return ""
	}
	return "To get one: " + hint + "."
}

// GateStatus says whether the gate passes, and why if the verdict alone does not tell.
func GateStatus(g *report.Gate) string {
	switch {
	case g.Accepted != nil && g.Passed:
		return fmt.Sprintf("The gate passes: %s accepted this text with the label %s.", g.Accepted.By, g.Accepted.Label)
	case g.Accepted != nil:
		return fmt.Sprintf("The gate fails: the label %s does not cover failed calls.", g.Accepted.Label)
	case !g.Passed:
		return "The gate fails."
	case ToneOf(g.Verdict) != Good:
		return fmt.Sprintf("The gate passes, because fail-on does not list %s.", g.Verdict)
	default:
		return "The gate passes."
	}
}

// WorstFirst returns the targets in the order of their verdicts.
func WorstFirst(g *report.Gate) []report.Target {
	return slices.SortedStableFunc(slices.Values(g.Targets), func(a, b report.Target) int {
		return verdict.Compare(a.Verdict, b.Verdict)
	})
}

// TargetSummary says what was found for a target.
func TargetSummary(t report.Target) string {
	switch {
	case t.OverBudget:
		return "Not started, because the run does not fit in its budget."
	case len(t.Drafted) > 0:
		return Reasons(t) + " " + advice(t)
	case t.Comparison == nil:
		return Reasons(t)
	case len(t.Reasons) > 0 && t.Verdict == verdict.NotEvaluated:
		return Reasons(t) + " As for its description: " + result(t.Comparison)
	case derive.Untested(t):
		return "No working case reaches what this edit changes, so it was not tested."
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

func result(c *report.Comparison) string {
	s, cases := c.Summary, words.Count(len(c.Cases), "case")
	say := func(format string, args ...any) string {
		return fmt.Sprintf(Reworded(c.Config.Baseline, format), args...)
	}
	switch s.Verdict {
	case verdict.Incomplete:
		text := fmt.Sprintf("The run settled %d of %s.", len(c.Cases)-CountsOf(c)[NoResult], cases)
		if len(c.Regressed()) > 0 {
			text += " Found so far: " + regression(c)
		}
		if s.FailedCheckCases > 0 {
			text += say(" A check fails under the new text in %s.", words.List(failingCases(c)))
		}
		return text
	case verdict.Regression:
		return say("The new text is worse: %s", regression(c))
	case verdict.FailedChecks:
		text := say("A check fails under the new text in %s.", words.List(failingCases(c)))
		if c.Config.Policy == config.Confirm {
			text += " It fails under the old one too, but a case that this change adds has to pass: " +
				"fix the instructions, or the case."
		}
		return text
	case verdict.NotEvaluated:
		return say("The model refused or cut off every answer, under the old text too. " +
			"Raise max-tokens, or reword the cases.")
	case verdict.Inconclusive:
		return "The evidence cannot say. " + doubt(c)
	case verdict.InsufficientData:
		return say("The new text won %d of %s; an improvement needs %d.", CountsOf(c)[Won], cases, c.Config.MinWins)
	case verdict.CandidateImprovement:
		return withLeadNote(c, say("The new text won %d of %s, with no regression found.", CountsOf(c)[Won], cases))
	default:
		tried := words.Count(len(c.Cases)-s.LeftOut, "case")
		return withLeadNote(c, say("Tried on %s, with no regression confirmed.", tried))
	}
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
	for _, i := range regressed {
		parts = append(parts, Name(c.Cases[i].ID)+" "+CaseSummary(c.Cases[i]))
	}
	return words.List(parts) + "."
}

func failingCases(c *report.Comparison) (names []string) {
	for i, r := range derive.Decide(c).Cases {
		if r.FailsChecks {
			names = append(names, Name(c.Cases[i].ID))
		}
	}
	return names
}

// leadNote returns the index of the note that a comparison's result includes, or -1: why it is
// inconclusive, or what a pass would have caught.
func leadNote(c *report.Comparison) int {
	var codes []diag.Code
	if v := c.Summary.Verdict; v == verdict.NoRegressionFound || v == verdict.CandidateImprovement {
		codes = []diag.Code{report.Sensitivity, report.Lift}
	}
	if c.Summary.Verdict == verdict.Inconclusive {
		codes = []diag.Code{report.StillSuspect, report.AnswersRepeat, report.JudgeUnreliable, report.NothingPasses,
			report.OneAnswer, report.MostLeftOut, report.NeverJudged, report.Balks}
	}
	return slices.IndexFunc(c.Notes, func(n diag.Diagnostic) bool { return slices.Contains(codes, n.Code) })
}

// withLeadNote adds that note to a sentence.
func withLeadNote(c *report.Comparison, text string) string {
	if i := leadNote(c); i >= 0 {
		return text + " " + wordNote(c, c.Notes[i]).Message
	}
	return text
}

// doubt says why a comparison is inconclusive, and how to get a verdict.
func doubt(c *report.Comparison) string {
	if i := leadNote(c); i >= 0 {
		return wordNote(c, c.Notes[i]).Message
	}
	if unclear := CountsOf(c)[Unclear]; unclear > 0 {
		return fmt.Sprintf("The result is unclear in %s. Sharpen the criteria, or use the confirm policy.",
			words.Count(unclear, "case"))
	}
	return Reworded(c.Config.Baseline, "Every case was a tie. Add cases that the change should make a difference to.")
}
