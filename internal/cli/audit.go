package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/ruletrial/ruletrial/internal/render/bundle"
	"github.com/ruletrial/ruletrial/internal/repo/gitrev"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/study"
)

func (a *app) audit() *cobra.Command {
	o := newJobOptions()
	var write bool
	cmd := &cobra.Command{
		Use:   "audit [PATH...]",
		Short: "Find which rules the cases need, and trim the others",
		Long: `Removes rules in groups and runs the cases, until each rule is needed, harmful, has no effect
seen or is untested. It ends with a patch that trims those which may go, if that passes the gate.
PATH limits it to some files, directories or globs.

Exit codes: 0 measured, 1 bad input, incomplete or nothing tested, 130 interrupted.`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := o.mayWrite(write); err != nil {
				return err
			}
			return a.runAudit(cmd.Context(), o, args, write)
		},
	}
	cmd.Flags().BoolVar(&write, "write", false, "apply the patch to the work tree, if it passes the gate")
	o.bindStudy(cmd, "alpha")
	cmd.Flag("alpha").Usage = "this `SHARE` bounds the chance that any rule is wrongly called needed or harmful"
	cmd.Flag("out").Usage += ", and the patch as trim.patch"
	return cmd
}

func (a *app) runAudit(ctx context.Context, o *jobOptions, paths []string, write bool) error {
	job, repo, err := a.planStudy(ctx, o, paths)
	if err != nil {
		return err
	}
	r, err := a.runJob(ctx, o, job, study.Audit)
	if err != nil || ctx.Err() != nil {
		return err
	}
	switch trim := study.Trimming(r.(*report.Audit)); {
	case trim == nil && write:
		say(a.stderr, "Nothing was written: there is no patch.")
	case trim != nil && !write:
		say(a.stderr, "%s", howToApply(o, repo))
	case write:
		return a.writePatch(trim, repo, "Trimmed")
	}
	return nil
}

// howToApply returns the step that applies a patch which was not written.
func howToApply(o *jobOptions, repo *gitrev.Repo) string {
	if command := applySaved(o, repo, bundle.TrimPatch); command != "" {
		return "To apply the patch: " + command
	}
	step := "To apply the patch, run this again with --write. --out DIR saves it as trim.patch."
	if o.head != "" {
		step = "To save the patch as trim.patch, run this again with --out DIR."
	}
	if o.NoCache || o.CacheDir == "" && o.Generator.Adapter+o.Generator.PromptCommand != "" {
		return step + " These replies were not cached, so that makes its calls again."
	}
	return step
}
