// Package doctor examines a set-up: a directory and a choice of model go in, and a list
// of checks comes out, each problem with its fix.
package doctor

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/options"
	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/repo"
	"github.com/ruletrial/ruletrial/internal/repo/gitrev"
	"github.com/ruletrial/ruletrial/internal/setup"
	"github.com/ruletrial/ruletrial/internal/words"
)

// Status is how a check went.
type Status string

// The statuses. Only an Error would stop `check`.
const (
	OK      Status = "ok"
	Warning Status = "warning"
	Error   Status = "error"
)

// Check is one thing that was looked at.
type Check struct {
	Name    string `json:"name"`
	Status  Status `json:"status"`
	Message string `json:"message"`
	Fix     string `json:"fix,omitempty"`
}

// Result is all the checks, and whether none is an Error.
type Result struct {
	OK     bool    `json:"ok"`
	Checks []Check `json:"checks"`
}

func (r *Result) add(name string, status Status, message, fix string) {
	r.Checks, r.OK = append(r.Checks, Check{name, status, message, fix}), r.OK && status != Error
}

// failed records err, if there is one.
func (r *Result) failed(name string, err error) bool {
	if err != nil {
		r.add(name, Error, err.Error(), cmp.Or(diag.HintOf(err), "correct that, and run doctor again"))
	}
	return err != nil
}

// Exam is what to examine.
type Exam struct {
	Dir     string
	Env     []string
	Options *options.Options
	// Live allows one paid call.
	Live bool
}

// Run makes every check that the earlier ones leave possible.
func (e Exam) Run(ctx context.Context) Result {
	r := Result{OK: true}
	if tree := e.git(ctx, &r); tree != nil {
		if cfg, _, err := plan.Settings(tree, tree, plan.Options{CasesFrom: plan.FromHead}); !r.failed("configuration", err) {
			message := "no " + config.FileName + ", so the defaults apply"
			if _, present := tree.Lookup(config.FileName); present {
				message = config.FileName + " is valid"
			}
			r.add("configuration", OK, message, "")
			e.Options.UseModelsOf(cfg)
			targets(&r, tree, cfg)
		}
		workflow(&r, tree)
	}
	e.model(ctx, &r)
	return r
}

func (e Exam) git(ctx context.Context, r *Result) *repo.Tree {
	repo, err := gitrev.Open(ctx, e.Dir, e.Env)
	if r.failed("git", err) {
		return nil
	}
	base, tree, err := repo.Compare(ctx, "", "")
	if !r.failed("git", err) {
		r.add("git", OK, fmt.Sprintf("check compares the work tree with %.7s", base.Commit()), "")
		return tree
	}
	// The files can be examined all the same, and a second failure here would only repeat the first.
	tree, _ = repo.WorkTree(ctx)
	return tree
}

func targets(r *Result, tree *repo.Tree, cfg config.Config) {
	survey, err := plan.Survey(tree, cfg)
	if r.failed("suites", err) {
		return
	}
	for _, f := range survey.Findings {
		switch message := f.Place() + ": " + f.Message; {
		case f.Code == plan.InvalidSuite:
			r.add("suites", Error, message, "correct the file; ruletrial cases "+f.Path+" shows how it is read")
		case f.Code == plan.MissingSuite || f.Code == instructions.UnreadableFile:
			r.add("instructions", Error, message, "edit "+f.Path)
		case f.Level == diag.Warning:
			r.add("instructions", Warning, message, "edit "+f.Path)
		}
	}
	var bare []string
	cases := 0
	for _, t := range survey.Targets {
		if cases += len(t.Cases); len(t.Cases) == 0 {
			bare = append(bare, t.Path)
		}
	}
	if tested := len(survey.Targets) - len(bare); tested > 0 {
		r.add("suites", OK, fmt.Sprintf("%s for %s", words.Count(cases, "case"), words.Count(tested, "target")), "")
	}
	if len(survey.Targets) == 0 {
		r.add("instructions", Warning, "no instruction file was found", "add an AGENTS.md, or list other files under targets in "+config.FileName)
	} else if len(bare) > 0 {
		r.add("instructions", Warning, "edits pass untested, with no cases for "+words.List(bare), "ruletrial draft "+bare[0])
	}
}

func workflow(r *Result, tree *repo.Tree) {
	for _, entry := range tree.Under(".github/workflows") {
		text, err := tree.Text(entry.Path)
		if err != nil || !strings.Contains(strings.ToLower(text), "ruletrial") {
			continue
		}
		if strings.Contains(text, "uses: "+setup.PlaceholderAction) {
			r.add("workflow", Warning, entry.Path+" still says OWNER", "put there the account that hosts the Action")
		} else {
			r.add("workflow", OK, entry.Path+" mentions ruletrial", "")
		}
		return
	}
	r.add("workflow", Warning, "no workflow runs ruletrial on pull requests", "ruletrial init")
}

func (e Exam) model(ctx context.Context, r *Result) {
	models, err := e.Options.Open(ctx, e.Env)
	if r.failed("model", err) {
		return
	}
	r.add("model", OK, models.String(), "")
	if !e.Live {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, e.Options.Timeout())
	defer cancel()
	_, err = models.Generator.Generate(ctx, adapters.GenerateRequest{Instruction: "Answer in one word.", Input: "Are you there?"})
	if r.failed("live call", err) {
		return
	}
	message := "the model answered"
	if judge := models.Judge; judge.Identity != models.Generator.Identity {
		message += "; the judge was not called: to try " + judge.Name + ", give it as --model"
	}
	r.add("live call", OK, message, "")
}
