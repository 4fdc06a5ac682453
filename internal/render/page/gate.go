package page

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/render"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/words"
)

// maxMissing is the most unavailable commands that a target lists.
const maxMissing = 50

// inFocus tags a case that was given extra trials. A target with one says what that means.
const inFocus = "in focus"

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

func newGate(g *report.Gate) content {
	p := content{Header: &g.Header, Tone: render.OverallTone(g), Title: render.Title(g), Headline: render.Headline(g),
		Next: render.NextStep(g), Noun: "case", Skipped: g.Skipped, Usage: render.Usage(g)}
	if !g.DryRun {
		p.GateStatus = render.GateStatus(g)
	}
	if g.Base != "" {
		p.Revisions = render.Revisions(g)
	}
	b := newBuilder()
	for i, t := range render.WorstFirst(g) {
		shown := b.gateTarget(g, t)
		if i == 0 && render.Leads(g) {
			shown.Summary = ""
		}
		shown.Open = i == 0 || i < openTargets && shown.Tone == render.Bad
		p.Targets, p.AgentRuns = append(p.Targets, shown), p.AgentRuns || render.HasAgentRuns(t.Comparison)
	}
	return p
}

func (b builder) gateTarget(g *report.Gate, t report.Target) target {
	shown := target{Anchor: b.under("", t.Path), Caption: render.Caption(t), Tone: render.ToneOf(t.Verdict),
		Label: render.Label(t.Verdict), Summary: render.TargetSummary(t), Blame: blame(t.Blame),
		ToReach: render.ToReach(g, t), Facts: facts(t),
		Legend: render.Reworded(g.Baseline, "In each trial the new text")}
	shown.setCases(b.gateRows(shown.Anchor, t))
	if g.DryRun {
		if shown.Label, shown.Summary = words.Count(len(t.CaseIDs), "case"), ""; len(t.CaseIDs) == 0 {
			shown.Summary = render.Reasons(t)
		}
	}
	if len(t.CaseIDs) > 0 && len(shown.Cases) == 0 {
		shown.Summary = strings.TrimSpace(shown.Summary + " Cases: " + strings.Join(t.CaseIDs, ", "))
	}
	if t.Status != instructions.Unchanged {
		shown.Diffs = diffs(t)
	}
	if reach := render.Reach(t); reach != "" {
		shown.Notes = []diag.Diagnostic{{Level: diag.Notice, Message: reach}}
	}
	for _, n := range render.Notes(t) {
		if render.IsAside(n) {
			shown.Asides = append(shown.Asides, n)
		} else {
			shown.Notes = append(shown.Notes, n)
		}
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
	return shown
}

// gateRows gives drafted cases a status of their own: they are advice, and count towards no verdict.
func (b builder) gateRows(parent anchor, t report.Target) (all []row) {
	c := t.Comparison
	if c == nil {
		for _, spec := range t.Drafted {
			all = append(all, b.gateRow(parent, report.Case{}, spec, render.Drafted, 0))
		}
		return all
	}
	statuses := render.StatusesOf(c)
	for _, i := range render.ByConcern(c) {
		if len(t.Drafted) > 0 {
			statuses[i] = render.Drafted
		}
		all = append(all, b.gateRow(parent, c.Cases[i], c.Suite[i], statuses[i], c.Config.Repeats))
	}
	return all
}

func (b builder) gateRow(parent anchor, c report.Case, spec suite.Case, status render.Status, repeats int) row {
	r := b.row(parent, spec, status)
	r.Detail, r.PassRates = beyond(status, render.CaseSummary(c)), render.PassRates(c)
	if status == render.FailsCheck {
		r.Detail = "a check"
	}
	if c.FocusTrials > 0 {
		r.Tags = append(r.Tags, inFocus)
	}
	if c.Added {
		r.Tags = append(r.Tags, "new case")
	}
	if c.View != "" && !plan.IsAgentView(c.View) {
		r.Tags = append(r.Tags, c.View)
	}
	b.addTrials(&r, spec, c.Trials, typical(c.Trials, status), render.ConcernOf(c) > render.NoConcern)
	first := min(repeats, len(r.FirstRound))
	r.FirstRound, r.Reruns = r.FirstRound[:first], r.FirstRound[first:]
	return r
}

// beyond returns what a case's summary says beyond its status, whose label it follows.
func beyond(status render.Status, summary string) string {
	name := string(status)
	for _, said := range []string{"is " + name + ":", name + ",", name} {
		summary = strings.TrimPrefix(summary, said)
	}
	return strings.TrimSpace(strings.Replace(summary, ", "+name, "", 1))
}

func facts(t report.Target) []string {
	all := []string{render.Size(t)}
	if c := t.Comparison; c != nil {
		if length := render.AnswerGrowth(c); length != "" {
			all = append(all, "Answer length "+length)
		}
		policy := "Policy strict: a loss counts with no rerun"
		if c.Config.Policy == config.Confirm {
			policy = fmt.Sprintf("Policy confirm: at most a %.3g%% chance of a false regression", 100*c.Config.Alpha)
		}
		all = append(all, policy)
		if slices.ContainsFunc(c.Cases, func(c report.Case) bool { return c.FocusTrials > 0 }) {
			all = append(all, "Cases "+inFocus+" are those chosen for extra trials")
		}
	}
	if len(t.ChangedFiles) > 0 && !slices.Equal(t.ChangedFiles, []string{t.Path}) {
		all = append(all, "Changed: "+words.List(t.ChangedFiles))
	}
	return all
}
