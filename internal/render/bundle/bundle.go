// Package bundle keeps a report and its views in a directory: a report goes in, and
// files come out that are whole at every moment.
package bundle

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/ruletrial/ruletrial/internal/render"
	"github.com/ruletrial/ruletrial/internal/render/page"
	"github.com/ruletrial/ruletrial/internal/report"
)

// Dir is the directory of a report files.
type Dir struct {
	path  string
	perm  fs.FileMode
	files []string
}

// Open makes the directory and proves that it can be written, so that no call is paid
// for in vain. It clears an earlier report. Files get the mode perm.
func Open(path string, perm fs.FileMode) (*Dir, error) {
	// Whoever may read the files may enter the directory.
	if err := os.MkdirAll(path, perm|perm&0o444>>2); err != nil {
		return nil, report.Unwritable(path, err)
	}
	probe, err := os.CreateTemp(path, ".probe")
	if err != nil {
		return nil, report.Unwritable(path, err)
	}
	return &Dir{path: path, perm: perm}, errors.Join(probe.Close(), os.Remove(probe.Name()), Clear(path))
}

// The files that hold the patch of an audit, and that of a fix.
const (
	TrimPatch = "trim.patch"
	FixPatch  = "fix.patch"
)

// Names returns the files that a report may have.
func Names() []string {
	return []string{"report.md", "report.html", "report.json", TrimPatch, FixPatch}
}

// Clear removes an earlier run's report and its views from a directory, if there is one. A run
// does so first: however it then ends, no older verdict is left to be taken for its own.
func Clear(path string) error {
	for _, name := range Names() {
		file := filepath.Join(path, name)
		if _, err := os.Lstat(file); err != nil {
			continue
		}
		if err := os.Remove(file); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return report.Unwritable(path, err)
		}
	}
	return nil
}

// Checkpoint replaces report.json.
func (d *Dir) Checkpoint(r report.Report) error { return d.write("report.json", r, report.Encode) }

var notInName = regexp.MustCompile(`[^A-Za-z0-9]+`)

// Write replaces report.json, its views, a study's patch, and a suite for each target that has drafted cases.
func (d *Dir) Write(r report.Report) error {
	err := cmp.Or(d.Checkpoint(r), d.write("report.html", r, page.Render), d.write("report.md", r, render.Summary))
	if a, ok := r.(*report.Audit); ok && a.Patch != nil {
		err = cmp.Or(err, d.write(TrimPatch, r, verbatim(a.Patch.Diff)))
	} else if f, ok := r.(*report.Fix); ok && f.Patch != nil {
		err = cmp.Or(err, d.write(FixPatch, r, verbatim(f.Patch.Diff)))
	}
	g, ok := r.(*report.Gate)
	if !ok {
		return err
	}
	for i, t := range g.Targets {
		if len(t.Drafted) > 0 {
			name := fmt.Sprintf("drafted-cases-%d-%.100s.json", i+1, notInName.ReplaceAllString(t.Path, "-"))
			err = cmp.Or(err, d.write(name, g, func(w io.Writer, _ report.Report) error {
				return report.Encode(w, t.Drafted)
			}))
		}
	}
	return err
}

func verbatim(text string) render.View {
	return func(w io.Writer, _ report.Report) error {
		_, err := io.WriteString(w, text)
		return err
	}
}

// Files returns the names of the files written so far. Nothing else in the directory is ours.
func (d *Dir) Files() []string { return slices.Clone(d.files) }

func (d *Dir) write(name string, r report.Report, view render.View) error {
	err := report.Replace(filepath.Join(d.path, name), d.perm, func(w io.Writer) error { return view(w, r) })
	if err != nil {
		return err
	}
	if !slices.Contains(d.files, name) {
		d.files = append(d.files, name)
	}
	return nil
}
