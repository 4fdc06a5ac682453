package cli

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/repo/gitrev"
)

// surveyWorkTree returns a work tree's settings, and its targets: all, or those at some paths.
func surveyWorkTree(
	ctx context.Context, repo *gitrev.Repo, paths ...string,
) (cfg config.File, survey plan.Plan, err error) {
	tree, err := repo.WorkTree(ctx)
	if err == nil {
		cfg, err = plan.SettingsOf(tree)
	}
	if err == nil {
		survey, err = plan.Survey(tree, cfg, paths...)
	}
	return cfg, survey, err
}

// fromRoot turns paths as the user typed them into paths from the repository's root.
func fromRoot(repo *gitrev.Repo, typed []string) (paths []string, err error) {
	for _, name := range typed {
		relative := path.Join(repo.Prefix, filepath.ToSlash(name))
		if filepath.IsAbs(name) {
			// Git names the root with its links resolved.
			dir, _ := filepath.EvalSymlinks(filepath.Dir(name))
			relative, err = filepath.Rel(repo.Root, filepath.Join(cmp.Or(dir, filepath.Dir(name)), filepath.Base(name)))
		}
		if err != nil || !filepath.IsLocal(relative) {
			return nil, fmt.Errorf("%s is outside the repository at %s", name, repo.Root)
		}
		paths = append(paths, filepath.ToSlash(relative))
	}
	return paths, nil
}
