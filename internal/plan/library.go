package plan

import (
	"cmp"
	"encoding/json"
	"errors"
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

	// These come from one pass over the listing, made when first needed.
	indexed bool
	places  []place
	// links holds each link that stands where a directory of suites would.
	links []string
	// skills holds the name of each skill's directory.
	skills []string

	// read holds what the current run of a batch has loaded.
	read map[readKey]loaded
}

type readKey struct{ path, skillDir, inputVar, underTest string }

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

// madeForSkills tells a suite for skills from the data that other tools keep under the same names.
func (l loaded) madeForSkills() bool {
	return l.err == nil && (l.Format == suite.SkillEvals || l.Format == suite.TriggerSet || len(l.Steps) > 0)
}

// index returns every place. Links are followed anew each time, since they dangle until a batch has fetched them.
func (lib *library) index() []place {
	if !lib.indexed {
		lib.scan()
	}
	places := slices.Clip(lib.places)
	for _, link := range lib.links {
		places = append(places, through(lib.tree, link)...)
	}
	return places
}

func (lib *library) scan() {
	lib.indexed = true
	for _, e := range lib.tree.Under(".") {
		if linksToSuites(lib.tree, e) {
			lib.links = append(lib.links, e.Path)
		}
		if p, ok := locate(lib.tree, e.Path); ok && !slices.Contains(lib.places[max(0, len(lib.places)-1):], p) {
			lib.places = append(lib.places, p)
		}
		if path.Base(e.Path) == "SKILL.md" && e.Kind != repo.Link && !instructions.Foreign(e.Path) {
			lib.skills = append(lib.skills, path.Base(path.Dir(e.Path)))
		}
	}
}

// suitesFor loads the suites of a target, those in its usual place first.
func (lib *library) suitesFor(c instructions.Change) []loaded {
	var places []place
	for _, p := range lib.index() {
		if lib.belongs(p, c) {
			places = append(places, p)
		}
	}
	slices.SortStableFunc(places, func(a, b place) int {
		return cmp.Or(int(a.home-b.home), int(b.certainty-a.certainty))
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
	return lib.loadAll(places, opts)
}

func covers(pattern string, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return instructions.Match(pattern, name) })
}

func (lib *library) belongs(p place, c instructions.Change) bool {
	switch {
	case p.home == asStep:
		return lib.stepTests(p, c)
	case c.Skill == nil:
		return p.home == inCasesDir && slices.Contains(c.Dirs, p.dir)
	case p.home != elsewhere:
		return p.home == inSkill && slices.Contains(c.Dirs, p.dir)
	}
	names := skillNames(c)
	if p.names(names) {
		return true
	}
	// A repository of one skill often keeps its suites at the top, without naming it.
	atTop := len(lib.skills) == 1 && path.Dir(p.path) == instructions.EvalsDir &&
		slices.ContainsFunc(c.Dirs, func(dir string) bool { return isSkillDir(lib.tree, dir) })
	if !atTop && p.certainty < likely {
		return false
	}
	l := lib.load(p, suite.Options{})
	return l.madeForSkills() && (slices.Contains(names, l.SkillName) || atTop && l.SkillName == "")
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

// stepTests reports whether a step is about a target. It reads only the step's
// settings, so that the fixtures of other skills are never fetched.
func (lib *library) stepTests(p place, c instructions.Change) bool {
	var settings struct {
		File string `json:"skill_md"`
	}
	text, _ := lib.tree.Text(path.Join(p.path, "fixtures", "step-config.json"))
	if json.Unmarshal([]byte(text), &settings) != nil || settings.File == "" {
		return c.Skill != nil && p.names(skillNames(c))
	}
	file := path.Clean(settings.File)
	resolved, _ := lib.tree.Resolve(file)
	return slices.ContainsFunc([]string{file, resolved}, func(name string) bool {
		return slices.Contains(c.Names, name) || slices.Contains(c.ChangedFiles, name) ||
			c.Skill != nil && name != "" && slices.Contains(c.Dirs, path.Dir(name))
	})
}

// named returns the places that a glob of cases in the settings covers.
func (lib *library) named(pattern string) []place {
	if _, ok := lib.tree.Lookup(pattern); ok {
		return []place{{path: pattern, home: configured, certainty: certain}}
	}
	var places []place
	for _, name := range instructions.Glob(lib.tree, pattern) {
		p, ok := locate(lib.tree, name)
		switch {
		case ok && p.home == asStep:
			places = append(places, p)
		case suite.IsSuiteName(name) && (!instructions.Foreign(name) || instructions.Foreign(pattern)):
			places = append(places, place{path: name, home: configured, certainty: likely})
		}
	}
	return places
}

// loadAll loads each place once, and leaves out the files that another suite takes in.
func (lib *library) loadAll(places []place, opts suite.Options) []loaded {
	var all []loaded
	at, included := map[string]int{}, map[string]bool{}
	for _, p := range places {
		if i, seen := at[p.path]; seen {
			all[i].certainty = max(all[i].certainty, p.certainty)
			continue
		}
		l := lib.load(p, opts)
		at[p.path], all = len(all), append(all, l)
		for _, name := range l.Includes {
			included[name] = true
		}
	}
	return slices.DeleteFunc(all, func(l loaded) bool { return included[l.path] && l.certainty != certain })
}

func (lib *library) load(p place, opts suite.Options) loaded {
	key := readKey{p.path, opts.SkillDir, opts.InputVar, strings.Join(opts.UnderTest, "\x00")}
	l, ok := lib.read[key]
	if !ok {
		l.Suite, l.err = suite.Load(lib.tree, p.path, opts)
		lib.read[key] = l
	}
	l.place = p
	return l
}
