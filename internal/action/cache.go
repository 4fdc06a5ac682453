package action

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/ruletrial/ruletrial/internal/github"
	"github.com/ruletrial/ruletrial/internal/model/cache"
)

// cachePatience bounds a restore and a save, which only spare calls.
const cachePatience = time.Minute

// replies is the run's cache: the user's own directory, else a fresh one that GitHub's cache
// service fills and keeps. Never the workspace, where a pull request could plant its verdict.
type replies struct {
	step  *step
	store *cache.Store
	// scratch and remote are set where the service is used.
	scratch string
	remote  *github.Cache
}

// open returns nil where there is no cache to be had. The service's failures are only logged.
func (r *replies) open(ctx context.Context) (_ *cache.Store, err error) {
	s := r.step
	switch settings := s.in.settings; {
	case settings.NoCache:
	case settings.CacheDir != "":
		dir, _, _ := s.flow.inWorkspace(settings.CacheDir)
		r.store, err = cache.Open(dir)
	default:
		if err := r.restore(ctx); err != nil {
			s.log.logf("The cache was not restored, so earlier calls are paid for again: %v.", err)
		}
	}
	return r.store, err
}

func (r *replies) restore(ctx context.Context) error {
	results, err := r.step.flow.results()
	if err != nil {
		return err
	}
	if r.scratch, err = os.MkdirTemp("", "ruletrial-cache"); err != nil {
		return err
	}
	if r.store, err = cache.Open(r.scratch); err != nil {
		return err
	}
	r.remote = results.Cache(r.series(), r.scratch)
	if mode := r.mode(); mode == "none" || mode == "write-only" {
		return fmt.Errorf("the job's cache mode is %s", mode)
	}
	ctx, cancel := context.WithTimeout(ctx, cachePatience)
	defer cancel()
	return r.remote.Restore(ctx)
}

// series names the runs that continue each other. GitHub keeps branches apart by itself,
// but files a dispatch and a pull_request_target run under the default branch.
func (r *replies) series() string {
	s, pull := r.step, 0
	if s.pull != nil {
		pull = s.pull.Number
	}
	return fmt.Sprintf("%q %q %q %d", s.flow.env.Get("GITHUB_JOB"), s.in.leg(), s.in.settings.Generator.Model, pull)
}

func (r *replies) mode() string { return r.step.flow.env.Get("ACTIONS_CACHE_MODE") }

func (r *replies) discard() {
	if r.scratch != "" {
		_ = os.RemoveAll(r.scratch)
	}
}

// save keeps the replies so far for later runs. The store can still be used.
func (r *replies) save(ctx context.Context) {
	if r.store != nil {
		r.step.log.warn(r.store.Close())
	}
	if r.remote == nil || r.mode() == "none" {
		return
	}
	if r.mode() == "read" {
		r.step.log.logf("GitHub lets this job only read its cache, so the next run pays again for this one's calls, " +
			"and its verdict may differ.")
		return
	}
	ctx, cancel := context.WithTimeout(ctx, cachePatience)
	defer cancel()
	if err := r.remote.Save(ctx); err != nil {
		r.step.log.logf("The cache was not saved, so the next run pays again: %v.", err)
	}
}
