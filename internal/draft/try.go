package draft

import (
	"context"
	"errors"
	"slices"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/experiment"
	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/render"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
)

// try runs the saved cases as the work tree now has them, and marks them.
func (r *run) try(ctx context.Context) {
	var saved []*report.DraftTarget
	for i := range r.record.Targets {
		if t := &r.record.Targets[i]; t.File != "" {
			saved = append(saved, t)
		}
	}
	if saved == nil {
		return
	}
	err := r.replan(ctx, saved)
	if r.NoTry {
		return
	}
	var s trials
	if err == nil {
		s = r.trialsOf(ctx, saved)
	}
	for i, c := range experiment.New(r.executor, s).Run() {
		*s.cases[i].record = c
	}
	for _, t := range saved {
		if cause := r.cutShort(t, err); cause != nil {
			t.Notes = append(t.Notes, why(r.executor, report.TrialsLost, diag.Warning, cause))
		}
		if err := r.mark(t); err != nil {
			t.Notes = append(t.Notes, diag.Diagnostic{Level: diag.Warning, Code: report.NotMarked, Message: err.Error()})
		}
	}
}

// replan plans the work tree with its new suites. One that no run would find gets a note, and is tried all the same.
func (r *run) replan(ctx context.Context, saved []*report.DraftTarget) error {
	tree, err := r.repo.WorkTree(ctx)
	if err == nil {
		r.Plan, err = plan.Revision(tree, r.file, r.scope())
	}
	listed := r.file
	for _, t := range saved {
		if err == nil && len(r.planned(t).Cases) == 0 {
			t.Notes = append(t.Notes, diag.Diagnostic{Level: diag.Warning, Code: report.NotListed, Path: t.File})
			listed.Targets = append(slices.Clip(listed.Targets), config.Target{Path: t.Path, Cases: []string{t.File}})
		}
	}
	if len(listed.Targets) > len(r.file.Targets) {
		r.Plan, err = plan.Revision(tree, listed, r.scope())
	}
	return err
}

// planned returns a target as the plan has it, with only its new cases.
func (r *run) planned(t *report.DraftTarget) (planned plan.Target) {
	if i := slices.IndexFunc(r.Plan.Targets, func(p plan.Target) bool { return p.Path == t.Path }); i >= 0 {
		planned = r.Plan.Targets[i]
	}
	planned.Cases = slices.DeleteFunc(slices.Clone(planned.Cases), func(c plan.Case) bool { return find(t, c.ID) == nil })
	return planned
}

func find(t *report.DraftTarget, id string) *report.DraftedCase {
	if i := slices.IndexFunc(t.Cases, func(c report.DraftedCase) bool { return c.Spec.ID == id }); i >= 0 {
		return &t.Cases[i]
	}
	return nil
}

func (r *run) trialsOf(ctx context.Context, saved []*report.DraftTarget) trials {
	job := r.Job.Job
	job.Plan = plan.Plan{}
	for _, t := range saved {
		job.Plan.Targets = append(job.Plan.Targets, r.planned(t))
	}
	job = job.ForBackend(ctx)
	r.record.Findings = append(r.record.Findings, job.Plan.Findings...)
	s := trials{repeats: r.record.Repeats}
	for k, t := range job.Plan.Targets {
		for i, request := range r.executor.Alone(t) {
			c := t.Cases[i]
			tried := trialCase{record: find(saved[k], c.ID), today: request}
			// A skill that is not there is never picked.
			if !c.IsTrigger() {
				tried.without = &experiment.Arm{Name: "old", Text: t.TextOf(c).Old, Model: request.New.Model, Site: t.Site}
			}
			s.cases = append(s.cases, tried)
		}
	}
	return s
}

// cutShort says why a target's cases lack trials, or returns nil if none does. Failed calls are told with the trials.
func (r *run) cutShort(t *report.DraftTarget, unplanned error) error {
	notReached := func(c report.DraftedCase) bool {
		return c.Today.Trials < len(c.Today.Evidence) || c.Without.Trials < len(c.Without.Evidence)
	}
	switch {
	case unplanned != nil:
		return unplanned
	case r.executor.Stopped() != nil:
		return r.executor.Stopped()
	case slices.ContainsFunc(t.Cases, notReached):
		r.executor.Account(&r.record.Header)
		return errors.New(render.Limit(&r.record.Header) + " was reached")
	}
	return nil
}

// trials is the strategy that tries each case under today's instructions, and one that passes also under none.
// It concludes with the cases' records.
type trials struct {
	cases   []trialCase
	repeats int
}

type trialCase struct {
	record  *report.DraftedCase
	today   experiment.Request
	without *experiment.Arm
}

const withoutLabel = "without"

func (s trials) Next(e experiment.Evidence) (wave []experiment.Request) {
	if slices.ContainsFunc(e.Trials, func(t experiment.Trial) bool { return t.Request.Label == withoutLabel }) {
		return nil
	}
	records := s.Conclude(e)
	for n := range s.repeats {
		for i, c := range s.cases {
			r := c.today
			if r.Index, r.Number = i, n+1; len(e.Trials) == 0 {
				wave = append(wave, r)
			} else if records[i].Result == report.PassesToday && c.without != nil {
				r.New, r.Label = c.without, withoutLabel
				wave = append(wave, r)
			}
		}
	}
	return wave
}

func (s trials) Conclude(e experiment.Evidence) (records []report.DraftedCase) {
	for _, c := range s.cases {
		records = append(records, *c.record)
	}
	for _, t := range e.Trials {
		score := &records[t.Request.Index].Today
		if t.Request.Label == withoutLabel {
			score = &records[t.Request.Index].Without
		}
		score.Evidence = append(score.Evidence, t.Trial)
	}
	for i := range records {
		derive.Tried(&records[i], s.repeats)
	}
	return records
}
