package transcript

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"os"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ruletrial/ruletrial/internal/transcript/records"
)

// largestWindow is the most memory that a zstd stream may ask for. Levels up to 19 need 8 MB.
const largestWindow = 16 << 20

var (
	errNoTranscript = errors.New("no transcript")
	errDatabase     = errors.New("a database")
)

// scan calls each with the records of a regular file, which may be compressed, until each returns false.
func scan(ctx context.Context, name string, each func(records.Record) bool) error {
	f, err := os.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	file := bufio.NewReader(f)
	var content io.Reader = file
	switch start, _ := file.Peek(16); {
	case bytes.HasPrefix(start, []byte("SQLite format 3")):
		return errDatabase
	case bytes.HasPrefix(start, []byte("\x28\xb5\x2f\xfd")):
		z, err := zstd.NewReader(file, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(largestWindow))
		if err != nil {
			return err
		}
		defer z.Close()
		content = z
	}
	text := bufio.NewReader(transform.NewReader(stoppable{ctx, content}, unicode.BOMOverride(transform.Nop)))
	if start, err := text.Peek(512); len(start) == 0 && err != io.EOF {
		return err
	} else if bytes.IndexByte(start, 0) >= 0 {
		return errNoTranscript
	}
	return records.Scan(text, each)
}

// stoppable is a reader that ends with its context, even in the middle of a line.
type stoppable struct {
	ctx context.Context
	io.Reader
}

func (s stoppable) Read(p []byte) (int, error) {
	if err := s.ctx.Err(); err != nil {
		return 0, err
	}
	return s.Reader.Read(p)
}
