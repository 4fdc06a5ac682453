package github

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TestUnpackTakesOnlyPlainFilesWithinTheLimit(t *testing.T) {
	for name, tc := range map[string]struct {
		path  string
		mode  fs.FileMode
		limit uint64
	}{
		"path that leaves the directory": {"../out", 0o644, 100},
		"absolute path":                  {"/out", 0o644, 100},
		"link":                           {"link", fs.ModeSymlink | 0o777, 100},
		"too large":                      {"file", 0o644, 3},
	} {
		var archive bytes.Buffer
		w, header := zip.NewWriter(&archive), &zip.FileHeader{Name: tc.path}
		header.SetMode(tc.mode)
		member, _ := w.CreateHeader(header)
		_, _ = member.Write([]byte("data"))
		w.Close()

		parent := t.TempDir()
		err := unpack(archive.Bytes(), filepath.Join(parent, "cache"), tc.limit)
		if written, _ := os.ReadDir(parent); err == nil || len(written) > 0 {
			t.Errorf("%s: got %v and wrote %v", name, err, written)
		}
	}
}
