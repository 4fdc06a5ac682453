// Package gittest builds scratch git repositories for tests: maps of files and links
// go in, commits come out. Git runs in an empty environment with a fixed author and
// clock, so the same steps give the same commit ids on every machine.
package gittest

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Files maps slash-separated paths to contents. A content may also be [Link],
// [Executable] or [Deleted].
type Files map[string]string

const (
	// Deleted as a content removes the file or directory.
	Deleted = "\x00deleted"

	linkPrefix       = "\x00link:"
	executablePrefix = "\x00executable:"
)

// Link as a content makes the path a symbolic link to target.
func Link(target string) string { return linkPrefix + target }

// Executable as a content makes the path a file with the executable bit.
func Executable(content string) string { return executablePrefix + content }

// Repo is a repository with a work tree. Any failure ends the test.
type Repo struct {
	// Dir is the root of the work tree.
	Dir string
	// Env is all the environment that git gets: PATH, a scratch HOME and an identity.
	Env []string

	t testing.TB
}

// New returns an empty repository on the branch main.
func New(t testing.TB) *Repo {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	r := &Repo{Dir: dir, t: t, Env: []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "LC_ALL=C", "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_AUTHOR_DATE=2026-01-01T00:00:00Z",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com", "GIT_COMMITTER_DATE=2026-01-01T00:00:00Z",
		// Maintenance in the background would race with the removal of Dir.
		"GIT_CONFIG_COUNT=2", "GIT_CONFIG_KEY_0=gc.auto", "GIT_CONFIG_VALUE_0=0",
		"GIT_CONFIG_KEY_1=maintenance.auto", "GIT_CONFIG_VALUE_1=false",
	}}
	r.Git("init", "--quiet", "--template=", "--initial-branch=main")
	return r
}

// Git runs git in the work tree and returns its output without surrounding space.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env, cmd.Stderr = r.Dir, r.Env, &stderr
	out, err := cmd.Output()
	if err != nil {
		r.t.Fatalf("git %s: %v\n%s%s", strings.Join(args, " "), err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}

// Write changes the work tree and leaves other files as they are.
func (r *Repo) Write(files Files) {
	r.t.Helper()
	// Every removal comes first, so that one call can turn a directory into a link or back.
	for name := range files {
		if _, err := os.Lstat(r.path(name)); err != nil {
			continue
		}
		if err := os.RemoveAll(r.path(name)); err != nil {
			r.t.Fatal(err)
		}
	}
	for name, content := range files {
		if content == Deleted {
			continue
		}
		if err := create(r.path(name), content); err != nil {
			r.t.Fatal(err)
		}
	}
}

// Commit writes files, commits the whole work tree and returns the commit's id.
func (r *Repo) Commit(files Files) string {
	r.t.Helper()
	r.Write(files)
	r.Git("add", "--all")
	r.Git("commit", "--quiet", "--allow-empty", "--message=change")
	return r.Git("rev-parse", "HEAD")
}

// Branch starts a branch at the current commit and switches to it.
func (r *Repo) Branch(name string) {
	r.t.Helper()
	r.Git("checkout", "--quiet", "-b", name)
}

// Switch checks out a branch or a commit.
func (r *Repo) Switch(ref string) {
	r.t.Helper()
	r.Git("checkout", "--quiet", ref)
}

func (r *Repo) path(name string) string { return filepath.Join(r.Dir, filepath.FromSlash(name)) }

func create(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if target, ok := strings.CutPrefix(content, linkPrefix); ok {
		return os.Symlink(target, path)
	}
	if script, ok := strings.CutPrefix(content, executablePrefix); ok {
		return os.WriteFile(path, []byte(script), 0o755)
	}
	return os.WriteFile(path, []byte(content), 0o644)
}
