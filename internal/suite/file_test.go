package suite

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func onDisk(t *testing.T, f files) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "with space")
	if err := os.CopyFS(dir, f.fs()); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestLoadFileReadsItsRepositoryAndNothingElse(t *testing.T) {
	dir := onDisk(t,
		files{"secret.txt": "HIDDEN", "repo/.git/HEAD": "", "repo/docs/a.md": "shared", "repo/s/SKILL.md": "HIDDEN",
			"repo/s/evals/evals.json": `[{"prompt": "p", "assertions": ["a"], "files": ` +
				`["docs/a.md", "SKILL.md", "../../../secret.txt", "link.txt"]}]`})
	if err := os.Symlink(filepath.Join(dir, "secret.txt"), filepath.Join(dir, "repo/s/evals/link.txt")); err != nil &&
		runtime.GOOS != "windows" {
		t.Fatal(err)
	}
	t.Chdir(filepath.Join(dir, "repo", "s"))
	given := filepath.Join("evals", "evals.json")
	s, err := LoadFile(given)
	if err != nil {
		t.Fatal(err)
	}
	wantFindings(t, s, "missing_attachment secret.txt", "missing_attachment link.txt")
	if s.Cases[0].Context != "File docs/a.md:\n```\nshared\n```" || s.Findings[0].Path != given {
		t.Errorf("suite = %+v", s)
	}
}

func TestLoadFileReadsAFixtureDirectory(t *testing.T) {
	s, err := LoadFile(filepath.Join(onDisk(t, fixtureRepository()), "evals", "triage", "step-2", "fixtures"))
	if err != nil || len(s.Cases) != 1 || s.Cases[0].ID != "step-2/case-1" {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestLoadFileReadsAPipe(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("no /dev/fd")
	}
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	fmt.Fprint(w, "- {id: a, input: i, criteria: c}")
	w.Close()
	if s, err := LoadFile(fmt.Sprintf("/dev/fd/%d", r.Fd())); err != nil || len(s.Cases) != 1 {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestLoadFileSaysWhyNothingCanRun(t *testing.T) {
	dir := onDisk(t,
		files{"empty.json": "[]", "huge.json": "", "code.yaml": "- {vars: {q: x}, assert: [{type: python, value: x}]}"})
	if err := os.Truncate(filepath.Join(dir, "huge.json"), 1<<30); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"empty.json": "has no cases",
		"huge.json": "limit of 4 MiB", "code.yaml": `"python"`, "gone.json": ""} {
		if _, err := LoadFile(filepath.Join(dir, name)); err == nil ||
			!strings.HasPrefix(err.Error(), filepath.Join(dir, name)) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", name, err, want)
		}
	}
	if _, err := Load(os.DirFS(dir), "huge.json", Options{}); err == nil ||
		!strings.Contains(err.Error(), "limit of 4 MiB") {
		t.Errorf("got %v", err)
	}
}
