package cli

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/draft"
	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/model"
	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/render/words"
	"github.com/ruletrial/ruletrial/internal/repo/gitrev"
	"github.com/ruletrial/ruletrial/internal/suite"
)

// maxDrafted is the most targets that one `draft` writes cases for: a person has to read them.
const maxDrafted = 10

type draftOptions struct {
	*config.Settings
	base  string
	count int
}

func (a *app) draft() *cobra.Command {
	o := draftOptions{Settings: config.New()}
	cmd := &cobra.Command{
		Use:   "draft [PATH...]",
		Short: "Have the model write cases, for you to review",
		Long: `Writes cases for the instructions at PATH: for their change, if they differ from the base, else
for their rules. With no PATH it takes the instructions that changed, else those with no cases.
It makes one call for each, and never overwrites a suite.`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if o.count < 1 || o.count > 50 {
				return usageError{errors.New("--count takes a number from 1 to 50")}
			}
			return a.runDraft(cmd.Context(), o, args)
		},
	}
	cmd.Flags().IntVar(&o.count, "count", draft.DefaultCount, "cases to write, `N`; a skill gets trigger cases besides")
	cmd.Flags().StringVar(&o.base, "base", "", "`REF` that the change is taken from (default: the default branch)")
	o.Bind(cmd.Flags(), config.ForGenerator)
	return cmd
}

func (a *app) runDraft(ctx context.Context, o draftOptions, typed []string) error {
	repo, err := gitrev.Open(ctx, ".", a.env)
	if err != nil {
		return err
	}
	paths, err := fromRoot(repo, typed)
	if err != nil {
		return err
	}
	cfg, targets, err := o.targets(ctx, repo, paths)
	if err != nil {
		return err
	}
	for _, t := range targets {
		if repo.Ignores(ctx, t.CasesPath) {
			return diag.Hint(fmt.Errorf("git ignores %s, so cases there would not count", t.CasesPath),
				"take it out of .gitignore")
		}
	}
	// Of the file's settings only the model counts. Under the default policy, a useless reply is asked for again.
	o.Apply(config.File{Values: map[string]string{"model": cfg.Values["model"]}}, true)
	models, err := a.openModels(ctx, o.Settings)
	if err != nil {
		return err
	}
	client := model.NewClient(ctx, o.Settings, models, nil)
	for _, t := range targets {
		cases, err := draft.Write(client, models.Generator, draft.RequestFor(t, o.count))
		if err != nil {
			return fmt.Errorf("no cases for %s: %w", t.Path, err)
		}
		if err := a.saveDraft(repo.Root, t, cases); err != nil {
			return err
		}
	}
	say(a.stdout, "A model wrote these. Read them, fix or delete what is wrong, then run: ruletrial check")
	return nil
}

// targets returns what to write cases for. One that changed has its old text too.
func (o draftOptions) targets(
	ctx context.Context, repo *gitrev.Repo, paths []string,
) (config.File, []plan.Target, error) {
	cfg, survey, err := surveyWorkTree(ctx, repo, paths...)
	if err != nil {
		return cfg, nil, err
	}
	var changes plan.Plan
	// With no commit or no default branch there is no change to write for, only the rules.
	base, head, err := repo.Compare(ctx, o.base, "")
	if err == nil {
		changes, err = plan.Build(base, head, cfg, plan.Options{CasesFrom: config.FromHead, Paths: paths})
	} else if o.base == "" {
		err = nil
	}
	if err != nil {
		return cfg, nil, err
	}
	targets := slices.DeleteFunc(changes.Targets, func(t plan.Target) bool { return t.Status == instructions.Removed })
	changed := slices.Clone(targets)
	for _, t := range survey.Targets {
		wanted := len(paths) > 0 || len(changed) == 0 && len(t.Cases) == 0
		if wanted && !slices.ContainsFunc(changed, func(c plan.Target) bool { return c.Path == t.Path }) {
			targets = append(targets, t)
		}
	}
	switch {
	case len(survey.Targets) == 0:
		err = diag.Hint(errors.New("found no instructions to write cases for"),
			"name an AGENTS.md, a CLAUDE.md, a SKILL.md, or a file that %s lists under targets", config.FileName)
	case len(targets) == 0:
		err = diag.Hint(errors.New("nothing changed, and all instructions have cases"),
			"name a file to get more: ruletrial draft %s", survey.Targets[0].Path)
	case len(targets) > maxDrafted:
		err = diag.Hint(fmt.Errorf("%d targets are too many to draft at once", len(targets)),
			"name up to %d: ruletrial draft %s", maxDrafted, targets[0].Path)
	}
	return cfg, targets, err
}

// saveDraft writes the target's first suite, or a further one beside it.
func (a *app) saveDraft(root string, t plan.Target, cases []suite.Case) error {
	file := strings.TrimSuffix(t.CasesPath, path.Ext(t.CasesPath)) + ".json"
	for n := 1; ; n++ {
		if len(t.Cases) > 0 || n > 1 {
			file = path.Join(path.Dir(t.CasesPath), fmt.Sprintf("drafted-%d.cases.json", n))
		}
		if written, err := a.createSuite(root, file, cases); err != nil {
			return err
		} else if written {
			break
		}
	}
	say(a.stdout, "Wrote %s for %s to %s", words.Count(len(cases), "case"), t.Path, file)
	for _, c := range cases {
		say(a.stdout, "- %s: %s", c.ID, words.Clip(c.Input, 100))
	}
	if dir := path.Base(path.Dir(file)); dir != instructions.CasesDir && dir != instructions.EvalsDir {
		say(a.stdout, "List that file under the target's cases in %s.", config.FileName)
	}
	return nil
}
