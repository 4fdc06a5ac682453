package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/draft"
	"github.com/ruletrial/ruletrial/internal/model"
	"github.com/ruletrial/ruletrial/internal/repo/gitrev"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
)

func (a *app) draft() *cobra.Command {
	o := newJobOptions()
	var d draft.Options
	cmd := &cobra.Command{
		Use:   "draft [PATH...]",
		Short: "Have the model write cases, from the instructions or from your corrections",
		Long: `Writes cases for what those at PATH miss: for their change, if they differ from the base, else for
their rules. With no PATH it takes the instructions that changed, else those with no cases. With
--from it writes a case for each moment of a transcript at which you corrected the agent.
The cases go to a new file, and are then tried with the instructions and without.

Exit codes: 0 saved, whatever the trials show, 1 bad input or no case, 130 interrupted.`,
		RunE: func(cmd *cobra.Command, args []string) error {
			most := draft.MaxCount
			if d.From != nil {
				most = draft.MaxExcerpts
			}
			if cmd.Flags().Changed("count") && (d.Count < 1 || d.Count > most) {
				return usageError{fmt.Errorf("--count takes a number from 1 to %d", most)}
			} else if d.Base != "" && d.From != nil {
				return usageError{errors.New("--from writes for corrections and not for a change, so it takes no --base")}
			} else if slices.Contains(d.From, "") {
				return usageError{errors.New("--from takes a transcript or a folder, and got an empty path")}
			} else if o.Generator.Model == config.DemoModel {
				return diag.Hint(errors.New("the model demo is a script, and cannot write cases"),
					"name a real one, such as openai/MODEL, or write a case as docs/tutorial.md does")
			}
			return a.runDraft(cmd.Context(), o, d, args)
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&d.From, "from", nil, "a transcript, or a folder of them, at this `PATH`; repeat it for more")
	flags.IntVar(&d.Count, "count", 0, "cases to write, `N`; a skill gets trigger cases besides "+
		"(default: enough to show an improvement; with --from, up to 20)")
	flags.StringVar(&d.Base, "base", "", "`REF` that the change is taken from (default: the default branch)")
	flags.BoolVar(&d.NoTry, "no-try", false, "save the cases without trying them")
	flags.BoolVar(&o.dryRun, "dry-run", false,
		"show the targets and the number of calls, and with --from all that would be sent; needs no model")
	o.bindOutput(cmd)
	o.Bind(flags, config.ForCompare, "policy", "seed")
	cmd.Flag("repeats").Usage = "trials of each new case with the instructions, and as many without"
	return cmd
}

func (a *app) runDraft(ctx context.Context, o *jobOptions, d draft.Options, typed []string) error {
	repo, err := gitrev.Open(ctx, o.dir, a.env)
	if err != nil {
		return err
	}
	if d.Scope.Paths, err = fromRoot(repo, typed); err != nil {
		return err
	}
	// Stdout is the report's alone, or that of the text that would be sent.
	aside := *a
	aside.stdout = a.stderr
	d.Scope.Unseen, d.Env = o.ownFiles(repo), a.env
	d.Writing = func(target string) { say(a.stderr, "Writing cases for %s", target) }
	d.Create = func(name string, cases []suite.Case) (bool, error) { return aside.createSuite(repo.Root, name, cases) }
	job, err := draft.NewJob(ctx, repo, o.Settings, d)
	if err != nil {
		return err
	}
	if job.DryRun = o.dryRun; !o.dryRun {
		a.spareJudge(ctx, job)
	}
	if !o.dryRun || o.json || d.From == nil {
		_, err = a.runJob(ctx, o, job.Job, job.Ask)
		return err
	}
	r, err := aside.runJob(ctx, o, job.Job, job.Ask)
	if a.code = aside.code; err != nil {
		return err
	}
	if sent := r.(*report.Draft).Transcripts; sent.Messages != nil {
		_, err = io.WriteString(a.stdout, sent.Instruction+"\n"+strings.Join(sent.Messages, "\n\n")+"\n")
	}
	return err
}

// spareJudge lets a draft go on where only the judge of .ruletrial.yml cannot be opened: writing needs none.
func (a *app) spareJudge(ctx context.Context, job *draft.Job) {
	s := job.Settings
	if s.Judge.Model == "" || s.Given("judge-model") {
		return
	}
	if _, err := model.OpenAll(ctx, s, a.env); err != nil {
		if _, alone := model.Open(ctx, s.Generator, a.env); alone == nil {
			a.complain("warning: the cases will not be tried, since the judge cannot be opened", err)
			s.Judge, job.NoTry = config.ModelSpec{}, true
		}
	}
}
