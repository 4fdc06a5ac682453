package plan

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/instructions"
)

// target gives a change its cases.
func (p *planner) target(c instructions.Change, all []instructions.Change) Target {
	t := Target{Path: c.Path, OldPath: c.OldPath, Status: c.Status, ChangedFiles: c.ChangedFiles,
		Names: c.Names, Text: Sides{c.Old, c.New}}
	if c.Skill != nil {
		t.Skill = cmp.Or(c.Skill.New.Name, c.Skill.Old.Name)
	}
	if c.Err != nil {
		p.stop(c.Path, instructions.UnreadableFile, c.Err)
	}
	was, now := p.base.suitesFor(c), p.head.suitesFor(c)
	for _, l := range now {
		p.reportFault(l)
	}
	t.CasesPath = casesPath(c, now)
	entries, fromBase := p.choose(c, was, now)
	makeUnique(entries)
	withheld := false
	for _, e := range entries {
		view, runs := p.view(&t, c, &e)
		switch {
		case !runs:
			continue
		case e.fate == added && p.distrustsHead():
			withheld = true
			continue
		case fromBase && e.fate == edited:
			t.Edited = append(t.Edited, e.ID)
		case fromBase && e.fate == removed:
			t.Removed = append(t.Removed, e.ID)
		}
		t.Cases = append(t.Cases, Case{Case: e.Case, Added: e.fate == added, View: view})
	}
	p.finish(&t, c)
	if len(t.Cases) == 0 {
		t.NoCases = whyNoCases(t, c, entries, withheld)
	} else {
		p.noteUntested(&t, c)
	}
	for _, e := range p.casesFromAbove(c, all) {
		e.ID = e.file + ": " + e.ID
		t.Cases = append(t.Cases, Case{Case: e.Case, View: aboveView})
	}
	return t
}

// choose returns the cases of a target, and whether the base's set the bar. They also
// do for a target that the head removes together with its cases.
func (p *planner) choose(c instructions.Change, was, now []loaded) (entries []entry, fromBase bool) {
	before, after := entriesOf(was), entriesOf(now)
	setFates(before, after)
	if p.opts.CasesFrom == config.FromHead && (len(after) > 0 || c.Status != instructions.Removed) {
		return slices.Concat(withFate(after, kept, edited), withFate(after, added)), false
	}
	for _, l := range was {
		if l.broken() {
			p.note(l.path, 1, diag.Warning, InvalidSuite,
				"The base's version of this suite is invalid (%v), so it sets no bar for this change.", l.err)
		}
	}
	brought := withFate(after, added)
	if len(before) == 0 && len(brought) > 0 && !p.distrustsHead() && c.Status != instructions.Added {
		p.note(brought[0].file, 1, diag.Notice, casesFromHead,
			"The base has no cases for %s, so it is tried on those that this change brings.", c.Path)
	}
	return slices.Concat(before, brought), true
}

func withFate(entries []entry, fates ...fate) []entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return !slices.Contains(fates, e.fate) })
}

// view returns the view that a case runs under, and false if the change cannot affect the case.
func (p *planner) view(t *Target, c instructions.Change, e *entry) (name string, runs bool) {
	switch {
	case e.IsTrigger() && c.Skill == nil:
		p.note(e.file, 1, diag.Warning, strayTrigger,
			"Trigger cases are not run for %s, which is no skill. Move them to the skill's evals directory.", c.Path)
		return "", false
	case e.IsTrigger():
		e.Case = e.ForSkill(triggerNames(c.Skill)...)
		return TriggerView, c.Status != instructions.Removed && c.Skill.Listing()
	case e.step != nil:
		return p.stepView(t, c, *e)
	}
	return "", c.Skill == nil || c.Skill.Body
}

// finish drops the views that no case uses, and refuses a text that is too long to try.
func (p *planner) finish(t *Target, c instructions.Change) {
	used := map[string]bool{}
	for _, k := range t.Cases {
		used[k.View] = true
	}
	for name := range t.Views {
		if !used[name] {
			delete(t.Views, name)
		}
	}
	if err := c.TooLong(); err != nil && used[""] {
		p.stop(c.Path, instructions.UnreadableFile, err)
	}
}

func whyNoCases(t Target, c instructions.Change, entries []entry, withheld bool) *diag.Diagnostic {
	why := &diag.Diagnostic{Code: NoSuite, Path: t.CasesPath}
	switch {
	case withheld:
		why.Code = OnlyForkCases
	case c.Skill != nil && !c.Skill.Body:
		why.Code, why.Path = NoTriggerCases, path.Join(c.Dirs[0], instructions.EvalsDir, "trigger-evals.json")
	case slices.ContainsFunc(entries, func(e entry) bool { return e.step != nil }):
		why.Code = NoStepChanged
	case len(entries) > 0:
		why.Code = OnlyTriggers
	case len(c.Dirs) == 0 && c.Prompt:
		why.Code = NeverCalled
	case len(c.Dirs) == 0:
		why.Code = NoNamedSuite
	}
	return why
}

// casesPath is the target's first suite of answer cases, or where a first one would be found.
func casesPath(c instructions.Change, suites []loaded) string {
	for _, l := range suites {
		ownDir := l.home != inCasesDir || l.dir == c.Dirs[0]
		if ownDir && l.takesAnswers() {
			return l.path
		}
	}
	switch {
	case len(c.Dirs) == 0:
		return strings.TrimSuffix(c.Path, path.Ext(c.Path)) + ".cases.json"
	case c.Skill != nil:
		return path.Join(c.Dirs[0], instructions.EvalsDir, "cases.json")
	}
	return path.Join(c.Dirs[0], instructions.CasesDir, "cases.json")
}
