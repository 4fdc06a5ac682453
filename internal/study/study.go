// Package study asks the questions that need no edit: a plan on one revision and models go in, and the
// report of a study comes out. This file is what all studies share, and each has files of its own.
package study

import (
	"cmp"
	"context"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/experiment"
	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/render"
	"github.com/ruletrial/ruletrial/internal/repo"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
)

// NewJob plans a study of one revision, and gives s what its .ruletrial.yml says. Only a local run
// takes its models from there.
func NewJob(tree *repo.Tree, s *config.Settings, scope plan.Options, local bool) (experiment.Job, error) {
	job := experiment.Job{Head: tree.Commit(), Settings: s}
	file, err := plan.SettingsOf(tree)
	if err != nil {
		return job, err
	}
	s.Apply(file, local)
	scope.Tools, scope.Cases = s.Tools, s.Cases
	job.Tree, job.Scope = tree, scope
	job.Plan, err = plan.Revision(tree, file, scope)
	return job, cmp.Or(err, job.CheckPrices())
}

// question is one study of one job.
type question interface {
	// header begins the report, with the calls that the study needs.
	header() report.Header
	// prepare sets up the experiments, and makes no call. If there is to be none, it is not called, and nor is run.
	prepare(*experiment.Executor)
	// run runs them, until they end or the executor stops.
	run()
	// snapshot returns a new report of the evidence so far, for package derive to draw the conclusions
	// of. It is called before prepare, and while run runs.
	snapshot(report.Header) report.Study
}

// conduct does for a study what an experiment.Question does. Pose gets the job as the backend can run it.
func conduct(ctx context.Context, job experiment.Job, pose func(experiment.Job) question) (report.Report, error) {
	job = job.ForBackend(ctx)
	q := pose(job)
	header := q.header()
	var executor *experiment.Executor
	snapshot := func() report.Report {
		h := header
		executor.Account(&h)
		s := q.snapshot(h)
		derive.Study(s)
		render.WordStudy(s)
		return s
	}
	if job.Plan.HasCases() {
		header.Stopped = cmp.Or(job.Withheld, experiment.Refusal(header.Budget))
	}
	if job.Plan.HasCases() && header.Stopped == nil && !job.DryRun {
		var err error
		if executor, err = job.Open(ctx); err != nil {
			return nil, err
		}
		q.prepare(executor)
		save := job.Saving(snapshot)
		if err := save(); err != nil {
			return nil, err
		}
		stopCheckpoints := executor.Checkpoint(save)
		q.run()
		if err := stopCheckpoints(); err != nil {
			return nil, err
		}
	}
	executor.Finish(&header)
	return snapshot(), nil
}
