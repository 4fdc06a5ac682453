// Package render shows a gate's report to people: a report goes in, and a terminal
// summary, a Markdown comment or annotations come out. What is said is decided once, in
// plain sentences; each view only lays those out and keeps untrusted text from acting.
package render

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/verdict"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
	"github.com/ruletrial/ruletrial/internal/words"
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

// Headline is what happened, in a sentence or two. What to do about it is the NextStep.
func Headline(g *report.Gate) string {
	targets := WorstFirst(g)
	switch {
	case g.OnlyUntried():
		return "This change matters to an agent in a way that no case can try, so nothing was run."
	case len(targets) == 0:
		return "No instructions changed for an agent, so nothing was run."
	case g.Stopped != nil && g.Verdict == verdict.Incomplete:
		how := map[bool]string{true: "Not started: ", false: "Stopped: "}[targets[0].OverBudget]
		return how + strings.TrimSuffix(wordStop(*g.Stopped, estimated(g)).Message, ".") + "."
	case g.PooledVote.Total() > 0:
		return fmt.Sprintf(Reworded(g.Baseline, "Across %s the new text won %s and lost %d, with no regression found."),
			words.Count(len(targets), "target"), words.Count(g.PooledVote.Wins, "case"), g.PooledVote.Losses)
	case g.DryRun:
		return fmt.Sprintf("%s %s. The first round makes %s; max-calls is %s.",
			words.Count(len(targets), "target"), map[bool]string{true: "changed", false: "to try"}[g.Against == ""],
			FirstRound(g.Budget), words.Number(g.Budget.MaxCalls))
	}
	t, link := targets[0], ": "
	if t.Verdict == verdict.NotEvaluated && t.Comparison == nil {
		link = " was not tested. "
	}
	return t.Path + link + findingOf(t).what + otherTargets(g.Verdict, targets[1:])
}

// otherTargets counts those that share a verdict, and those with another that is not clean.
func otherTargets(v verdict.Verdict, others []report.Target) (text string) {
	counts := map[verdict.Verdict]int{}
	for _, t := range others {
		counts[t.Verdict]++
	}
	if counts[v] > 0 {
		text = fmt.Sprintf(" The verdict is the same for %s.", words.Count(counts[v], "other target"))
	}
	var rest []string
	for _, other := range verdict.All() {
		if other != v && counts[other] > 0 && ToneOf(other) != Good {
			rest = append(rest, fmt.Sprintf("%s (%s)", Label(other), words.Count(counts[other], "target")))
		}
	}
	if rest != nil {
		text += " Also: " + strings.Join(rest, ", ") + "."
	}
	return text
}

// Leads reports whether the headline holds the summary of the worst target.
func Leads(g *report.Gate) bool {
	return !g.DryRun && g.PooledVote.Total() == 0 && (g.Stopped == nil || g.Verdict != verdict.Incomplete)
}

// Name is a case's id, short enough for a sentence.
func Name(id string) string { return words.Clip(id, 80) }

var voidLabels = map[report.VoidLabel]string{
	report.LabelLapsed:       "has lapsed, since the instructions have changed",
	report.LabelUnrecorded:   "does not count, since no run has recorded who added it",
	report.LabelUnauthorized: "does not count, since whoever added it has no write access",
}

// GateStatus says whether the gate passes, and why if the verdict alone does not tell.
func GateStatus(g *report.Gate) string {
	switch {
	case g.DryRun && len(g.Targets) > 0:
		return "The gate passes, because a dry run tests nothing."
	case g.Accepted != nil && g.Passed:
		return fmt.Sprintf("The gate passes: %s accepted this text with the label %s.", g.Accepted.By, g.Accepted.Label)
	case g.Accepted != nil:
		return fmt.Sprintf("The gate fails: the label %s does not cover calls that failed or a run that was stopped.",
			g.Accepted.Label)
	case !g.Passed && g.Origin.VoidLabel != "":
		return "The gate fails: the label " + report.AcceptLabel + " " + cmp.Or(voidLabels[g.Origin.VoidLabel],
			"does not count") + "."
	case !g.Passed:
		// Compare has no fail-on.
		if _, v := lead(g); g.Head != "" && (v != g.Verdict || ToneOf(v) != Bad) {
			return fmt.Sprintf("The gate fails, because fail-on lists %s.", v)
		}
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

// lead returns the weightiest target that fails the gate, and as which verdict. If none does, it is the weightiest.
func lead(g *report.Gate) (report.Target, verdict.Verdict) {
	targets := WorstFirst(g)
	for _, t := range targets {
		if v, fails := derive.Fails(g, t); fails {
			return t, v
		}
	}
	if len(targets) == 0 {
		return report.Target{}, g.Verdict
	}
	return targets[0], g.Verdict
}
