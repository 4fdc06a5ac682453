package action

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/model/cache"
	"github.com/ruletrial/ruletrial/internal/render/bundle"
)

// An earlier step may have checked the pull request out into the workspace, so nothing there is trusted.

// inWorkspace returns where a path from an input leads, and that place relative to the
// workspace if it lies there.
func (w workflow) inWorkspace(path string) (full, relative string, inside bool) {
	workspace, _ := filepath.Abs(w.env.Get("GITHUB_WORKSPACE"))
	if full = path; !filepath.IsAbs(path) {
		full = filepath.Join(workspace, path)
	}
	relative, err := filepath.Rel(workspace, full)
	return full, relative, err == nil && filepath.IsLocal(relative)
}

// reportFiles are those of the run's own report, whose part is "", or of one in a folder within report-dir.
type reportFiles struct {
	*bundle.Dir
	part string
	// upload says whether they become an artifact.
	upload bool
}

func (s *step) partDir(part string) (full, relative string, inside bool) {
	return s.flow.inWorkspace(filepath.Join(s.in.reportDir, part))
}

// reportDir follows no link in the workspace, since the container runs as root.
func (s *step) reportDir(part string) (string, error) {
	dir, relative, inside := s.partDir(part)
	for path := filepath.Clean(dir); inside && relative != "."; path, relative = filepath.Dir(path),
		filepath.Dir(relative) {
		if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return "", diag.Hint(fmt.Errorf("input report-dir: %s is a symbolic link", relative),
				"remove the link, or choose another report-dir")
		}
	}
	return dir, nil
}

// clearReportDir removes what an earlier run, or the pull request itself, left in place of the report.
func (s *step) clearReportDir(part string) error {
	dir, err := s.reportDir(part)
	if err != nil {
		return err
	}
	if err := bundle.Clear(dir); err != nil {
		return fmt.Errorf("input report-dir: %w", err)
	}
	return nil
}

func (s *step) openReportDir(part string) (reportFiles, error) {
	dir, err := s.reportDir(part)
	if err != nil {
		return reportFiles{}, err
	}
	// Later steps do not run as root, and must be able to read it.
	files, err := bundle.Open(dir, 0o644)
	if err != nil {
		return reportFiles{}, fmt.Errorf("input report-dir: %w", err)
	}
	return reportFiles{files, part, s.in.artifact}, nil
}

// reportPath is the report's directory as later steps find it. They see the workspace
// under another path than the container does.
func (s *step) reportPath() string {
	if _, relative, inside := s.flow.inWorkspace(s.in.reportDir); inside && filepath.IsAbs(s.in.reportDir) {
		return relative
	}
	return s.in.reportDir
}

// handOver gives the report and the user's own cache to the owner of the workspace. The
// container writes as root, and the runner could neither read that cache nor clean up.
func (s *step) handOver(report reportFiles) {
	workspace, _, _ := s.flow.inWorkspace(".")
	dir, relative, inside := s.partDir(report.part)
	paths := []string{dir}
	for _, name := range report.Files() {
		paths = append(paths, filepath.Join(dir, name))
	}
	for parent := filepath.Dir(relative); inside && parent != "."; parent = filepath.Dir(parent) {
		paths = append(paths, filepath.Join(workspace, parent))
	}
	if own := s.in.settings.CacheDir; own != "" {
		own, _, _ = s.flow.inWorkspace(own)
		paths = append(append(paths, own), cache.Files(own)...)
	}
	s.log.warn(chownLike(workspace, paths))
}

func (s *step) checkCacheDir() error {
	dir := s.in.settings.CacheDir
	if _, _, inside := s.flow.inWorkspace(dir); dir != "" && inside {
		return diag.Hint(errors.New("input cache-dir: it lies in the workspace, "+
			"where a pull request could plant its own answers"),
			"choose a directory under ${{ runner.temp }}, or leave it out to use GitHub's cache service")
	}
	return nil
}
