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

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/document/textfile"
	"github.com/ruletrial/ruletrial/internal/repo"
	"github.com/ruletrial/ruletrial/internal/testkit/gittest"
)

type files = gittest.Files

func start(t *testing.T, first files) *gittest.Repo {
	t.Parallel()
	local := gittest.New(t)
	local.Commit(first)
	return local
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func compare(t *testing.T, dir string, env []string, head string) (before, after *repo.Tree) {
	t.Helper()
	r, err := Open(t.Context(), dir, env)
	check(t, err)
	before, after, err = r.Compare(t.Context(), "", head)
	check(t, err)
	return before, after
}

func holds(t *testing.T, tree *repo.Tree, want files) {
	t.Helper()
	got := files{}
	check(t, repo.Batch(func() {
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
	first := files{".gitignore": "ignored", "same": "1", "staged": "1", "both": "1",
		"deleted": "1", "uncached": "1", "moved": "m", "d/x": "1", "to dir": "1"}
	local := start(t, first)
	fork := local.Git("rev-parse", "HEAD")
	local.Commit(files{"later": "on main"})
	local.Switch(fork)
	local.Branch("topic")
	head := local.Commit(files{"committed": "2"})
	local.Write(files{"staged": "2", "both": "2", "intended": "2", "to dir": gittest.Deleted})
	local.Git("add", "staged", "both")
	local.Git("add", "-N", "intended")
	local.Git("rm", "--cached", "uncached")
	local.Git("mv", "moved", "d/moved")
	const odd = "new/-é \"q\"\t\n*.md"
	local.Write(files{"both": "3", "deleted": gittest.Deleted, "ignored": "x", odd: "2",
		"link": gittest.Link("d/x"), "to dir/y": "2"})
	check(t, os.Chtimes(filepath.Join(local.Dir, "same"), time.Time{}, time.Unix(1e9, 0)))
	index, _ := os.ReadFile(filepath.Join(local.Dir, ".git/index"))

	before, after := compare(t, filepath.Join(local.Dir, "d"), local.Env, "")
	holds(t, before, first)
	holds(t, after, files{".gitignore": "ignored", "same": "1", "staged": "2", "both": "3",
		"uncached": "1", "d/moved": "m", "d/x": "1",
		"committed": "2", "intended": "2", odd: "2", "link": "1", "to dir/y": "2"})
	if before.Commit() != fork || after.Commit() != head {
		t.Errorf("got commits %s and %s", before.Commit(), after.Commit())
	}
	if now, _ := os.ReadFile(filepath.Join(local.Dir, ".git/index")); !slices.Equal(index, now) {
		t.Error("the index was written")
	}
}

func TestSparseLinkedWorkTreeWithCRLF(t *testing.T) {
	all := files{"in/a": "1\n", "out/b": "2\n"}
	local := start(t, all)
	dir := filepath.Join(t.TempDir(), "linked tree")
	local.Git("config", "core.autocrlf", "true")
	local.Git("worktree", "add", "-b", "topic", dir)
	local.Git("-C", dir, "sparse-checkout", "set", "in")
	before, after := compare(t, dir, local.Env, "")
	holds(t, after, all)
	if changed := slices.Collect(repo.Differing(before, after)); len(changed) > 0 {
		t.Errorf("%q differ", changed)
	}
	if r, err := Open(t.Context(), filepath.Join(dir, "in"), local.Env); err != nil ||
		r.Prefix != "in" || filepath.Base(r.Root) != "linked tree" {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestMergeInProgress(t *testing.T) {
	local := start(t, files{"a b": "1\n"})
	local.Branch("topic")
	local.Commit(files{"a b": "2\n"})
	local.Switch("main")
	local.Commit(files{"a b": "3\n"})
	merge := exec.Command("git", "merge", "topic")
	merge.Dir, merge.Env = local.Dir, local.Env
	if merge.Run() == nil {
		t.Fatal("no conflict")
	}
	local.Write(files{"a b": "settled"})
	_, after := compare(t, local.Dir, local.Env, "")
	holds(t, after, files{"a b": "settled"})
}

func TestLargeFilesAreNotRead(t *testing.T) {
	local := start(t, files{"a": "1", "stored": strings.Repeat("x", textfile.MaxSize+1), "z": "2"})
	local.Write(files{"local": ""})
	check(t, os.Truncate(filepath.Join(local.Dir, "local"), 1<<30))
	_, after := compare(t, local.Dir, local.Env, "")
	holds(t, after, files{"a": "1", "local": "error", "stored": "error", "z": "2"})
}

func TestMissingObjectIsAFailure(t *testing.T) {
	local := start(t, files{"a": "1"})
	id := local.Git("rev-parse", "HEAD:a")
	check(t, os.Remove(filepath.Join(local.Dir, ".git/objects", id[:2], id[2:])))
	before, _ := compare(t, local.Dir, local.Env, "HEAD")
	if _, err := before.Text("a"); err == nil || before.Err() == nil {
		t.Errorf("got %v and %v", err, before.Err())
	}
}

func TestWorkTreeBeforeTheFirstCommit(t *testing.T) {
	local := gittest.New(t)
	local.Write(files{"staged": "1", "untracked": "2"})
	local.Git("add", "staged")
	r, err := Open(t.Context(), local.Dir, local.Env)
	check(t, err)
	tree, err := r.WorkTree(t.Context())
	check(t, err)
	holds(t, tree, files{"staged": "1", "untracked": "2"})
}

func TestDefaultBranch(t *testing.T) {
	local := start(t, files{"a": "1"})
	local.Git("branch", "-m", "stable")
	if before, _ := compare(t, local.Dir, local.Env, ""); before.Commit() != local.Git("rev-parse", "HEAD") {
		t.Error("the only branch is not the default")
	}
	clone := filepath.Join(t.TempDir(), "clone")
	local.Git("clone", local.Dir, clone)
	local.Git("-C", clone, "checkout", "-b", "main")
	local.Git("-C", clone, "commit", "--allow-empty", "-m", "unpushed")
	if before, _ := compare(t, clone, local.Env, ""); before.Commit() != local.Git("rev-parse", "HEAD") {
		t.Error("the remote's default branch was passed over")
	}
}

func TestErrorsHaveRemedies(t *testing.T) {
	local := start(t, files{"a": "1"})
	local.Branch("topic")
	local.Commit(files{"a": "2"})
	local.Git("branch", "unrelated", local.Git("commit-tree", "-m", "x", "HEAD^{tree}"))
	shallow, single := filepath.Join(t.TempDir(), "shallow"), filepath.Join(t.TempDir(), "single")
	local.Git("clone", "--depth=1", "--no-single-branch", "file://"+local.Dir, shallow)
	local.Git("clone", "--depth=1", "--branch=unrelated", "file://"+local.Dir, single)
	for _, test := range []struct{ dir, base, problem, remedy string }{
		{t.TempDir(), "", "not in a git repository", "ruletrial compare"},
		{gittest.New(t).Dir, "", "no commits", "commit the instructions"},
		{local.Dir, "mian", `unknown ref "mian"`, "git branch"},
		{local.Dir, "main..topic", "unknown ref", "name one branch"},
		{local.Dir, "HEAD:a", "unknown ref", "name one branch"},
		{local.Dir, "--output=x", "starts with a dash", "name a branch"},
		{local.Dir, "unrelated", "no history in common", "--base"},
		{shallow, "main", "unknown ref", `"origin/main"`},
		{shallow, "origin/main", "lacks the merge base", "--unshallow"},
		{single, "", "which branch is the default", "--unshallow"},
	} {
		r, err := Open(t.Context(), test.dir, local.Env)
		if err == nil {
			_, _, err = r.Compare(t.Context(), test.base, "")
		}
		if err == nil || !strings.Contains(err.Error(), test.problem) || !strings.Contains(diag.HintOf(err), test.remedy) {
			t.Errorf("got %v (%s), want %s (%s)", err, diag.HintOf(err), test.problem, test.remedy)
		}
	}
}

func TestNoGit(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if _, err := Open(t.Context(), ".", nil); !strings.Contains(diag.HintOf(err), "install git") {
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
		listing := apply([]repo.Entry{{Path: "d"}, {Path: "z"}}, edits)
		for i := 1; i < len(listing); i++ {
			if listing[i-1].Path >= listing[i].Path {
				t.Fatalf("not sorted: %v", listing)
			}
		}
	})
}
