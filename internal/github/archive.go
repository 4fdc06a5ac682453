package github

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// pack zips the named files. A cache's archive names itself by its digest, so it is
// packed without times and the same files always give the same bytes.
func pack(dir fs.FS, names []string, withTimes bool) ([]byte, error) {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for _, name := range names {
		if err := packFile(w, dir, name, withTimes); err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return archive.Bytes(), err
}

func packFile(w *zip.Writer, dir fs.FS, name string, withTime bool) error {
	f, err := dir.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	header := &zip.FileHeader{Name: name, Method: zip.Deflate}
	header.SetMode(0o644)
	if withTime {
		header.Modified = info.ModTime()
	}
	member, err := w.CreateHeader(header)
	if err != nil {
		return err
	}
	_, err = io.Copy(member, f)
	return err
}

// unpack writes an archive's files under dir, if they are plain files of at most limit bytes in all.
func unpack(archive []byte, dir string, limit uint64) error {
	r, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		return err
	}
	for _, f := range r.File {
		if !f.Mode().IsRegular() || !fs.ValidPath(f.Name) {
			return fmt.Errorf("%q in the archive is not a plain file", f.Name)
		}
		// The reader fails on a member that is longer than it declares.
		if f.UncompressedSize64 > limit {
			return errors.New("the archive is too large")
		}
		limit -= f.UncompressedSize64
	}
	return os.CopyFS(dir, r)
}
