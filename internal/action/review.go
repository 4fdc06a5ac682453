package action

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/github"
	"github.com/ruletrial/ruletrial/internal/instructions/patch"
	"github.com/ruletrial/ruletrial/internal/render"
	"github.com/ruletrial/ruletrial/internal/repo"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/study"
)

// mostSuggestions is as many as a person would commit together. A patch in more places is shown whole.
const mostSuggestions = 20

// post suggests a proved patch, or notes why that cannot be done.
func (s *step) post(ctx context.Context, f *report.Fix, comment *github.Comment, found *search) {
	t := s.thread(s.pull.Number)
	comments, obstacle, err := s.suggestions(ctx, study.Fixing(f))
	if found.Obstacle = obstacle; err == nil && obstacle == "" {
		var posted *github.Comment
		if posted, err = t.review(ctx, comment, found.Texts, github.Review{
			Commit: s.pull.Head.Commit, Body: render.Review(found.Offer, len(comments)), Comments: comments,
		}); posted != nil {
			found.State, found.Review, found.Patch = render.Suggested, posted.URL, nil
			s.log.logf("The fix is suggested: %s", posted.URL)
		}
	}
	if err != nil {
		found.Obstacle = render.NotPosted
	}
	if err != nil && !errors.Is(err, errOvertaken) {
		s.log.warn(fmt.Errorf("the fix is not suggested: %w", err))
	}
}

// suggestions returns the comments that carry a patch: all of it, since a part of it is not proved.
func (s *step) suggestions(ctx context.Context, p patch.Patch) ([]github.LineComment, render.Obstacle, error) {
	head, err := s.client.Revision(ctx, s.pull.Head.Commit)
	if err != nil {
		return nil, "", err
	}
	var paths []string
	for _, f := range p {
		if e, listed := head.Lookup(f.Path); !f.InPlace() {
			return nil, render.WholeFile, nil
		} else if !listed || e.Kind == repo.Link {
			return nil, render.BaseEdited, nil
		}
		paths = append(paths, f.Path)
	}
	diffs, err := s.client.Diffs(ctx, s.pull.Number, paths)
	if err != nil {
		return nil, "", err
	}
	var comments []github.LineComment
	for _, f := range p {
		inHead, err := fs.ReadFile(head, f.Path)
		if err != nil {
			return nil, "", err
		}
		placed, obstacle := place(f, inHead, diffs[f.Path])
		if obstacle != "" {
			return nil, obstacle, nil
		}
		for _, r := range placed {
			comments = append(comments, github.LineComment{Path: f.Path, Line: r.line, EndLine: r.endLine, Body: r.text})
		}
	}
	for i, c := range comments {
		comments[i].Body = render.Suggestion(c.Body, i+1, len(comments))
	}
	tooLong := func(c github.LineComment) bool { return len(c.Body) > bodyLimit }
	if len(comments) > mostSuggestions || slices.ContainsFunc(comments, tooLong) {
		return nil, render.TooLarge, nil
	}
	return comments, "", nil
}

// A review that stands, and each of its comments, starts with a hidden line: the thread's marker, and
// the texts that its fix was proved for. One that has been withdrawn has no such line.

func (t *thread) reviewMarker(texts string) string { return t.marker + "fix " + texts + " -->" }

// review posts a fix for some texts, unless this run has been overtaken since it wrote a comment.
func (t *thread) review(
	ctx context.Context, written *github.Comment, texts string, r github.Review,
) (*github.Comment, error) {
	earlier, _, err := t.find(ctx)
	if err == nil {
		_, err = t.current(ctx, earlier, post{head: r.Commit, after: written})
	}
	if err != nil {
		return nil, err
	}
	marker := t.reviewMarker(texts)
	r.Body = marker + "\n" + r.Body
	for i, c := range r.Comments {
		r.Comments[i].Body = marker + "\n" + c.Body
	}
	return t.client.PostReview(ctx, t.pull, marker, r)
}

// withdrawOthers withdraws the fixes that were proved for other texts, and returns the review for these, or nil.
// GitHub would go on offering a suggestion for as long as its own lines stay.
func (t *thread) withdrawOthers(ctx context.Context, texts string) (standing *github.Comment, err error) {
	reviews, err := t.client.FindReviews(ctx, t.pull, t.marker)
	for i := 0; err == nil && i < len(reviews); i++ {
		marker, _, _ := strings.Cut(reviews[i].Body, "-->")
		if marker += "-->"; marker == t.reviewMarker(texts) {
			standing = &reviews[i]
		} else {
			err = t.client.RewriteReview(ctx, t.pull, reviews[i], marker, render.Withdrawn)
		}
	}
	return standing, err
}
