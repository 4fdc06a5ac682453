package plan

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/repo"
	"github.com/ruletrial/ruletrial/internal/suite"
)

// certainty is how sure a file's place and name make us that it is meant as a suite.
type certainty int

const (
	// possible may be a fixture that is broken on purpose, so nothing about it is an error.
	possible certainty = iota
	// likely must be well-formed, but may turn out to be something else, such as results.
	likely
	certain
)

// home is the kind of place that a suite lies in.
type home int

const (
	// inCasesDir is DIR/.ruletrial, inSkill a skill's directory, and elsewhere a place that names its skill.
	inCasesDir home = iota
	inSkill
	elsewhere
	// asStep is a directory of fixtures for one step, and configured a file that the settings name.
	asStep
	configured
)

// place is a file or directory that may hold a suite.
type place struct {
	path      string
	home      home
	certainty certainty
	// dir is the directory or skill that it is for, where its home says so.
	dir string
}

var (
	// suiteStem matches the names that suites go by; evalStem is looser.
	suiteStem = regexp.MustCompile(`(?i)^(evals?|cases|triggers?[-_.]?(evals?|tests?|` +
		`quer).*|eval[-_]?(quer|set).*|evals[-_.].*|.*[-_.](evals|cases)|promptfooconfig.*)$`)
	evalStem = regexp.MustCompile(`(?i)(^|[-_.])(evals?|triggers?)([-_.]|$)`)
	// nameAffix is what stands around a skill's name in a file's name, as in evals-NAME.json.
	nameAffix = regexp.MustCompile(`(?i)^((evals?|triggers?)[-_.])+|([-_.](evals?|triggers?|cases))+$`)
)

func stem(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }

// locate tells from a file's path whether it may be a suite, and whose.
func locate(tree *repo.Tree, name string) (place, bool) {
	dir, base := path.Dir(name), path.Base(name)
	if path.Base(dir) == "fixtures" && (base == "step-config.json" || base == "system-prompt.md") {
		return place{path: path.Dir(dir), home: asStep, certainty: likely}, !instructions.Foreign(dir)
	}
	if !suite.IsSuiteName(name) {
		return place{}, false
	}
	p := place{path: name, certainty: possible}
	if suiteStem.MatchString(stem(name)) {
		p.certainty = likely
	}
	// The outermost home decides: a mock skill inside another's evals is a fixture.
	for at, rest := ".", name; strings.Contains(rest, "/"); {
		var next string
		next, rest, _ = strings.Cut(rest, "/")
		switch {
		case next == instructions.CasesDir:
			return p.inHome(inCasesDir, at, rest), !instructions.Foreign(rest)
		case next == instructions.EvalsDir && isSkillDir(tree, at):
			return p.inHome(inSkill, at, rest), slices.Contains([]string{".", "cases", "suites", "triggers"}, path.Dir(rest))
		}
		at = path.Join(at, next)
	}
	inEvals := isEvalsDir(dir) || isEvalsDir(path.Dir(dir))
	if !inEvals && !evalStem.MatchString(stem(name)) || instructions.Foreign(name) ||
		strings.HasPrefix(name, ".github/workflows/") {
		return place{}, false
	}
	p.home = elsewhere
	for _, near := range []string{dir, path.Dir(dir)} {
		if isSkillDir(tree, near) && (near == dir || strings.HasPrefix(path.Base(dir), "test")) {
			p.home, p.dir = inSkill, near
		}
	}
	return p, true
}

// linksToSuites reports whether an entry is a link in the place of a directory that is there for suites.
func linksToSuites(tree *repo.Tree, e repo.Entry) bool {
	if e.Kind != repo.Link {
		return false
	}
	base := path.Base(e.Path)
	return base == instructions.CasesDir || base == instructions.EvalsDir && isSkillDir(tree, path.Dir(e.Path))
}

// through returns the places behind such a link. They belong where the link is, and keep their real paths.
func through(tree *repo.Tree, link string) (places []place) {
	dir, err := tree.Resolve(link)
	if err != nil || dir == "." {
		return nil
	}
	for _, e := range tree.Under(dir) {
		if p, ok := locate(tree, link+e.Path[len(dir):]); ok && p.home != asStep {
			p.path = e.Path
			places = append(places, p)
		}
	}
	return places
}

// inHome places a file that lies at rest within a directory that is there for suites.
func (p place) inHome(h home, dir, rest string) place {
	p.home, p.dir = h, dir
	switch direct := !strings.Contains(rest, "/"); {
	case direct && (stem(rest) == "cases" || stem(rest) == "evals"):
		p.certainty = certain
	case direct && h == inCasesDir:
		p.certainty = likely
	}
	return p
}

func isSkillDir(tree *repo.Tree, dir string) bool {
	_, ok := tree.Lookup(path.Join(dir, "SKILL.md"))
	return ok
}

func isEvalsDir(dir string) bool {
	return slices.Contains([]string{"evals", "eval", "skill-evals"}, path.Base(dir))
}

// names reports whether the path of a suite kept apart from its skill has one of the skill's names.
func (p place) names(skill []string) bool {
	dir := path.Dir(p.path)
	if isEvalsDir(dir) {
		dir = path.Dir(dir)
	}
	return slices.Contains(skill, path.Base(dir)) ||
		p.home == elsewhere && slices.Contains(skill, nameAffix.ReplaceAllString(stem(p.path), ""))
}

// caseDirs returns the directories that have a .ruletrial directory with a possible suite in it, or a
// link of that name.
func caseDirs(trees ...*repo.Tree) []string {
	var dirs []string
	for _, tree := range trees {
		for _, e := range tree.Under(".") {
			if !strings.Contains(e.Path, instructions.CasesDir) || instructions.Foreign(e.Path) {
				continue
			}
			if e.Kind == repo.Link && path.Base(e.Path) == instructions.CasesDir {
				dirs = append(dirs, path.Dir(e.Path))
			} else if p, ok := locate(tree, e.Path); ok && p.home == inCasesDir {
				dirs = append(dirs, p.dir)
			}
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}
