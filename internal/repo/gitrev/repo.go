// Package gitrev reads revisions from a local repository: a directory and two refs
// go in, two trees come out. It starts a few git processes however many files there
// are, and writes nothing.
package gitrev

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/diag"
)

// Repo is a git repository with a work tree.
type Repo struct {
	// Root is the absolute path of the work tree.
	Root string
	// Prefix is the directory given to Open, slash-separated and relative to Root.
	// It is "" at the root and never ends in a slash.
	Prefix string

	env []string
}

// Open finds the repository that holds dir. Git gets those variables of env that it uses.
func Open(ctx context.Context, dir string, env []string) (*Repo, error) {
	r := &Repo{Root: dir, env: gitEnv(env)}
	out, err := r.git(ctx, "rev-parse", "--show-toplevel", "--show-prefix")
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil,
			diag.Hint(errors.New("git is not on PATH"), "install git, or compare two files with `ruletrial compare`")
	case err != nil && strings.Contains(err.Error(), "not a git repository"):
		return nil, diag.Hint(fmt.Errorf("%s: not in a git repository", dir),
			"run ruletrial inside a repository, or compare two files with `ruletrial compare`")
	case err != nil:
		return nil, diag.Hint(err, "run ruletrial in a directory where `git status` works")
	}
	root, prefix, _ := strings.Cut(strings.TrimSuffix(out, "\n"), "\n")
	r.Root, r.Prefix = filepath.FromSlash(root), strings.TrimSuffix(prefix, "/")
	return r, nil
}

// gitVariables are what git, its filters and its transports read. Provider keys are not among them.
var gitVariables = []string{
	"PATH", "HOME", "USER", "TMPDIR", "SUDO_UID", "DEVELOPER_DIR", "LD_LIBRARY_PATH",
	"GIT_*", "XDG_*", "SSH_*", "SSL_CERT_*", "*_PROXY",
	"SYSTEMROOT", "USERPROFILE", "HOMEDRIVE", "HOMEPATH", "APPDATA", "LOCALAPPDATA",
	"PROGRAMDATA", "PATHEXT", "COMSPEC", "TEMP", "TMP",
}

func gitEnv(env []string) []string {
	kept := slices.DeleteFunc(slices.Clone(env), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return !slices.ContainsFunc(gitVariables, func(pattern string) bool {
			matched, _ := path.Match(pattern, strings.ToUpper(name))
			return matched
		})
	})
	// Without optional locks, `git status` leaves the index as it is.
	return append(kept, "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0", "LC_ALL=C")
}

func (r *Repo) command(ctx context.Context, stderr *strings.Builder, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-C", r.Root}, args...)...)
	cmd.Env, cmd.Stderr = r.env, stderr
	return cmd
}

// git runs a command and returns its output.
func (r *Repo) git(ctx context.Context, args ...string) (string, error) {
	var stdout, stderr strings.Builder
	cmd := r.command(ctx, &stderr, args...)
	cmd.Stdout = &stdout
	if err := cmd.Run(); err != nil {
		return "", failure(ctx, args[0], stderr.String(), err)
	}
	return stdout.String(), nil
}

// errNo is how git answers a question with no. Its real failures have other statuses.
var errNo = errors.New("git exited with status 1")

func failure(ctx context.Context, command, stderr string, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		err = errNo
	}
	if stderr == "" {
		return fmt.Errorf("git %s: %w", command, err)
	}
	return gitError{fmt.Sprintf("git %s: %s", command, strings.Join(strings.Fields(stderr), " ")), err}
}

// gitError shows git's own words in place of its exit status.
type gitError struct {
	message string
	cause   error
}

func (e gitError) Error() string { return e.message }
func (e gitError) Unwrap() error { return e.cause }

// Ignores reports whether git ignores a path from the root, which need not exist.
func (r *Repo) Ignores(ctx context.Context, name string) bool {
	_, err := r.git(ctx, "check-ignore", "--quiet", "--", "./"+name)
	return err == nil
}

// WorkTrees returns the absolute paths of all the repository's work trees.
func (r *Repo) WorkTrees(ctx context.Context) (dirs []string, err error) {
	out, err := r.git(ctx, "worktree", "list", "--porcelain")
	for line := range strings.SplitSeq(out, "\n") {
		if dir, ok := strings.CutPrefix(line, "worktree "); ok {
			dirs = append(dirs, filepath.FromSlash(dir))
		}
	}
	return dirs, err
}
