package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/diag"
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
func (c *Client) persist(call Call) (res Result) {
	var throttled, transient int
	for {
		if res.Response, res.Err = c.attempt(call); res.Err == nil {
			return res
		}
		if f := res.Err.Fault; call.optional && f != adapters.Throttled && (f != adapters.Transient || transient > 0) {
			return res
		}
		again := res.Err.RetryAfter <= maxWait
		switch res.Err.Fault {
		case adapters.Throttled:
			// The pool does the waiting, for every call.
			throttled++
			again = again && throttled <= throttledRetries
		case adapters.Transient:
			transient++
			again = again && transient <= transientRetries && Sleep(c.ctx, cmp.Or(res.Err.RetryAfter, backoff(transient)))
		case adapters.Invalid, adapters.Declined, adapters.TimedOut:
			if again = c.settings.Policy == config.Confirm && len(res.Reasked) < reasks; again {
				res.Reasked = append(res.Reasked, res.Err)
			}
		default:
			again = false
		}
		if !again {
			if !call.optional {
				c.giveUp(res.Err)
			}
			return res
		}
	}
}

// attempt sends a call once, within the pool, the budget and the timeout.
func (c *Client) attempt(call Call) (Response, *adapters.Error) {
	ticket, ok := c.pool.enter(c.ctx)
	call.placed()
	if !ok {
		return Response{}, &adapters.Error{Code: "interrupted"}
	}
	defer c.pool.leave()
	if !c.spend() {
		return Response{}, &adapters.Error{
			Code: BudgetExhausted, Message: fmt.Sprintf("the limit of %d calls was reached", c.settings.MaxCalls),
			Remedy: "raise max-calls",
		}
	}
	ctx, cancel := context.WithTimeout(c.ctx, min(c.settings.Timeout, cmp.Or(call.model.timeout, c.settings.Timeout)))
	defer cancel()
	rep, err := call.send(ctx)
	if err == nil {
		if call.keep != nil {
			call.keep(rep)
		}
		c.pool.served()
		c.account(call, rep.Usage(), nil)
		return rep, nil
	}
	fault, ok := errors.AsType[*adapters.Error](err)
	if !ok {
		fault = &adapters.Error{Code: "backend_failed"}
	}
	c.account(call, fault.Usage, fault)
	// The run is stopped before this call's place in the pool is free for the next one.
	switch {
	case call.optional:
		// It waits with the others. Where they would stop the run, it only fails for good.
		if fault.Fault == adapters.Throttled && fault.RetryAfter <= maxWait && !c.pool.throttled(ticket, fault.RetryAfter) {
			fault = &adapters.Error{Code: fault.Code}
		}
	case fault.Fault == adapters.Fatal:
		c.Stop(fault)
	case fault.Fault == adapters.Throttled && !c.pool.throttled(ticket, fault.RetryAfter):
		c.Stop(diag.Hint(fmt.Errorf("the provider keeps turning calls away: %w", fault),
			"run it again later, or raise the key's rate limit"))
	}
	return Response{}, fault
}

// spend takes one call from the budget, if it has one left.
func (c *Client) spend() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.settings.MaxCalls > 0 && c.usage.Calls >= c.settings.MaxCalls {
		return false
	}
	c.usage.Calls++
	return true
}

func (c *Client) account(call Call, used adapters.Usage, fault *adapters.Error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	tokens := &c.usage.Answers
	if call.judging {
		tokens = &c.usage.Judge
	}
	tokens.InputTokens += used.InputTokens
	tokens.CachedTokens += used.CachedTokens
	tokens.OutputTokens += used.OutputTokens
	if fault == nil {
		c.lost = 0
	} else if fault.Fault == adapters.Throttled {
		c.usage.Calls--
		c.usage.Throttled++
	}
}

// giveUp stops the run when the provider seems to be down, which spares every
// remaining call its retries.
func (c *Client) giveUp(fault *adapters.Error) {
	hangs := fault.Fault == adapters.TimedOut && c.settings.Policy == config.Confirm
	if !hangs && fault.Fault != adapters.Throttled && fault.Fault != adapters.Transient {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.lost++; c.lost >= outage {
		c.Stop(diag.Hint(fmt.Errorf("%d calls in a row failed after their retries: %w", outage, fault), "%s",
			cmp.Or(fault.Remedy, "check the endpoint, and run it again")))
	}
}

// Sleep reports whether it waited to the end.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
