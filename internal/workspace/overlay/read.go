package overlay

import (
	"errors"
	"fmt"

	"github.com/ruletrial/ruletrial/internal/document/textfile"
	"github.com/ruletrial/ruletrial/internal/repo"
	"github.com/ruletrial/ruletrial/internal/workspace/limit"
)

// ErrReadLimit ends reading for the rest of a call.
var ErrReadLimit = fmt.Errorf("one call reads at most %d files and %d MiB", limit.FilesRead, limit.ReadBytes>>20)

// usage counts against the limits of one call. It counts what is read, not what is
// fetched, since that depends on what other trials did first.
type usage struct {
	files                       map[string]bool
	readBytes, created, written int
}

// Read returns a file's content, and notes that the agent read it.
func (f *FS) Read(name string) (string, error) {
	i, err := f.Stat(name)
	if err != nil {
		return "", err
	}
	text, err := f.Peek(i)
	if err != nil {
		return "", err
	}
	f.Reveal(i)
	f.Touch(i)
	for _, name := range i.names() {
		note(&f.activity.Read, &f.activity.read, name)
	}
	return text, nil
}

// Peek returns a file's content and notes nothing. The caller must Reveal a file that it shows.
func (f *FS) Peek(i Info) (string, error) {
	if i.kind == Dir {
		return "", ErrIsDir
	}
	if f.used.files == nil {
		f.used.files = map[string]bool{}
	}
	if len(f.used.files) >= limit.FilesRead && !f.used.files[i.Path] || f.used.readBytes > limit.ReadBytes {
		return "", ErrReadLimit
	}
	f.used.files[i.Path] = true
	text, err := f.load(i.node)
	f.used.readBytes += len(text)
	return text, err
}

// Target returns where a link points.
func (f *FS) Target(link Info) (string, error) { return f.load(link.node) }

// Size returns a file's length, which may take reading it.
func (f *FS) Size(i Info) (int, error) {
	switch {
	case i.entry == nil:
		return len(i.data), nil
	case i.entry.Size != repo.UnknownSize:
		return int(i.entry.Size), nil
	}
	text, err := f.Peek(i)
	if errors.Is(err, ErrTooLarge) {
		return textfile.MaxSize + 1, nil
	}
	return len(text), err
}

func (f *FS) load(n node) (string, error) {
	if err := f.Err(); err != nil {
		return "", err
	}
	switch {
	case n.entry == nil:
		return string(n.data), nil
	case n.entry.Size > textfile.MaxSize:
		return "", ErrTooLarge
	}
	c, ok := f.revision.content(n.entry.Path)
	if !ok {
		f.fetching.Store(true)
		f.err = f.revision.fetch(f.ctx, f.ahead.batch(f.revision, *n.entry))
		f.fetching.Store(false)
		if f.err != nil {
			return "", f.err
		}
		c, _ = f.revision.content(n.entry.Path)
	}
	if c.tooLarge {
		return "", ErrTooLarge
	}
	return c.text, nil
}

// Expect says that these files may be read next, in this order. Reading one then fetches those after it too.
func (f *FS) Expect(files []Info) {
	if f.ahead.expected == nil {
		f.ahead.expected = map[string][]Info{}
	}
	for n, i := range files {
		// A command that is given one file of a longer list must not cut that list short.
		if rest := files[n+1:]; i.entry != nil && len(rest) > 0 {
			f.ahead.expected[i.entry.Path] = rest
		}
	}
}

// singleFetches is how many files a call fetches one by one before it is taken to be going through many.
const singleFetches = 4

// readAhead chooses what to fetch along with a file. It has no effect on any result.
type readAhead struct {
	expected map[string][]Info // by a file's path in the revision, the files after it
	singles  int
}

func (a *readAhead) batch(r *Revision, first repo.Entry) []repo.Entry {
	batch := []repo.Entry{first}
	add := func(e *repo.Entry) (room bool) {
		if e != nil && e.Kind != repo.Submodule && e.Path != first.Path && entryIsText(*e) {
			if _, loaded := r.content(e.Path); !loaded {
				batch = append(batch, *e)
			}
		}
		return len(batch) < limit.BatchFiles
	}
	for _, i := range a.expected[first.Path] {
		if !add(i.entry) {
			break
		}
	}
	if len(batch) > 1 {
		return batch
	}
	if a.singles++; a.singles > singleFetches || first.Kind == repo.Link {
		for _, e := range r.after(first) {
			if !add(&e) {
				break
			}
		}
	}
	return batch
}

// LooksLikeText reports whether a search should look into a file, going by its name and any known size.
// GitHub serves binary files only by a request each.
func (i Info) LooksLikeText() bool { return i.entry == nil || entryIsText(*i.entry) }

func entryIsText(e repo.Entry) bool {
	return e.Size <= limit.SearchedFileBytes && !textfile.IsBinaryName(e.Path)
}
