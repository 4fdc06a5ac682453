package cli

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/experiment"
	"github.com/ruletrial/ruletrial/internal/render"
	"github.com/ruletrial/ruletrial/internal/render/bundle"
	"github.com/ruletrial/ruletrial/internal/repo/gitrev"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/study"
)

func (a *app) fix() *cobra.Command {
	o := checkOptions{jobOptions: newJobOptions()}
	var write bool
	cmd := &cobra.Command{
		Use:   "fix [PATH...]",
		Short: "Find a patch for a blocked change or a failing case, and prove it",
		Long: `Rewrites or takes back the hunks that block a change, and keeps the rest. With --case it proposes a
small edit that makes a failing case pass. A patch is offered only once it is proved on fresh trials.
The patch goes to stdout, for git apply, and all else to stderr. PATH is as for check.

Exit codes: 0 a patch is proved or there is nothing to fix, 1 bad input or incomplete,
3 no patch is proved, 130 interrupted.`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := o.mayWrite(write); err != nil {
				return err
			} else if len(o.Cases) > 0 && (o.base != "" || o.Given("cases-from")) {
				return usageError{errors.New("--case tries one revision, so it goes with neither --base nor --cases-from")}
			}
			o.paths, o.patchOnStdout = args, true
			return a.runFix(cmd.Context(), o, write)
		},
	}
	cmd.Flags().BoolVar(&write, "write", false, "apply the patch to the work tree, if one is proved")
	o.BindNamed(cmd.Flags(), "case")
	o.bind(cmd)
	cmd.Flag("case").Usage = "propose an edit that makes the cases with this `ID` or glob pass; repeat it for more"
	cmd.Flag("alpha").Usage = "this `SHARE` bounds the chance of a false regression, and that of a false fix"
	cmd.Flag("seed").Usage = "another `N` asks for other proposals, and changes the order in which sides are judged"
	cmd.Flag("out").Usage += ", and the patch as " + bundle.FixPatch
	return cmd
}

func (a *app) planFix(ctx context.Context, o checkOptions) (experiment.Job, experiment.Question, *gitrev.Repo, error) {
	if len(o.Cases) > 0 {
		job, repo, err := a.planStudy(ctx, o.jobOptions, o.paths)
		return job, study.FixCases, repo, err
	}
	job, repo, err := a.planCheck(ctx, o)
	return job.Job, study.Fix(job, nil), repo, err
}

func (a *app) runFix(ctx context.Context, o checkOptions, write bool) error {
	job, ask, repo, err := a.planFix(ctx, o)
	if err != nil {
		return err
	}
	r, err := a.runJob(ctx, o.jobOptions, job, ask)
	f, _ := r.(*report.Fix)
	if f == nil || f.Patch == nil {
		if write && err == nil {
			say(a.stderr, "Nothing was written: there is no patch.")
		}
		return err
	}
	// The patch is printed before it is written, and also if the report could not be kept.
	if err = errors.Join(err, a.printPatch(o.jobOptions, f.Patch.Diff)); err != nil || ctx.Err() != nil {
		return err
	}
	if !write {
		a.sayHowToFix(o.jobOptions, repo, f.Patch)
	} else if err = a.writePatch(study.Fixing(f), repo, "Patched"); err != nil {
		return diag.Hint(errors.New(err.Error()), "the patch is still on stdout; %s", diag.HintOf(err))
	} else {
		say(a.stderr, "Next: %s", render.AfterWriting(f))
	}
	return nil
}

// printPatch writes it byte for byte, but not to a terminal: the lines around an edit are the repository's text.
func (a *app) printPatch(o *jobOptions, diff string) error {
	if o.json {
		return nil
	} else if a.isTerminal(a.stdout) {
		diff = render.Inert(strings.ReplaceAll(diff, "\r\n", "\n"))
	}
	_, err := io.WriteString(a.stdout, diff)
	return err
}

func (a *app) sayHowToFix(o *jobOptions, repo *gitrev.Repo, p *report.FixPatch) {
	const apply = "Next: Read the patch, and apply it with `%s`."
	outside := func(f report.PatchedFile) bool { return !strings.HasPrefix(f.Path, repo.Prefix) }
	switch saved := applySaved(o, repo, bundle.FixPatch); {
	case a.inScratch:
	case saved != "":
		say(a.stderr, apply, saved)
	case o.json:
	case a.isTerminal(a.stdout) && o.head == "":
		say(a.stderr, "Next: Read the patch, and run this again with `--write` to apply it. "+
			"That pays for a new proof, and little else.")
	case slices.ContainsFunc(p.Files, outside):
		say(a.stderr, apply+" Here a plain `git apply` passes over the files outside this folder, and says nothing.",
			gitApply(repo)+" < FILE")
	default:
		say(a.stderr, apply, "git apply")
	}
}
