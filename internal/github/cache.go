package github

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"strings"
)

// cacheLimit bounds a restored cache, packed and unpacked.
const cacheLimit = 512 << 20

// Cache is a directory that is kept between runs. The service never changes an entry, so
// each state of the directory is a new one, and a run starts from the newest in its series.
type Cache struct {
	results *Results
	dir     string
	prefix  string
	// restored is the key of the entry that dir started from, or "".
	restored string
}

// Cache returns the series with a name, which may be any text, kept in dir.
func (r *Results) Cache(series, dir string) *Cache {
	return &Cache{results: r, dir: dir, prefix: fmt.Sprintf("ruletrial-%.8x-", sha256.Sum256([]byte(series)))}
}

// cacheEntry names an entry to the service.
type cacheEntry struct {
	Key string `json:"key"`
	// Version keeps entries apart that have the same key and another format.
	Version string `json:"version"`
}

func entryAt(key string) cacheEntry {
	return cacheEntry{key, fmt.Sprintf("%x", sha256.Sum256([]byte("ruletrial zip 1")))}
}

// Restore fills the directory, which must be empty. It is no error if there is no entry.
func (c *Cache) Restore(ctx context.Context) error {
	reply, err := c.results.call(ctx, "CacheService/GetCacheEntryDownloadURL", struct {
		cacheEntry
		RestoreKeys []string `json:"restore_keys"`
	}{entryAt(c.prefix), []string{c.prefix}})
	if err != nil || !reply.OK || !strings.HasPrefix(reply.MatchedKey, c.prefix) {
		return err
	}
	archive, err := c.results.get(ctx, reply.SignedDownloadURL, cacheLimit)
	if err != nil {
		return err
	}
	c.restored = reply.MatchedKey
	return unpack(archive, c.dir, cacheLimit)
}

// Save stores the directory, unless it is empty or as it was restored.
func (c *Cache) Save(ctx context.Context) error {
	names, err := plainFiles(os.DirFS(c.dir))
	if err != nil || len(names) == 0 {
		return err
	}
	archive, err := pack(os.DirFS(c.dir), names, false)
	if err != nil {
		return err
	}
	entry := entryAt(fmt.Sprintf("%s%.16x", c.prefix, sha256.Sum256(archive)))
	if entry.Key == c.restored {
		return nil
	}
	reply, err := c.results.change(ctx, "CacheService/CreateCacheEntry", entry)
	if isConflict(err) {
		return nil // Another run has stored the same content.
	}
	if err != nil {
		return err
	}
	if err := c.results.put(ctx, reply.SignedUploadURL, archive); err != nil {
		return err
	}
	_, err = c.results.change(ctx, "CacheService/FinalizeCacheEntryUpload", struct {
		cacheEntry
		Size int `json:"size_bytes,string"`
	}{entry, len(archive)})
	return err
}

func plainFiles(dir fs.FS) (names []string, err error) {
	err = fs.WalkDir(dir, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			names = append(names, name)
		}
		return err
	})
	return names, err
}
