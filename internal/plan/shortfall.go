package plan

import (
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/words"
)

// noteRunInPart keeps a pass from hiding what a target's suites did not get before the change either.
func (p *planner) noteRunInPart(c instructions.Change, told map[string][]suite.Gap) {
	suites := p.head.suitesFor(c)
	if p.opts.CasesFrom != config.FromHead || c.Status == instructions.Removed {
		suites = firstOfEach(p.base.suitesFor(c), suites)
	}
	var lacks shortfall
	for _, l := range suites {
		if l.fault() != "" && !l.broken() && p.wasFaulty(l) {
			lacks.unread = append(lacks.unread, l.path)
		}
		for _, g := range unmatched(l.Gaps, told[l.path], func(g suite.Gap) string { return g.Finding().Message }) {
			// Trigger cases have no checks or files to lack.
			if g.LeftOut > 0 || c.Skill == nil || c.Skill.Body {
				lacks.add(l.path, g)
			}
		}
	}
	if parts := lacks.parts(); len(parts) > 0 {
		p.findings = append(p.findings, diag.Diagnostic{Path: c.Path, Line: 1, Level: diag.Notice, Code: SuitesRunInPart,
			Message: "Its suites run in part. " + strings.Join(parts, ". ") + ". ruletrial doctor --all says why.",
			Cases:   lacks.ids, Counts: diag.Counts{suite.CountLeftOut: lacks.cases}})
	}
}

// shortfall is what some suites ask for and do not get, in brief.
type shortfall struct {
	// cases are left out of files. Those that have an id are in ids.
	cases                    int
	files, ids               []string
	unread, checks, material []string
}

func (s *shortfall) add(file string, g suite.Gap) {
	switch {
	case g.LeftOut > 0:
		s.cases, s.files = s.cases+g.LeftOut, append(s.files, file)
		if g.Case != "" {
			s.ids = append(s.ids, g.Case)
		}
	case g.Code == suite.CheckNotRun:
		s.checks = append(s.checks, g.Subject)
	default:
		s.material = append(s.material, g.Subject)
	}
}

func (s *shortfall) parts() (parts []string) {
	for _, part := range []struct {
		lead  string
		names []string
	}{
		{"Left out: " + words.Count(s.cases, "case") + " in", s.files}, {"Cannot be read:", s.unread},
		{"Checks not run:", s.checks}, {"Not run or shown to the model:", s.material},
	} {
		if len(part.names) > 0 {
			parts = append(parts, part.lead+" "+suite.Quote(slices.Compact(slices.Sorted(slices.Values(part.names)))))
		}
	}
	return parts
}
