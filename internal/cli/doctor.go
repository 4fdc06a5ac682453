package cli

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/model"
	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/repo"
	"github.com/ruletrial/ruletrial/internal/repo/gitrev"
	"github.com/ruletrial/ruletrial/internal/schema"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/words"
)

func (a *app) doctor() *cobra.Command {
	e := &exam{Settings: config.New(), env: a.env}
	var asJSON, all bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the set-up, and say how to fix it",
		Long: "Looks at git, the settings, the suites, the workflow, the model and its key. " +
			"Exits 1 if something would stop check.",
		Args: arguments(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			e.run(cmd.Context())
			if slices.ContainsFunc(e.checks, stops) {
				a.code = exitBadInput
			}
			if asJSON {
				return a.encodeChecks(e.checks, e.cases)
			}
			layOut := onOneScreen
			if all {
				layOut = linesOf
			}
			for _, line := range layOut(byUrgency(e.checks)) {
				say(a.stdout, "%s", line)
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the result as JSON")
	cmd.Flags().BoolVar(&all, "all", false, "list every finding, not one of each kind")
	cmd.Flags().BoolVar(&e.live, "live", false, "make one real call to the model")
	e.Bind(cmd.Flags(), config.ForModels)
	return cmd
}

// exam is what doctor has looked at. Only a check of level Error would stop `check`.
type exam struct {
	*config.Settings
	env []string
	// live allows one paid call.
	live   bool
	checks []check
	cases  plan.Tally
}

func (e *exam) add(name string, level diag.Level, message, fix string) {
	e.checks = append(e.checks, check{name: name, level: level, message: message, fix: fix})
}

// failed records err, if there is one.
func (e *exam) failed(name string, err error) bool {
	if err != nil {
		e.add(name, diag.Error, err.Error(), cmp.Or(diag.HintOf(err), "correct that, and run doctor again"))
	}
	return err != nil
}

// run makes every check that the earlier ones leave possible.
func (e *exam) run(ctx context.Context) {
	if tree := e.git(ctx); tree != nil {
		cfg, err := plan.SettingsOf(tree)
		if !e.failed("configuration", err) {
			message := "no " + config.FileName + ", so the defaults apply"
			if _, present := tree.Lookup(config.FileName); present {
				message = config.FileName + " is valid"
			}
			e.add("configuration", diag.Notice, message, "")
			e.Apply(cfg, true)
			e.targets(tree, cfg)
		}
		e.workflow(tree)
		e.schemas(tree)
	}
	e.model(ctx)
}

func (e *exam) git(ctx context.Context) *repo.Tree {
	local, err := gitrev.Open(ctx, ".", e.env)
	if e.failed("git", err) {
		return nil
	}
	base, tree, err := local.Compare(ctx, "", "")
	if !e.failed("git", err) {
		e.add("git", diag.Notice, fmt.Sprintf("check compares the work tree with %.7s", base.Commit()), "")
		return tree
	}
	// The files can be examined all the same, and a second failure here would only repeat the first.
	tree, _ = local.WorkTree(ctx)
	return tree
}

func (e *exam) targets(tree *repo.Tree, cfg config.File) {
	survey, err := plan.Survey(tree, cfg)
	if e.failed("suites", err) {
		return
	}
	for _, f := range survey.Findings {
		e.finding(f)
	}
	e.cases = survey.Tally
	var bare []string
	cases := 0
	for _, t := range survey.Targets {
		if cases += len(t.Cases); len(t.Cases) == 0 {
			bare = append(bare, t.Path)
		}
	}
	if tested := len(survey.Targets) - len(bare); tested > 0 {
		e.add("suites", diag.Notice, fmt.Sprintf("%s for %s", words.Count(cases, "case"), words.Count(tested, "target")),
			"")
	}
	if t := survey.Tally; t.LeftOut > 0 {
		e.add("cases", diag.Warning, fmt.Sprintf("%s run, %s left out", words.Number(t.Run), words.Number(t.LeftOut)),
			"ruletrial doctor --all names each suite that leaves some out")
	} else {
		e.add("cases", diag.Notice, words.Number(t.Run)+" run, 0 left out", "")
	}
	if len(survey.Targets) == 0 {
		e.add("instructions", diag.Warning, "no instruction file was found",
			"add an AGENTS.md, or list other files under targets in "+config.FileName)
	} else if len(bare) > 0 {
		e.add("instructions", diag.Warning, "edits pass untested, with no cases for "+words.List(bare),
			"ruletrial draft "+bare[0])
	}
}

// suiteCodes are the findings about a suite that `ruletrial cases` tells more of.
var suiteCodes = []diag.Code{suite.CheckNotRun, suite.CaseLeftOut, suite.MissingAttachment, suite.BinaryAttachment,
	suite.SkippedAttachment}

func (e *exam) finding(f diag.Diagnostic) {
	c := check{name: "instructions", level: f.Level, code: f.Code, message: f.Place() + ": " + f.Message,
		fix: cmp.Or(f.Hint, "edit "+f.Path)}
	switch {
	case f.Code == plan.InvalidSuite:
		c.name, c.fix = "suites", "correct the file; ruletrial cases "+f.Path+" shows how it is read"
	case slices.Contains(suiteCodes, f.Code):
		c.name, c.fix = "suites", "ruletrial cases --all "+f.Path+" lists each one"
	case f.Counts[suite.CountLeftOut] > 0:
		c.name = "suites"
	}
	if f.Level == diag.Notice {
		c.fix = ""
	}
	e.checks = append(e.checks, c)
}

var demoInWorkflow = regexp.MustCompile(`(?m)^[^#\n]*model[:= ] *["']?` + config.DemoModel + `(?:["'\s]|$)`)

func (e *exam) workflow(tree *repo.Tree) {
	for _, entry := range tree.Under(".github/workflows") {
		text, err := tree.Text(entry.Path)
		if err != nil || !strings.Contains(strings.ToLower(text), "ruletrial") {
			continue
		}
		if demoInWorkflow.MatchString(text) {
			e.add("workflow", diag.Warning, entry.Path+" names the model demo: "+scriptShowsNothing,
				"name a real model there")
		} else if strings.Contains(text, "uses: "+placeholderAction) {
			e.add("workflow", diag.Warning, entry.Path+" still says OWNER", "put there the account that hosts the Action")
		} else {
			e.add("workflow", diag.Notice, entry.Path+" mentions ruletrial", "")
		}
		return
	}
	e.add("workflow", diag.Warning, "no workflow runs ruletrial on pull requests", "ruletrial init")
}

func (e *exam) model(ctx context.Context) {
	models, err := model.OpenPair(ctx, e.Generator, e.Judge, e.env)
	if e.failed("model", err) {
		return
	}
	if models.HasScript() {
		e.add("model", diag.Warning, models.String()+": "+scriptShowsNothing, "pass --model BACKEND/MODEL")
	} else {
		e.add("model", diag.Notice, models.String(), "")
	}
	if !e.live {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, e.Timeout)
	defer cancel()
	_, err = models.Generator.Generate(ctx,
		adapters.GenerateRequest{Instruction: "Answer in one word.", Input: "Are you there?"})
	if e.failed("live call", err) {
		return
	}
	message := "the model answered"
	if judge := models.Judge; judge.Identity != models.Generator.Identity {
		message += "; the judge was not called: to try " + judge.Name + ", give it as --model"
	}
	e.add("live call", diag.Notice, message, "")
}

// schemas names each copy that another release wrote, by which an editor could refuse what is valid.
func (e *exam) schemas(tree *repo.Tree) {
	// A repository's formatter may have laid the copy out anew.
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	for _, s := range schema.All() {
		if text, err := tree.Text(s.Path()); err == nil && squeeze(text) != squeeze(s.Text()) {
			e.add("schemas", diag.Warning, s.Path()+" is not this release's", "ruletrial schema "+string(s)+" > "+s.Path())
		}
	}
}
