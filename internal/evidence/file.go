package evidence

import (
	"errors"
	"os"

	"github.com/google/renameio/v2/maybe"

	"github.com/ruletrial/ruletrial/internal/report"
)

// File is the report of one comparison. Only its owner may read it.
type File struct{ path string }

// Claim writes a new file with the comparison as it stands. It never overwrites anything.
func Claim(path string, c *report.Comparison) (File, error) {
	data, err := report.Encode(c)
	if err != nil {
		return File{}, err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return File{}, unwritable(path, err)
	}
	_, err = f.Write(data)
	if err = errors.Join(err, f.Close()); err != nil {
		// Half a report would only stand in the way of the next try.
		_ = os.Remove(path)
		return File{}, unwritable(path, err)
	}
	return File{path}, nil
}

// Write replaces the report.
func (f File) Write(c *report.Comparison) error {
	data, err := report.Encode(c)
	if err != nil {
		return err
	}
	if err := maybe.WriteFile(f.path, data, 0o600); err != nil {
		return unwritable(f.path, err)
	}
	return nil
}
