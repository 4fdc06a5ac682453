package cli

import (
	"errors"
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/ruletrial/ruletrial/internal/instructions/patch"
	"github.com/ruletrial/ruletrial/internal/repo/gitrev"
	"github.com/ruletrial/ruletrial/internal/words"
)

// mayWrite refuses --write in a run that does not try the work tree.
func (o *jobOptions) mayWrite(write bool) error {
	if write && (o.dryRun || o.head != "") {
		return usageError{errors.New("--write changes the work tree, so it goes with neither --dry-run nor --head")}
	}
	return nil
}

// writePatch applies a patch to the work tree, and says what it did to which files.
func (a *app) writePatch(p patch.Patch, repo *gitrev.Repo, did string) error {
	if err := p.Write(repo.Root); err != nil {
		return err
	}
	var names []string
	for _, f := range p {
		names = append(names, f.Path)
	}
	say(a.stderr, "%s %s.", did, words.List(names))
	return nil
}

// gitApply returns the command that applies a whole patch. In a subdirectory git passes over the files
// outside it, and says nothing.
func gitApply(repo *gitrev.Repo) string {
	if repo.Prefix == "" {
		return "git apply"
	}
	return "git -C " + strings.Repeat("../", strings.Count(repo.Prefix, "/")) + ".. apply"
}

// applySaved returns the command that applies the patch which --out has saved under a name, or "".
func applySaved(o *jobOptions, repo *gitrev.Repo, name string) string {
	saved := filepath.Join(o.out, name)
	if !filepath.IsAbs(saved) {
		saved = filepath.Join(repo.Prefix, saved)
	}
	if strings.HasPrefix(saved, "-") {
		saved = "./" + saved
	}
	word, err := syntax.Quote(filepath.ToSlash(saved), syntax.LangBash)
	if o.out == "" || err != nil {
		return ""
	}
	return gitApply(repo) + " " + word
}
