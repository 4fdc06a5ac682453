//go:build unix

package transcript_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/ruletrial/ruletrial/internal/transcript"
)

func TestPipesAndLinksHangNothingAndLeadNowhere(t *testing.T) {
	dir := folder(t, map[string]string{"s.jsonl": sample(t, "claude.jsonl")})
	outside := file(t, strings.ReplaceAll(sample(t, "codex.jsonl"), "pnpm", "yarn"))
	must(t, syscall.Mkfifo(filepath.Join(dir, "pipe.jsonl"), 0o600))
	for name, target := range map[string]string{"loop.jsonl": "loop.jsonl", "here": ".", "device.jsonl": os.DevNull,
		"outside.jsonl": outside, "outside": filepath.Dir(outside)} {
		must(t, os.Symlink(target, filepath.Join(dir, name)))
	}
	// A link that is named is followed.
	got := read(t, filepath.Join(dir, "here"))
	if wantSample(t, got, transcript.ClaudeCode); got.Counts.Conversations != 1 || got.Counts.Skipped != 6 {
		t.Errorf("got %+v", got.Counts)
	}
	for name, want := range map[string]string{
		"pipe.jsonl": "a pipe or a device", "device.jsonl": "a pipe or a device", "loop.jsonl": "symbolic links",
	} {
		if _, err := transcript.Read(t.Context(), filepath.Join(dir, name), options()); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
