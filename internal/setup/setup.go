// Package setup gets a repository ready for the gate: a choice of model goes in, and the
// files to add and the steps that remain come out.
package setup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/examples"
	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/model"
	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/repo/gitrev"
)

// PlaceholderAction stands for the Action where nobody has said who hosts it.
const PlaceholderAction = "OWNER/ruletrial@v0"

// WorkflowPath is where the workflow is written.
const WorkflowPath = ".github/workflows/ruletrial.yml"

const drafting = `          # Instructions with no cases get some drafted and tried, as advice that never blocks.
          draft-cases: true
`

const settings = `# Settings for ruletrial. Every key is optional, and flags outrank them.
# The model serves local commands; the workflow names its own.
%s
`

// Choice is what the user has decided. Model may be empty.
type Choice struct{ Model, Action string }

// plainScalar is what can stand in YAML, and in a workflow, with no quoting.
var plainScalar = regexp.MustCompile(`^[\w.][\w.:@+/-]*[\w/]$`)

// Files returns the workflow and the settings.
func (c Choice) Files() ([]File, error) {
	backend, name, _ := strings.Cut(c.Model, "/")
	if c.Model != "" && (name == "" || !slices.Contains(model.Names(), backend) || !plainScalar.MatchString(c.Model)) {
		return nil, diag.Hint(fmt.Errorf("%q is not a model", c.Model), "give BACKEND/MODEL, where BACKEND is one of %s", strings.Join(model.Names(), ", "))
	}
	if !plainScalar.MatchString(c.Action) {
		return nil, diag.Hint(fmt.Errorf("%q is not an Action", c.Action), "give it as %s", PlaceholderAction)
	}
	line := "model: " + c.Model
	if c.Model == "" {
		line = "# model: openai/MODEL"
	}
	model, secret := c.hosted()
	workflow := strings.NewReplacer(PlaceholderAction, c.Action, "openai/MODEL", model, "OPENAI_API_KEY", secret, "\r", "").Replace(examples.Workflow)
	return []File{
		{WorkflowPath, []byte(workflow + drafting)},
		{config.FileName, fmt.Appendf(nil, settings, line)},
	}, nil
}

// hosted returns the workflow's model and the secret for its key. The container holds
// no agent CLI, so any model but an API's is left to a repository variable.
func (c Choice) hosted() (model, secret string) {
	if name, _, _ := strings.Cut(c.Model, "/"); name == "openai" || name == "anthropic" {
		return c.Model, strings.ToUpper(name) + "_API_KEY"
	}
	return "${{ vars.RULETRIAL_MODEL }}", "RULETRIAL_API_KEY"
}

// NextSteps says what is left to do in a repository with these targets. Of a workflow
// that was there before, it says nothing.
func (c Choice) NextSteps(targets []plan.Target, wroteWorkflow bool) (steps []string) {
	flag := ""
	if c.Model == "" {
		flag = " --model openai/MODEL"
	}
	if len(targets) == 0 {
		steps = append(steps, "No instruction file was found. Add an AGENTS.md, or list other files under targets in "+config.FileName+".")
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
	if c.Action == PlaceholderAction {
		step += ". In " + WorkflowPath + ", replace OWNER with the account that hosts the Action"
	}
	return append(steps, step+". Then commit these files.")
}

// Survey returns a work tree's settings, and its targets: all, or those at some paths.
func Survey(ctx context.Context, repo *gitrev.Repo, paths ...string) (cfg config.Config, survey plan.Plan, err error) {
	tree, err := repo.WorkTree(ctx)
	if err == nil {
		cfg, _, err = plan.Settings(tree, tree, plan.Options{CasesFrom: plan.FromHead})
	}
	if err == nil {
		survey, err = plan.Survey(tree, cfg, paths...)
	}
	return cfg, survey, err
}

// File is a file to add to a repository.
type File struct {
	// Path is slash-separated and relative to the root.
	Path    string
	Content []byte
}

// Create writes the file unless something is in its place, and follows no link out of the repository.
func (f File) Create(root string) (written bool, err error) {
	dir, err := os.OpenRoot(root)
	if err != nil {
		return false, err
	}
	defer dir.Close()
	if err := dir.MkdirAll(path.Dir(f.Path), 0o755); err != nil {
		return false, err
	}
	file, err := dir.OpenFile(f.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	_, err = file.Write(f.Content)
	return true, errors.Join(err, file.Close())
}
