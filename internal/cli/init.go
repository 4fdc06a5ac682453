package cli

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ruletrial/ruletrial/examples"
	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/model"
	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/repo/gitrev"
	"github.com/ruletrial/ruletrial/internal/schema"
	"github.com/ruletrial/ruletrial/internal/version"
	"github.com/ruletrial/ruletrial/internal/words"
)

func (a *app) init() *cobra.Command {
	var choice initOptions
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write the workflow, .ruletrial.yml and the schemas; overwrites nothing",
		Args:  arguments(),
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.runInit(cmd.Context(), choice) },
	}
	cmd.Flags().StringVar(&choice.Model, "model", "",
		"`BACKEND/MODEL` for local runs and, if it is an API's, for the workflow")
	cmd.Flags().StringVar(&choice.Action, "action", version.Repository+"@v0", "the Action's `reference` in the workflow")
	return cmd
}

func (a *app) runInit(ctx context.Context, choice initOptions) error {
	files, err := choice.files()
	if err != nil {
		return err
	}
	repo, err := gitrev.Open(ctx, ".", a.env)
	if err != nil {
		return err
	}
	_, survey, err := surveyWorkTree(ctx, repo)
	if err != nil {
		return err
	}
	a.listTargets(survey.Targets)
	wroteWorkflow := false
	for _, f := range files {
		switch written, err := f.create(repo.Root); {
		case err != nil:
			return err
		case written:
			wroteWorkflow = wroteWorkflow || f.Path == workflowPath
			say(a.stdout, "Wrote %s", f.Path)
		default:
			say(a.stdout, "Kept %s, which exists", f.Path)
		}
	}
	for _, s := range schema.All() {
		a.copySchema(repo.Root, s)
	}
	fmt.Fprintln(a.stdout, "\nNext:")
	for i, step := range choice.nextSteps(survey.Targets, wroteWorkflow) {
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

// placeholderAction stands for the Action where nobody has said who hosts it.
const placeholderAction = "OWNER/ruletrial@v0"

// workflowPath is where the workflow is written.
const workflowPath = ".github/workflows/ruletrial.yml"

const drafting = `          # Instructions with no cases get some drafted and tried, as advice that never blocks.
          draft-cases: true
`

const settingsTemplate = `%s
# Settings for ruletrial. Every key is optional, and flags outrank them.
# The model serves local commands; the workflow names its own.
%s
`

// initOptions are what the user has decided. Model may be empty.
type initOptions struct{ Model, Action string }

// plainScalar is what can stand in YAML, and in a workflow, with no quoting.
var plainScalar = regexp.MustCompile(`^[\w.][\w.:@+/-]*[\w/]$`)

// files returns the workflow and the settings.
func (c initOptions) files() ([]newFile, error) {
	if c.Model == config.DemoModel {
		return nil, config.DemoIsNoGate("--model")
	}
	backend, name, _ := strings.Cut(c.Model, "/")
	if c.Model != "" && (name == "" || !slices.Contains(model.Names(), backend) || !plainScalar.MatchString(c.Model)) {
		return nil, diag.Hint(fmt.Errorf("%q is not a model", c.Model),
			"give BACKEND/MODEL, where BACKEND is one of %s", strings.Join(model.Names(), ", "))
	}
	if !plainScalar.MatchString(c.Action) {
		return nil, diag.Hint(fmt.Errorf("%q is not an Action", c.Action), "give it as %s", placeholderAction)
	}
	line := "model: " + c.Model
	if c.Model == "" {
		line = "# model: openai/MODEL"
	}
	model, secret := c.hosted()
	workflow := strings.NewReplacer(placeholderAction, c.Action, "openai/MODEL", model,
		"OPENAI_API_KEY", secret, "\r", "").Replace(examples.Workflow)
	return []newFile{
		{workflowPath, []byte(workflow + drafting)},
		{config.FileName, fmt.Appendf(nil, settingsTemplate, schema.Settings.Modeline(config.FileName), line)},
	}, nil
}

// hosted returns the workflow's model and the secret for its key. The container holds
// no agent CLI, so any model but an API's is left to a repository variable.
func (c initOptions) hosted() (model, secret string) {
	if name, _, _ := strings.Cut(c.Model, "/"); name == "openai" || name == "anthropic" {
		return c.Model, strings.ToUpper(name) + "_API_KEY"
	}
	return "${{ vars.RULETRIAL_MODEL }}", "RULETRIAL_API_KEY"
}

// nextSteps says what is left to do in a repository with these targets. Of a workflow
// that was there before, it says nothing.
func (c initOptions) nextSteps(targets []plan.Target, wroteWorkflow bool) (steps []string) {
	flag := ""
	if c.Model == "" {
		flag = " --model openai/MODEL"
	}
	if len(targets) == 0 {
		steps = append(steps,
			"No instruction file was found. Add an AGENTS.md, or list other files under targets in "+config.FileName+".")
	} else if bare := slices.IndexFunc(targets, func(t plan.Target) bool { return len(t.Cases) == 0 }); bare >= 0 {
		steps = append(steps, "Have cases written, and read them: ruletrial draft "+targets[bare].Path+flag)
	}
	steps = append(steps, "Edit the instructions, and try the edit: ruletrial check"+flag)
	if !wroteWorkflow {
		return steps
	}
	model, secret := c.hosted()
	step := "On GitHub, add the secret " + secret
	if model != c.Model {
		step += ", and the variable RULETRIAL_MODEL with openai/MODEL or anthropic/MODEL"
	}
	if c.Action == placeholderAction {
		step += ". In " + workflowPath + ", replace OWNER with the account that hosts the Action"
	}
	return append(steps, step+". Then commit these files.")
}
