package cli

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/experiment"
	"github.com/ruletrial/ruletrial/internal/model"
	"github.com/ruletrial/ruletrial/internal/model/cache"
	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/render"
	"github.com/ruletrial/ruletrial/internal/render/bundle"
	"github.com/ruletrial/ruletrial/internal/repo/gitrev"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
)

// jobOptions are what check and the studies share.
type jobOptions struct {
	*config.Settings
	dir, head, out string
	dryRun, json   bool
	// patchOnStdout sends the summary to stderr.
	patchOnStdout bool
}

func newJobOptions() *jobOptions { return &jobOptions{Settings: config.New(), dir: "."} }

func (o *jobOptions) bindPlanning(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.head, "head", "", "`REF` to try (default: the work tree, untracked files included)")
	cmd.Flags().BoolVar(&o.dryRun, "dry-run", false, "show targets, cases and the number of calls; needs no model")
}

func (o *jobOptions) bindOutput(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&o.json, "json", false, "print the report as JSON")
	bindReportDir(cmd, &o.out)
}

// open returns the repository, and the scope of a plan for the paths that the command line names.
func (o *jobOptions) open(ctx context.Context, env, typed []string) (*gitrev.Repo, plan.Options, error) {
	repo, err := gitrev.Open(ctx, o.dir, env)
	if err != nil {
		return nil, plan.Options{}, err
	}
	paths, err := fromRoot(repo, typed)
	return repo, plan.Options{Paths: paths, Unseen: o.ownFiles(repo)}, err
}

// ownFiles returns what a run itself writes in the repository. An earlier report holds the criteria.
func (o *jobOptions) ownFiles(repo *gitrev.Repo) (names []string) {
	written := []string{o.CacheDir, o.out}
	for _, name := range bundle.Names() {
		if o.out != "" {
			written = append(written, filepath.Join(o.out, name))
		}
	}
	for _, name := range written {
		if inside, err := fromRoot(repo, []string{name}); err == nil && name != "" && inside[0] != path.Clean(repo.Prefix) {
			names = append(names, inside...)
		}
	}
	return names
}

// complete gives a planned job what only a local command knows.
func (o *jobOptions) complete(ctx context.Context, job *experiment.Job, repo *gitrev.Repo) {
	job.WorkTree, job.DryRun = o.head == "", o.dryRun
	job.Origin.Door, job.Origin.Head, job.Origin.Folder = report.CommandLine, o.head, repo.Prefix
	for i, t := range job.Plan.Targets {
		if len(t.Cases) > 0 || !job.WorkTree {
			continue
		}
		if _, err := os.Stat(filepath.Join(repo.Root, t.CasesPath)); err == nil && repo.Ignores(ctx, t.CasesPath) {
			job.Plan.Targets[i].NoCases = &diag.Diagnostic{Code: plan.CasesAreIgnored, Path: t.CasesPath}
		}
	}
}

// runJob gives a job its models, cache and progress bar, and asks the question. It keeps and shows the
// report, and sets the exit code.
func (a *app) runJob(
	ctx context.Context, o *jobOptions, job experiment.Job, ask experiment.Question,
) (r report.Report, err error) {
	var dir *bundle.Dir
	if o.out != "" {
		if dir, err = bundle.Open(o.out, 0o600); err != nil {
			return nil, err
		}
		job.Checkpoint = dir.Checkpoint
	}
	if r, err = a.ask(ctx, o, job, ask); err != nil {
		return nil, err
	}
	// The report is kept before a reader of stdout can hold it up, and shown even if it cannot be kept.
	var unkept error
	if dir != nil {
		unkept = dir.Write(r)
	}
	switch {
	case o.json:
		err = report.Encode(a.stdout, r)
	case o.patchOnStdout:
		err = render.BeforePatch(a.stderr, r, a.hasColor(a.stderr))
	default:
		err = a.summarize(a.stdout, r)
	}
	if dir != nil && unkept == nil {
		say(a.stderr, "Report: %s", filepath.Join(o.out, "report.html"))
	}
	a.code = derive.ExitCode(r)
	return r, cmp.Or(unkept, err)
}

func (a *app) ask(
	ctx context.Context, o *jobOptions, job experiment.Job, ask experiment.Question,
) (report.Report, error) {
	job.Models = func() (model.Pair, error) { return a.openModels(ctx, o.Settings) }
	var store *cache.Store
	job.Cache = func() (_ *cache.Store, err error) {
		store, err = a.openCache(o.Settings, true)
		return store, err
	}
	var clearProgress func()
	job.Progress, clearProgress = a.progress()
	r, err := ask(ctx, job)
	clearProgress()
	a.closeCache(store)
	return r, err
}
