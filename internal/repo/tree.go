// Package repo is a repository at one moment: a listing and a source of file
// contents go in, a read-only [fs.FS] comes out. Local git and GitHub's API both
// provide one, so the code above them is the same for both.
package repo

import "context"

// Kind is what a path holds.
type Kind uint8

// The kinds of entry. Directories are implied by paths.
const (
	File Kind = iota
	Executable
	Link
	Submodule
)

// UnknownSize marks an entry whose size is learned only by reading it.
const UnknownSize = -1

// Entry is one path of a revision.
type Entry struct {
	// Path is slash-separated and relative to the repository's root.
	Path string
	Kind Kind
	// ID is git's object id. Equal non-empty ids mean equal contents. It is empty
	// for a work-tree file that may differ from every commit.
	ID   string
	Size int64
}

// Blob is the content of one entry; for a link, its target.
type Blob struct {
	Data []byte
	// TooLarge is set, and Data empty, for content past textfile.MaxSize.
	TooLarge bool
}

// Source fetches contents.
type Source interface {
	// Read returns one blob per entry, in order, in as few round trips as it can.
	// An error means that the source failed, never that a file is bad.
	Read(ctx context.Context, entries []Entry) ([]Blob, error)
}
