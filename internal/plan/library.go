package plan

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/repo"
	"github.com/ruletrial/ruletrial/internal/suite"
)

// library is the suites of one revision.
type library struct {
	tree    *repo.Tree
	targets []config.Target

	// These come from the listing, when first needed.
	scanned bool
	places  []place
	// links holds each link that stands where a directory of suites would.
	links []string
	// skills holds the directories of the skills, by their last names.
	skills map[string][]string

	memo memo
}

// memo is what has been made of files' contents. It holds for one run of a batch.
type memo struct {
	read   map[readKey]loaded
	owners map[string]suite.Owners
	named  map[string][]place
	own    *ownShelves
	apart  *apartShelves
	// called holds the directories of the skills, by the names in their front matter.
	called map[string][]string
}

// forget must start each run of a batch, since a file that was not yet fetched has looked empty.
func (lib *library) forget() {
	lib.memo = memo{read: map[readKey]loaded{}, owners: map[string]suite.Owners{}, named: map[string][]place{}}
}

type readKey struct {
	path, inputVar  string
	named, mustTell bool
	// target is empty for a suite that reads the same for every target.
	target string
}

// loaded is a place, and what reading it gave.
type loaded struct {
	place
	suite.Suite
	err error
}

// broken reports whether the file is meant as a suite and is not one.
func (l loaded) broken() bool {
	return l.err != nil && (l.certainty == certain || l.certainty == likely && !errors.Is(l.err, suite.ErrNotSuite))
}

// onlyForSkills reports whether the file is in a format that nothing but skills is tested in.
func (l loaded) onlyForSkills() bool {
	return len(l.Steps) > 0 || l.err == nil && slices.Contains([]suite.Format{suite.TriggerSet, suite.Vally, suite.Waza,
		suite.SkillValidator, suite.Expects}, l.Format)
}

// takesAnswers reports whether a person would add a case for an answer to this file.
func (l loaded) takesAnswers() bool {
	return l.err == nil &&
		!slices.Contains([]suite.Format{suite.TriggerSet, suite.Fixtures, suite.Unknown, suite.Pydantic}, l.Format)
}

// index returns every place that the listing shows. Links are followed anew each time, since they
// dangle until a batch has fetched them.
func (lib *library) index() []place {
	lib.scan()
	places := slices.Clip(lib.places)
	for _, link := range lib.links {
		places = append(places, lib.through(link)...)
	}
	return places
}

func (lib *library) scan() {
	if lib.scanned {
		return
	}
	lib.scanned = true
	lib.skillDirs()
	for _, e := range lib.tree.Under(".") {
		if linksToSuites(lib.tree, e) {
			lib.links = append(lib.links, e.Path)
		}
		if p, ok := lib.locate(e.Path); ok && !slices.Contains(lib.places[max(0, len(lib.places)-1):], p) {
			lib.places = append(lib.places, p)
		}
	}
}

func (lib *library) skillDirs() map[string][]string {
	if lib.skills != nil {
		return lib.skills
	}
	lib.skills = map[string][]string{}
	for _, e := range lib.tree.Under(".") {
		if path.Base(e.Path) == "SKILL.md" && e.Kind != repo.Link && !instructions.Foreign(e.Path) &&
			!inOwnEvals(lib.tree, e.Path) {
			dir := path.Dir(e.Path)
			lib.skills[path.Base(dir)] = append(lib.skills[path.Base(dir)], dir)
		}
	}
	return lib.skills
}

// under returns the same revision with other settings.
func (lib *library) under(targets []config.Target) *library {
	lib.scan()
	other := *lib
	other.targets = targets
	other.forget()
	return &other
}

// inOwnEvals reports whether a file lies in some skill's evals directory, as a mock of a skill does.
func inOwnEvals(tree *repo.Tree, name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if path.Base(dir) == instructions.EvalsDir && isSkillDir(tree, path.Dir(dir)) {
			return true
		}
	}
	return false
}

