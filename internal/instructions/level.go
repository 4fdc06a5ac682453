package instructions

import (
	"slices"
	"strings"
)

// level is what one slot loads: its files and all that they import.
type level struct {
	// entries are the paths that an agent opens, and holders the files that have their text.
	entries, holders []string
	parts            []part
	// files are all that were passed on the way: links, stubs and parts.
	files []string
	// digest is equal for two levels that say the same thing.
	digest string
	// unreadable maps a file that an agent opens to the reason that we cannot.
	unreadable map[string]error
}

type part struct{ path, text, digest string }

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
	l.digest = digestOfParts(l.parts)
	for _, name := range l.files {
		s.seen[name] = true
	}
	return l
}

func digestOfParts(parts []part) string {
	var digests []string
	for _, p := range parts {
		digests = appendNew(digests, p.digest)
	}
	return strings.Join(digests, "")
}

// compose joins levels into one text, in which nothing is said twice.
func compose(levels []*level) Text {
	var (
		b     Builder
		parts []part
	)
	for _, l := range levels {
		for _, p := range l.parts {
			if !slices.ContainsFunc(parts, func(earlier part) bool { return earlier.digest == p.digest }) {
				parts = append(parts, p)
				b.heading(p.path)
				b.Add(p.text, Origin{p.path, 1})
			}
		}
	}
	return b.Text()
}
