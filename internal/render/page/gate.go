package page

import (
	"fmt"
	"slices"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/render"
	"github.com/ruletrial/ruletrial/internal/render/words"
	"github.com/ruletrial/ruletrial/internal/report"
)

// openTargets is how many of the worst targets start unfolded.
const openTargets = 3

// maxMissing is the most unavailable commands that a target lists.
const maxMissing = 50

// content is a report as the template takes it. A gate's has Targets, and a study's Sections.
type content struct {
	*report.Header
	Skipped                                      []instructions.Skipped
	Sections                                     []section
	Tone, Title, GateStatus, Headline, Revisions string
	Usage                                        []string
	Targets                                      []target
	Next                                         render.Prose
	// Totals counts the cases of all targets, for the filter.
	Totals counts
	// AgentRuns is true if any case had tools.
	AgentRuns bool
}

type target struct {
	report.Target
	Tone, Label, Caption, TargetSummary string
	Open                                bool
	Facts                               []string
	Notes                               []diag.Diagnostic
	Legend, Reach, ToReach              string
	Unreached                           []untested
	Change                              change
	Cases                               []row
	Counts                              counts
	Missing                             *missing
}

// missing lists the commands that a target's runs lacked.
type missing struct {
	Title, Advice string
	Commands      []render.Missing
	More          int
}

// untested is a hunk that no case reaches.
type untested struct {
	Place, Why string
	Blocks     []block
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

func newGate(g *report.Gate) content {
	p := content{Header: &g.Header, Skipped: g.Skipped, Title: render.Title(g), Headline: render.Headline(g),
		Usage: render.Usage(g), Next: render.NextStep(g)}
	p.Tone = toneClass(render.OverallTone(g))
	if !g.DryRun {
		p.GateStatus = render.GateStatus(g)
	}
	if g.Base != "" {
		p.Revisions = render.Revisions(g)
	}
	left := &room{pageRoom}
	for i, t := range render.WorstFirst(g) {
		shown := newTarget(t, g.DryRun, left)
		shown.ToReach = render.ToReach(g, t).String()
		shown.Legend = render.Reworded(g.Baseline, "In each trial the new text")
		p.AgentRuns = p.AgentRuns || render.HasAgentRuns(t.Comparison)
		if i == 0 && render.Leads(g) {
			shown.TargetSummary = ""
		}
		shown.Open = i == 0 || i < openTargets && render.ToneOf(t.Verdict) == render.Bad
		p.Totals.add(shown.Cases)
		p.Targets = append(p.Targets, shown)
	}
	return p
}

func newTarget(t report.Target, dryRun bool, left *room) target {
	shown := target{
		Target: t, Tone: toneClass(render.ToneOf(t.Verdict)), Label: render.Label(t.Verdict), Caption: render.Caption(t),
		TargetSummary: render.TargetSummary(t), Notes: render.Notes(t), Facts: facts(t),
		Change: newChange(t), Cases: rows(t, left),
	}
	if all := render.Unavailable(t); len(all) > 0 {
		n := min(len(all), maxMissing)
		shown.Missing = &missing{render.MissingTitle(all), render.ToScript, all[:n], len(all) - n}
	}
	_, unreached := t.Reach()
	for _, h := range unreached {
		lines := bounded([]block{{Lines: changed(split(h.Removed), split(h.Added))}})
		shown.Unreached = append(shown.Unreached, untested{render.Place(h.Hunk), render.Unreached(h), lines})
	}
	if shown.Reach = render.Reach(t); dryRun {
		shown.Label, shown.TargetSummary = words.Count(len(t.CaseIDs), "case"), render.Reasons(t)
	}
	// As in the comment, drafted cases are advice and stay out of the target's score.
	if len(t.Drafted) == 0 {
		shown.Counts.add(shown.Cases)
	}
	return shown
}

func facts(t report.Target) []string {
	all := []string{render.Size(t)}
	if c := t.Comparison; c != nil {
		if length := render.AnswerGrowth(c); length != "" {
			all = append(all, "Answer length "+length)
		}
		policy := "Policy " + string(c.Config.Policy)
		if c.Config.Policy == config.Confirm {
			policy += fmt.Sprintf(", alpha %g", c.Config.Alpha)
		}
		all = append(all, policy)
	}
	if len(t.ChangedFiles) > 0 && !slices.Equal(t.ChangedFiles, []string{t.Path}) {
		all = append(all, "Changed: "+words.List(t.ChangedFiles))
	}
	return all
}
