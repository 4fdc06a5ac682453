package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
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

// newFile is a file to add to a repository.
type newFile struct {
	// Path is slash-separated and relative to the root.
	Path    string
	Content []byte
}

// create writes the file unless something is in its place, and follows no link out of the repository.
func (f newFile) create(root string) (written bool, err error) {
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
