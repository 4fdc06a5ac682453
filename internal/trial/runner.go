// Package trial makes a run's model calls: a case and two texts go in, and a trial
// comes out. One Runner serves the whole run, so all calls share its pool, its budget
// and its cache.
package trial

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/model"
	"github.com/ruletrial/ruletrial/internal/model/cache"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

// Models are the two roles of a run.
type Models struct{ Generator, Judge model.Model }

// Names returns what a report says of the models.
func (m Models) Names() report.Models {
	return report.Models{Model: m.Generator.Name, JudgeModel: m.Judge.Name}
}

// String says where calls go, for a log. An inherited base URL would otherwise decide that unseen.
func (m Models) String() string {
	at := func(model model.Model) string {
		if model.Endpoint == "" {
			return model.Name
		}
		return model.Name + " at " + model.Endpoint
	}
	if at(m.Judge) == at(m.Generator) {
		return at(m.Generator)
	}
	return at(m.Generator) + ", judged by " + at(m.Judge)
}

// Settings say how calls are made.
type Settings struct {
	Policy verdict.Policy
	// Seed sets the order in which sides answer and are shown to the judge.
	Seed int64
	// Timeout bounds one attempt at one call.
	Timeout time.Duration
	// Concurrency is the most calls in flight, or 0 for the models' default.
	Concurrency int
	// MaxCalls is the most calls that may be billed, or 0 for no limit.
	MaxCalls int
	// CacheCommands caches the replies of a user's own command too. That is not the
	// default, because a key cannot cover what such a command does.
	CacheCommands bool
}

// Runner runs trials until its context ends or a fault stops it.
type Runner struct {
	Settings
	Models
	// Progress, if set, is told the trials ended and planned so far, by one goroutine at a time.
	Progress func(ended, planned int)

	parent context.Context
	ctx    context.Context
	stop   context.CancelCauseFunc
	cache  *cache.Store
	flight singleflight.Group
	pool   *pool
	// window bounds the trials under way. It keeps the pool full, and lets trials end
	// one after another where an unbounded queue would put every judge call last.
	window *semaphore.Weighted

	mu             sync.Mutex
	usage          report.Usage
	ended, planned int
	// lost counts the calls in a row that used up their retries.
	lost int
}

// NewRunner returns a runner that lives as long as ctx. The store may be nil.
func NewRunner(ctx context.Context, s Settings, m Models, store *cache.Store) *Runner {
	if s.Concurrency == 0 {
		s.Concurrency = max(1, min(m.Generator.Concurrency, m.Judge.Concurrency))
	}
	r := &Runner{Settings: s, Models: m, parent: ctx, cache: store, pool: newPool(s.Concurrency), window: semaphore.NewWeighted(2*int64(s.Concurrency) - 1)}
	r.ctx, r.stop = context.WithCancelCause(ctx)
	return r
}

// Stop ends all calls, now and later. The first cause is kept.
func (r *Runner) Stop(cause error) { r.stop(cause) }

// Stopped returns why the runner stopped, or nil while it has not.
func (r *Runner) Stopped() *report.Stop {
	switch cause := context.Cause(r.ctx); {
	case cause == nil:
		return nil
	case r.parent.Err() != nil:
		return &report.Stop{Message: "the run was interrupted", Hint: "run it again"}
	default:
		return &report.Stop{Message: cause.Error(), Hint: diag.HintOf(cause)}
	}
}

// Usage returns what has been spent so far.
func (r *Runner) Usage() report.Usage {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.usage
}

// RunAll runs trials concurrently, started in order, and returns when they have ended.
// It hands record each trial twice, with the index of its spec: at its start, in
// order, and at its end, concurrently. Once the runner is stopped it starts no more.
func (r *Runner) RunAll(specs []Spec, record func(i int, t report.Trial)) {
	r.advance(0, len(specs))
	var wg sync.WaitGroup
	for i, spec := range specs {
		if r.window.Acquire(r.ctx, 1) != nil {
			break
		}
		t, shown := r.begin(spec)
		record(i, t)
		wg.Go(func() {
			defer r.window.Release(1)
			record(i, r.run(spec, t.GenerationOrder, shown))
			r.advance(1, 0)
		})
	}
	wg.Wait()
}

func (r *Runner) advance(ended, planned int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ended, r.planned = r.ended+ended, r.planned+planned
	if r.Progress != nil {
		r.Progress(r.ended, r.planned)
	}
}

func (r *Runner) trialsEnded() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.ended
}