// suitesFor loads the suites of a target, those in its usual place first. Asking for many
// targets in one run of a batch sorts the places once, and parses a shared suite once.
func (lib *library) suitesFor(c instructions.Change) []loaded {
	places := slices.Concat(lib.ownPlaces(c), lib.placesApart(c))
	slices.SortStableFunc(places, func(a, b place) int {
		return cmp.Or(int(a.home-b.home), int(b.certainty-a.certainty), cmp.Compare(a.path, b.path))
	})
	opts := suite.Options{UnderTest: slices.Concat(c.Names, c.ChangedFiles)}
	if c.Skill != nil {
		opts.SkillDir = c.Dirs[max(0, slices.IndexFunc(c.Dirs, func(dir string) bool { return isSkillDir(lib.tree, dir) }))]
	}
	for _, t := range lib.targets {
		if covers(t.Path, c.Names) {
			opts.InputVar = cmp.Or(t.InputVar, opts.InputVar)
			for _, pattern := range t.Cases {
				places = append(places, lib.named(pattern)...)
			}
		}
	}
	suites := lib.loadAll(places, opts)
	for i, l := range suites {
		if l.home == elsewhere && !l.named {
			suites[i].Cases = lib.casesAbout(l, skillNames(c))
		}
	}
	return suites
}

func covers(pattern string, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return instructions.Match(pattern, name) })
}

// skillNames returns what a skill is called in either revision, the head's name first.
func skillNames(c instructions.Change) []string {
	var names []string
	for _, name := range []string{c.Skill.New.Name, c.Skill.Old.Name, path.Base(c.Skill.New.Dir),
		path.Base(c.Skill.Old.Dir)} {
		if name != "" && name != "." && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// named returns the places that a glob of cases in the settings covers.
func (lib *library) named(pattern string) []place {
	if _, ok := lib.tree.Lookup(pattern); ok {
		return []place{{path: pattern, home: configured, certainty: certain, named: true}}
	}
	places, known := lib.memo.named[pattern]
	if known {
		return places
	}
	for _, name := range instructions.Glob(lib.tree, pattern) {
		p, ok := lib.locate(name)
		switch {
		case ok && p.home == asStep:
			places = append(places, p)
		case suite.IsSuiteName(name) && (!instructions.Foreign(name) || instructions.Foreign(pattern)):
			places = append(places, place{path: name, home: configured, certainty: likely, named: true})
		}
	}
	lib.memo.named[pattern] = places
	return places
}

// loadAll loads each place once, and leaves out the files that another suite takes in.
func (lib *library) loadAll(places []place, opts suite.Options) []loaded {
	var all []loaded
	for _, p := range merged(places) {
		all = append(all, lib.load(p, opts))
	}
	return withoutIncluded(all)
}

// merged keeps the first of the places with one path, with all that the others say of it.
func merged(places []place) []place {
	var all []place
	at := map[string]int{}
	for _, p := range places {
		i, seen := at[p.path]
		if !seen {
			at[p.path], all = len(all), append(all, p)
			continue
		}
		all[i].certainty, all[i].named = max(all[i].certainty, p.certainty), all[i].named || p.named
	}
	return all
}

func withoutIncluded(all []loaded) []loaded {
	included := map[string]bool{}
	for _, l := range all {
		// Of two suites that attach each other, the first stays.
		if !included[l.path] || l.certainty == certain {
			for _, name := range l.Includes {
				included[name] = true
			}
		}
	}
	return slices.DeleteFunc(all, func(l loaded) bool { return included[l.path] && l.certainty != certain })
}

func (lib *library) load(p place, opts suite.Options) loaded {
	opts.Named = p.named
	shared := readKey{path: p.path, inputVar: opts.InputVar, named: p.named, mustTell: p.mustTell()}
	own := shared
	own.target = opts.SkillDir + "\x00" + strings.Join(opts.UnderTest, "\x00")
	l, ok := lib.memo.read[shared]
	if !ok {
		l, ok = lib.memo.read[own]
	}
	if !ok {
		l.Suite, l.err = lib.read(p, opts)
		if l.PerTarget || l.err != nil && !errors.Is(l.err, suite.ErrNotSuite) {
			shared = own
		}
		lib.memo.read[shared] = l
	}
	l.place = p
	return l
}

// mustTell reports whether a file that is no suite is accounted for, where no fault is reported for that.
func (p place) mustTell() bool {
	return p.direct && p.certainty < certain && (p.home != inCasesDir || p.certainty < likely)
}

func (lib *library) read(p place, opts suite.Options) (s suite.Suite, err error) {
	prose := p.certainty == stray && !suite.IsSuiteName(p.path)
	if prose {
		s, err = suite.Skim(lib.tree, p.path)
	} else {
		s, err = suite.Load(lib.tree, p.path, opts)
	}
	if p.mustTell() && err != nil && (prose || errors.Is(err, suite.ErrNotSuite) && countsOf(err) == nil) {
		return suite.Account(lib.tree, p.path)
	}
	return s, err
}

func (lib *library) allSkillDirs() []string {
	lib.scan()
	return slices.Concat(slices.Collect(maps.Values(lib.skills))...)
}
