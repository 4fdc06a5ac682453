package repo_test

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/ruletrial/ruletrial/internal/document/textfile"
	"github.com/ruletrial/ruletrial/internal/repo"
	"github.com/ruletrial/ruletrial/internal/testkit/gittest"
	"github.com/ruletrial/ruletrial/internal/testkit/repotest"
)

func TestTreeIsAFileSystem(t *testing.T) {
	tree := new(repotest.Source).Tree(gittest.Files{"a/b/c": "c", "a.b": "", "a-b/x": "x", "a0": "0", "a/é f": "é"})
	if err := fstest.TestFS(tree, "a/b/c", "a.b", "a-b/x", "a0", "a/é f"); err != nil {
		t.Fatal(err)
	}
}

var linked = gittest.Files{
	"d/e/file": "text", "top": "text", "dir": gittest.Link("d/e"), "d/chain": gittest.Link("../dir/file"),
	"root": gittest.Link("."),
	"back": gittest.Link("dir/../chain"), "loop": gittest.Link("loop/x"),
	"up": gittest.Link("d/../../top"), "abs": gittest.Link("/top"), "dangling": gittest.Link("no"),
}

func TestResolve(t *testing.T) {
	tree := new(repotest.Source).Tree(linked)
	for name, want := range map[string]string{"dir/file": "d/e/file", "d/chain": "d/e/file",
		"back": "d/e/file", "dir": "d/e", "root/root/top": "top", ".": "."} {
		if got, err := tree.Resolve(name); got != want {
			t.Errorf("%s: got %q (%v), want %q", name, got, err, want)
		}
	}
	for name, want := range map[string]error{"loop": repo.ErrLoop, "up": repo.ErrOutside, "abs": repo.ErrOutside,
		"dangling": fs.ErrNotExist, "top/x": fs.ErrNotExist, "../top": fs.ErrInvalid} {
		if _, err := tree.Open(name); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", name, err, want)
		}
	}
}

func FuzzResolve(f *testing.F) {
	for _, seed := range []string{"d/e/file", "../x", "/", "l", "dir/..//./../root"} {
		f.Add(seed, "l/file")
	}
	f.Fuzz(func(t *testing.T, target, name string) {
		files := gittest.Files{"l": gittest.Link(target)}
		for name, content := range linked {
			files[name] = content
		}
		if got, err := new(repotest.Source).Tree(files).Resolve(name); err == nil &&
			!slices.Contains([]string{".", "d", "d/e", "d/e/file", "top"}, got) {
			t.Errorf("%q is no file or directory of the revision", got)
		}
	})
}

func TestBatchCostsOneReadForEachLevel(t *testing.T) {
	src := new(repotest.Source)
	base := src.Tree(gittest.Files{"a": "shared", "b": "old", "link": gittest.Link("c"), "c": "behind", "unread": "x"})
	head := src.Tree(gittest.Files{"a": "shared", "b": "new"})
	var got []string
	err := repo.Batch(func() {
		got = nil
		for _, tree := range []*repo.Tree{base, head} {
			for _, name := range []string{"a", "b", "link"} {
				text, _ := tree.Text(name)
				got = append(got, text)
			}
		}
	}, base, head)
	if err != nil || strings.Join(got, ",") != "shared,old,behind,shared,new," || !slices.Equal(src.Reads, []int{4, 1}) {
		t.Errorf("got %q and %v in reads of %v", got, err, src.Reads)
	}
}

func TestSourceFailureIsNotAMissingFile(t *testing.T) {
	src := &repotest.Source{Err: errors.New("rate limit")}
	tree := src.Tree(linked)
	if _, err := tree.Text("d/chain"); !errors.Is(err, src.Err) {
		t.Errorf("reading gave %v", err)
	}
	if err := repo.Batch(func() {}, tree); !errors.Is(err, src.Err) || len(src.Reads) != 1 {
		t.Errorf("a later batch gave %v after %d reads", err, len(src.Reads))
	}
}

func TestKnownSizeIsCheckedBeforeReading(t *testing.T) {
	src := new(repotest.Source)
	tree := repo.New(t.Context(), "", []repo.Entry{{Path: "big", ID: "=", Size: textfile.MaxSize + 1}}, src)
	if _, err := tree.Text("big"); err == nil || !strings.Contains(err.Error(), "big: larger than") ||
		len(src.Reads) > 0 {
		t.Errorf("got %v after %d reads", err, len(src.Reads))
	}
}
