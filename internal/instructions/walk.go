package instructions

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/repo"
)

// maxImports bounds the files that one slot brings in.
const maxImports = 200

// walk follows imports depth first, as Claude Code does.
type walk struct {
	*side
	level *level
	// depth holds the files that are loaded, with the hops that were left on reaching them.
	depth map[string]int
	stack []string
}

// visit loads a readable file with its imports, and returns the file that holds its text.
func (w *walk) visit(file string, hops int) (holder string) {
	left, loaded := w.depth[file]
	if loaded && left >= hops {
		return file
	}
	w.depth[file] = hops
	doc, _ := w.read(file)
	w.stack = append(w.stack, file)
	defer func() { w.stack = w.stack[:len(w.stack)-1] }()

	imported, digest, stub := w.imports(file, doc, hops)
	if !stub && !loaded {
		w.level.parts = append(w.level.parts, part{file, doc.text, digest})
	}
	holder = file
	for _, next := range imported {
		nextHops := hops - 1
		if _, own, ok := recognise(next); ok && stub {
			nextHops = max(nextHops, own) // an alias loads what the file itself does
		}
		if held := w.visit(next, nextHops); stub && len(imported) == 1 {
			holder = held
		}
	}
	return holder
}

// imports returns the readable files that a document imports. For the digest each is
// named from the root, so that moving the document and adjusting its paths is no change.
func (w *walk) imports(file string, doc *document, hops int) (files []string, digest string, stub bool) {
	if hops == 0 {
		return nil, doc.digest, false
	}
	refs, stub := doc.references()
	var renames []string
	for _, ref := range refs {
		next := w.resolveImport(file, ref)
		if next == "" {
			stub = stub && ref.meantAsFile()
			continue
		}
		if !slices.Contains(files, next) {
			files = append(files, next)
		}
		renames = append(renames, "@"+ref.path, "@"+next)
	}
	if len(renames) == 0 {
		return nil, doc.digest, stub
	}
	return files, digestOf(strings.NewReplacer(renames...).Replace(doc.essence)), stub
}

// resolveImport returns the file to load for a reference, or "" after noting why there is none.
func (w *walk) resolveImport(from string, ref importRef) string {
	name := path.Join(path.Dir(from), ref.path)
	file, err := w.tree.Resolve(name)
	if path.IsAbs(ref.path) || strings.HasPrefix(ref.path, "~/") {
		err = repo.ErrOutside
	}
	switch {
	case err != nil:
		if ref.meantAsFile() && !errors.Is(err, repo.ErrSubmodule) {
			w.noteBrokenImport(from, ref, err)
		}
		return ""
	case !w.has(file):
		return ""
	case slices.Contains(w.stack, file):
		w.noteBrokenImport(from, ref, repo.ErrLoop)
		return ""
	case !slices.Contains(w.level.files, file) && len(w.level.files) > maxImports:
		w.noteTooManyImports(from, ref)
		return ""
	}
	w.level.files = appendNew(w.level.files, file, name)
	if _, err := w.read(file); err != nil {
		w.noteUnreadable(file, err)
		return ""
	}
	return file
}
