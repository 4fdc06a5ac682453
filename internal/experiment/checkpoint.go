package experiment

import (
	"context"
	"time"

	"github.com/ruletrial/ruletrial/internal/model"
)

// Checkpoint calls save as trials end, until the function that it returns is called.
// That function returns the error of a failed save, which also stops the client: no
// more is spent on evidence that cannot be kept.
//
// After each save it rests at least twenty times as long as the save took, so saving
// takes a fixed share of a run however large the report grows.
func (e *Executor) Checkpoint(save func() error) (finish func() error) {
	const shortestRest = 100 * time.Millisecond
	ctx, cancel := context.WithCancel(e.Context())
	done := make(chan error, 1)
	go func() {
		defer close(done)
		for saved, rest := 0, shortestRest; model.Sleep(ctx, rest); {
			ended := int(e.ended.Load())
			if ended == saved {
				rest = shortestRest
				continue
			}
			start := time.Now()
			if err := save(); err != nil {
				e.Stop(err)
				done <- err
				return
			}
			saved, rest = ended, max(shortestRest, 20*time.Since(start))
		}
	}()
	return func() error {
		cancel()
		return <-done
	}
}
