package repo

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/ruletrial/ruletrial/internal/document/textfile"
)

var errIsDir = errors.New("is a directory")

// Open implements [fs.FS]. It refuses a file past textfile.MaxSize.
func (t *Tree) Open(name string) (fs.File, error) {
	i, err := t.stat("open", name)
	if err != nil {
		return nil, err
	}
	if i.IsDir() {
		return &directory{i, t.children(i.entry.Path)}, nil
	}
	blob := t.blob(i.entry)
	switch {
	case t.err != nil:
		return nil, t.err
	case blob.TooLarge:
		return nil, textfile.TooLarge(name)
	}
	return &file{i, bytes.NewReader(blob.Data)}, nil
}

// Stat implements [fs.StatFS]. Only asking for an unknown size reads the file.
func (t *Tree) Stat(name string) (fs.FileInfo, error) {
	i, err := t.stat("stat", name)
	if err != nil {
		return nil, err
	}
	return i, nil
}

// Text returns a file as textfile decodes it. Its errors name the file.
func (t *Tree) Text(name string) (string, error) {
	data, err := fs.ReadFile(t, name)
	if err != nil {
		return "", err
	}
	return textfile.Decode(name, data)
}

func (t *Tree) stat(op, name string) (info, error) {
	// Git allows names that are not UTF-8, which fs.ValidPath would refuse.
	if !fs.ValidPath(strings.ToValidUTF8(name, "_")) {
		return info{}, &fs.PathError{Op: op, Path: name, Err: fs.ErrInvalid}
	}
	resolved, err := t.Resolve(name)
	if err != nil {
		return info{}, &fs.PathError{Op: op, Path: name, Err: err}
	}
	e, found := t.Lookup(resolved)
	e.Path = resolved
	return info{t, path.Base(name), e, !found || e.Kind == Submodule}, nil
}

func (t *Tree) children(dir string) []fs.DirEntry {
	prefix := strings.TrimPrefix(dir+"/", "./")
	var children []fs.DirEntry
	for rest := t.Under(dir); len(rest) > 0; {
		name, _, nested := strings.Cut(rest[0].Path[len(prefix):], "/")
		children = append(children, fs.FileInfoToDirEntry(info{t, name, rest[0], nested || rest[0].Kind == Submodule}))
		if nested {
			rest = rest[len(t.Under(prefix+name)):]
		} else {
			rest = rest[1:]
		}
	}
	slices.SortFunc(children, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return children
}

type info struct {
	tree  *Tree
	name  string
	entry Entry
	dir   bool
}

func (i info) Name() string       { return i.name }
func (i info) IsDir() bool        { return i.dir }
func (i info) ModTime() time.Time { return time.Time{} }
func (i info) Sys() any           { return nil }

func (i info) Size() int64 {
	switch {
	case i.dir:
		return 0
	case i.entry.Size != UnknownSize:
		return i.entry.Size
	}
	blob := i.tree.blob(i.entry)
	if blob.TooLarge {
		return textfile.MaxSize + 1
	}
	return int64(len(blob.Data))
}

func (i info) Mode() fs.FileMode {
	switch {
	case i.dir:
		return fs.ModeDir | 0o555
	case i.entry.Kind == Link:
		return fs.ModeSymlink | 0o444
	case i.entry.Kind == Executable:
		return 0o555
	}
	return 0o444
}

type file struct {
	info info
	io.Reader
}

func (f *file) Stat() (fs.FileInfo, error) { return f.info, nil }
func (f *file) Close() error               { return nil }

type directory struct {
	info   info
	unread []fs.DirEntry
}

func (d *directory) Stat() (fs.FileInfo, error) { return d.info, nil }
func (d *directory) Close() error               { return nil }

func (d *directory) Read([]byte) (int, error) {
	return 0, &fs.PathError{Op: "read", Path: d.info.entry.Path, Err: errIsDir}
}

func (d *directory) ReadDir(n int) ([]fs.DirEntry, error) {
	if n > 0 && len(d.unread) == 0 {
		return nil, io.EOF
	}
	if n <= 0 || n > len(d.unread) {
		n = len(d.unread)
	}
	next := d.unread[:n:n]
	d.unread = d.unread[n:]
	return next, nil
}
