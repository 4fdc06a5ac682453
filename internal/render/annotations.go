package render

import (
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/verdict"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
	"github.com/ruletrial/ruletrial/internal/words"
)

// Annotation is a message for a place in a file. Title and Message are single lines that
// hold no workflow command; Path is as the repository has it.
type Annotation struct {
	Level         diag.Level
	Path          string
	Line, EndLine int
	Title         string
	Message       string
}

// Annotations returns what to mark in a pull request, the weightiest first: the lines to
// blame, every target without a clean verdict, and the findings.
func Annotations(g *report.Gate) (all []Annotation) {
	add := func(level diag.Level, path string, line, endLine int, title, message string) {
		line = max(line, 1)
		all = append(all,
			Annotation{level, path, line, max(line, endLine), Line("ruletrial: " + title), Line(words.Clip(message, 1000))})
	}
	first := once()
	for _, t := range WorstFirst(g) {
		level := diag.Warning
		if _, fails := derive.Fails(g, t); fails {
			level = diag.Error
		} else if ToneOf(t.Verdict) == Good {
			continue
		}
		for _, h := range t.Blame {
			if first(h) {
				add(level, h.Path, h.Line, h.EndLine, "this change causes the regression", Explanation(g, t))
			}
		}
		if len(t.Blame) == 0 {
			add(level, t.Path, 1, 1, Label(t.Verdict), Explanation(g, t))
		}
	}
	for _, f := range g.Findings {
		add(f.Level, f.Path, f.Line, f.Line, Label(f.Code), f.Message)
	}
	return all
}

// Explanation is a target's summary for a view that shows it alone: where the run was stopped, it says why.
func Explanation(g *report.Gate, t report.Target) string {
	if g.DryRun || t.Verdict == verdict.Incomplete && g.Stopped != nil {
		return Headline(g) + " " + NextStep(g).String()
	}
	return TargetSummary(t)
}
