package gate

import (
	"cmp"
	"context"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/experiment"
	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/repo"
	"github.com/ruletrial/ruletrial/internal/report"
)

// Job is one run of the gate.
type Job struct {
	experiment.Job
	// Base is the commit of the old side.
	Base string
	// Draft has cases written for targets that have none, and tries those as advice.
	Draft bool
	// BaseTree and File are what the plan was made from, beside Tree and Scope.
	BaseTree *repo.Tree
	File     config.File
	// Series, if set, gives the run answers that no run of another series has seen.
	Series string
	// NoBlame leaves out the search for the hunks behind a regression.
	NoBlame bool
}

// NewJob plans the gate's run on two revisions, and gives s what .ruletrial.yml says. Only a
// local run takes its models from there, and by default its cases from the head.
func NewJob(base, head *repo.Tree, s *config.Settings, scope plan.Options, local bool) (Job, error) {
	if scope.CasesFrom = s.CasesFrom; local {
		scope.CasesFrom = cmp.Or(s.CasesFrom, config.FromHead)
	}
	job := Job{Job: experiment.Job{Head: head.Commit(), Settings: s}, Base: base.Commit()}
	job.Origin.CasesFrom = cmp.Or(scope.CasesFrom, config.FromBase)
	file, findings, err := plan.Settings(base, head, scope)
	if err != nil {
		return job, err
	}
	s.Apply(file, local)
	scope.Tools = s.Tools
	// The strict policy fails on any failed check, which a neighbour may have had all along.
	if s.Policy == config.Confirm {
		scope.Room = func(targets []plan.Target) int { return experiment.Room(s, targets...) }
	}
	job.BaseTree, job.Tree, job.File, job.Scope = base, head, file, scope
	job.Plan, err = plan.Build(base, head, file, scope)
	job.Plan.Findings = append(findings, job.Plan.Findings...)
	return job, cmp.Or(err, job.CheckPrices())
}

// Ask is Run as an experiment.Question, on the job as its front door has completed it.
func (job Job) Ask(ctx context.Context, completed experiment.Job) (report.Report, error) {
	job.Job = completed
	return Run(ctx, job)
}
