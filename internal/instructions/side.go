package instructions

import (
	"path"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/repo"
)

// side is one revision as agents see it.
type side struct {
	tree   *repo.Tree
	opts   Options
	parsed documents
	diff   *difference
	// other is the revision that this one is compared with, if any.
	other  *side
	isHead bool

	// These are known from the listing alone.
	files, extras, links []string
	skillDirs            map[string]bool

	// These depend on contents, so each run of a batch finds them anew.
	entries map[slot][]string
	levels  map[slot]*level
	docs    map[string]readResult
	// seen has the files that play a part in some loaded text, and mentioned the documents that one only names.
	seen, mentioned map[string]bool
	// pastLimit has the imports that were not followed, and submodules those that instructions lead into.
	pastLimit, submodules map[string]bool
	// named has, for a directory, the paths that its agents' settings name.
	named    map[string][]string
	readers  map[string][]reader
	problems []problem
}

type readResult struct {
	doc *document
	err error
}

// newSide goes over the listing once, and does no more than compare suffixes for an ordinary file.
func newSide(tree *repo.Tree, opts Options, parsed documents, diff *difference) *side {
	s := &side{tree: tree, opts: opts, parsed: parsed, diff: diff, skillDirs: map[string]bool{}}
	for _, e := range tree.Under(".") {
		if e.Kind == repo.Link && !s.ignored(e.Path) {
			s.links = append(s.links, e.Path)
		}
		switch {
		case e.Kind == repo.Submodule || !s.isInstructions(e.Path) || s.ignored(e.Path):
		case isSkillFile(e.Path):
			s.skillDirs[path.Dir(e.Path)] = true
		default:
			s.files = append(s.files, e.Path)
		}
	}
	for _, pattern := range opts.Extra {
		for _, name := range Glob(tree, pattern) {
			if s.isExtra(pattern, name) {
				s.extras = append(s.extras, name)
			}
		}
	}
	s.extras = sortedSet(s.extras)
	s.reset()
	return s
}

// isInstructions also knows the files of plugins.
func (s *side) isInstructions(name string) bool {
	if !strings.HasSuffix(name, ".md") && !strings.HasSuffix(name, ".toml") {
		return IsInstructions(name)
	}
	_, ok := s.recognise(name)
	return ok || isSkillFile(name)
}

// isExtra reports whether a file that a pattern covers is a target of its own. A pattern
// that covers a skill's directory stands for the skill, not for each file in it.
func (s *side) isExtra(pattern, name string) bool {
	if s.isInstructions(name) && !s.standsApart(name) || s.holdsCases(name) ||
		s.opts.Excluded(name) || Foreign(name) && !Foreign(pattern) {
		return false
	}
	for dir := range ancestors(name) {
		if s.skillDirs[dir] {
			return !Match(pattern, path.Join(dir, skillFile))
		}
	}
	return true
}

// standsApart reports whether a file is a prompt that the settings give cases of its own.
func (s *side) standsApart(name string) bool {
	at, _ := s.recognise(name)
	return at.family == prompt && slices.ContainsFunc(s.opts.Apart, func(p string) bool { return Match(p, name) })
}

// ignored reports whether a file is not instructions whatever it is called. A directory
// that is excluded by default counts after all when a pattern of Extra spells it out.
func (s *side) ignored(name string) bool {
	if s.opts.Excluded(name) || s.inCasesDir(name) {
		return true
	}
	for _, pattern := range s.opts.Extra {
		if (Foreign(pattern) || s.isSample(pattern) || s.isSample(path.Join(pattern, skillFile))) && Match(pattern, name) {
			return false
		}
	}
	return Foreign(name) || s.isInstructions(name) && s.isSample(name)
}

func (s *side) holdsCases(name string) bool {
	return s.inCasesDir(name) || s.opts.IsSuite != nil && s.opts.IsSuite(name)
}

func (s *side) inCasesDir(name string) bool {
	for dir := range ancestors(name) {
		if base := path.Base(dir); base == CasesDir || base == EvalsDir && s.has(path.Join(path.Dir(dir), skillFile)) {
			return true
		}
	}
	return false
}

func (s *side) nearestSkill(name string) (string, bool) {
	for dir := range ancestors(name) {
		if s.isSkill(dir) {
			return dir, true
		}
	}
	return "", false
}

func (s *side) has(name string) bool {
	_, ok := s.tree.Lookup(name)
	return ok
}

func (s *side) reset() {
	s.entries, s.levels, s.readers = map[slot][]string{}, map[slot]*level{}, nil
	s.docs, s.seen, s.problems = map[string]readResult{}, map[string]bool{}, nil
	s.named = map[string][]string{}
	s.mentioned, s.pastLimit, s.submodules = map[string]bool{}, map[string]bool{}, map[string]bool{}
}

// read returns the document at a path that Resolve gave.
func (s *side) read(name string) (*document, error) {
	r, ok := s.docs[name]
	if !ok {
		var text string
		if text, r.err = s.tree.Text(name); r.err == nil {
			r.doc = s.parsed.parse(name, text)
		}
		s.docs[name] = r
	}
	return r.doc, r.err
}

// follow returns the file or directory that name leads to, or "" after noting why there is none.
func (s *side) follow(name string) string {
	resolved, err := s.tree.Resolve(name)
	if s.reachesSubmodule(resolved, err); err != nil && s.has(name) {
		s.noteBrokenLink(name, err)
	}
	return resolved
}

// through lists the files in the directory that a link leads to, by their paths through the link.
func (s *side) through(link string) []string {
	dir := s.follow(link)
	if dir == "" || dir == "." || strings.HasPrefix(link, dir+"/") {
		return nil
	}
	var names []string
	for _, e := range s.tree.Under(dir) {
		names = append(names, link+e.Path[len(dir):])
	}
	return names
}
