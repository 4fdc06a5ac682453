package plan

import (
	"fmt"
	"path"
	"slices"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/words"
)

// noteOrphans names the suites that the head brings for instructions that it does not have.
func (p *planner) noteOrphans(claimed []loaded, was, now editedSuites) {
	known := map[string]bool{}
	for _, l := range slices.Concat(claimed, was.orphans, was.inUse) {
		known[l.path] = true
	}
	orphans := now.orphans
	// Only a survey has every target, and so knows that none takes in a directory's cases.
	if p.survey && len(p.opts.Paths) == 0 {
		for _, l := range now.inUse {
			if !l.named && (l.home == inCasesDir || l.home == asStep) {
				orphans = append(orphans, l)
			} else if l.home == elsewhere && p.head.routes(l.place, nil) {
				p.noteUnknownPicks(l, claimed)
			}
		}
	}
	for _, l := range orphans {
		ids, count := caseIDs(l.Cases), len(l.Cases)
		for _, g := range l.Gaps {
			if l.home == elsewhere {
				count += g.LeftOut
			}
		}
		if known[l.path] || count == 0 {
			continue
		}
		why, remedy := "no skill is called "+suite.Quote(l.Skills), "Move it"
		if l.home == inCasesDir {
			why = "no instructions apply to " + path.Clean(l.dir) + "/"
			remedy = "Give that folder an AGENTS.md that is not empty, move the suite"
		} else if l.home == asStep {
			why = "its skill_md is not among the instructions"
		} else if len(l.Skills) == 0 {
			why = "neither its path nor its text names a skill"
		}
		p.findings = append(p.findings, diag.Diagnostic{Path: l.path, Line: 1, Level: diag.Warning,
			Code: SuiteWithoutTarget, Cases: ids, Counts: diag.Counts{suite.CountLeftOut: count},
			Message: fmt.Sprintf("Nothing runs this suite of %s: %.300s. %s, or name it under targets in %s.",
				words.Count(count, "case"), why, remedy, config.FileName)})
	}
}

// noteUnknownPicks names the cases of a suite for all skills that expect one which the head does not have.
func (p *planner) noteUnknownPicks(l loaded, claimed []loaded) {
	runs := map[string]bool{}
	for _, other := range claimed {
		if other.path == l.path {
			for _, c := range other.Cases {
				runs[c.ID] = true
			}
		}
	}
	var ids, names []string
	expected := expectedBy(l.Cases)
	for _, c := range l.Cases {
		skills := expected[c.Input]
		if !runs[c.ID] && len(skills) > 0 &&
			!slices.ContainsFunc(skills, func(name string) bool { return p.head.skills[name] != nil }) {
			ids, names = append(ids, c.ID), append(names, skills...)
		}
	}
	if len(ids) > 0 {
		p.findings = append(p.findings, diag.Diagnostic{Path: l.path, Line: 1, Level: diag.Warning,
			Code: SuiteWithoutTarget, Cases: ids, Counts: diag.Counts{suite.CountLeftOut: len(ids)},
			Message: fmt.Sprintf("Nothing runs %s of this suite: no skill is called %s.", words.Count(len(ids), "case"),
				suite.Quote(slices.Compact(slices.Sorted(slices.Values(names)))))})
	}
}

func caseIDs(cases []suite.Case) (ids []string) {
	for _, c := range cases {
		ids = append(ids, c.ID)
	}
	return ids
}
