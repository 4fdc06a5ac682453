package page

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/render"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/verdict"
	"github.com/ruletrial/ruletrial/internal/words"
)

// openTargets is how many of the worst targets start unfolded.
const openTargets = 3

// gate is a report as the template takes it.
type gate struct {
	*report.Gate
	Tone, Title, Gatekeeping, Headline, Revisions string
	Spending                                      []string
	Targets                                       []target
	// Totals counts the cases of all targets, for the filter.
	Totals counts
}

type target struct {
	report.Target
	Tone, Label, Caption, Statement string
	Open                            bool
	Facts                           []string
	Remarks                         []report.Note
	Change                          change
	Cases                           []row
	Counts                          counts
}

// counts sorts cases as the filter does. Concerning ones are also counted by their outcome.
type counts struct{ All, Concerning, Lost, Won, Tied, Unclear int }

func (c *counts) add(rows []row) {
	for _, r := range rows {
		c.All++
		if r.Concerning {
			c.Concerning++
		}
		switch r.Group {
		case lost:
			c.Lost++
		case won:
			c.Won++
		case tied:
			c.Tied++
		default:
			c.Unclear++
		}
	}
}

func toneClass(t render.Tone) string {
	return [...]string{render.Good: "good", render.Caution: "caution", render.Bad: "bad"}[t]
}

func newGate(g *report.Gate) gate {
	p := gate{Gate: g, Title: render.Title(g), Headline: render.Headline(g), Spending: render.Spending(g)}
	p.Tone = toneClass(render.OverallTone(g))
	if !g.DryRun {
		p.Gatekeeping = render.Gatekeeping(g)
	}
	if g.Base != "" {
		p.Revisions = render.Revisions(g)
	}
	for i, t := range render.WorstFirst(g) {
		shown := newTarget(t, g.DryRun)
		if strings.Contains(p.Headline, t.Path+": "+shown.Statement) {
			shown.Statement = ""
		}
		shown.Open = i == 0 || i < openTargets && render.ToneOf(t.Verdict) == render.Bad
		p.Totals.add(shown.Cases)
		p.Targets = append(p.Targets, shown)
	}
	return p
}

func newTarget(t report.Target, dryRun bool) target {
	shown := target{
		Target: t, Tone: toneClass(render.ToneOf(t.Verdict)), Label: render.Label(t.Verdict), Caption: render.Caption(t),
		Statement: render.Statement(t), Remarks: render.Remarks(t), Facts: facts(t), Change: newChange(t), Cases: rows(t),
	}
	if dryRun {
		shown.Label, shown.Statement = words.Count(len(t.CaseIDs), "case"), t.Reason
	}
	// As in the comment, drafted cases are advice and stay out of the target's score.
	if len(t.Drafted) == 0 {
		shown.Counts.add(shown.Cases)
	}
	return shown
}

func facts(t report.Target) []string {
	all := []string{"Size " + render.Growth(t)}
	if c := t.Comparison; c != nil {
		if length := render.AnswerGrowth(c); length != "" {
			all = append(all, "Answer length "+length)
		}
		policy := "Policy " + string(c.Config.Policy)
		if c.Config.Policy == verdict.Confirm {
			policy += fmt.Sprintf(", alpha %g", c.Config.Alpha)
		}
		all = append(all, policy)
	}
	if len(t.ChangedFiles) > 0 && !slices.Equal(t.ChangedFiles, []string{t.Path}) {
		all = append(all, "Changed: "+words.List(t.ChangedFiles))
	}
	return all
}
