package github_test

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/internal/document/textfile"
	"github.com/ruletrial/ruletrial/internal/github"
	"github.com/ruletrial/ruletrial/internal/repo"
	"github.com/ruletrial/ruletrial/internal/testkit/apispec"
	"github.com/ruletrial/ruletrial/internal/testkit/fakegithub"
	"github.com/ruletrial/ruletrial/internal/testkit/gittest"
)

// serve returns a fake that holds every exchange to GitHub's description, with files committed on main.
func serve(t *testing.T, files gittest.Files) (*fakegithub.Server, *gittest.Repo, string) {
	t.Parallel()
	local := gittest.New(t)
	commit := local.Commit(files)
	server := fakegithub.New(t, local)
	server.Observe = apispec.Enforce(t)
	return server, local, commit
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func count(server *fakegithub.Server, part string) int {
	return len(slices.DeleteFunc(server.Requests(), func(line string) bool { return !strings.Contains(line, part) }))
}

// readsAs reads all files in one batch and compares them.
func readsAs(t *testing.T, tree *repo.Tree, files gittest.Files) {
	t.Helper()
	got := gittest.Files{}
	err := repo.Batch(func() {
		for name := range files {
			data, _ := fs.ReadFile(tree, name)
			got[name] = string(data)
		}
	}, tree)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range files {
		if got[name] != want {
			t.Errorf("%s: got %.40q (%d bytes), want %.40q (%d bytes)", name, got[name], len(got[name]), want, len(want))
		}
	}
}

func numbered(pattern string, n int) gittest.Files {
	files := gittest.Files{}
	for i := range n {
		files[fmt.Sprintf(pattern, i)] = fmt.Sprintln(pattern, i)
	}
	return files
}

func TestRevisionListsEveryKind(t *testing.T) {
	server, local, first := serve(t,
		gittest.Files{"a b/é..md": "text", "run": gittest.Executable("x"), "link": gittest.Link("a b/é..md")})
	local.Git("update-index", "--add", "--cacheinfo", "160000,"+first+",module")
	local.Git("commit", "--message=module")

	tree := must(server.Client().Revision(t.Context(), local.Git("rev-parse", "HEAD")))
	for name, kind := range map[string]repo.Kind{"a b/é..md": repo.File, "run": repo.Executable,
		"link": repo.Link, "module": repo.Submodule} {
		if entry, ok := tree.Lookup(name); !ok || entry.Kind != kind {
			t.Errorf("%s: got %+v, want kind %d", name, entry, kind)
		}
	}
	readsAs(t, tree, gittest.Files{"link": "text"})
}

func TestBlobsArriveByteForByte(t *testing.T) {
	files := gittest.Files{
		"plain": "a\n", "crlf": "a\r\nb\r\n", "accents": "é 日本 <&>\n", "empty": "",
		"bom": "\ufeffa", "utf16": "\xff\xfea\x00", "latin1": "caf\xe9", "long": strings.Repeat("long line\n", 60_000),
	}
	server, _, commit := serve(t, files)
	readsAs(t, must(server.Client().Revision(t.Context(), commit)), files)
	if got := count(server, "/git/blobs/"); got != 4 {
		t.Errorf("%d blobs came by REST, want only the 4 that GraphQL spoils", got)
	}
}

func TestManyBlobsTakeFewRequestsAndAreReadOnce(t *testing.T) {
	files := numbered("skills/%d.md", 250)
	server, local, base := serve(t, files)
	head := local.Commit(gittest.Files{"other": "x"})
	client := server.Client()
	readsAs(t, must(client.Revision(t.Context(), base)), files)
	readsAs(t, must(client.Revision(t.Context(), head)), files)
	if got := server.Requests(); len(got) != 5 {
		t.Errorf("want 2 listings and 3 batches, got %q", got)
	}
}

func TestBlobsComeByRESTWithoutGraphQL(t *testing.T) {
	files := numbered("%d.md", 105)
	server, _, commit := serve(t, files)
	server.NoGraphQL = true
	readsAs(t, must(server.Client().Revision(t.Context(), commit)), files)
	if got := count(server, "/graphql"); got != 1 {
		t.Errorf("GraphQL was tried %d times, want once", got)
	}
}

func TestFileOverTheLimitIsNeverFetched(t *testing.T) {
	server, _, commit := serve(t, gittest.Files{"big": strings.Repeat("x", textfile.MaxSize+1)})
	_, err := must(server.Client().Revision(t.Context(), commit)).Text("big")
	if err == nil || !strings.Contains(err.Error(), "larger than") || len(server.Requests()) != 1 {
		t.Errorf("got %v after %q", err, server.Requests())
	}
}

func TestFailedReadIsNotAMissingFile(t *testing.T) {
	server, _, commit := serve(t, gittest.Files{"AGENTS.md": "x"})
	server.Fail(fakegithub.Fault{Match: "/git/blobs/", Status: http.StatusNotFound})
	tree := must(server.Client().Revision(t.Context(), commit))
	if _, err := tree.Text("AGENTS.md"); err == nil || errors.Is(err, fs.ErrNotExist) || tree.Err() == nil {
		t.Errorf("got %v, and the revision's error is %v", err, tree.Err())
	}
}

func TestTruncatedListingIsWalked(t *testing.T) {
	files := numbered("big/%d/AGENTS.md", 6)
	files["small/a.md"], files["top.md"] = "a", "top"
	server, local, base := serve(t, files)
	server.TreeLimit = 8
	client := server.Client()
	readsAs(t, must(client.Revision(t.Context(), base)), files)

	files["small/a.md"] = "edited"
	before := count(server, "/git/trees/")
	readsAs(t, must(client.Revision(t.Context(), local.Commit(files))), files)
	if got := count(server, "/git/trees/") - before; got != 3 {
		t.Errorf("the second revision took %d listings, want 2 for the root and 1 for the changed directory", got)
	}

	server.TreeLimit = 2
	if _, err := server.Client().Revision(t.Context(), base); err == nil {
		t.Error("a directory that cannot be listed whole gave a revision")
	}
}

func TestCommitWithNoFiles(t *testing.T) {
	server, _, commit := serve(t, nil)
	if entries := must(server.Client().Revision(t.Context(), commit)).Under("."); len(entries) != 0 {
		t.Errorf("got %v", entries)
	}
	if _, err := server.Client().Revision(t.Context(), strings.Repeat("1", 40)); !errors.Is(err, github.ErrNotFound) {
		t.Errorf("an unknown commit gave %v", err)
	}
}

func TestHistory(t *testing.T) {
	server, local, root := serve(t, gittest.Files{"a": "1"})
	local.Branch("topic/100%#é")
	topic := local.Commit(gittest.Files{"b": "1"})
	local.Switch("main")
	main := local.Commit(gittest.Files{"c": "1"})
	pull := server.OpenPull(fakegithub.Pull{Head: "topic/100%#é"})
	client, ctx := server.Client(), t.Context()

	if got := must(client.Resolve(ctx, "heads/topic/100%#é")); got != topic {
		t.Errorf("Resolve: got %s, want %s", got, topic)
	}
	if got := must(client.MergeBase(ctx, main, topic)); got != root {
		t.Errorf("MergeBase: got %s, want %s", got, root)
	}
	if got := must(client.Parents(ctx, pull.TestMerge)); !slices.Equal(got, []string{main, topic}) {
		t.Errorf("Parents: got %s", got)
	}
	if _, err := client.Resolve(ctx, "nope"); !errors.Is(err, github.ErrNotFound) {
		t.Errorf("an unknown ref gave %v", err)
	}
	unrelated := local.Git("commit-tree", "-m", "orphan", "HEAD^{tree}")
	if _, err := client.MergeBase(ctx, main, unrelated); !errors.Is(err, github.ErrNotFound) {
		t.Errorf("unrelated histories gave %v", err)
	}
}
