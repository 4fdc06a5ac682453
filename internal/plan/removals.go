package plan

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/words"
)

// noteRemovals names the cases that a change deletes from instructions that stay. The suites
// are those that it edits, on both sides.
func (p *planner) noteRemovals(changes []instructions.Change, was, now []loaded) {
	before, after := entriesByFile(was), entriesByFile(now)
	inPlace := func(e entry) string { return e.file + "\x00" + e.content }
	// What turns up in another file, or with other criteria, was moved or edited.
	arrived := unmatched(after, before, inPlace)
	lost := unmatched(unmatched(before, after, inPlace), arrived, entry.request)
	lostBy := map[string]map[string]bool{}
	for _, e := range lost {
		if lostBy[e.file] == nil {
			lostBy[e.file] = map[string]bool{}
		}
		lostBy[e.file][e.content] = true
	}
	for _, l := range was {
		if lostBy[l.path] == nil {
			continue
		}
		p.noteRemovalsFrom(l.path, lostBy[l.path], p.ownersOf(l, changes))
	}
}

// noteRemovalsAcrossSettings reads each revision by its own settings, whichever set the bar for this run:
// a suite that they no longer name is gone from the next.
func (p *planner) noteRemovalsAcrossSettings(changes []instructions.Change, changed []string) {
	own := *p
	own.base, own.head = p.base.under(p.earlier.Targets), p.head.under(p.settings.Targets)
	changed = slices.Clone(changed)
	for _, name := range slices.Concat(own.base.namedOnlyHere(own.head), own.head.namedOnlyHere(own.base)) {
		if p.wanted(name, config.FileName) && !p.scope.Excluded(name) {
			changed = append(changed, name)
		}
	}
	slices.Sort(changed)
	own.noteRemovals(changes, own.base.editedBy(changed).inUse, own.head.editedBy(changed).inUse)
	p.findings = own.findings
}

// namedOnlyHere returns the files under those globs of cases that the other's settings do not have.
func (lib *library) namedOnlyHere(other *library) (names []string) {
	for _, t := range lib.targets {
		for _, pattern := range t.Cases {
			if !slices.ContainsFunc(other.targets, func(o config.Target) bool { return slices.Contains(o.Cases, pattern) }) {
				names = append(names, instructions.Glob(lib.tree, pattern)...)
			}
		}
	}
	return names
}

func entriesByFile(suites []loaded) (all []entry) {
	for _, l := range suites {
		all = append(all, entriesOf([]loaded{l})...)
	}
	return all
}

// request is what a case still has after it is renamed and its criteria are edited.
func (e entry) request() string { return fmt.Sprint(e.IsTrigger(), e.Input) }

// noteRemovalsFrom gives a file one finding, however many targets share it.
func (p *planner) noteRemovalsFrom(file string, lost map[string]bool, owners []instructions.Change) {
	var ids []string
	var poorest string
	losers, fewest, seen := 0, 0, map[string]bool{}
	for _, owner := range owners {
		gone, left := p.removedFrom(file, lost, owner)
		if len(gone) == 0 {
			continue
		}
		if losers++; losers == 1 || left < fewest {
			poorest, fewest = owner.Path, left
		}
		for _, id := range gone {
			if !seen[id] {
				seen[id], ids = true, append(ids, id)
			}
		}
	}
	if len(ids) == 0 {
		return
	}
	left := fmt.Sprintf("%s has %d left.", poorest, fewest)
	if fewest == 0 {
		left = poorest + " now has none, so edits to it pass untested."
	}
	if losers > 1 {
		left = fmt.Sprintf("Of the %d targets that lose some, %s", losers, left)
	}
	p.findings = append(p.findings, diag.Diagnostic{Path: file, Line: 1, Level: diag.Warning, Code: CasesRemoved,
		Message: fmt.Sprintf("This change removes %s: %s. %s", words.Count(len(ids), "case"), suite.Quote(ids), left),
		Cases:   ids, Counts: diag.Counts{"removed": len(ids), "left": fewest}})
}

