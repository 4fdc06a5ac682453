package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/experiment"
	"github.com/ruletrial/ruletrial/internal/repo/gitrev"
	"github.com/ruletrial/ruletrial/internal/study"
)

// bindStudy declares the flags that every study has, and the further settings of these names.
func (o *jobOptions) bindStudy(cmd *cobra.Command, settings ...string) {
	o.BindNamed(cmd.Flags(), settings...)
	o.bindPlanning(cmd)
	o.bindOutput(cmd)
	o.Bind(cmd.Flags(), config.ForCompare, "policy", "alpha", "repeats", "min-wins")
}

// planStudy plans a job on the revision and the paths that the command line names.
func (a *app) planStudy(ctx context.Context, o *jobOptions, typed []string) (experiment.Job, *gitrev.Repo, error) {
	repo, scope, err := o.open(ctx, a.env, typed)
	if err != nil {
		return experiment.Job{}, nil, err
	}
	tree, err := repo.Revision(ctx, o.head)
	if err != nil {
		return experiment.Job{}, nil, err
	}
	job, err := study.NewJob(tree, o.Settings, scope, true)
	o.complete(ctx, &job, repo)
	return job, repo, err
}
