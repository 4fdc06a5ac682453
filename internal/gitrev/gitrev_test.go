package gitrev

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ruletrial/ruletrial/internal/gittest"
	"github.com/ruletrial/ruletrial/internal/hint"
	"github.com/ruletrial/ruletrial/internal/revision"
	"github.com/ruletrial/ruletrial/internal/textfile"
)

type files = gittest.Files

func start(t *testing.T, first files) *gittest.Repo {
	t.Parallel()
	repo := gittest.New(t)
	repo.Commit(first)
	return repo
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func compare(t *testing.T, dir string, env []string, head string) (before, after *revision.Tree) {
	t.Helper()
	r, err := Open(t.Context(), dir, env)
	check(t, err)
	before, after, err = r.Compare(t.Context(), "", head)
	check(t, err)
	return before, after
}

func holds(t *testing.T, tree *revision.Tree, want files) {
	t.Helper()
	got := files{}
	check(t, revision.Batch(func() {
		for _, e := range tree.Under(".") {
			data, err := fs.ReadFile(tree, e.Path)
			if got[e.Path] = string(data); err != nil {
				got[e.Path] = "error"
			}
		}
	}, tree))
	if !maps.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWorkTreeAgainstMergeBase(t *testing.T) {
	first := files{".gitignore": "ignored", "same": "1", "staged": "1", "both": "1", "deleted": "1", "uncached": "1", "moved": "m", "d/x": "1", "to dir": "1"}
	repo := start(t, first)
	fork := repo.Git("rev-parse", "HEAD")
	repo.Commit(files{"later": "on main"})
	repo.Switch(fork)
	repo.Branch("topic")
	head := repo.Commit(files{"committed": "2"})
	repo.Write(files{"staged": "2", "both": "2", "intended": "2", "to dir": gittest.Deleted})
	repo.Git("add", "staged", "both")
	repo.Git("add", "-N", "intended")
	repo.Git("rm", "--cached", "uncached")
	repo.Git("mv", "moved", "d/moved")
	const odd = "new/-é \"q\"\t\n*.md"
	repo.Write(files{"both": "3", "deleted": gittest.Deleted, "ignored": "x", odd: "2", "link": gittest.Link("d/x"), "to dir/y": "2"})
	check(t, os.Chtimes(filepath.Join(repo.Dir, "same"), time.Time{}, time.Unix(1e9, 0)))
	index, _ := os.ReadFile(filepath.Join(repo.Dir, ".git/index"))

	before, after := compare(t, filepath.Join(repo.Dir, "d"), repo.Env, "")
	holds(t, before, first)
	holds(t, after, files{".gitignore": "ignored", "same": "1", "staged": "2", "both": "3", "uncached": "1", "d/moved": "m", "d/x": "1",
		"committed": "2", "intended": "2", odd: "2", "link": "1", "to dir/y": "2"})
	if before.Commit() != fork || after.Commit() != head {
		t.Errorf("got commits %s and %s", before.Commit(), after.Commit())
	}
	if now, _ := os.ReadFile(filepath.Join(repo.Dir, ".git/index")); !slices.Equal(index, now) {
		t.Error("the index was written")
	}
}

func TestSparseLinkedWorkTreeWithCRLF(t *testing.T) {
	all := files{"in/a": "1\n", "out/b": "2\n"}
	repo := start(t, all)
	dir := filepath.Join(t.TempDir(), "linked tree")
	repo.Git("config", "core.autocrlf", "true")
	repo.Git("worktree", "add", "-b", "topic", dir)
	repo.Git("-C", dir, "sparse-checkout", "set", "in")
	before, after := compare(t, dir, repo.Env, "")
	holds(t, after, all)
	if changed := slices.Collect(revision.Differing(before, after)); len(changed) > 0 {
		t.Errorf("%q differ", changed)
	}
	if r, err := Open(t.Context(), filepath.Join(dir, "in"), repo.Env); err != nil || r.Prefix != "in" || filepath.Base(r.Root) != "linked tree" {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestMergeInProgress(t *testing.T) {
	repo := start(t, files{"a b": "1\n"})
	repo.Branch("topic")
	repo.Commit(files{"a b": "2\n"})
	repo.Switch("main")
	repo.Commit(files{"a b": "3\n"})
	merge := exec.Command("git", "merge", "topic")
	merge.Dir, merge.Env = repo.Dir, repo.Env
	if merge.Run() == nil {
		t.Fatal("no conflict")
	}
	repo.Write(files{"a b": "settled"})
	_, after := compare(t, repo.Dir, repo.Env, "")
	holds(t, after, files{"a b": "settled"})
}

func TestLargeFilesAreNotRead(t *testing.T) {
	repo := start(t, files{"a": "1", "stored": strings.Repeat("x", textfile.MaxSize+1), "z": "2"})
	repo.Write(files{"local": ""})
	check(t, os.Truncate(filepath.Join(repo.Dir, "local"), 1<<30))
	_, after := compare(t, repo.Dir, repo.Env, "")
	holds(t, after, files{"a": "1", "local": "error", "stored": "error", "z": "2"})
}

func TestMissingObjectIsAFailure(t *testing.T) {
	repo := start(t, files{"a": "1"})
	id := repo.Git("rev-parse", "HEAD:a")
	check(t, os.Remove(filepath.Join(repo.Dir, ".git/objects", id[:2], id[2:])))
	before, _ := compare(t, repo.Dir, repo.Env, "HEAD")
	if _, err := before.Text("a"); err == nil || before.Err() == nil {
		t.Errorf("got %v and %v", err, before.Err())
	}
}

func TestWorkTreeBeforeTheFirstCommit(t *testing.T) {
	repo := gittest.New(t)
	repo.Write(files{"staged": "1", "untracked": "2"})
	repo.Git("add", "staged")
	r, err := Open(t.Context(), repo.Dir, repo.Env)
	check(t, err)
	tree, err := r.WorkTree(t.Context())
	check(t, err)
	holds(t, tree, files{"staged": "1", "untracked": "2"})
}

func TestDefaultBranch(t *testing.T) {
	repo := start(t, files{"a": "1"})
	repo.Git("branch", "-m", "stable")
	if before, _ := compare(t, repo.Dir, repo.Env, ""); before.Commit() != repo.Git("rev-parse", "HEAD") {
		t.Error("the only branch is not the default")
	}
	clone := filepath.Join(t.TempDir(), "clone")
	repo.Git("clone", repo.Dir, clone)
	repo.Git("-C", clone, "checkout", "-b", "main")
	repo.Git("-C", clone, "commit", "--allow-empty", "-m", "unpushed")
	if before, _ := compare(t, clone, repo.Env, ""); before.Commit() != repo.Git("rev-parse", "HEAD") {
		t.Error("the remote's default branch was passed over")
	}
}

func TestErrorsHaveRemedies(t *testing.T) {
	repo := start(t, files{"a": "1"})
	repo.Branch("topic")
	repo.Commit(files{"a": "2"})
	repo.Git("branch", "unrelated", repo.Git("commit-tree", "-m", "x", "HEAD^{tree}"))
	shallow, single := filepath.Join(t.TempDir(), "shallow"), filepath.Join(t.TempDir(), "single")
	repo.Git("clone", "--depth=1", "--no-single-branch", "file://"+repo.Dir, shallow)
	repo.Git("clone", "--depth=1", "--branch=unrelated", "file://"+repo.Dir, single)
	for _, test := range []struct{ dir, base, problem, remedy string }{
		{t.TempDir(), "", "not in a git repository", "ruletrial compare"},
		{gittest.New(t).Dir, "", "no commits", "commit the instructions"},
		{repo.Dir, "mian", `unknown ref "mian"`, "git branch"},
		{repo.Dir, "main..topic", "unknown ref", "name one branch"},
		{repo.Dir, "HEAD:a", "unknown ref", "name one branch"},
		{repo.Dir, "--output=x", "starts with a dash", "name a branch"},
		{repo.Dir, "unrelated", "no history in common", "--base"},
		{shallow, "main", "unknown ref", `"origin/main"`},
		{shallow, "origin/main", "lacks the merge base", "--unshallow"},
		{single, "", "which branch is the default", "--unshallow"},
	} {
		r, err := Open(t.Context(), test.dir, repo.Env)
		if err == nil {
			_, _, err = r.Compare(t.Context(), test.base, "")
		}
		if err == nil || !strings.Contains(err.Error(), test.problem) || !strings.Contains(hint.Of(err), test.remedy) {
			t.Errorf("got %v (%s), want %s (%s)", err, hint.Of(err), test.problem, test.remedy)
		}
	}
}

func TestNoGit(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if _, err := Open(t.Context(), ".", nil); !strings.Contains(hint.Of(err), "install git") {
		t.Errorf("got %v", err)
	}
}

func TestGitGetsNoKey(t *testing.T) {
	env := strings.Join(gitEnv([]string{"OPENAI_API_KEY=made-up", "GITHUB_TOKEN=made-up", "Path=/bin", "GIT_DIR=x"}), " ")
	if strings.Contains(env, "made-up") || !strings.HasPrefix(env, "Path=/bin GIT_DIR=x ") {
		t.Errorf("git gets %s", env)
	}
}

func FuzzStatus(f *testing.F) {
	f.Add("1 M. N... 100644 100644 100644 a b x y\x00u UU N... 1 2 3 100644 a b c z\x00? d/\x00# branch\x00? x y\x00")
	f.Fuzz(func(t *testing.T, out string) {
		edits, _ := parseStatus(out, func(string) string { return "100644" })
		listing := apply([]revision.Entry{{Path: "d"}, {Path: "z"}}, edits)
		for i := 1; i < len(listing); i++ {
			if listing[i-1].Path >= listing[i].Path {
				t.Fatalf("not sorted: %v", listing)
			}
		}
	})
}
