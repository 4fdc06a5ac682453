// Package gate is the pipeline for any two revisions: a plan and models go in, every
// target is compared in one pool of calls, and the gate's report comes out.
package gate

import (
	"context"
	"slices"
	"sync"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/coverage"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/experiment"
	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/model"
	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/render"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/verdict"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
)

// run is a job under way.
type run struct {
	Job
	executor *experiment.Executor

	// mu guards the report and the groups, which checkpoints read at any time.
	mu     sync.Mutex
	report report.Gate
	groups []group
}

// group is the comparisons of some targets, by their indexes, that run as one experiment.
type group struct {
	targets []int
	*experiment.Experiment[[]*report.Comparison]
}

// Run returns the report of a job, also when calls fail or ctx ends. An error means
// that the models or the cache could not be opened, or that a checkpoint failed.
func Run(ctx context.Context, job Job) (*report.Gate, error) {
	job.Job = job.ForBackend(ctx)
	r := newRun(job)
	tried, bare := r.sort()
	if len(tried)+len(bare) == 0 {
		return r.finish(), nil
	}
	var err error
	if r.executor, err = r.Open(ctx); err != nil && len(tried) == 0 {
		// Drafts are advice, so nothing about them may block.
		for _, i := range bare {
			r.noDraft(i, err)
		}
		return r.finish(), nil
	} else if err != nil {
		return nil, err
	}

	// A report that is kept from the start lists the cases before they have a focus.
	r.groups = []group{r.compare(tried)}
	save := r.Saving(func() report.Report { return r.snapshot() })
	if err := save(); err != nil {
		return nil, err
	}
	if job.Settings.Policy == config.Confirm {
		r.Plan.Targets = slices.Clone(r.Plan.Targets)
		b := r.report.Budget
		each(tried, func(i int) { r.focus(i, b.MaxCalls == 0 || b.Needed+len(tried) <= b.MaxCalls) })
		r.groups[0] = r.compare(tried)
	}
	stopCheckpoints := r.executor.Checkpoint(save)
	// Blame and drafts get only the calls that the verdicts leave, so they cannot change one.
	comparisons := r.groups[0].Run()
	each(tried, func(i int) { r.blame(i, comparisons[slices.Index(tried, i)]) })
	each(bare, r.draft)
	if err := stopCheckpoints(); err != nil {
		return nil, err
	}
	return r.finish(), nil
}

func (r *run) compare(indexes []int) group {
	var targets []plan.Target
	for _, i := range indexes {
		targets = append(targets, r.Plan.Targets[i])
	}
	rule := experiment.Rule(r.Settings, r.report.Budget, len(targets))
	return group{indexes, r.executor.FreshComparisons(r.Series, rule, targets...)}
}

// focus has a target's coverage mapped, if the budget has a call to spare for that, and sets its focus.
func (r *run) focus(i int, affordable bool) {
	if r.report.Against != "" {
		// With no edit there is nothing to map.
		r.Plan.Targets[i] = coverage.Focus(r.Plan.Targets[i], nil)
		return
	}
	judge := r.executor.Models.Judge
	mapped := &report.Coverage{OpinionOf: judge.Name, Hunks: []report.MappedHunk{}, Error: model.BudgetExhausted}
	if affordable {
		mapped = coverage.Map(r.executor.Client, judge, r.Plan.Targets[i])
	}
	r.report.Targets[i].Coverage, r.Plan.Targets[i] = mapped, coverage.Focus(r.Plan.Targets[i], mapped)
}

func each(targets []int, do func(i int)) {
	var wg sync.WaitGroup
	for _, i := range targets {
		wg.Go(func() { do(i) })
	}
	wg.Wait()
}

func newRun(job Job) *run {
	r := &run{Job: job, report: report.Gate{
		Header:   job.Header(report.GateKind, report.GateSchema, experiment.Budget(job.Settings, job.Plan.Targets...)),
		Baseline: report.BaselineOf(job.Settings), CaseGlobs: job.Settings.Cases,
		Base: job.Base, FailOn: verdict.Named(job.Settings.FailOn), Targets: []report.Target{},
		Skipped: append([]instructions.Skipped{}, job.Plan.Skipped...),
	}}
	for _, t := range job.Plan.Targets {
		r.report.Targets = append(r.report.Targets, describe(t))
	}
	return r
}

// describe returns what the report says of a target before any call.
func describe(t plan.Target) report.Target {
	texts := report.ViewOf(t.Text).Instructions
	target := report.Target{
		Path: t.Path, OldPath: t.OldPath, Status: t.Status, ChangedFiles: append([]string{}, t.ChangedFiles...),
		Digest:  report.Digest(t.Path, texts, report.ViewsOf(t)),
		Size:    report.Sides[int]{Old: len(texts.Old), New: len(texts.New)},
		CaseIDs: []string{}, CasesPath: t.CasesPath, EditedCases: t.Edited, RemovedCases: t.Removed,
		Blame: []instructions.Hunk{},
	}
	for _, c := range t.Cases {
		target.CaseIDs = append(target.CaseIDs, c.ID)
	}
	if t.NoCases != nil {
		target.Reasons = []diag.Diagnostic{*t.NoCases}
	}
	return target
}

// sort returns the targets to try on their cases and those to draft cases for, and
// records why the others are not run.
func (r *run) sort() (tried, bare []int) {
	refusal := experiment.Refusal(r.report.Budget)
	for i, t := range r.Plan.Targets {
		target := &r.report.Targets[i]
		switch {
		case len(t.Cases) == 0:
			if r.Draft && r.Withheld == nil && !r.DryRun && refusal == nil &&
				t.Status != instructions.Removed && len(bare) < maxDrafts {
				bare = append(bare, i)
			}
		case r.Withheld != nil:
			target.Reasons = []diag.Diagnostic{*r.Withheld}
		case refusal != nil:
			target.OverBudget, r.report.Stopped = true, refusal
		case r.DryRun:
			target.Reasons = []diag.Diagnostic{{Code: report.DryRun}}
		default:
			tried = append(tried, i)
		}
	}
	return tried, bare
}

func (r *run) finish() *report.Gate {
	r.executor.Finish(&r.report.Header)
	return r.snapshot()
}

func (r *run) snapshot() *report.Gate {
	r.mu.Lock()
	defer r.mu.Unlock()
	g := r.report
	g.Targets = append([]report.Target{}, g.Targets...)
	for _, group := range r.groups {
		for k, c := range group.Conclusion() {
			g.Targets[group.targets[k]].Comparison = c
		}
	}
	r.executor.Account(&g.Header)
	derive.Gate(&g)
	render.Word(&g)
	return &g
}

// update changes one target's entry in the report.
func (r *run) update(i int, change func(*report.Target)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.report.Targets[i])
}
