package repo

import (
	"context"
	"iter"
	"slices"
	"sort"
	"strings"
)

// Tree is one revision. It is not safe for concurrent use.
type Tree struct {
	// ctx is kept because the methods of fs.FS take none.
	ctx     context.Context
	commit  string
	entries []Entry
	src     Source

	blobs map[string]Blob // by object id, shared with the trees that it was batched with
	loose map[string]Blob // by path, for entries without an id
	batch *batch
	err   error
}

// New returns the revision that holds entries, and keeps the slice. Two trees that
// are given the same pointer as src are read in the same round trips.
func New(ctx context.Context, commit string, entries []Entry, src Source) *Tree {
	byPath := func(a, b Entry) int { return strings.Compare(a.Path, b.Path) }
	if !slices.IsSortedFunc(entries, byPath) {
		slices.SortFunc(entries, byPath)
	}
	return &Tree{ctx: ctx, commit: commit, entries: entries, src: src, blobs: map[string]Blob{}, loose: map[string]Blob{}}
}

// Empty returns a revision with no files.
func Empty() *Tree { return New(context.Background(), "", nil, nil) }

// Commit is the id of the commit that the revision is, or that a work tree stands on.
func (t *Tree) Commit() string { return t.commit }

// Lookup returns the entry at exactly this path. It follows no link.
func (t *Tree) Lookup(name string) (Entry, bool) {
	if i := t.search(name); i < len(t.entries) && t.entries[i].Path == name {
		return t.entries[i], true
	}
	return Entry{}, false
}

// Under returns the entries at any depth below dir, sorted by path; "." is the root.
// It follows no link. The caller must not change the slice.
func (t *Tree) Under(dir string) []Entry {
	if dir == "." {
		return t.entries
	}
	// '0' is the byte after '/'.
	return t.entries[t.search(dir+"/"):t.search(dir+"0")]
}

func (t *Tree) search(name string) int {
	return sort.Search(len(t.entries), func(i int) bool { return t.entries[i].Path >= name })
}

// Differing yields, in order, each path that may differ between two revisions.
// A work-tree file without an id is always among them.
func Differing(a, b *Tree) iter.Seq[string] {
	return func(yield func(string) bool) {
		x, y := a.entries, b.entries
		for len(x) > 0 || len(y) > 0 {
			var name string
			switch {
			case len(x) > 0 && len(y) > 0 && x[0].Path == y[0].Path:
				same := x[0].ID != "" && x[0].ID == y[0].ID && x[0].Kind == y[0].Kind
				name, x, y = x[0].Path, x[1:], y[1:]
				if same {
					continue
				}
			case len(y) == 0 || len(x) > 0 && x[0].Path < y[0].Path:
				name, x = x[0].Path, x[1:]
			default:
				name, y = y[0].Path, y[1:]
			}
			if !yield(name) {
				return
			}
		}
	}
}
