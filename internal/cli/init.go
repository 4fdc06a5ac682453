package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/repo/gitrev"
	"github.com/ruletrial/ruletrial/internal/setup"
	"github.com/ruletrial/ruletrial/internal/version"
	"github.com/ruletrial/ruletrial/internal/words"
)

func (a *app) init() *cobra.Command {
	var choice setup.Choice
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write the workflow and .ruletrial.yml; overwrites nothing",
		Args:  arguments(),
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.runInit(cmd.Context(), choice) },
	}
	cmd.Flags().StringVar(&choice.Model, "model", "", "`BACKEND/MODEL` for local runs and, if it is an API's, for the workflow")
	cmd.Flags().StringVar(&choice.Action, "action", version.Repository+"@v0", "the Action's `reference` in the workflow")
	return cmd
}

func (a *app) runInit(ctx context.Context, choice setup.Choice) error {
	files, err := choice.Files()
	if err != nil {
		return err
	}
	repo, err := gitrev.Open(ctx, ".", a.env)
	if err != nil {
		return err
	}
	_, survey, err := setup.Survey(ctx, repo)
	if err != nil {
		return err
	}
	a.listTargets(survey.Targets)
	wroteWorkflow := false
	for _, f := range files {
		switch written, err := f.Create(repo.Root); {
		case err != nil:
			return err
		case written:
			wroteWorkflow = wroteWorkflow || f.Path == setup.WorkflowPath
			say(a.stdout, "Wrote %s", f.Path)
		default:
			say(a.stdout, "Kept %s, which exists", f.Path)
		}
	}
	fmt.Fprintln(a.stdout, "\nNext:")
	for i, step := range choice.NextSteps(survey.Targets, wroteWorkflow) {
		say(a.stdout, "%d. %s", i+1, step)
	}
	return nil
}

func (a *app) listTargets(targets []plan.Target) {
	const most = 10
	for _, t := range targets[:min(len(targets), most)] {
		say(a.stdout, "Found %s, with %s", t.Path, words.Count(len(t.Cases), "case"))
	}
	if len(targets) > most {
		say(a.stdout, "Found %d more", len(targets)-most)
	}
}
