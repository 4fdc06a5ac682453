package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"sync"

	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/model/cache"
)

// BudgetExhausted is the error of a call that --max-calls or --max-cost had no room for.
const BudgetExhausted = "budget_exhausted"

// What stops a client.
const (
	Interrupted diag.Code = "interrupted"
	CannotGoOn  diag.Code = "cannot_go_on"
)

// Client makes calls until its context ends or a fault stops it.
type Client struct {
	settings    *config.Settings
	parent, ctx context.Context
	stop        context.CancelCauseFunc
	cache       *cache.Store
	flight      singleflight.Group
	// pool has a place for each call in flight, first come first served.
	pool *semaphore.Weighted
	size int
	// Waiting, if set before the first call, is told each time that a call waits for a rate limit.
	Waiting func(Pace)

	mu        sync.Mutex
	bill      bill
	providers map[[2]string]provider
	// lost counts the calls in a row that used up their retries.
	lost int
}

// provider is what a model's provider keeps from call to call: its rate limits and its prompt cache.
type provider struct {
	*pacer
	*warmer
}

func (c *Client) provider(m Model) provider {
	c.mu.Lock()
	defer c.mu.Unlock()
	name := [2]string{m.Endpoint, m.Name}
	if _, ok := c.providers[name]; !ok {
		c.providers[name] = provider{newPacer(), &warmer{texts: map[prefix]*warmth{}}}
	}
	return c.providers[name]
}

// NewClient returns a client that lives as long as ctx, paced for these models. The store may be nil.
func NewClient(ctx context.Context, s *config.Settings, models Pair, store *cache.Store) *Client {
	size := cmp.Or(s.Concurrency, max(1, min(models.Generator.Concurrency, models.Judge.Concurrency,
		models.OldSide().Concurrency)))
	c := &Client{settings: s, parent: ctx, cache: store, pool: semaphore.NewWeighted(int64(size)), size: size,
		providers: map[[2]string]provider{}, bill: bill{priced: models.Generator.Price != nil}}
	c.ctx, c.stop = context.WithCancelCause(ctx)
	return c
}

// Concurrency is the most calls in flight.
func (c *Client) Concurrency() int { return c.size }

// Context ends when the client stops.
func (c *Client) Context() context.Context { return c.ctx }

// Stop ends all calls, now and later. The first cause is kept.
func (c *Client) Stop(cause error) { c.stop(cause) }

// Stopped returns why the client stopped, or nil while it has not.
func (c *Client) Stopped() *diag.Diagnostic {
	cause := context.Cause(c.ctx)
	switch coded, ok := errors.AsType[*diag.Diagnostic](cause); {
	case cause == nil:
		return nil
	case c.parent.Err() != nil:
		return &diag.Diagnostic{Level: diag.Error, Code: Interrupted}
	case ok && coded.Code != "":
		return new(*coded)
	}
	return new(diag.Of(CannotGoOn, cause))
}

// Usage returns what has been spent so far.
func (c *Client) Usage() Usage {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.bill.usage()
}

// Caches reports whether a model's replies are kept. A key cannot cover what a user's own command does,
// so that is cached only on request. The script is free, and its samples are independent only if it sees every call.
func (c *Client) Caches(m Model) bool {
	return c.cache != nil && !m.isScript() && (!m.External || c.settings.CacheDir != "")
}

// Do serves a call from the cache, or makes it and stores the reply. Equal calls that
// are under way together are made once, so that a rerun reads what this run saw.
func (c *Client) Do(call Call) Result {
	if !c.Caches(call.model) {
		return c.persist(call)
	}
	key := cache.NewKey(append([]string{call.model.Identity}, call.identity...)...)
	call.keep = func(r Response) {
		// The cache may hold no key, and a check may come out differently without it.
		if data, err := json.Marshal(r); err == nil && r.Unredacted == "" {
			c.cache.Put(key, data)
		}
	}
	paid := false
	shared, _, _ := c.flight.Do(string(key[:]), func() (any, error) {
		var res Result
		if data, ok := c.cache.Get(key); ok && json.Unmarshal(data, &res.Response) == nil {
			res.Metadata = object(res.Metadata)
			return res, nil
		}
		paid = true
		return c.persist(call), nil
	})
	res := shared.(Result)
	if !paid && res.Err == nil {
		c.mu.Lock()
		c.bill.CacheHits++
		c.mu.Unlock()
	}
	return res
}

// DoAll makes calls side by side, each once the one before has its place in the pool. With one
// call at a time, it makes none after a failure, and returns fewer results. A declined answer is no
// such failure under the confirm policy, which needs to know whether the other text is declined too.
func (c *Client) DoAll(calls []Call) []Result {
	results := make([]Result, len(calls))
	var wg sync.WaitGroup
	defer wg.Wait()
	for i, call := range calls {
		if c.Concurrency() > 1 && i < len(calls)-1 {
			placed := make(chan struct{})
			call.placed = sync.OnceFunc(func() { close(placed) })
			wg.Go(func() {
				results[i] = c.Do(call)
				call.placed()
			})
			<-placed
			continue
		}
		results[i] = c.Do(call)
		err := results[i].Err
		if err != nil && (err.Fault != adapters.Declined || call.judging || c.settings.Policy != config.Confirm) {
			return results[:i+1]
		}
	}
	return results
}
