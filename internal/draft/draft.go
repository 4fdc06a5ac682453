// Package draft has a model write cases. Instructions with their change and their cases, or excerpts of
// transcripts, go in. New suites come out, valid, tried and marked as model-written, for a person to review.
package draft

import (
	"cmp"
	"errors"
	"strings"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/experiment"
	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/model"
	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
)

const (
	// MaxCount is the most cases that one call is asked for.
	MaxCount = 50
	// MaxExcerpts is the most that one draft reads. Those that prove to be no correction keep their places in
	// later drafts, so only a higher count gets past them.
	MaxExcerpts = 200
	// adviceCount is the cases that the gate has written. They can show no improvement, so more would only cost.
	adviceCount = 6
)

// winsNeeded is the fewest cases that can show an improvement under some settings.
func winsNeeded(s *config.Settings) int {
	return experiment.Rule(s, report.Budget{}, 1).CasesToImprove()
}

// defaultCount is enough cases to show an improvement though one does not win, with their controls.
func defaultCount(s *config.Settings) (count int) {
	for count < MaxCount && count-controlsAmong(count) <= winsNeeded(s) {
		count++
	}
	return count
}

// Advice writes cases for a changed target that has none, in one call. None is an agent run: those cost
// several times as much, and the target has no workspace planned.
func Advice(client *model.Client, writer model.Model, t plan.Target) ([]suite.Case, error) {
	req := request{text: t.Text.New, change: hunksOf(t), skill: t.Skill, count: adviceCount}
	b, err := req.write(client, writer, "ask", map[string]bool{})
	return b.cases, err
}

// hunksOf returns a target's change. Instructions that are new have none: all their rules are.
func hunksOf(t plan.Target) []instructions.Hunk {
	if t.Text.Old.Content == "" {
		return nil
	}
	return instructions.NewDiff(t.Text.Old, t.Text.New).Hunks
}

// write makes one call, and asks again if the reply holds no usable case. It adds the cases' ids to those taken.
func (req request) write(client *model.Client, writer model.Model, sample string, ids map[string]bool) (batch, error) {
	res := client.Do(writer.Generation(req.prompt(), sample).Valid(func(text string) error {
		_, err := req.read(text, writer.Name, map[string]bool{})
		return err
	}))
	if res.Err != nil {
		return batch{}, res.Err
	}
	return req.read(res.Text, writer.Name, ids)
}

// isControl reports whether the model called a case a control, which its source then says.
func isControl(c suite.Case) bool { return strings.HasSuffix(c.Source, " (control)") }

// read keeps the usable cases of a reply.
func (req request) read(text, writer string, ids map[string]bool) (batch, error) {
	reply, err := parse(text)
	if err != nil {
		return batch{}, err
	}
	b := newBatch(ids, req.tools, req.existing, func(c suite.Case) string { return c.Input + "\x00" + c.Context })
	source := func(kind string) string {
		return strings.TrimSuffix("model-written by "+writer+" ("+kind+")", " ()")
	}
	for _, fields := range reply.Cases {
		if len(b.cases) < req.count {
			b.take(fields, source(known(fields.text("kind"), "rule", "control")))
		}
	}
	if len(b.cases) == 0 {
		return batch{}, errors.New("the model's reply has no case that is new and valid: " +
			cmp.Or(b.lastLoss(), "none has an input and criteria"))
	} else if len(b.cases) < req.count {
		b.notes = append(b.notes, diag.Diagnostic{Level: diag.Notice, Code: report.FewerCases})
	}
	for _, t := range reply.Triggers[:min(len(reply.Triggers), 2*triggerCount)] {
		kind, query := known(t.text("kind"), "explicit", "implicit", "contextual", "negative"), t.text("query")
		if req.skill == "" || kind == "" || query == "" {
			continue
		}
		checks := suite.Checks{Triggers: []string{req.skill}}
		if kind == "negative" {
			checks = suite.Checks{NotTriggers: []string{req.skill}}
		}
		b.add(suite.Case{ID: "trigger-" + kind, Input: query, Checks: checks, Source: source(kind)})
	}
	return b, nil
}
