package cache

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"
)

func open(t *testing.T) *Store {
	s, err := Open(filepath.Join(t.TempDir(), "cache"))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestKeysKeepTheirPartsApart(t *testing.T) {
	if NewKey("ab", "c") == NewKey("a", "bc") || NewKey("a") == NewKey("a", "") {
		t.Error("different parts gave one key")
	}
}

func TestADamagedEntryIsAMiss(t *testing.T) {
	s, key := open(t), NewKey("call")
	s.Put(key, []byte("a\nreply"))
	s.Put(NewKey("other"), []byte("another"))
	if got, ok := s.Get(key); !ok || string(got) != "a\nreply" {
		t.Fatalf("got %q, %v", got, ok)
	}
	whole, _ := os.ReadFile(s.path(key))
	other, _ := os.ReadFile(s.path(NewKey("other")))
	damaged := [][]byte{other, append(whole[:len(whole):len(whole)], 'x')}
	for n := range whole {
		damaged = append(damaged, whole[:n])
	}
	for _, data := range damaged {
		if err := os.WriteFile(s.path(key), data, 0o600); err != nil {
			t.Fatal(err)
		}
		if got, ok := s.Get(key); ok {
			t.Errorf("%q was read as %q", data, got)
		}
	}
}

func TestItIsPrivateAndBounded(t *testing.T) {
	s := open(t)
	s.limit = 3 * blockSize
	notOurs := filepath.Join(s.dir, "notes"+suffix)
	if err := os.WriteFile(notOurs, make([]byte, 10*blockSize), 0o600); err != nil {
		t.Fatal(err)
	}
	key := func(i int) Key { return NewKey(fmt.Sprint(i)) }
	for i := range 5 {
		s.Put(key(i), []byte("reply"))
		if err := os.Chtimes(s.path(key(i)), time.Time{}, time.Unix(int64(i), 0)); err != nil {
			t.Fatal(err)
		}
	}
	s.Get(key(0))
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	for i, want := range []bool{true, false, false, true, true} {
		if _, kept := s.Get(key(i)); kept != want {
			t.Errorf("entry %d kept: %v", i, kept)
		}
	}
	for _, path := range []string{s.dir, s.path(key(0)), notOurs} {
		if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is gone or not private: %v", path, err)
		}
	}
}

func TestAFailedWriteIsToldAtTheEnd(t *testing.T) {
	s := open(t)
	if err := os.Remove(s.dir); err != nil {
		t.Fatal(err)
	}
	s.Put(NewKey("call"), []byte("reply"))
	if s.Close() == nil {
		t.Error("no error")
	}
}
