package github

import (
	"context"
	"fmt"
	"slices"

	gh "github.com/google/go-github/v66/github"
)

// Review is a review that neither approves nor asks for changes. GitHub takes all of it or none.
type Review struct {
	// Commit is the pull request's head, whose lines the comments name.
	Commit   string
	Body     string
	Comments []LineComment
}

// LineComment is a comment on some lines of a file, which lie in one hunk of the pull request's diff.
type LineComment struct {
	Path          string
	Line, EndLine int
	Body          string
}

// Diffs returns the hunks that GitHub shows for some files of a pull request as it is now. There are none
// for a file that is unchanged, only renamed, binary or too large, or that lies past the first 3,000.
func (c *Client) Diffs(ctx context.Context, pull int, paths []string) (map[string]string, error) {
	diffs := map[string]string{}
	list := page[*gh.CommitFile](func(at gh.ListOptions) ([]*gh.CommitFile, *gh.Response, error) {
		return c.api.PullRequests.ListFiles(ctx, c.owner, c.name, pull, &at)
	})
	for file, err := range list.all {
		if err != nil {
			return nil, explain(err, fmt.Sprintf("reading the diff of pull request %d", pull), writePulls)
		}
		if slices.Contains(paths, file.GetFilename()) {
			diffs[file.GetFilename()] = file.GetPatch()
		}
		if len(diffs) == len(paths) {
			break
		}
	}
	return diffs, nil
}

// FindReviews returns our reviews whose bodies start with marker.
func (c *Client) FindReviews(ctx context.Context, pull int, marker string) ([]Comment, error) {
	found, err := own(ctx, c, marker, 0, func(at gh.ListOptions) ([]*gh.PullRequestReview, *gh.Response, error) {
		return c.api.PullRequests.ListReviews(ctx, c.owner, c.name, pull, &at)
	})
	return found, explain(err, fmt.Sprintf("reading the reviews of pull request %d", pull), writePulls)
}

// PostReview posts a review once, also where a reply is lost. Its body starts with marker, and no other's does.
func (c *Client) PostReview(ctx context.Context, pull int, marker string, r Review) (*Comment, error) {
	request := &gh.PullRequestReviewRequest{CommitID: &r.Commit, Body: &r.Body, Event: new("COMMENT")}
	for _, on := range r.Comments {
		comment := &gh.DraftReviewComment{Path: &on.Path, Body: &on.Body, Line: &on.EndLine, Side: new("RIGHT")}
		// GitHub refuses a range of one line.
		if on.Line < on.EndLine {
			comment.StartLine, comment.StartSide = &on.Line, comment.Side
		}
		request.Comments = append(request.Comments, comment)
	}
	posted, _, err := c.api.PullRequests.CreateReview(unrepeatable(ctx), c.owner, c.name, pull, request)
	// It is not sent again: GitHub may still be at work on a review whose request timed out.
	if mayHaveWorked(err) {
		if found, _ := c.FindReviews(ctx, pull, marker); len(found) > 0 {
			return &found[0], nil
		}
	}
	if err != nil {
		return nil, explain(err, fmt.Sprintf("reviewing pull request %d", pull), writePulls)
	}
	return commentOf(posted), nil
}

// RewriteReview replaces the body of a review, and those of our comments on lines that start with marker.
// The review comes last, so that one which was left half done is found again.
func (c *Client) RewriteReview(
	ctx context.Context, pull int, review Comment, marker string, rewrite func(body string) string,
) error {
	doing := fmt.Sprintf("editing a review of pull request %d", pull)
	comments, err := own(ctx, c, marker, 0, func(at gh.ListOptions) ([]*gh.PullRequestComment, *gh.Response, error) {
		return c.api.PullRequests.ListComments(ctx, c.owner, c.name, pull,
			&gh.PullRequestListCommentsOptions{ListOptions: at})
	})
	for i := 0; err == nil && i < len(comments); i++ {
		_, _, err = c.api.PullRequests.EditComment(ctx, c.owner, c.name, comments[i].ID,
			&gh.PullRequestComment{Body: new(rewrite(comments[i].Body))})
	}
	if err == nil {
		_, _, err = c.api.PullRequests.UpdateReview(ctx, c.owner, c.name, pull, review.ID, rewrite(review.Body))
	}
	return explain(err, doing, writePulls)
}
