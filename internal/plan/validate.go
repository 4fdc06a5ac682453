package plan

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/repo"
	"github.com/ruletrial/ruletrial/internal/suite"
)

// stop ends the plan with err, about the file at name. A survey notes it and goes on.
func (p *planner) stop(name string, code diag.Code, err error) {
	if p.survey {
		p.warn(name, code, err)
	} else {
		p.err = cmp.Or(p.err, err)
	}
}

func (p *planner) warn(name string, code diag.Code, err error) {
	d := diag.Of(code, err)
	if d.Hint != "" {
		d.Message += "; " + d.Hint
	}
	p.note(cmp.Or(d.Path, name), d.Line, diag.Warning, code, "%s", d.Message)
}

// reportFault deals with a file of the head that did not load as a suite.
func (p *planner) reportFault(l loaded) {
	switch {
	case l.broken():
		p.stop(l.path, InvalidSuite, l.err)
	case l.err == nil:
	case !errors.Is(l.err, suite.ErrNotSuite) && l.home != elsewhere:
		p.warn(l.path, InvalidSuite, l.err)
	case l.home == inCasesDir && l.certainty == likely:
		p.warn(l.path, notASuite, l.err)
	}
}

// isSuite reports whether a file holds cases. The head's settings cannot make that of
// a file that the base has, which would hide an edit to it.
func (p *planner) isSuite(name string) bool {
	if name == config.FileName {
		return true
	}
	if !suite.IsSuiteName(name) {
		return false
	}
	if at, ok := locate(p.head.tree, name); ok && at.certainty >= likely {
		return true
	}
	lib := p.head
	if _, old := p.base.tree.Lookup(name); old {
		lib = p.base
	}
	return slices.ContainsFunc(lib.targets, func(t config.Target) bool { return coveredBy(t.Cases, name) })
}

func coveredBy(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return instructions.Match(pattern, name) })
}

// validateSuites reads the suites that the head edits, whether or not a target needs them today.
func (p *planner) validateSuites() {
	changed := slices.DeleteFunc(slices.Collect(repo.Differing(p.base.tree, p.head.tree)), func(name string) bool {
		return !suite.IsSuiteName(name) && !strings.Contains(name, "/fixtures/") &&
			!strings.Contains(name, instructions.CasesDir+"/") &&
			!strings.Contains(name, instructions.EvalsDir+"/") || !p.wanted(name) || p.scope.Excluded(name)
	})
	if len(changed) == 0 {
		return
	}
	for _, group := range p.head.groups() {
		if !slices.ContainsFunc(group.places, func(at place) bool { return at.touchedBy(changed) }) {
			continue
		}
		for _, now := range p.head.loadAll(group.places, group.opts) {
			p.validate(now, p.base.load(now.place, group.opts), changed)
		}
	}
}

// validate reports what the head did to one suite.
func (p *planner) validate(now, was loaded, changed []string) {
	edited := slices.Contains(changed, now.path) || now.home == asStep && now.touchedBy(changed)
	apart := now.home == elsewhere || now.home == asStep
	if apart && !now.names(p.head.skills) && !was.madeForSkills() && !now.madeForSkills() {
		return
	}
	if edited || was.err == nil {
		p.reportFault(now)
	}
	for _, f := range now.Findings {
		if !slices.ContainsFunc(was.Findings, func(old diag.Diagnostic) bool { return old.Message == f.Message }) {
			p.findings = append(p.findings, f)
		}
	}
}

// touchedBy reports whether one of the sorted names is the suite or may be a part of it.
func (p place) touchedBy(names []string) bool {
	prefix := p.path
	switch {
	case p.home == asStep:
		prefix += "/"
	case p.home == inCasesDir || isEvalsDir(path.Dir(p.path)):
		prefix = path.Dir(p.path) + "/"
	}
	i, _ := slices.BinarySearch(names, prefix)
	return i < len(names) && strings.HasPrefix(names[i], prefix)
}

// group is places that are read together, since one may take in another.
type group struct {
	places []place
	opts   suite.Options
}

// groups returns all the suites of a revision that are in use, by directory.
func (lib *library) groups() []*group {
	var all []*group
	byDir := map[string]*group{}
	add := func(p place) *group {
		dir := path.Dir(p.path)
		if p.home == asStep {
			dir = p.path
		}
		if byDir[dir] == nil {
			byDir[dir] = &group{}
			all = append(all, byDir[dir])
		}
		byDir[dir].places = append(byDir[dir].places, p)
		return byDir[dir]
	}
	for _, p := range lib.index() {
		if instructions.Foreign(p.path) || p.home == elsewhere && len(lib.skills) == 0 {
			continue
		}
		if g := add(p); p.home == inSkill {
			g.opts.SkillDir = p.dir
		}
	}
	for _, t := range lib.targets {
		for _, pattern := range t.Cases {
			for _, p := range lib.named(pattern) {
				g := add(p)
				g.opts.InputVar = cmp.Or(t.InputVar, g.opts.InputVar)
			}
		}
		for _, g := range all {
			if p := g.places[0]; t.InputVar != "" && p.dir != "" && covers(t.Path, instructionsIn(p.dir)) {
				g.opts.InputVar = t.InputVar
			}
		}
	}
	return all
}

// instructionsIn returns the names that a directory's main instructions can have.
func instructionsIn(dir string) []string {
	return []string{path.Join(dir, "SKILL.md"), path.Join(dir, "AGENTS.md"),
		path.Join(dir, "CLAUDE.md"), path.Join(dir, "GEMINI.md")}
}

// validateSettings looks for globs in the head's settings that match nothing.
func (p *planner) validateSettings(changes []instructions.Change) {
	for _, t := range p.settings.Targets {
		known := slices.ContainsFunc(p.earlier.Targets, func(old config.Target) bool { return old.Path == t.Path })
		if len(instructions.Glob(p.head.tree, t.Path)) == 0 && (!known || len(instructions.Glob(p.base.tree, t.Path)) > 0) {
			p.note(config.FileName, p.settings.lineOf(t.Path), diag.Warning, missingTarget,
				"The target %q matches no file, so it is never tested.", t.Path)
		}
		needed := slices.ContainsFunc(changes, func(c instructions.Change) bool { return covers(t.Path, c.Names) })
		for _, pattern := range t.Cases {
			if len(p.head.named(pattern)) > 0 {
				continue
			}
			err := &diag.Diagnostic{Path: config.FileName, Line: p.settings.lineOf(pattern),
				Message: fmt.Sprintf("the cases %q match no suite", pattern),
				Hint:    "add the suite, or correct the path, which starts at the repository's root"}
			brought := !slices.ContainsFunc(p.earlier.Targets, func(old config.Target) bool {
				return slices.Contains(old.Cases, pattern)
			})
			switch deleted := len(p.base.named(pattern)) > 0; {
			case deleted && (!needed || p.opts.CasesFrom != config.FromHead):
				p.warn(config.FileName, MissingSuite, err)
			case needed || brought:
				p.stop(config.FileName, MissingSuite, err)
			}
		}
	}
}
