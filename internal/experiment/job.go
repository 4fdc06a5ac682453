package experiment

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/model"
	"github.com/ruletrial/ruletrial/internal/model/cache"
	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/repo"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/version"
)

// Job is what a front door hands to any question: what to try, and with what.
type Job struct {
	// Head is the commit to try. WorkTree says that it has uncommitted changes on top.
	Head     string
	WorkTree bool
	Plan     plan.Plan
	Settings *config.Settings
	// Origin is how the job was asked for. Its models come from Settings.
	Origin report.Origin
	// Tree and Scope are what the plan was made from.
	Tree  *repo.Tree
	Scope plan.Options

	// Models and then Cache are called only when there is something to run, and at
	// most once. Cache may be nil or return nil; the caller closes what it returns.
	Models func() (model.Pair, error)
	Cache  func() (*cache.Store, error)
	// Executor, if set, is that of a run which this job is a part of. Open returns it.
	Executor *Executor
	// Withheld, if set, is why no model may be called and how to get a result all the same.
	Withheld *diag.Diagnostic
	// DryRun plans the run and makes no call.
	DryRun bool

	// Progress, if set, is told how far the run has come.
	Progress func(Progress)
	// Checkpoint, if set, is given the report before the first call and as evidence arrives.
	Checkpoint func(report.Report) error
}

// Question runs a job and returns its report, also when calls fail or ctx ends. An error means that
// the models or the cache could not be opened, or that a checkpoint failed.
type Question func(ctx context.Context, job Job) (report.Report, error)

// CheckPrices refuses a job that has cases to run, and a limit on cost that it could not keep.
func (job Job) CheckPrices() error {
	if !job.Plan.HasCases() {
		return nil
	}
	return job.Settings.CheckPrices()
}

// ForBackend takes the tools from the cases if the model cannot be given any. That costs no call.
func (job Job) ForBackend(ctx context.Context) Job {
	job.Models = sync.OnceValues(job.Models)
	if job.DryRun || job.Withheld != nil || !slices.ContainsFunc(job.Plan.Targets, plan.Target.HasAgentRuns) {
		return job
	}
	if models, err := job.Models(); err != nil || models.Generator.TakesTools(ctx) && models.OldSide().TakesTools(ctx) {
		return job
	}
	job.Plan.Targets = slices.Clone(job.Plan.Targets)
	for i := range job.Plan.Targets {
		job.Plan.Findings = slices.Concat(job.Plan.Findings, job.Plan.Targets[i].UseTools(config.ToolsNever))
	}
	return job
}

// Header begins the job's report.
func (job Job) Header(kind report.Kind, schema int, b report.Budget) report.Header {
	job.Origin.ModelFlags = job.Settings.ModelFlags()
	return report.Header{
		Kind: kind, SchemaVersion: schema, Producer: version.String(),
		CreatedAt: time.Now().UTC().Truncate(time.Second), Status: report.Running,
		Head: job.Head, WorkTree: job.WorkTree, DryRun: job.DryRun, Origin: job.Origin,
		Budget: b, Findings: append([]diag.Diagnostic{}, job.Plan.Findings...),
	}
}

// Open opens the models and the cache.
func (job Job) Open(ctx context.Context) (*Executor, error) {
	if job.Executor != nil {
		return job.Executor, nil
	}
	models, err := job.Models()
	if err != nil {
		return nil, err
	}
	var store *cache.Store
	if job.Cache != nil {
		if store, err = job.Cache(); err != nil {
			return nil, err
		}
	}
	e := NewExecutor(ctx, job.Settings, models, store)
	e.Progress = job.Progress
	return e, nil
}

// Saving returns a function that hands a snapshot to Checkpoint, if that is set.
func (job Job) Saving(snapshot func() report.Report) func() error {
	return func() error {
		if job.Checkpoint == nil {
			return nil
		}
		return job.Checkpoint(snapshot())
	}
}

// Account writes into a header which models ran, and what they have used so far. The executor is nil if none did.
func (e *Executor) Account(h *report.Header) {
	if e != nil {
		h.Model, h.JudgeModel, h.Usage = e.Models.Generator.Name, e.Models.Judge.Name, e.Usage()
	}
}

// Finish writes into a header how the run ended. The executor is nil if no model was opened.
func (e *Executor) Finish(h *report.Header) {
	h.Status = report.Completed
	if e != nil && e.Stopped() != nil {
		h.Status, h.Stopped = report.Interrupted, e.Stopped()
	}
}
