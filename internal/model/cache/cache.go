// Package cache keeps the replies that were paid for: a key that covers everything
// behind a reply goes in, and that reply or a miss comes out.
//
// It is a directory of small files, each with a checksum. A file that a crash, a full
// disk or two writers left damaged is a miss, so it needs no lock and no sync.
package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ruletrial/ruletrial/internal/diag"
)

const (
	// maxSize is what Close trims the directory to, with each file counted in whole blocks.
	maxSize   = 256 << 20
	blockSize = 4096
	suffix    = ".reply"
)

// Key identifies one call.
type Key [sha256.Size]byte

// NewKey returns the key of a call that these parts describe.
func NewKey(parts ...string) Key {
	h := sha256.New()
	for _, p := range parts {
		fmt.Fprintf(h, "%d:%s", len(p), p)
	}
	return Key(h.Sum(nil))
}

// Store is a cache directory. It is safe for concurrent use, also by several processes.
type Store struct {
	dir   string
	limit int64

	mu     sync.Mutex
	grew   bool
	failed error
}

// Open returns the cache in dir, and makes that directory, private, if there is none.
func Open(dir string) (*Store, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, diag.Hint(fmt.Errorf("cannot use the cache: %w", err), "choose another --cache-dir, or pass --no-cache")
	}
	return &Store{dir: dir, limit: maxSize}, nil
}

func (s *Store) path(key Key) string {
	return filepath.Join(s.dir, hex.EncodeToString(key[:])+suffix)
}

// header ties a value to its key, so that a file under the wrong name is a miss too.
func header(key Key, value []byte) []byte {
	return fmt.Appendf(nil, "%x\n", NewKey(string(key[:]), string(value)))
}

// Get returns the value stored under key, and marks it as used.
func (s *Store) Get(key Key) ([]byte, bool) {
	data, err := os.ReadFile(s.path(key))
	_, value, _ := bytes.Cut(data, []byte("\n"))
	if err != nil || !bytes.HasPrefix(data, header(key, value)) {
		return nil, false
	}
	// In a read-only cache the entry merely looks older than it is.
	_ = os.Chtimes(s.path(key), time.Time{}, time.Now())
	return value, true
}

// Put stores a value. A failure costs only a later call, so it is kept for Close to tell.
func (s *Store) Put(key Key, value []byte) {
	err := os.WriteFile(s.path(key), append(header(key, value), value...), 0o600)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.grew = true
	if s.failed == nil {
		s.failed = err
	}
}

// Close removes the entries used longest ago until the rest fit the size limit. It
// returns the first failure to store a reply.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.grew {
		s.trim()
	}
	if s.failed != nil {
		return diag.Hint(fmt.Errorf("some replies were not cached, and will be paid for again: %w", s.failed),
			"free some space, or choose another --cache-dir")
	}
	return nil
}

// Files returns the paths of the entries in a cache directory, which may hold other files too.
func Files(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if name, ours := strings.CutSuffix(e.Name(), suffix); ours && len(name) == 2*sha256.Size {
			paths = append(paths, filepath.Join(dir, e.Name()))
		}
	}
	return paths
}

// trim passes over errors: another run may be trimming too.
func (s *Store) trim() {
	var files []os.FileInfo
	for _, path := range Files(s.dir) {
		if info, err := os.Lstat(path); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b os.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var size int64
	for _, f := range files {
		if size += (f.Size() + blockSize - 1) / blockSize * blockSize; size > s.limit {
			_ = os.Remove(filepath.Join(s.dir, f.Name()))
		}
	}
}
