package gitrev

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/diag"
)

var errNoCommits = diag.Hint(errors.New("the current branch has no commits, so there is nothing to compare with"),
	"commit the instructions as they are, then edit them and run this again")

// commit returns the id of the commit that ref names.
func (r *Repo) commit(ctx context.Context, ref string) (string, error) {
	if strings.HasPrefix(ref, "-") {
		return "", diag.Hint(fmt.Errorf("%q is not a ref: it starts with a dash", ref), "name a branch, a tag or a commit")
	}
	out, err := r.git(ctx, "rev-parse", "--verify", "--quiet", ref+"^{commit}")
	switch {
	case err == nil && !strings.HasPrefix(out, "^"):
		return strings.TrimSpace(out), nil
	case err != nil && !errors.Is(err, errNo):
		return "", diag.Hint(err, "check that `git show %s` works", ref)
	case ref == "HEAD":
		return "", errNoCommits
	}
	return "", diag.Hint(fmt.Errorf("unknown ref %q", ref), "%s", r.unknownRefRemedy(ctx, ref))
}

func (r *Repo) unknownRefRemedy(ctx context.Context, ref string) string {
	if _, err := r.git(ctx, "rev-parse", "--verify", "--quiet", "refs/remotes/origin/"+ref); err == nil {
		return fmt.Sprintf("did you mean %q?", "origin/"+ref)
	}
	if r.shallow(ctx) {
		return "this clone is shallow; " + unshallow
	}
	return "name one branch, tag or commit; `git branch --all` lists the branches, and `git fetch` gets new ones"
}

const unshallow = "fetch the base branch and the history with `git fetch --unshallow " +
	"origin '+refs/heads/*:refs/remotes/origin/*'`, " +
	"or set `fetch-depth: 0` on actions/checkout"

func (r *Repo) shallow(ctx context.Context) bool {
	out, err := r.git(ctx, "rev-parse", "--is-shallow-repository")
	return err == nil && strings.TrimSpace(out) == "true"
}

// defaultBranches is in order of preference. What a remote says comes first, since
// that is what a pull request would be compared with.
var defaultBranches = []string{
	"refs/remotes/upstream/HEAD", "refs/remotes/origin/HEAD",
	"refs/remotes/origin/main", "refs/remotes/origin/master", "refs/heads/main", "refs/heads/master",
	"refs/remotes/origin/trunk", "refs/remotes/origin/develop", "refs/heads/trunk", "refs/heads/develop",
}

func (r *Repo) defaultBranch(ctx context.Context) (string, error) {
	out, err := r.git(ctx, append([]string{"for-each-ref", "--format=%(refname)"}, defaultBranches...)...)
	if err != nil {
		return "", err
	}
	present := strings.Fields(out)
	if i := slices.IndexFunc(defaultBranches, func(ref string) bool { return slices.Contains(present, ref) }); i >= 0 {
		return defaultBranches[i], nil
	}
	if out, err = r.git(ctx, "for-each-ref", "--format=%(refname)", "--count=2",
		"refs/heads", "refs/remotes"); err != nil {
		return "", err
	}
	// The only branch of a single-branch clone is not taken: it would be compared with itself, and pass.
	if refs := strings.Fields(out); len(refs) == 1 && strings.HasPrefix(refs[0], "refs/heads/") {
		return refs[0], nil
	}
	remedy := "name it with --base, or record it with `git remote set-head origin --auto`; " +
		"--base HEAD checks uncommitted edits"
	if r.shallow(ctx) {
		remedy = "this clone is shallow; " + unshallow
	}
	return "", diag.Hint(errors.New("cannot tell which branch is the default one"), "%s", remedy)
}

// mergeBase returns the commit at which head left base, which defaults to the default branch.
func (r *Repo) mergeBase(ctx context.Context, base, head string) (string, error) {
	var err error
	if base == "" {
		if base, err = r.defaultBranch(ctx); err != nil {
			return "", err
		}
	}
	id, err := r.commit(ctx, base)
	if err != nil || id == head {
		return id, err
	}
	out, err := r.git(ctx, "merge-base", id, head)
	switch {
	case !errors.Is(err, errNo):
		return strings.TrimSpace(out), err
	case r.shallow(ctx):
		return "",
			diag.Hint(fmt.Errorf("this shallow clone lacks the merge base of %s and %.12s", base, head), "%s", unshallow)
	}
	return "", diag.Hint(fmt.Errorf("%s and %.12s have no history in common", base, head),
		"name the branch that this one was started from with --base")
}
