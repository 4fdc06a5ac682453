package model

import (
	"cmp"
	"context"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

// patience is how long a provider may turn away every call before the run stops.
// Rate limits are commonly counted by the minute.
const patience = 75 * time.Second

// pool bounds the calls in flight, first come first served. When the provider throttles,
// all calls wait and the bound is halved; it grows back by one for each poolful served.
type pool struct {
	slots *semaphore.Weighted

	mu sync.Mutex
	// size is the bound that the user set and limit the present one. Of size slots,
	// withheld are kept out of use.
	size, limit, withheld int
	// credit counts the calls served since limit last changed.
	credit int
	// cuts counts the halvings. Calls that were in flight together cause only one.
	cuts int
	// streak counts the cuts since a call was last served, the first of them at since.
	streak        int
	since, resume time.Time
}

func newPool(size int) *pool {
	return &pool{slots: semaphore.NewWeighted(int64(size)), size: size, limit: size}
}

// enter waits for a slot. The ticket is for throttled. It fails only when ctx ends.
func (p *pool) enter(ctx context.Context) (ticket int, ok bool) {
	for p.slots.Acquire(ctx, 1) == nil {
		ticket, awake := p.awaitResume(ctx)
		if !awake {
			p.leave()
			break
		}
		if !p.withhold() {
			return ticket, true
		}
	}
	return 0, false
}

func (p *pool) awaitResume(ctx context.Context) (ticket int, ok bool) {
	for {
		p.mu.Lock()
		ticket, pause := p.cuts, time.Until(p.resume)
		p.mu.Unlock()
		if pause <= 0 || !Sleep(ctx, pause) {
			return ticket, ctx.Err() == nil
		}
	}
}

// withhold takes the caller's slot out of use if the pool is over its limit.
func (p *pool) withhold() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	over := p.size-p.withheld > p.limit
	if over {
		p.withheld++
	}
	return over
}

func (p *pool) leave() { p.slots.Release(1) }

func (p *pool) served() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.streak = 0
	if p.credit++; p.credit < p.limit || p.limit == p.size {
		return
	}
	p.credit, p.limit = 0, p.limit+1
	if p.size-p.withheld < p.limit {
		p.withheld--
		p.slots.Release(1)
	}
}

// throttled slows the pool down, and reports whether the provider is still worth waiting for.
func (p *pool) throttled(ticket int, retryAfter time.Duration) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	if ticket == p.cuts {
		p.cuts, p.credit, p.limit = p.cuts+1, 0, max(1, p.limit/2)
		if p.streak++; p.streak == 1 {
			p.since = now
		}
	}
	if resume := now.Add(cmp.Or(retryAfter, backoff(max(p.streak, 1)))); resume.After(p.resume) {
		p.resume = resume
	}
	return retryAfter <= maxWait && (p.streak < 3 || now.Sub(p.since) < patience)
}
