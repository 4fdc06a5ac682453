// Package repotest makes revisions in memory, for tests that need too many to start
// git for each: maps of files go in, trees come out.
package repotest

import (
	"context"
	"strings"

	"github.com/ruletrial/ruletrial/internal/document/textfile"
	"github.com/ruletrial/ruletrial/internal/repo"
	"github.com/ruletrial/ruletrial/internal/testkit/gittest"
)

// Source serves the trees that it makes. An entry's id is its content, after one byte.
type Source struct {
	// Reads has the number of entries in each call of Read so far.
	Reads []int
	// Err, if set, is what Read returns.
	Err error
}

// Tree returns a revision of files, which may include gittest.Link.
func (s *Source) Tree(files gittest.Files) *repo.Tree {
	var entries []repo.Entry
	for name, content := range files {
		kind := repo.File
		if target, ok := strings.CutPrefix(content, gittest.Link("")); ok {
			kind, content = repo.Link, target
		}
		entries = append(entries, repo.Entry{Path: name, Kind: kind, ID: "=" + content, Size: repo.UnknownSize})
	}
	return repo.New(context.Background(), "", entries, s)
}

// Read implements [repo.Source].
func (s *Source) Read(_ context.Context, entries []repo.Entry) ([]repo.Blob, error) {
	s.Reads = append(s.Reads, len(entries))
	blobs := make([]repo.Blob, len(entries))
	for i, e := range entries {
		if blobs[i].TooLarge = len(e.ID)-1 > textfile.MaxSize; !blobs[i].TooLarge {
			blobs[i].Data = []byte(e.ID[1:])
		}
	}
	return blobs, s.Err
}
