package github

import (
	"context"
	"errors"
	"fmt"
	"sync"

	gh "github.com/google/go-github/v66/github"
	"golang.org/x/sync/errgroup"

	"github.com/ruletrial/ruletrial/internal/repo"
)

// emptyTree is git's id for a tree with no entries, for which GitHub answers 404.
const emptyTree = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"

// parallelReads stays far below GitHub's limit of 100 requests at once.
const parallelReads = 8

// Revision returns the repository at a commit, given by its full id, or with no files
// for "". The listing takes one request in all but the largest repositories. Contents
// are fetched under ctx as they are read, and once for all revisions of a Client.
func (c *Client) Revision(ctx context.Context, commit string) (*repo.Tree, error) {
	var entries []repo.Entry
	if commit != "" {
		var err error
		if entries, err = c.trees.list(ctx, commit); err != nil && !c.hasNoFiles(ctx, commit, err) {
			return nil, err
		}
	}
	return repo.New(ctx, commit, entries, c.blobs), nil
}

func (c *Client) hasNoFiles(ctx context.Context, commit string, listErr error) bool {
	if !errors.Is(listErr, ErrNotFound) {
		return false
	}
	found, _, err := c.api.Git.GetCommit(ctx, c.owner, c.name, commit)
	return err == nil && found.GetTree().GetSHA() == emptyTree
}

// trees lists trees and remembers them, so that in a repository too large for one
// listing the second revision costs only the directories in which it differs.
type trees struct {
	client *Client

	mu   sync.Mutex
	byID map[string][]repo.Entry
}

func newTrees(c *Client) *trees { return &trees{client: c, byID: map[string][]repo.Entry{}} }

// list returns everything under a commit or a tree, with paths relative to it.
func (t *trees) list(ctx context.Context, id string) ([]repo.Entry, error) {
	t.mu.Lock()
	entries, known := t.byID[id]
	t.mu.Unlock()
	if known {
		return entries, nil
	}
	tree, err := t.get(ctx, id, true)
	if err != nil {
		return nil, err
	}
	if !tree.GetTruncated() {
		entries = leaves(tree)
	} else if entries, err = t.listByDirectory(ctx, id); err != nil {
		return nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.byID[id] = entries
	return entries, nil
}

func (t *trees) listByDirectory(ctx context.Context, id string) ([]repo.Entry, error) {
	tree, err := t.get(ctx, id, false)
	if err != nil {
		return nil, err
	}
	if tree.GetTruncated() {
		// A partial listing could hide a changed file, and the gate would pass untested.
		return nil, fmt.Errorf("the directory with id %s has more entries than GitHub lists", id)
	}
	below := make([][]repo.Entry, len(tree.Entries))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelReads)
	for i, dir := range tree.Entries {
		if dir.GetType() == "tree" && dir.GetSHA() != emptyTree {
			group.Go(func() (err error) {
				below[i], err = t.list(ctx, dir.GetSHA())
				return err
			})
		}
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	entries := leaves(tree)
	for i, dir := range tree.Entries {
		for _, entry := range below[i] {
			entry.Path = dir.GetPath() + "/" + entry.Path
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

func (t *trees) get(ctx context.Context, id string, recursive bool) (*gh.Tree, error) {
	c := t.client
	tree, _, err := c.api.Git.GetTree(ctx, c.owner, c.name, id, recursive)
	if err != nil {
		return nil, explain(err, "listing the files of "+id, readContents)
	}
	return tree, nil
}

// leaves returns a listing's entries other than directories.
func leaves(tree *gh.Tree) []repo.Entry {
	entries := make([]repo.Entry, 0, len(tree.Entries))
	for _, e := range tree.Entries {
		if e.GetType() != "tree" {
			entries = append(entries,
				repo.Entry{Path: e.GetPath(), Kind: kindOf(e.GetMode()), ID: e.GetSHA(), Size: int64(e.GetSize())})
		}
	}
	return entries
}

func kindOf(mode string) repo.Kind {
	switch mode {
	case "100755":
		return repo.Executable
	case "120000":
		return repo.Link
	case "160000":
		return repo.Submodule
	}
	return repo.File
}
