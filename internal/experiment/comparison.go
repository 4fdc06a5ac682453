package experiment

import (
	"slices"
	"strconv"
	"time"

	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/verdict"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
	"github.com/ruletrial/ruletrial/internal/version"
)

// comparison is the strategy that tries a target's old text against its new one, as a rule asks.
type comparison struct {
	// blank is the record before any trial.
	blank report.Comparison
	// requests has each case's trial, but for its number.
	requests []Request
}

// Comparison prepares the comparison of a target's texts on its cases.
func (e *Executor) Comparison(t plan.Target, rule verdict.Rule) *Experiment[*report.Comparison] {
	generator, judge := e.Models.Generator, e.Models.Judge
	c := &comparison{blank: report.Comparison{
		SchemaVersion: report.ComparisonSchema, Producer: version.String(), Compatible: report.CompatibleVersion,
		CreatedAt: time.Now().UTC().Truncate(time.Second), Seed: e.Settings.Seed,
		Config: report.Config{
			Rule: rule, Timeout: e.Settings.Timeout.Seconds(),
			Models:        report.Models{Model: generator.Name, JudgeModel: judge.Name},
			AdapterSHA256: generator.CommandSHA256, JudgeAdapterSHA256: judge.CommandSHA256,
		},
		View: report.ViewOf(t.Text), Views: report.ViewsOf(t),
	}}
	arms := map[string][2]*Arm{"": {{"old", t.Text.Old, generator}, {"new", t.Text.New, generator}}}
	for name, text := range t.Views {
		arms[name] = [2]*Arm{{"old", text.Old, generator}, {"new", text.New, generator}}
	}
	twins := map[[3]string]int{}
	for i, tc := range t.Cases {
		request := [3]string{tc.View, tc.Input, tc.Context}
		twins[request]++
		c.requests = append(c.requests, Request{
			Case: &t.Cases[i].Case, Old: arms[tc.View][0], New: arms[tc.View][1],
			Series: strconv.Itoa(twins[request]), Index: i,
		})
		c.blank.Suite = append(c.blank.Suite, tc.Case)
		c.blank.Cases = append(c.blank.Cases,
			report.Case{ID: tc.ID, Added: tc.Added, View: tc.View, Trials: []report.Trial{}})
	}
	c.blank.SuiteSHA256 = suite.Digest(c.blank.Suite)
	return New(e, c)
}

func (c *comparison) record(e Evidence) *report.Comparison {
	r := c.blank
	r.Status, r.Cases = e.Status, slices.Clone(r.Cases)
	for _, t := range e.Trials {
		r.Cases[t.Request.Index].Trials = append(r.Cases[t.Request.Index].Trials, t.Trial)
	}
	return &r
}

func (c *comparison) Next(e Evidence) (wave []Request) {
	r := c.record(e)
	for _, more := range derive.Decide(r).Next {
		for i := range more.Trials {
			req := c.requests[more.Case]
			req.Number = len(r.Cases[more.Case].Trials) + i + 1
			wave = append(wave, req)
		}
	}
	return wave
}

func (c *comparison) Conclude(e Evidence) *report.Comparison {
	r := c.record(e)
	// A comparison that had its verdict is whole, whatever stopped the run.
	if r.Status == report.Interrupted && derive.Decide(r).Verdict != verdict.Incomplete {
		r.Status = report.Completed
	}
	derive.Comparison(r)
	return r
}
