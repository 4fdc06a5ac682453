// Package revtest makes revisions in memory, for tests that need too many to start
// git for each: maps of files go in, trees come out.
package revtest

import (
	"context"
	"strings"

	"github.com/ruletrial/ruletrial/internal/gittest"
	"github.com/ruletrial/ruletrial/internal/revision"
	"github.com/ruletrial/ruletrial/internal/textfile"
)

// Source serves the trees that it makes. An entry's id is its content, after one byte.
type Source struct {
	// Reads has the number of entries in each call of Read so far.
	Reads []int
	// Err, if set, is what Read returns.
	Err error
}

// Tree returns a revision of files, which may include gittest.Link.
func (s *Source) Tree(files gittest.Files) *revision.Tree {
	var entries []revision.Entry
	for name, content := range files {
		kind := revision.File
		if target, ok := strings.CutPrefix(content, gittest.Link("")); ok {
			kind, content = revision.Link, target
		}
		entries = append(entries, revision.Entry{Path: name, Kind: kind, ID: "=" + content, Size: revision.UnknownSize})
	}
	return revision.New(context.Background(), "", entries, s)
}

// Read implements [revision.Source].
func (s *Source) Read(_ context.Context, entries []revision.Entry) ([]revision.Blob, error) {
	s.Reads = append(s.Reads, len(entries))
	blobs := make([]revision.Blob, len(entries))
	for i, e := range entries {
		if blobs[i].TooLarge = len(e.ID)-1 > textfile.MaxSize; !blobs[i].TooLarge {
			blobs[i].Data = []byte(e.ID[1:])
		}
	}
	return blobs, s.Err
}
