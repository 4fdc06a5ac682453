package github

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	gh "github.com/google/go-github/v66/github"
)

// CommentLimit is the most characters that GitHub takes in a comment.
const CommentLimit = 65536

// workflowBot is who a workflow's own token acts as.
const workflowBot = "github-actions[bot]"

// Comment is a comment in a pull request's conversation.
type Comment struct {
	ID   int64
	Body string
	URL  string
}

// FindComment returns the first comment that starts with marker and that this token's
// identity wrote, or nil. The marker alone proves nothing: anyone can paste it.
func (c *Client) FindComment(ctx context.Context, pull int, marker string) (*Comment, error) {
	var self string
	page := &gh.IssueListCommentsOptions{ListOptions: gh.ListOptions{PerPage: 100}}
	for {
		comments, resp, err := c.api.Issues.ListComments(ctx, c.owner, c.name, pull, page)
		if err != nil {
			return nil, explain(err, fmt.Sprintf("reading the comments on pull request %d", pull), writePulls)
		}
		for _, comment := range comments {
			if !strings.HasPrefix(comment.GetBody(), marker) {
				continue
			}
			if self == "" {
				self = c.identity(ctx)
			}
			// GraphQL spells an app's login with and without the suffix; REST always has it.
			if author := comment.GetUser().GetLogin(); author == self || author == self+"[bot]" {
				return commentOf(comment), nil
			}
		}
		if resp.NextPage == 0 {
			return nil, nil
		}
		page.Page = resp.NextPage
	}
}

// identity returns the token's login. GraphQL comes first because it knows every kind
// of token, while REST refuses to say for an app's, which is the usual kind.
func (c *Client) identity(ctx context.Context) string {
	if data, err := query[struct{ Viewer User }](ctx, c, "query { viewer { login } }", nil); err == nil &&
		data.Viewer.Login != "" {
		return data.Viewer.Login
	}
	if user, _, err := c.api.Users.Get(ctx, ""); err == nil && user.GetLogin() != "" {
		return user.GetLogin()
	}
	return workflowBot
}

// WriteComment replaces the body of earlier, or adds a comment if that is nil or has
// been deleted since. The body starts with marker.
func (c *Client) WriteComment(ctx context.Context, pull int, earlier *Comment, marker, body string) (*Comment, error) {
	written, err := c.writeComment(ctx, pull, earlier, body)
	if status := statusOf(err); err != nil && earlier == nil &&
		(status == 0 || status >= http.StatusInternalServerError) {
		// The comment may exist although the reply was lost, so look before trying again.
		if found, findErr := c.FindComment(ctx, pull, marker); findErr == nil {
			written, err = c.writeComment(ctx, pull, found, body)
		}
	}
	if err != nil {
		return nil, explain(err, fmt.Sprintf("commenting on pull request %d", pull), writePulls)
	}
	return commentOf(written), nil
}

func (c *Client) writeComment(ctx context.Context, pull int, earlier *Comment, body string) (*gh.IssueComment, error) {
	if earlier != nil {
		edited, _, err := c.api.Issues.EditComment(ctx, c.owner, c.name, earlier.ID, &gh.IssueComment{Body: &body})
		if statusOf(err) != http.StatusNotFound {
			return edited, err
		}
	}
	created, _, err := c.api.Issues.CreateComment(unrepeatable(ctx), c.owner, c.name, pull, &gh.IssueComment{Body: &body})
	return created, err
}

func commentOf(c *gh.IssueComment) *Comment {
	return &Comment{ID: c.GetID(), Body: c.GetBody(), URL: c.GetHTMLURL()}
}
