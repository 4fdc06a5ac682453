package action

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/ruletrial/ruletrial/internal/github"
	"github.com/ruletrial/ruletrial/internal/render"
)

// thread is this job's one comment on a pull request. Its first line is hidden: a marker
// that tells it from other jobs' comments, and the state that later runs need.
type thread struct {
	client *github.Client
	pull   int
	marker string
}

// state is what a run leaves for later ones.
type state struct {
	Accepted grant  `json:"accepted,omitzero"`
	Fix      search `json:"fix,omitzero"`
}

// bodyLimit leaves room for the hidden line with a fix in it, a note on the label and the last line.
const bodyLimit = github.CommentLimit - 1024 - 2*render.OfferLimit

func newThread(client *github.Client, pull int, job, key string) *thread {
	// A digest, because the key is any text and must not be able to end the HTML comment.
	return &thread{client, pull, fmt.Sprintf("<!-- ruletrial %.6x ", sha256.Sum256([]byte(job+"\x00"+key)))}
}

// find returns the comment, which may be nil, and its state.
func (t *thread) find(ctx context.Context) (*github.Comment, state, error) {
	var s state
	comment, err := t.client.FindComment(ctx, t.pull, t.marker)
	if comment == nil {
		return nil, s, err
	}
	// Only the start is read, so nothing that the body quotes can pose as state.
	if json.NewDecoder(strings.NewReader(strings.TrimPrefix(comment.Body, t.marker))).Decode(&s) != nil {
		s = state{}
	}
	return comment, s, nil
}

// post is a new body for the comment.
type post struct {
	// head is the pull request's head that the body is about.
	head string
	body string
	// onlyCorrect leaves a pull request that has no comment without one.
	onlyCorrect bool
	// grant replaces the recorded one, unless it is nil.
	grant *grant
	// texts, if set, are those that the body is about. What is recorded of a fix for others is dropped.
	texts string
	// fix replaces the recorded one, unless it is nil.
	fix *search
	// after, if set, is the comment as this run left it. One that has been written since is left alone.
	after *github.Comment
}

// errOvertaken is no failure: another run has later news.
var errOvertaken = errors.New("the comment is left to a later run")

// current returns the pull request as it is now, or errOvertaken if a post is out of date.
func (t *thread) current(ctx context.Context, comment *github.Comment, p post) (*github.PullRequest, error) {
	now, err := t.client.PullRequest(ctx, t.pull)
	switch {
	case err != nil:
		return nil, err
	case now.Head.Commit != p.head:
		return nil, fmt.Errorf("%w, since the pull request has moved on to %.7s", errOvertaken, now.Head.Commit)
	case p.after != nil && comment != nil && comment.Body != p.after.Body:
		return nil, fmt.Errorf("%w, which has written it meanwhile", errOvertaken)
	}
	return now, nil
}

// update returns the comment, or nil if it was left alone. It reads the comment
// at the last moment, since another run may have written it while this one worked.
func (t *thread) update(ctx context.Context, p post) (*github.Comment, error) {
	earlier, s, err := t.find(ctx)
	if err != nil || earlier == nil && p.onlyCorrect {
		return nil, err
	}
	now, err := t.current(ctx, earlier, p)
	if err != nil {
		return nil, err
	}
	if p.fix != nil {
		s.Fix = *p.fix
	} else if p.texts != "" && p.texts != s.Fix.Texts {
		s.Fix = search{}
	}
	if p.grant != nil {
		s.Accepted = *p.grant
	}
	if !now.HasLabel(acceptLabel) {
		s.Accepted = grant{}
	}
	hidden, err := json.Marshal(s)
	if err != nil {
		return nil, err
	}
	// The report names the test merge, which a reader cannot find among the pull request's commits.
	body := fmt.Sprintf("%s%s -->\n%s\n<sub>For commit %s</sub>\n", t.marker, hidden, p.body, p.head)
	return t.client.WriteComment(ctx, t.pull, earlier, t.marker, body)
}
