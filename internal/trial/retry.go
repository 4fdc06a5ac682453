package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

const (
	// The most retries of one call, by what went wrong.
	throttledRetries = 8
	transientRetries = 4
	reasks           = 2
	// maxWait is the longest that a provider may ask us to wait.
	maxWait = 2 * time.Minute
	// outage is how many calls in a row may use up their retries before the run stops.
	outage = 8
)

// backoff is the wait after a number of failures in a row: from 0.5 s, doubling to 16 s,
// and up to a quarter less so that calls which failed together do not return together.
func backoff(failures int) time.Duration {
	d := 500 * time.Millisecond << min(failures-1, 5)
	return d - rand.N(d/4)
}

// persist makes a call, and makes it again for as long as its faults allow.
func (r *Runner) persist(c call) (res result) {
	var throttled, transient int
	for {
		if res.reply, res.err = r.attempt(c); res.err == nil {
			return res
		}
		again := res.err.RetryAfter <= maxWait
		switch res.err.Fault {
		case adapters.Throttled:
			// The pool does the waiting, for every call.
			throttled++
			again = again && throttled <= throttledRetries
		case adapters.Transient:
			transient++
			again = again && transient <= transientRetries && sleep(r.ctx, cmp.Or(res.err.RetryAfter, backoff(transient)))
		case adapters.Invalid, adapters.Declined, adapters.TimedOut:
			if again = r.Policy == verdict.Confirm && len(res.reasked) < reasks; again {
				res.reasked = append(res.reasked, res.err)
			}
		default:
			again = false
		}
		if !again {
			r.giveUp(res.err)
			return res
		}
	}
}

// attempt sends a call once, within the pool, the budget and the timeout.
func (r *Runner) attempt(c call) (reply, *adapters.Error) {
	ticket, ok := r.pool.enter(r.ctx)
	c.placed()
	if !ok {
		return reply{}, &adapters.Error{Code: "interrupted"}
	}
	defer r.pool.leave()
	if !r.spend() {
		return reply{}, &adapters.Error{
			Code: report.BudgetExhausted, Message: fmt.Sprintf("the limit of %d calls was reached", r.MaxCalls), Remedy: "raise max-calls",
		}
	}
	ctx, cancel := context.WithTimeout(r.ctx, r.Timeout)
	defer cancel()
	rep, err := c.send(ctx)
	if err == nil {
		if c.keep != nil {
			c.keep(rep)
		}
		r.pool.served()
		r.account(c, rep.usage(), nil)
		return rep, nil
	}
	fault, ok := errors.AsType[*adapters.Error](err)
	if !ok {
		fault = &adapters.Error{Code: "backend_failed"}
	}
	r.account(c, fault.Usage, fault)
	// The run is stopped before this call's place in the pool is free for the next one.
	if fault.Fault == adapters.Fatal {
		r.Stop(fault)
	} else if fault.Fault == adapters.Throttled && !r.pool.throttled(ticket, fault.RetryAfter) {
		r.Stop(diag.Hint(fmt.Errorf("the provider keeps turning calls away: %w", fault), "run it again later, or raise the key's rate limit"))
	}
	return reply{}, fault
}

// spend takes one call from the budget, if it has one left.
func (r *Runner) spend() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.MaxCalls > 0 && r.usage.Calls >= r.MaxCalls {
		return false
	}
	r.usage.Calls++
	return true
}

func (r *Runner) account(c call, used adapters.Usage, fault *adapters.Error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	c.tokens.InputTokens += used.InputTokens
	c.tokens.CachedTokens += used.CachedTokens
	c.tokens.OutputTokens += used.OutputTokens
	if fault == nil {
		r.lost = 0
	} else if fault.Fault == adapters.Throttled {
		r.usage.Calls--
		r.usage.Throttled++
	}
}

// giveUp stops the run when the provider seems to be down, which spares every
// remaining call its retries.
func (r *Runner) giveUp(fault *adapters.Error) {
	hangs := fault.Fault == adapters.TimedOut && r.Policy == verdict.Confirm
	if !hangs && fault.Fault != adapters.Throttled && fault.Fault != adapters.Transient {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.lost++; r.lost >= outage {
		r.Stop(diag.Hint(fmt.Errorf("%d calls in a row failed after their retries: %w", outage, fault), "%s",
			cmp.Or(fault.Remedy, "check the endpoint, and run it again")))
	}
}

// sleep reports whether it waited to the end.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
