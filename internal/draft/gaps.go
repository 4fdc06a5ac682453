package draft

import (
	"slices"

	"github.com/ruletrial/ruletrial/internal/coverage"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/model"
	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/report"
)

// mapped returns the cases that a map is asked about. A trigger case never sees a rule.
func (s subject) mapped() []plan.Case {
	return slices.DeleteFunc(slices.Clone(s.Cases), func(c plan.Case) bool { return c.IsTrigger() })
}

// maps is the most calls that finding the gaps takes.
func (s subject) maps() int {
	if len(s.mapped()) == 0 {
		return 0
	}
	return min(len(s.hunks), 1) + (len(s.rules)+coverage.RulesPerMap-1)/coverage.RulesPerMap
}

// aim points a request at what a subject's cases miss, and returns a note if it cannot. It leaves
// some calls of the budget alone.
func (r *run) aim(req *request, s subject, reserved int) []diag.Diagnostic {
	cases := s.mapped()
	if req.change = s.hunks; len(cases) == 0 {
		return nil
	}
	ask := func(hunks []instructions.Hunk) *report.Coverage {
		if r.Settings.MaxCalls > 0 && r.executor.Usage().Calls+reserved >= r.Settings.MaxCalls {
			return &report.Coverage{Error: model.BudgetExhausted}
		}
		return coverage.MapHunks(r.executor.Client, r.executor.Models.Judge, hunks, cases)
	}
	noMap := func(m *report.Coverage) []diag.Diagnostic {
		return []diag.Diagnostic{{Level: diag.Notice, Code: report.NoMap, Message: m.Error}}
	}
	if s.hunks != nil {
		m := ask(s.hunks)
		if m.Error != "" {
			return noMap(m)
		}
		req.change = thinlyTested(m.Hunks, winsNeeded(r.Settings))
	}
	wanted := req.count
	if req.change != nil {
		wanted = controlsAmong(req.count)
	}
	rules := slices.DeleteFunc(slices.Clone(s.rules), func(rule instructions.Hunk) bool {
		return slices.ContainsFunc(req.change, func(h instructions.Hunk) bool {
			return h.Added != "" && h.Path == rule.Path && h.Line <= rule.EndLine && rule.Line <= h.EndLine
		})
	})
	for part := range slices.Chunk(rules, coverage.RulesPerMap) {
		if len(req.missed) >= wanted {
			break
		}
		m := ask(part)
		if m.Error != "" && req.missed == nil {
			return noMap(m)
		}
		for _, h := range m.Hunks {
			if h.Matters && len(h.Cases) == 0 && len(req.missed) < wanted {
				req.missed = append(req.missed, h.Hunk)
			}
		}
	}
	if req.change == nil && req.missed == nil {
		return []diag.Diagnostic{{Level: diag.Notice, Code: report.AllReached}}
	}
	return nil
}

// thinlyTested returns the hunks that no case reaches. If there is none, and the cases that reach the
// change are too few to show an improvement, it returns all that matter.
func thinlyTested(hunks []report.MappedHunk, needed int) (unreached []instructions.Hunk) {
	var all []instructions.Hunk
	reaching := map[string]bool{}
	for _, h := range hunks {
		if !h.Matters {
			continue
		}
		if all = append(all, h.Hunk); len(h.Cases) == 0 {
			unreached = append(unreached, h.Hunk)
		}
		for _, id := range h.Cases {
			reaching[id] = true
		}
	}
	if unreached == nil && len(reaching) < needed {
		return all
	}
	return unreached
}

func passages(hunks []instructions.Hunk) (all []report.Passage) {
	for _, h := range hunks {
		all = append(all, report.Passage{Path: h.Path, Lines: instructions.Lines{Line: h.Line, EndLine: h.EndLine}})
	}
	return all
}
