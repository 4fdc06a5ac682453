package patch

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/document/textfile"
)

// Write applies the patch to the work tree at root. It writes no file unless all are as the patch found them,
// and those that it edits can be written. Each is edited in place, which keeps its mode, its owner and all links to it.
func (p Patch) Write(root string) error {
	dir, err := os.OpenRoot(root)
	if err != nil {
		return err
	}
	defer dir.Close()
	var steps []func() error
	for _, f := range p {
		if !f.InPlace() {
			if !f.standsIn(dir) {
				return f.changed()
			}
			steps = append(steps, func() error { return f.replace(dir) })
			continue
		}
		file, err := dir.OpenFile(f.Path, os.O_RDWR, 0)
		if err != nil {
			return diag.Hint(err, "nothing was written; check that the file is there and may be written")
		}
		defer file.Close()
		data, err := io.ReadAll(file)
		if err != nil {
			return err
		} else if !f.wasSavedAs(data) {
			return f.changed()
		}
		_, text := f.Texts()
		if data, err = saveAs(f.Path, data, text); err != nil {
			return err
		}
		steps = append(steps, func() error {
			_, err := file.WriteAt(data, 0)
			return cmp.Or(err, file.Truncate(int64(len(data))), file.Close())
		})
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (f File) changed() error {
	return diag.Hint(fmt.Errorf("%s has changed since it was tried", f.Path),
		"nothing was written; run it again on the file as it is now")
}

// wasSavedAs compares texts, since git may check a file out with other line ends than its revision has.
func (f File) wasSavedAs(data []byte) bool {
	old, _ := f.Texts()
	now, err := textfile.Decode(f.Path, data)
	return err == nil && now == old
}

// standsIn reports whether a directory has the path as the patch found it.
func (f File) standsIn(dir *os.Root) bool {
	info, err := dir.Lstat(f.Path)
	switch {
	case err != nil || f.Was == Absent:
		return f.Was == Absent && errors.Is(err, fs.ErrNotExist)
	case f.Was == Link:
		target, err := dir.Readlink(f.Path)
		return err == nil && target == string(f.Old)
	case !info.Mode().IsRegular():
		return false
	}
	data, err := dir.ReadFile(f.Path)
	return err == nil && f.wasSavedAs(data)
}

// replace removes what stands at the path, and creates what is to stand there.
func (f File) replace(dir *os.Root) error {
	if f.Was != Absent {
		if err := dir.Remove(f.Path); err != nil || f.Is == Absent {
			return err
		}
	}
	if err := dir.MkdirAll(path.Dir(f.Path), 0o777); err != nil {
		return err
	} else if f.Is == Link {
		return dir.Symlink(string(f.New), f.Path)
	}
	return dir.WriteFile(f.Path, f.New, map[Form]fs.FileMode{Plain: 0o666, Executable: 0o777}[f.Is])
}
