package cli

import (
	"os"
	"path/filepath"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/model/cache"
)

// openCache returns the cache that the flags choose, or nil. With byDefault that is the
// user's own where no flag says; a home that cannot hold it is only worth a warning.
func (a *app) openCache(o *config.Settings, byDefault bool) (*cache.Store, error) {
	switch {
	case o.NoCache || o.CacheDir == "" && !byDefault:
		return nil, nil
	case o.CacheDir != "":
		return cache.Open(o.CacheDir)
	}
	dir, err := os.UserCacheDir()
	var store *cache.Store
	if err == nil {
		store, err = cache.Open(filepath.Join(dir, "ruletrial"))
	}
	if err != nil {
		a.complain("warning: running without a cache", err)
	}
	return store, nil
}

func (a *app) closeCache(store *cache.Store) {
	if store == nil {
		return
	}
	if err := store.Close(); err != nil {
		a.complain("warning", err)
	}
}
