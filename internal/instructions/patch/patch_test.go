package patch

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/ruletrial/ruletrial/internal/repo"
	"github.com/ruletrial/ruletrial/internal/repo/gitrev"
	"github.com/ruletrial/ruletrial/internal/testkit/gittest"
)

func edit(t *testing.T, r *gittest.Repo, name, text string) (Patch, *repo.Tree) {
	t.Helper()
	local, err := gitrev.Open(t.Context(), r.Dir, r.Env)
	if err != nil {
		t.Fatal(err)
	}
	tree, err := local.WorkTree(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	f, err := Edit(tree, name, text)
	if err != nil {
		t.Fatal(err)
	}
	return Patch{f}, tree
}

func holds(t *testing.T, r *gittest.Repo, name, want string) {
	t.Helper()
	if data, err := os.ReadFile(filepath.Join(r.Dir, name)); err != nil || string(data) != want {
		t.Errorf("%s holds %q (%v), want %q", name, data, err, want)
	}
}

func TestGitApplyAndWriteKeepHowAFileIsSaved(t *testing.T) {
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(text string) string {
			saved, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
			return saved
		}
	}
	// More differences than a diff library searches for by itself.
	old, new := "- goes\n", ""
	for i := range 150 {
		old, new = old+fmt.Sprintf("- é %d\n- goes %d\n", i, i), new+fmt.Sprintf("- é %d\n", i)
	}
	old, new = old+"end", new+"added\nend"
	r := gittest.New(t)
	files, savers := gittest.Files{}, map[string]func(string) string{
		"plain.md":          func(text string) string { return text },
		`a "quoted" é.md`:   func(text string) string { return text },
		"with space.md":     func(text string) string { return text },
		"tab\tand\nline.md": func(text string) string { return text },
		"-ends in a space ": func(text string) string { return text },
		"crlf.md":           strings.NewReplacer("\n", "\r\n").Replace,
		"cr.md":             strings.NewReplacer("\n", "\r").Replace,
		"mixed.md":          strings.NewReplacer("7\n", "7\r\n").Replace,
		"bom.md":            func(text string) string { return "\ufeff" + text },
		"little-endian.md":  utf16(unicode.LittleEndian),
		"big-endian.md":     utf16(unicode.BigEndian),
	}
	for name, save := range savers {
		files[name] = save(old)
	}
	r.Commit(files)
	var all Patch
	for name := range savers {
		p, tree := edit(t, r, name, new)
		if text, err := p.Revision(t.Context(), tree).Text(name); err != nil || text != new {
			t.Errorf("%s: the revision has %q (%v)", name, text, err)
		}
		all = append(all, p...)
	}
	diff := filepath.Join(t.TempDir(), "trim.patch")
	if err := os.WriteFile(diff, []byte(all.Diff("")), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, apply := range []func(){
		func() { r.Git("apply", diff) },
		func() {
			if err := all.Write(r.Dir); err != nil {
				t.Fatal(err)
			}
		},
	} {
		apply()
		for name, save := range savers {
			holds(t, r, name, save(new))
		}
		r.Git("checkout", ".")
	}
}

func TestWriteKeepsLinksModeAndTheLineEndsOfACheckout(t *testing.T) {
	r := gittest.New(t)
	r.Commit(gittest.Files{"docs/rules.md": gittest.Executable("a\nb\n"), "AGENTS.md": gittest.Link("docs/rules.md"),
		".gitattributes": "rules.md eol=crlf\n"})
	file := filepath.Join(r.Dir, "docs/rules.md")
	if err := os.Remove(file); err != nil {
		t.Fatal(err)
	}
	r.Git("checkout", ".")
	if err := os.Link(file, filepath.Join(r.Dir, "hard")); err != nil {
		t.Fatal(err)
	}
	p, _ := edit(t, r, "AGENTS.md", "b\n")
	if err := p.Write(r.Dir); err != nil {
		t.Fatal(err)
	}
	holds(t, r, "hard", "b\r\n")
	if changed := r.Git("diff", "--summary", "--numstat"); strings.TrimSpace(changed) != "0\t1\tdocs/rules.md" {
		t.Errorf("git sees %q", changed)
	}
}

func TestNothingIsWrittenIfAFileHasChanged(t *testing.T) {
	r := gittest.New(t)
	r.Commit(gittest.Files{"a.md": "a\nb\n", "b.md": "a\nb\n"})
	first, _ := edit(t, r, "a.md", "a\n")
	second, _ := edit(t, r, "b.md", "a\n")
	r.Write(gittest.Files{"b.md": "a\nb\nc\n"})
	if err := append(first, second...).Write(r.Dir); err == nil || !strings.Contains(err.Error(), "b.md has changed") {
		t.Errorf("got %v", err)
	}
	holds(t, r, "a.md", "a\nb\n")
	holds(t, r, "b.md", "a\nb\nc\n")
}

func TestARestoredPathIsAsInTheEarlierRevision(t *testing.T) {
	r := gittest.New(t)
	r.Commit(gittest.Files{"went/a b.md": "a\r\n", "went.sh": gittest.Executable("x"), "empty.md": "",
		"wide.md": "\xff\xfea\x00", "was a link": gittest.Link("empty.md"), "was a file": "a\n",
		"link": gittest.Link("wide.md")})
	later := gittest.Files{"went/a b.md": gittest.Deleted, "went.sh": gittest.Deleted, "empty.md": gittest.Deleted,
		"wide.md": gittest.Deleted, "was a link": "a\n", "was a file": gittest.Link("link"),
		"link": gittest.Link("came.md"), "came.md": "a", "came wide.md": "\xff\xfeb\x00"}
	r.Write(later)
	local, err := gitrev.Open(t.Context(), r.Dir, r.Env)
	if err != nil {
		t.Fatal(err)
	}
	base, head, err := local.Compare(t.Context(), "HEAD", "")
	if err != nil {
		t.Fatal(err)
	}
	var p Patch
	for name := range later {
		f, err := Restore(t.Context(), head, base, name)
		if p = append(p, f); err != nil {
			t.Fatal(err)
		}
	}
	diff := filepath.Join(t.TempDir(), "fix.patch")
	if err := os.WriteFile(diff, []byte(p.Diff(base.Commit())), 0o600); err != nil {
		t.Fatal(err)
	}
	r.Git("apply", diff)
	left := r.Git("status", "--porcelain")
	if err := p.Write(r.Dir); err == nil {
		t.Error("it was written twice")
	}
	r.Write(later)
	err = p.Write(r.Dir)
	if left += r.Git("status", "--porcelain"); err != nil || left != "" {
		t.Errorf("%v, and git sees %q", err, left)
	}
}
