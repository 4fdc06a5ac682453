package draft

import (
	"cmp"
	"context"
	"crypto/rand"
	"sync"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/experiment"
	"github.com/ruletrial/ruletrial/internal/render"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
)

// run is a job under way.
type run struct {
	Job
	executor *experiment.Executor
	// record has a target for each subject.
	record report.Draft
	// ids are taken in the whole repository, so that --case ID means one case.
	ids map[string]bool
}

// Ask is the job as an experiment.Question, on what its front door has completed. Each suite is saved as
// soon as it is written, before any is tried.
func (job Job) Ask(ctx context.Context, completed experiment.Job) (report.Report, error) {
	job.Job = completed
	job.Models = sync.OnceValues(job.Models)
	r := newRun(job)
	h := &r.record.Header
	if h.Stopped = experiment.Refusal(h.Budget); h.Stopped == nil && !r.DryRun && h.Budget.Needed > 0 {
		var err error
		if r.executor, err = r.Open(ctx); err != nil {
			return nil, err
		}
		for i := range r.subjects {
			r.write(ctx, i)
		}
		r.try(ctx)
	}
	// What stopped the run is told where it cost something, since a second draft would not take up this one.
	h.Status = report.Completed
	r.executor.Account(h)
	derive.Study(&r.record)
	render.WordStudy(&r.record)
	return &r.record, nil
}

func newRun(job Job) *run {
	r := &run{Job: job, ids: map[string]bool{}}
	r.record = report.Draft{Header: job.Header(report.DraftKind, report.DraftSchema, job.budget()),
		Left: job.left, Bare: job.bare()}
	if !job.NoTry {
		r.record.Repeats = job.Settings.Repeats
	}
	for _, t := range job.all {
		for _, c := range t.Cases {
			r.ids[c.ID] = true
		}
	}
	for _, s := range job.subjects {
		r.record.Targets = append(r.record.Targets, report.DraftTarget{Path: s.Path, Asked: job.asked(),
			Existing: len(s.Cases), Change: passages(s.hunks), Cases: []report.DraftedCase{}})
	}
	if job.corrections != nil {
		r.record.Transcripts, r.record.Bare = job.corrections.record(job.DryRun), nil
		for _, name := range job.corrections.inWorkTree {
			t := &r.record.Targets[0]
			t.Notes = append(t.Notes, diag.Diagnostic{Level: diag.Warning, Code: report.InWorkTree, Path: name})
		}
	}
	return r
}

// asked is the most cases that a subject gets, trigger cases aside.
func (job *Job) asked() int {
	if job.corrections != nil {
		return len(job.corrections.excerpts)
	}
	return job.Count
}

func (job *Job) request(s subject) request {
	return request{text: s.Text.New, change: s.hunks, existing: s.existing(), skill: s.Skill, count: job.Count,
		tools: job.Settings.Tools != config.ToolsNever}
}

// write has a subject's cases written, and saves them.
func (r *run) write(ctx context.Context, i int) {
	s, t := r.subjects[i], &r.record.Targets[i]
	r.Writing(s.Path)
	var b batch
	var err error
	if r.corrections != nil {
		b, err = r.corrections.write(r.executor, s.existing(), r.ids)
	} else {
		b, err = r.forRules(ctx, i)
	}
	if t.Notes = append(t.Notes, b.notes...); err != nil {
		t.Notes = append(t.Notes, why(r.executor, report.DraftFailed, diag.Error, err))
	}
	for _, c := range b.cases {
		untried := report.CaseScore{ID: c.ID, Evidence: []report.Trial{}}
		t.Cases = append(t.Cases, report.DraftedCase{Spec: c, Control: isControl(c), Today: untried, Without: untried})
	}
	if len(t.Cases) > 0 {
		if t.File, err = r.save(s, b.cases); err != nil {
			t.Notes = append(t.Notes, diag.Of(report.NotSaved, err))
		}
	}
}

func (r *run) forRules(ctx context.Context, i int) (batch, error) {
	s, t, writer := r.subjects[i], &r.record.Targets[i], r.executor.Models.Generator
	req := r.request(s)
	req.tools = req.tools && writer.TakesTools(ctx)
	for k, earlier := range r.record.Targets[:i] {
		if r.subjects[k].CasesPath == s.CasesPath {
			req.existing = append(req.existing, specs(earlier)...)
		}
	}
	aimed := r.aim(&req, s, len(r.subjects)-i)
	t.Change, t.Missed = passages(req.change), passages(req.missed)
	// Whoever deletes a draft and asks again wants another, so no reply is taken from the cache.
	b, err := req.write(r.executor.Client, writer, rand.Text(), r.ids)
	if err == nil {
		b.notes = append(aimed, b.notes...)
	}
	return b, err
}

// why is a note on a call that failed. One that was cut short by a stop has the stop's cause.
func why(e *experiment.Executor, code diag.Code, level diag.Level, err error) diag.Diagnostic {
	note := diag.Of(code, err)
	if stop := e.Stopped(); stop != nil {
		note.Message, note.Hint = cmp.Or(stop.Message, "the run was interrupted"), stop.Hint
	}
	note.Level = level
	return note
}
