// Package patch carries an edit to instructions out: new texts go in, and a patch that `git apply` takes,
// the revision that it makes, or the changed files come out. What the edit leaves alone stays byte for byte.
package patch

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/document/textfile"
	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/repo"
)

// File is a file's bytes before and after an edit. Its path is from the root, and leads through no link.
type File struct {
	Path     string
	Old, New []byte
	// Was and Is are both Plain for an edit to a file's text, whatever its mode.
	Was, Is Form
}

// Form is what stands at a path.
type Form string

// The forms. A link's bytes are its target.
const (
	Plain      Form = ""
	Executable Form = "executable"
	Link       Form = "link"
	Absent     Form = "absent"
)

// kinds has the entry of each form but Absent.
var kinds = map[Form]repo.Kind{Plain: repo.File, Executable: repo.Executable, Link: repo.Link}

// InPlace reports whether only the file's text changes.
func (f File) InPlace() bool { return f.Was == Plain && f.Is == Plain }

// Restore makes a path of a revision what it is in an earlier one. That may create or delete a file or a link.
func Restore(ctx context.Context, tree, earlier *repo.Tree, name string) (f File, err error) {
	f.Path = name
	if f.Was, f.Old, err = lookAt(ctx, tree, name); err == nil {
		f.Is, f.New, err = lookAt(ctx, earlier, name)
	}
	return f, err
}

func lookAt(ctx context.Context, tree *repo.Tree, name string) (Form, []byte, error) {
	e, listed := tree.Lookup(name)
	for form, kind := range kinds {
		if !listed || e.Kind != kind {
			continue
		}
		blobs, err := tree.Fetch(ctx, []repo.Entry{e})
		if err != nil {
			return form, nil, err
		} else if blobs[0].TooLarge {
			return form, nil, fmt.Errorf("%s is too large to patch", name)
		}
		return form, blobs[0].Data, nil
	}
	return Absent, nil, nil
}

// Patch is an edit to some files.
type Patch []File

// Edit gives a file of a revision a new text, which has LF line ends. It keeps the file's encoding and line ends.
func Edit(tree *repo.Tree, name, text string) (f File, err error) {
	if f.Path, err = tree.Resolve(name); err != nil {
		return f, fmt.Errorf("%s: %w", name, err)
	}
	if f.Old, err = fs.ReadFile(tree, f.Path); err != nil {
		return f, err
	}
	f.New, err = saveAs(name, f.Old, text)
	return f, err
}

// To returns the patch that gives some files, by path, new texts.
func To(tree *repo.Tree, texts map[string]string) (p Patch, err error) {
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		f, err := Edit(tree, name, texts[name])
		if err != nil {
			return nil, err
		}
		p = append(p, f)
	}
	return p, nil
}

// saveAs returns a text in the encoding and with the line ends of a file's bytes.
func saveAs(name string, data []byte, text string) ([]byte, error) {
	old, err := textfile.Decode(name, data)
	if err != nil {
		return nil, err
	}
	code := encodingOf(data)
	saved, _ := code.NewDecoder().Bytes(data)
	if again, _ := code.NewEncoder().Bytes(saved); !bytes.Equal(again, data) {
		return nil, diag.Hint(fmt.Errorf("%s: not valid in its own encoding", name), "save the file as UTF-8")
	}
	return code.NewEncoder().Bytes([]byte(withLineEnds(string(saved), old, text)))
}

// Texts returns the file's text before and after, with LF line ends.
func (f File) Texts() (old, new string) {
	// Edit has decoded the one and encoded the other.
	old, _ = textfile.Decode(f.Path, f.Old)
	new, _ = textfile.Decode(f.Path, f.New)
	return old, new
}

func encodingOf(data []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case bytes.HasPrefix(data, []byte("\xef\xbb\xbf")):
		return unicode.UTF8BOM
	}
	return encoding.Nop
}

var lineEnd = regexp.MustCompile(`\r\n|\r|\n`)

// withLineEnds returns the new text with each line that stays as it was saved. Others end as the first did.
func withLineEnds(saved, old, new string) string {
	ends := lineEnd.FindAllString(saved, -1)
	first := append(ends, "\n")[0]
	var b strings.Builder
	offset := 0
	keep := func(upTo int) {
		for line := range strings.Lines(old[offset:upTo]) {
			if text, ended := strings.CutSuffix(line, "\n"); ended {
				line, ends = text+ends[0], ends[1:]
			}
			b.WriteString(line)
		}
	}
	for _, e := range instructions.Edits(old, new) {
		keep(e.Start)
		b.WriteString(strings.ReplaceAll(e.New, "\n", first))
		offset, ends = e.End, ends[strings.Count(old[e.Start:e.End], "\n"):]
	}
	keep(len(old))
	return b.String()
}

// Revision returns a revision with the patch applied. It writes nothing.
func (p Patch) Revision(ctx context.Context, tree *repo.Tree) *repo.Tree {
	src := &patched{tree: tree, files: map[string][]byte{}}
	var entries []repo.Entry
	for _, f := range p {
		e := repo.Entry{Path: f.Path, Kind: kinds[f.Is], Size: int64(len(f.New))}
		if was, _ := tree.Lookup(f.Path); f.InPlace() {
			e.Kind = was.Kind
		}
		if src.files[f.Path] = f.New; f.Is != Absent {
			entries = append(entries, e)
		}
	}
	for _, e := range tree.Under(".") {
		if _, edited := src.files[e.Path]; !edited {
			entries = append(entries, e)
		}
	}
	return repo.New(ctx, tree.Commit(), entries, src)
}

// patched is the source of a revision in which some files have other contents.
type patched struct {
	tree  *repo.Tree
	files map[string][]byte
}

func (s *patched) Read(ctx context.Context, entries []repo.Entry) (blobs []repo.Blob, err error) {
	edited := func(e repo.Entry) bool { _, ok := s.files[e.Path]; return ok }
	var fetched []repo.Blob
	if others := slices.DeleteFunc(slices.Clone(entries), edited); len(others) > 0 {
		if fetched, err = s.tree.Fetch(ctx, others); err != nil {
			return nil, err
		}
	}
	for _, e := range entries {
		if edited(e) {
			blobs = append(blobs, repo.Blob{Data: s.files[e.Path]})
		} else {
			blobs, fetched = append(blobs, fetched[0]), fetched[1:]
		}
	}
	return blobs, nil
}
