//go:build unix

package action

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/ruletrial/ruletrial/internal/testkit/gittest"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

// As root, which the container is, the runner's user is another one. Otherwise it is the same.
func TestLaterStepsFindAndOwnTheFiles(t *testing.T) {
	w := newWorld(t, usualFiles())
	p := w.propose(gittest.Files{"AGENTS.md": careless})
	workspace, cacheDir, runner := t.TempDir(), filepath.Join(t.TempDir(), "cache"), os.Geteuid()
	if runner == 0 {
		runner = 1001
	}
	if err := os.Chown(workspace, runner, -1); err != nil {
		t.Fatal(err)
	}
	got := w.run(w.pullEvent(p, "opened"), vars{
		"GITHUB_WORKSPACE": workspace, "report-dir": filepath.Join(workspace, "out", "gate"), "cache-dir": cacheDir,
	}).want(verdict.Regression, 2)
	if dir := got.outputs["report-dir"]; dir != "out/gate" || got.report().Verdict != verdict.Regression {
		t.Errorf("report-dir is %q, want it relative to the workspace", dir)
	}
	for _, root := range []string{workspace, cacheDir} {
		files := 0
		err := filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
			if err != nil {
				return err
			}
			if owner := int(info.Sys().(*syscall.Stat_t).Uid); owner != runner {
				t.Errorf("%s belongs to %d, want %d", path, owner, runner)
			}
			if !info.IsDir() {
				files++
			}
			return nil
		})
		if err != nil || files == 0 {
			t.Errorf("%s holds %d files: %v", root, files, err)
		}
	}
}
