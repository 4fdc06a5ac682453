package report

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/ruletrial/ruletrial/internal/diag"
)

// Encode writes v as indented JSON that is also safe to print to a terminal. It streams,
// which encoding/json does not: that would hold a large report in memory three times.
func Encode[T any](w io.Writer, v T) error {
	options := json.JoinOptions(jsonv1.DefaultOptionsV1(), jsontext.EscapeForHTML(false), jsontext.WithIndent("  "))
	return json.MarshalEncode(jsontext.NewEncoder(withoutC1{w}, options), v)
}

// withoutC1 escapes the C1 controls, which JSON lets through and a terminal obeys. In UTF-8 they are
// C2 80 to C2 9F. The encoder writes whole tokens, so no character is split between two writes.
type withoutC1 struct{ io.Writer }

func (w withoutC1) Write(p []byte) (int, error) {
	data := p
	for c := byte(0x80); c <= 0x9f && bytes.IndexByte(data, 0xc2) >= 0; c++ {
		if control := []byte{0xc2, c}; bytes.Contains(data, control) {
			data = bytes.ReplaceAll(data, control, fmt.Appendf(nil, `\u%04x`, c))
		}
	}
	_, err := w.Writer.Write(data)
	return len(p), err
}

// Replace puts a file in place atomically, so that it is whole at every moment.
func Replace(path string, perm fs.FileMode, write func(io.Writer) error) error {
	f, err := os.CreateTemp(filepath.Dir(path), ".ruletrial-")
	if err != nil {
		return Unwritable(path, err)
	}
	defer os.Remove(f.Name())
	w := bufio.NewWriterSize(f, 1<<16)
	if err = cmp.Or(write(w), w.Flush(), f.Chmod(perm), f.Sync(), f.Close()); err == nil {
		err = os.Rename(f.Name(), path)
	}
	return Unwritable(path, err)
}

// Claim makes a file for a comparison, and the folders above it. It never overwrites anything.
func Claim(path string, c *Comparison) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return Unwritable(path, err)
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return diag.Hint(Unwritable(path, err), "a report is never overwritten: choose another --out, or move that file")
	} else if err != nil {
		return Unwritable(path, err)
	}
	if err = cmp.Or(Encode(f, c), f.Close()); err != nil {
		// Half a report would only stand in the way of the next try.
		_ = os.Remove(path)
	}
	return Unwritable(path, err)
}

// Unwritable explains a failure to keep a report, or returns nil for a nil err.
func Unwritable(path string, err error) error {
	remedy := "choose a place for the report that you may write to"
	if err == nil {
		return nil
	} else if errors.Is(err, syscall.ENOSPC) {
		remedy = "free some space on that disk, or put the report on another"
	}
	// The error's own path may be that of a temporary file.
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return diag.Hint(fmt.Errorf("cannot write the report to %s: %w", path, err), "%s", remedy)
}
