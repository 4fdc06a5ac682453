package gitrev

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/document/textfile"
	"github.com/ruletrial/ruletrial/internal/repo"
)

// source reads entries that have an id from the object store, and others from the work tree.
type source struct{ repo *Repo }

// request is an entry and the place for its content.
type request struct {
	repo.Entry
	blob *repo.Blob
}

func (s source) Read(ctx context.Context, entries []repo.Entry) (blobs []repo.Blob, err error) {
	blobs = make([]repo.Blob, len(entries))
	var stored []request
	for i, e := range entries {
		if e.ID != "" {
			stored = append(stored, request{e, &blobs[i]})
		} else if blobs[i], err = s.readLocal(filepath.FromSlash(e.Path)); err != nil {
			return nil, err
		}
	}
	for len(stored) > 0 {
		if stored, err = s.readStored(ctx, stored); err != nil {
			return nil, err
		}
	}
	return blobs, nil
}

func (s source) readLocal(name string) (repo.Blob, error) {
	root, err := os.OpenRoot(s.repo.Root)
	if err != nil {
		return repo.Blob{}, err
	}
	defer root.Close()
	info, err := root.Lstat(name)
	switch {
	case err != nil:
		return repo.Blob{}, err
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := root.Readlink(name)
		return repo.Blob{Data: []byte(filepath.ToSlash(target))}, err
	case !info.Mode().IsRegular():
		return repo.Blob{}, fmt.Errorf("%s: not a regular file", name)
	case info.Size() > textfile.MaxSize:
		return repo.Blob{TooLarge: true}, nil
	}
	data, err := root.ReadFile(name)
	return repo.Blob{Data: data}, err
}

// readStored serves requests from one git process and returns those that are left.
// It stops at an object that is too large, because git could only be waited for, not skipped ahead.
func (s source) readStored(ctx context.Context, requests []request) (left []request, err error) {
	var ids, stderr strings.Builder
	for _, r := range requests {
		ids.WriteString(r.ID + "\n")
	}
	processCtx, stop := context.WithCancel(ctx)
	defer stop()
	cmd := s.repo.command(processCtx, &stderr, "cat-file", "--batch")
	cmd.Stdin = strings.NewReader(ids.String())
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	left, err = readObjects(bufio.NewReader(stdout), requests)
	stop()
	_ = cmd.Wait() // its status says only that it was stopped
	if err != nil {
		return nil, diag.Hint(failure(ctx, "cat-file", stderr.String(), err),
			"run `git fsck`; a partial clone needs its remote to be reachable")
	}
	return left, nil
}

func readObjects(out *bufio.Reader, requests []request) (left []request, err error) {
	for i, r := range requests {
		header, err := out.ReadString('\n')
		if err != nil {
			return nil, fmt.Errorf("%s: %w", r.Path, err)
		}
		var size uint64
		if _, err := fmt.Sscanf(header, r.ID+" blob %d\n", &size); err != nil {
			return nil, fmt.Errorf("%s: object %s", r.Path, strings.TrimSpace(header))
		}
		if size > textfile.MaxSize {
			r.blob.TooLarge = true
			return requests[i+1:], nil
		}
		data := make([]byte, size+1) // a line feed follows each object
		if _, err := io.ReadFull(out, data); err != nil {
			return nil, fmt.Errorf("%s: %w", r.Path, err)
		}
		r.blob.Data = data[:size]
	}
	return nil, nil
}
