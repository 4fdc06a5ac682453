package action

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/ruletrial/ruletrial/internal/github"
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
	Accepted grant `json:"accepted,omitzero"`
}

// bodyLimit leaves room for the hidden line, a note on the label and the last line.
const bodyLimit = github.CommentLimit - 1024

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
}

// update returns the comment's address, or "" if it was left alone. It reads the comment
// at the last moment, since another run may have written it while this one worked.
func (t *thread) update(ctx context.Context, log *console, p post) (string, error) {
	earlier, s, err := t.find(ctx)
	if err != nil || earlier == nil && p.onlyCorrect {
		return "", err
	}
	now, err := t.client.PullRequest(ctx, t.pull)
	if err != nil {
		return "", err
	}
	if now.Head.Commit != p.head {
		log.logf("The pull request has moved on to %.7s, so the comment is left to that commit's run.", now.Head.Commit)
		return "", nil
	}
	if p.grant != nil {
		s.Accepted = *p.grant
	}
	if !now.HasLabel(acceptLabel) {
		s.Accepted = grant{}
	}
	hidden, err := json.Marshal(s)
	if err != nil {
		return "", err
	}
	// The report names the test merge, which a reader cannot find among the pull request's commits.
	body := fmt.Sprintf("%s%s -->\n%s\n<sub>For commit %s</sub>\n", t.marker, hidden, p.body, p.head)
	written, err := t.client.WriteComment(ctx, t.pull, earlier, t.marker, body)
	if err != nil {
		return "", err
	}
	return written.URL, nil
}
