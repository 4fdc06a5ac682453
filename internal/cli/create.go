package cli

import (
	"errors"
	"io/fs"
	"os"
	"path"

	"github.com/ruletrial/ruletrial/internal/schema"
	"github.com/ruletrial/ruletrial/internal/suite"
)

// newFile is a file to add to a repository.
type newFile struct {
	// Path is slash-separated and relative to the root.
	Path    string
	Content []byte
}

// create writes the file unless something is in its place, and follows no link out of the repository.
func (f newFile) create(root string) (written bool, err error) {
	dir, err := os.OpenRoot(root)
	if err != nil {
		return false, err
	}
	defer dir.Close()
	if err := dir.MkdirAll(path.Dir(f.Path), 0o755); err != nil {
		return false, err
	}
	file, err := dir.OpenFile(f.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	_, err = file.Write(f.Content)
	return true, errors.Join(err, file.Close())
}

// copySchema gives a repository its copy of a schema, unless it has one. Only editors read it, so
// a failure is a warning.
func (a *app) copySchema(root string, s schema.Schema) {
	if written, err := (newFile{s.Path(), []byte(s.Text())}).create(root); err != nil {
		a.complain("warning: editors will not find the schema", err)
	} else if written {
		say(a.stdout, "Wrote %s, for editors", s.Path())
	}
}

// createSuite writes cases as a JSON suite, unless something is at that path from the root, and
// the schema that the suite points to.
func (a *app) createSuite(root, name string, cases []suite.Case) (written bool, err error) {
	data, err := suite.Encode(name, cases)
	if err == nil {
		written, err = newFile{name, data}.create(root)
	}
	if written && err == nil {
		a.copySchema(root, schema.Suite)
	}
	return written, err
}
