package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/gate"
	"github.com/ruletrial/ruletrial/internal/repo/gitrev"
)

type checkOptions struct {
	*jobOptions
	base  string
	paths []string
}

func (a *app) check() *cobra.Command {
	o := checkOptions{jobOptions: newJobOptions()}
	cmd := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Try the instructions that changed against their old text",
		Long: `Finds the instructions that differ from the merge base, runs old and new on their cases, and
has a blind judge compare the answers. PATH limits that to some files, directories or globs.

Exit codes: 0 passed, 1 bad input or incomplete, 2 regression or failed checks,
3 another verdict that --fail-on lists, 130 interrupted.`,
		RunE: func(cmd *cobra.Command, args []string) error {
			o.paths = args
			return a.runCheck(cmd.Context(), o)
		},
	}
	o.bind(cmd)
	return cmd
}

func (o *checkOptions) bind(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.base, "base", "", "`REF` to compare with, at its merge base (default: the default branch)")
	o.bindPlanning(cmd)
	o.bindOutput(cmd)
	o.Bind(cmd.Flags(), config.ForGate)
}

func (a *app) runCheck(ctx context.Context, o checkOptions) error {
	job, _, err := a.planCheck(ctx, o)
	if err == nil {
		_, err = a.runJob(ctx, o.jobOptions, job.Job, job.Ask)
	}
	return err
}

func (a *app) planCheck(ctx context.Context, o checkOptions) (job gate.Job, repo *gitrev.Repo, err error) {
	repo, scope, err := o.open(ctx, a.env, o.paths)
	if err != nil {
		return job, repo, err
	}
	base, head, err := repo.Compare(ctx, o.base, o.head)
	if err != nil {
		return job, repo, err
	}
	job, err = gate.NewJob(base, head, o.Settings, scope, true)
	job.Origin.Base = o.base
	o.complete(ctx, &job.Job, repo)
	if err == nil && len(job.Plan.Targets)+len(job.Plan.Skipped) == 0 && job.WorkTree && job.Base == job.Head {
		say(a.stderr, "The base is HEAD itself, so only uncommitted edits count. For the last commit, add --base HEAD~1.")
	}
	return job, repo, err
}
