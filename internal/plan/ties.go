package plan

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/suite"
)

// ownersOf returns the skills that a file kept apart names. It is read only where that is likely
// to pay: a task belongs to the suite above it, and deep in a tree of data lie thousands of files.
func (lib *library) ownersOf(p place) suite.Owners {
	owners, known := lib.memo.owners[p.path]
	_, rest := suiteRoot(p.path)
	if !known && p.certainty > stray && path.Base(path.Dir(p.path)) != "tasks" &&
		(strings.Count(rest, "/") < 3 || suiteStem.MatchString(stem(p.path)) || p.certainty >= likely) {
		owners = suite.OwnersOf(lib.tree, p.path)
		lib.memo.owners[p.path] = owners
	}
	return owners
}

// tie returns the names of the skills that a file kept apart is for: those in its text, else the one
// in its path, else those that its cases expect. A name counts if it is that of a skill's directory, or
// one of the further names.
func (lib *library) tie(p place, further []string) []string {
	unknown := func(name string) bool { return lib.skills[name] == nil && !slices.Contains(further, name) }
	owners := lib.ownersOf(p)
	names := slices.DeleteFunc(slices.Clone(owners.Skills), unknown)
	if labels := slices.DeleteFunc(p.labels(), unknown); len(labels) > 0 && (len(names) == 0 || !owners.Whole) {
		names = append(names, labels[0])
	}
	if lib.routes(p, further) {
		names = append(names, slices.DeleteFunc(slices.Clone(owners.Expected), func(name string) bool {
			return unknown(name) || slices.Contains(owners.Skills, name)
		})...)
	}
	return names
}

// routes reports whether a file tests the pick among all skills, and is no one skill's own.
func (lib *library) routes(p place, further []string) bool {
	return len(lib.ownersOf(p).Expected) > 0 && !lib.pathNamesSkill(p) && !overlap(p.labels(), further)
}

// expectedBy returns the skills that each request of such a file is about. They hold for its answer case too.
func expectedBy(cases []suite.Case) map[string][]string {
	expected := map[string][]string{}
	for _, c := range cases {
		if c.Checks.Triggers != nil || len(expected[c.Input]) == 0 {
			expected[c.Input] = c.PickedSkills()
		}
	}
	return expected
}

// isNamesakes reports whether a file is for another skill with the same name as the one in dirs,
// as tests/PLUGIN/SKILL is for the SKILL of that plugin alone.
func (lib *library) isNamesakes(p place, dirs []string) bool {
	parts := strings.Split(path.Dir(p.path), "/")
	shared := func(dir string) (count int) {
		for part := range strings.SplitSeq(path.Dir(dir), "/") {
			if part != "skills" && slices.Contains(parts, part) {
				count++
			}
		}
		return count
	}
	ours, theirs := 0, 0
	for _, dir := range dirs {
		ours = max(ours, shared(dir))
		for _, other := range lib.skills[path.Base(dir)] {
			theirs = max(theirs, shared(other))
		}
	}
	return theirs > ours
}

// casesAbout returns the cases of a file for several skills, less those that are labelled for another
// or expect another.
func (lib *library) casesAbout(l loaded, names []string) []suite.Case {
	isOthers := func(labels []string) bool {
		return !overlap(labels, names) &&
			slices.ContainsFunc(labels, func(name string) bool { return lib.skills[name] != nil })
	}
	var expected map[string][]string
	if lib.onlySkill() == "" && lib.routes(l.place, names) {
		expected = expectedBy(l.Cases)
	}
	if expected == nil && len(l.CaseSkills) == 0 {
		return l.Cases
	}
	var cases []suite.Case
	for _, c := range l.Cases {
		labels, labelled := l.CaseSkills[c.ID]
		picked := c.PickedSkills()
		if !c.IsTrigger() {
			picked = expected[c.Input]
		}
		var ours bool
		switch {
		case labelled:
			ours = !isOthers(labels)
		case expected != nil && len(picked) > 0:
			ours = overlap(picked, names)
		default:
			ours = !isOthers(l.Skills)
		}
		if ours {
			cases = append(cases, c)
		}
	}
	return cases
}

// onlySkill returns the directory of a repository's one skill, or "".
func (lib *library) onlySkill() string {
	for _, dirs := range lib.skills {
		if len(lib.skills) == 1 && len(dirs) == 1 {
			return dirs[0]
		}
		break
	}
	return ""
}

func (p place) atTop() bool {
	dir := path.Dir(p.path)
	if slices.Contains(listDirs, path.Base(dir)) {
		dir = path.Dir(dir)
	}
	return dir == instructions.EvalsDir || dir == "evaluations"
}

// isOnlySkills reports whether a file is a suite of a repository's one skill, which often keeps them at
// the top without naming it. An application's data sets lie there too, and its skills in a dot-directory.
func (lib *library) isOnlySkills(p place) bool {
	only := lib.onlySkill()
	if only == "" || !p.atTop() {
		return false
	}
	l, isProduct := lib.load(p, suite.Options{}), only == "." || !strings.HasPrefix(only, ".")
	switch {
	case l.err != nil || len(l.Skills) > 0:
		return false
	case l.Format == suite.Unknown:
		return p.certainty >= likely || isProduct
	case l.Format == suite.SkillEvals:
		return path.Dir(p.path) == instructions.EvalsDir || isProduct
	}
	return l.onlyForSkills() || l.Format == suite.Axis
}

// skillsOf returns the directories of the skills that a file kept apart is for.
func (lib *library) skillsOf(p place) []string {
	var dirs []string
	for _, name := range lib.tie(p, nil) {
		dirs = append(dirs, lib.skills[name]...)
	}
	if len(dirs) == 0 && lib.isOnlySkills(p) {
		return []string{lib.onlySkill()}
	}
	if len(dirs) == 0 && lib.claimsSkill(p) {
		called := lib.skillsByOwnName()
		for _, name := range lib.tie(p, slices.Collect(maps.Keys(called))) {
			dirs = append(dirs, called[name]...)
		}
	}
	return slices.DeleteFunc(dirs, func(dir string) bool { return lib.isNamesakes(p, []string{dir}) })
}

// claimsSkill tells a suite for some skill from the data that other tools keep in the same places.
func (lib *library) claimsSkill(p place) bool {
	if p.certainty == stray {
		return false
	}
	l := lib.load(p, suite.Options{})
	return l.onlyForSkills() ||
		l.err == nil && (len(l.Skills) > 0 || stem(p.path) == "evals" && l.Format == suite.SkillEvals)
}

// skillsByOwnName reads every skill, so it is for a suite that no directory's name accounts for.
func (lib *library) skillsByOwnName() map[string][]string {
	if lib.memo.called == nil {
		lib.memo.called = map[string][]string{}
		for _, dir := range slices.Sorted(slices.Values(lib.allSkillDirs())) {
			text, _ := lib.tree.Text(path.Join(dir, "SKILL.md"))
			if name := instructions.Name(text); name != "" {
				lib.memo.called[name] = append(lib.memo.called[name], dir)
			}
		}
	}
	return lib.memo.called
}

// ownName returns the name that a skill was found under by its front matter, or else its directory's.
func (lib *library) ownName(dir string) string {
	for name, dirs := range lib.memo.called {
		if slices.Contains(dirs, dir) {
			return name
		}
	}
	return path.Base(dir)
}
