package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	gh "github.com/google/go-github/v66/github"

	"github.com/ruletrial/ruletrial/internal/diag"
)

// Resolve returns the id of the commit that a branch, a tag or a short id names.
func (c *Client) Resolve(ctx context.Context, ref string) (string, error) {
	// go-github does not escape the ref. The page size keeps the commit's diff out of the reply.
	escaped := (&url.URL{Path: ref}).EscapedPath()
	commit, _, err := c.api.Repositories.GetCommit(ctx, c.owner, c.name, escaped, &gh.ListOptions{PerPage: 1})
	if statusOf(err) == http.StatusUnprocessableEntity || err == nil && commit.GetSHA() == "" {
		return "", diag.Hint(fmt.Errorf("revision %q: %w in %s/%s", ref, ErrNotFound, c.owner, c.name),
			"name a branch, a tag or a commit that has been pushed")
	}
	if err != nil {
		return "", explain(err, fmt.Sprintf("looking up revision %q", ref), readContents)
	}
	return commit.GetSHA(), nil
}

// Parents returns the ids of a commit's parents, in order.
func (c *Client) Parents(ctx context.Context, commit string) ([]string, error) {
	found, _, err := c.api.Git.GetCommit(ctx, c.owner, c.name, commit)
	if err != nil {
		return nil, explain(err, "reading commit "+commit, readContents)
	}
	parents := make([]string, len(found.Parents))
	for i, parent := range found.Parents {
		parents[i] = parent.GetSHA()
	}
	return parents, nil
}

// MergeBase returns the best common ancestor of two commits, given by their ids.
func (c *Client) MergeBase(ctx context.Context, base, head string) (string, error) {
	comparison, _, err := c.api.Repositories.CompareCommits(ctx, c.owner, c.name, base, head, &gh.ListOptions{PerPage: 1})
	if statusOf(err) == http.StatusNotFound {
		return "", diag.Hint(fmt.Errorf("a common ancestor of %s and %s: %w", base, head, ErrNotFound),
			"compare revisions that share history")
	}
	if err != nil {
		return "", explain(err, fmt.Sprintf("comparing %s with %s", base, head), readContents)
	}
	id := comparison.GetMergeBaseCommit().GetSHA()
	if id == "" {
		return "", fmt.Errorf("comparing %s with %s: GitHub named no common ancestor", base, head)
	}
	return id, nil
}
