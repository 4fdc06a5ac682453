package github

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"

	gh "github.com/google/go-github/v66/github"
)

// CommentLimit is the most characters that GitHub takes in a comment.
const CommentLimit = 65536

// workflowBot is who a workflow's own token acts as.
const workflowBot = "github-actions[bot]"

// Comment is a comment in a pull request's conversation or on its lines, or the body of a review.
type Comment struct {
	ID   int64
	Body string
	URL  string
}

// post is any of go-github's types that a Comment stands for.
type post interface {
	GetID() int64
	GetBody() string
	GetHTMLURL() string
	GetUser() *gh.User
}

// page fetches one page of a list.
type page[T any] func(gh.ListOptions) ([]T, *gh.Response, error)

// all yields a list's items, and fetches no page that is not looked at. An error comes last.
func (fetch page[T]) all(yield func(T, error) bool) {
	for at := (gh.ListOptions{PerPage: 100}); ; {
		items, resp, err := fetch(at)
		if err != nil {
			yield(*new(T), err)
			return
		}
		for _, item := range items {
			if !yield(item, nil) {
				return
			}
		}
		if at.Page = resp.NextPage; at.Page == 0 {
			return
		}
	}
}

// own returns the first posts of a list that start with marker and that this token's identity wrote:
// so many at most, or all for 0. The marker alone proves nothing: anyone can paste it.
func own[T post](ctx context.Context, c *Client, marker string, most int, list page[T]) (found []Comment, _ error) {
	self := sync.OnceValue(func() string { return c.identity(ctx) })
	for p, err := range list.all {
		if err != nil {
			return nil, err
		}
		// GraphQL spells an app's login with and without the suffix; REST always has it.
		author := p.GetUser().GetLogin()
		if strings.HasPrefix(p.GetBody(), marker) && (author == self() || author == self()+"[bot]") {
			if found = append(found, *commentOf(p)); len(found) == most {
				break
			}
		}
	}
	return found, nil
}

// FindComment returns our first comment that starts with marker, or nil.
func (c *Client) FindComment(ctx context.Context, pull int, marker string) (*Comment, error) {
	found, err := own(ctx, c, marker, 1, func(at gh.ListOptions) ([]*gh.IssueComment, *gh.Response, error) {
		return c.api.Issues.ListComments(ctx, c.owner, c.name, pull, &gh.IssueListCommentsOptions{ListOptions: at})
	})
	if len(found) == 0 {
		return nil, explain(err, fmt.Sprintf("reading the comments on pull request %d", pull), writePulls)
	}
	return &found[0], nil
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
	if earlier == nil && mayHaveWorked(err) {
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

// mayHaveWorked reports whether a failed call may have lost only its reply. One must look before trying again.
func mayHaveWorked(err error) bool {
	status := statusOf(err)
	return err != nil && (status == 0 || status >= http.StatusInternalServerError)
}

func commentOf(c post) *Comment {
	return &Comment{ID: c.GetID(), Body: c.GetBody(), URL: c.GetHTMLURL()}
}
