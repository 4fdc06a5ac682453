package instructions

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/revision"
)

// maxImports bounds the files that one slot brings in.
const maxImports = 200

// level is what one slot loads: its files and all that they import.
type level struct {
	// entries are the paths that an agent opens, and holders the files that have their text.
	entries, holders []string
	parts            []part
	// files are all that were passed on the way: links, stubs and parts.
	files []string
	// essence is equal for two levels that say the same thing.
	essence string
	// unreadable maps a file that an agent opens to the reason that we cannot.
	unreadable map[string]error
}

type part struct{ path, text, essence string }

// present reports whether the slot holds a file, even an empty or unreadable one.
func (l *level) present() bool { return len(l.parts) > 0 || len(l.unreadable) > 0 }

// findEntries sorts the instruction files into their slots.
func (s *side) findEntries() {
	names := slices.Clone(s.files)
	for _, link := range s.links {
		if mayHoldRules(link) {
			names = append(names, s.through(link)...)
		}
	}
	for _, name := range names {
		if at, _, ok := recognise(name); ok && !s.ignored(name) {
			s.entries[at] = append(s.entries[at], name)
		}
	}
	for _, name := range s.extras {
		s.entries[slot{name, extra, name}] = []string{name}
	}
	// Claude Code reads CLAUDE.md before .claude/CLAUDE.md.
	for _, entries := range s.entries {
		slices.SortFunc(entries, func(a, b string) int { return len(a) - len(b) })
	}
}

// level returns what a slot loads. Claude Code and Codex fall back on AGENTS.md where their own file is absent.
func (s *side) level(at slot) *level {
	if l, ok := s.levels[at]; ok {
		return l
	}
	l := s.load(s.entries[at])
	if opened := len(l.files) > len(l.entries); !opened && (at.family == claude || at.family == override) {
		fallback := *s.level(slot{dir: at.dir, family: agents})
		fallback.entries, fallback.files = l.entries, slices.Concat(l.files, fallback.files)
		l = &fallback
	}
	s.levels[at] = l
	return l
}

// chain returns the levels that an agent has loaded before it comes to a slot, from the root down.
func (s *side) chain(at slot) []*level {
	var dirs []string
	switch at.family {
	case extra:
		return nil
	case claudeRule, otherRule:
		dirs = []string{at.dir}
	}
	above := override
	switch at.family {
	case claude, claudeRule:
		above = claude
	case gemini:
		above = gemini
	}
	var levels []*level
	for _, dir := range slices.Backward(slices.AppendSeq(dirs, ancestors(at.dir))) {
		levels = append(levels, s.level(slot{dir: dir, family: above}))
	}
	return levels
}

func (s *side) load(entries []string) *level {
	l := &level{entries: entries, files: slices.Clone(entries), unreadable: map[string]error{}}
	w := walk{side: s, level: l, depth: map[string]int{}}
	for _, entry := range entries {
		file := s.follow(entry)
		if !s.has(file) {
			continue
		}
		l.files = append(l.files, file)
		if _, err := s.read(file); err != nil {
			l.unreadable[file] = err
			l.holders = append(l.holders, file)
			continue
		}
		_, hops, _ := recognise(entry)
		_, ownHops, _ := recognise(file)
		l.holders = append(l.holders, w.visit(file, max(hops, ownHops)))
		s.checkRule(entry, file)
	}
	l.essence = essenceOf(l.parts)
	for _, name := range l.files {
		s.seen[name] = true
	}
	return l
}

func essenceOf(parts []part) string {
	var essences []string
	for _, p := range parts {
		essences = appendNew(essences, p.essence)
	}
	return strings.Join(essences, "\x00")
}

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

	imported, essence, stub := w.imports(file, doc, hops)
	if !stub && !loaded {
		w.level.parts = append(w.level.parts, part{file, doc.text, essence})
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

// imports returns the readable files that a document imports. In the essence each is
// named from the root, so that moving the document and adjusting its paths is no change.
func (w *walk) imports(file string, doc *document, hops int) (files []string, essence string, stub bool) {
	if hops == 0 {
		return nil, doc.essence, false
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
		return nil, doc.essence, stub
	}
	return files, strings.NewReplacer(renames...).Replace(doc.essence), stub
}

// resolveImport returns the file to load for a reference, or "" after noting why there is none.
func (w *walk) resolveImport(from string, ref importRef) string {
	name := path.Join(path.Dir(from), ref.path)
	file, err := w.tree.Resolve(name)
	if path.IsAbs(ref.path) || strings.HasPrefix(ref.path, "~/") {
		err = revision.ErrOutside
	}
	switch {
	case err != nil:
		if ref.meantAsFile() && !errors.Is(err, revision.ErrSubmodule) {
			w.noteBrokenImport(from, ref, err)
		}
		return ""
	case !w.has(file):
		return ""
	case slices.Contains(w.stack, file):
		w.noteBrokenImport(from, ref, revision.ErrLoop)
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

// compose joins levels into one text, in which nothing is said twice.
func compose(levels []*level) Text {
	var (
		b     Builder
		parts []part
	)
	for _, l := range levels {
		for _, p := range l.parts {
			if !slices.ContainsFunc(parts, func(earlier part) bool { return earlier.essence == p.essence }) {
				parts = append(parts, p)
				b.heading(p.path)
				b.Add(p.text, Origin{p.path, 1})
			}
		}
	}
	return b.Text()
}