// removedFrom returns those of a file's lost cases that a target has in no other form or place.
func (p *planner) removedFrom(file string, lost map[string]bool, owner instructions.Change) (ids []string, left int) {
	now := p.head.suitesFor(owner)
	// A case that the head leaves out or cannot read has a finding of its own.
	excused := map[string]bool{}
	for _, l := range now {
		if l.path == file && l.fault() == InvalidSuite {
			return nil, 0
		}
		for _, g := range l.Gaps {
			excused[g.Case] = excused[g.Case] || l.path == file && g.LeftOut > 0
		}
	}
	before, after := entriesOf(p.base.suitesFor(owner)), entriesOf(now)
	setFates(before, after)
	for _, e := range before {
		if e.fate == removed && e.file == file && lost[e.content] && !excused[e.ID] {
			ids = append(ids, e.ID)
		}
	}
	return ids, len(after)
}

// ownersOf returns the instructions that a suite of the base tests and that the head still has, each
// as a change that stands for them on both sides.
func (p *planner) ownersOf(l loaded, changes []instructions.Change) []instructions.Change {
	var files []string
	switch l.home {
	case inCasesDir:
		return p.ownerOfDir(l.dir)
	case inSkill:
		files = []string{path.Join(l.dir, "SKILL.md")}
	case asStep:
		files = p.base.testedBy(l.place)
		files = files[min(1, len(files)):]
	case elsewhere:
		for _, dir := range p.base.skillsOf(l.place) {
			files = append(files, path.Join(dir, "SKILL.md"))
		}
	}
	for _, t := range p.base.targets {
		if len(files) == 0 && coveredBy(t.Cases, l.path) {
			files = slices.DeleteFunc(instructions.Glob(p.base.tree, t.Path), func(file string) bool {
				_, stays := p.ownerAt(file, changes)
				return !stays || p.isSuite(file)
			})
			files = files[:min(1, len(files))]
		}
	}
	var owners []instructions.Change
	for _, file := range files {
		if owner, stays := p.ownerAt(file, changes); stays {
			owners = append(owners, owner)
		}
	}
	return owners
}

// ownerAt follows a file of the base to the head. A skill may have moved with no change to its text.
func (p *planner) ownerAt(file string, changes []instructions.Change) (owner instructions.Change, stays bool) {
	for _, c := range changes {
		if c.Path == file || c.OldPath == file {
			return c, c.Status != instructions.Removed
		}
	}
	dir := path.Dir(file)
	_, stays = p.head.tree.Lookup(file)
	if !isSkillDir(p.base.tree, dir) {
		return instructions.Change{Path: file, Names: []string{file}, Dirs: []string{dir}}, stays
	}
	moved := slices.DeleteFunc(slices.Clone(p.head.skills[path.Base(dir)]), func(other string) bool {
		return isSkillDir(p.base.tree, other)
	})
	newDir := dir
	if !stays && len(moved) > 0 {
		newDir, stays = moved[0], true
	}
	name, newFile := p.base.ownName(dir), path.Join(newDir, path.Base(file))
	return instructions.Change{Path: newFile, Names: []string{newFile, file}, Dirs: []string{newDir, dir},
		Skill: &instructions.SkillChange{Old: instructions.Skill{Name: name, Dir: dir},
			New: instructions.Skill{Name: name, Dir: newDir}}}, stays
}

// ownerOfDir returns the instructions that DIR/.ruletrial tests, unless they went with it.
func (p *planner) ownerOfDir(dir string) []instructions.Change {
	file := mainInstructions(p.head, dir)
	wentWithIt := file == "" && mainInstructions(p.base, dir) != ""
	if wentWithIt || len(p.head.tree.Under(dir)) == 0 {
		return nil
	}
	dirs := []string{dir}
	for _, other := range p.scope.CaseDirs {
		if other != dir && dir == "." {
			dirs = append(dirs, other)
		}
	}
	return []instructions.Change{{Path: cmp.Or(file, dir+"/"), Names: instructionsIn(dir)[1:], Dirs: dirs}}
}

func mainInstructions(lib *library, dir string) string {
	for _, name := range append(instructionsIn(dir)[1:], path.Join(dir, ".claude/CLAUDE.md"),
		path.Join(dir, ".github/copilot-instructions.md"), path.Join(dir, ".cursorrules")) {
		if _, ok := lib.tree.Lookup(name); ok {
			return name
		}
	}
	return ""
}
