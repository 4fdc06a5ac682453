package action

import (
	"context"
	"errors"
	"time"

	"github.com/ruletrial/ruletrial/internal/diag"
)

// deadlines are contexts that outlive a cancelled run by a little. The runner kills
// a step 7.5 seconds after it asks it to stop. The artifact gives up first, so that
// a slow upload does not cost the comment.
type deadlines struct {
	artifact, comment context.Context
}

func newDeadlines(ctx context.Context) (d deadlines, release func()) {
	artifact, endArtifact := outlive(ctx, 3500*time.Millisecond)
	comment, endComment := outlive(ctx, 6*time.Second)
	return deadlines{artifact, comment}, func() { endArtifact(); endComment() }
}

func outlive(ctx context.Context, grace time.Duration) (context.Context, func()) {
	late, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	return late, func() { stop(); cancel() }
}

// stopped says in a reader's words that ctx has ended, or is nil.
func stopped(ctx context.Context) error {
	if ctx.Err() == nil {
		return nil
	}
	return diag.Hint(errors.New("the job was stopped before it had a verdict"), "run it again")
}
