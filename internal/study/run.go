package study

import (
	"context"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/experiment"
	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
)

// Run has every case answered under today's instructions, and each answer graded alone. If the settings
// give it an old side, its report is the gate's.
func Run(ctx context.Context, job experiment.Job) (report.Report, error) {
	if err := checkBaseline(job.Settings); err != nil {
		return nil, err
	}
	if job.Plan = job.Plan.Named(); report.BaselineOf(job.Settings).Against != "" {
		return against(ctx, job)
	}
	return conduct(ctx, job, func(job experiment.Job) question { return &today{Job: job} })
}

// today is the question that run asks.
type today struct {
	experiment.Job
	trials *experiment.Experiment[[][]report.Trial]
}

func (q *today) header() report.Header {
	return q.Header(report.RunKind, report.RunSchema,
		experiment.BudgetAlone(q.Settings, q.Settings.Repeats, q.Plan.Targets...))
}

func (q *today) prepare(e *experiment.Executor) {
	s := rounds{repeats: q.Settings.Repeats}
	for _, t := range q.Plan.Targets {
		for _, r := range e.Alone(t) {
			// Whoever picks cases is working on them, and wants each grade even where a check fails.
			r.Index, r.Thorough = len(s.requests), len(q.Settings.Cases) > 0
			s.requests = append(s.requests, r)
		}
	}
	q.trials = experiment.New(e, s)
}

func (q *today) run() { q.trials.Run() }

func (q *today) snapshot(h report.Header) report.Study {
	r := &report.Run{Header: h, Repeats: q.Settings.Repeats, FailUnder: q.Settings.FailUnder,
		CaseGlobs: q.Settings.Cases, Targets: []report.RunTarget{}}
	var trials [][]report.Trial
	if q.trials != nil {
		trials = q.trials.Conclusion()
	}
	for _, t := range q.Plan.Targets {
		target := untried(t)
		for i := range min(len(target.Cases), len(trials)) {
			target.Cases[i].Evidence, trials = append(target.Cases[i].Evidence, trials[0]...), trials[1:]
		}
		r.Targets = append(r.Targets, target)
	}
	return r
}

// untried returns what the report says of a target before any call.
func untried(t plan.Target) report.RunTarget {
	target := report.RunTarget{Path: t.Path, Instructions: t.Text.New.Content, Views: map[string]string{},
		Suite: []suite.Case{}, Cases: []report.CaseScore{}}
	if t.NoCases != nil {
		target.Reasons = []diag.Diagnostic{*t.NoCases}
	}
	for _, c := range t.Cases {
		if c.View != "" {
			target.Views[c.View] = t.TextOf(c).New.Content
		}
		target.Suite = append(target.Suite, c.Case)
		target.Cases = append(target.Cases, report.CaseScore{ID: c.ID, View: c.View, Evidence: []report.Trial{}})
	}
	target.SuiteSHA256 = suite.Digest(target.Suite)
	return target
}

// rounds is the strategy that tries every case equally often. It concludes with the trials of each.
type rounds struct {
	requests []experiment.Request
	// The trials are those after done, up to repeats.
	done, repeats int
}

// Next takes the cases in turn, so that all have had one if the run is stopped early.
func (s rounds) Next(e experiment.Evidence) (wave []experiment.Request) {
	if len(e.Trials) > 0 {
		return nil
	}
	for n := s.done; n < s.repeats; n++ {
		for _, r := range s.requests {
			r.Number = n + 1
			wave = append(wave, r)
		}
	}
	return wave
}

func (s rounds) Conclude(e experiment.Evidence) [][]report.Trial {
	trials := make([][]report.Trial, len(s.requests))
	for _, t := range e.Trials {
		trials[t.Request.Index] = append(trials[t.Request.Index], t.Trial)
	}
	return trials
}
