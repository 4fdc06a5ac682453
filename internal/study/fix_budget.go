package study

import (
	"cmp"
	"fmt"
	"math"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/experiment"
	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/verdict/fix"
	"github.com/ruletrial/ruletrial/internal/words"
)

// withRest returns the settings with the limits that a gate has left. Neither falls to 0, which means no limit.
func withRest(s *config.Settings, spent *report.Gate) *config.Settings {
	rest := *s
	if s.MaxCalls > 0 {
		rest.MaxCalls = max(s.MaxCalls-spent.Usage.Calls, 1)
	}
	if cost := spent.Usage.CostUSD; s.MaxCost > 0 && cost != nil {
		rest.MaxCost = max(math.Floor((s.MaxCost-*cost)*1e6), 1) / 1e6
	}
	return &rest
}

// Affords implements [fix.Lab].
func (q *fixing) Affords(proofs int) bool {
	var goals plan.Target
	for _, g := range q.goals {
		if g.screened {
			goals.Cases = append(goals.Cases, g.Case)
		}
	}
	// A proof has the goals' trials twice, and two gates.
	calls := proofs * (experiment.BudgetAlone(q.Settings, 4*fix.ProofTrials, goals).Planned() +
		experiment.Budget(q.Settings, q.Plan.Targets...).Needed)
	s, used := q.Settings, q.executor.Usage()
	short := s.MaxCalls > 0 && used.Calls+calls > s.MaxCalls ||
		s.MaxCost > 0 && used.CostUSD != nil && used.Calls > 0 &&
			*used.CostUSD*float64(used.Calls+calls)/float64(used.Calls) > s.MaxCost
	if short {
		q.setback(diag.Diagnostic{Code: report.NoRoomToRewrite, Level: diag.Warning})
	}
	return !short
}

// canProveCases reports whether max-calls holds the trials that a proof's gate gives to the failing cases.
// If not, a search could only spend the rest.
func (q *fixing) canProveCases() bool {
	var goals plan.Target
	for _, g := range q.goals {
		goals.Cases = append(goals.Cases, g.Case)
	}
	b := experiment.BudgetAlone(q.Settings, 2*fix.ProofTrials, goals)
	calls, left := cmp.Or(b.Least, b.FirstRound), q.Settings.MaxCalls-q.executor.Usage().Calls
	if q.Settings.MaxCalls == 0 || calls <= left {
		return true
	}
	q.setback(diag.Diagnostic{Code: report.NoRoomToProve, Level: diag.Error, Message: fmt.Sprintf(
		"a proof for %s takes over %s, and max-calls leaves %s",
		words.Count(len(q.goals), "failing case"), words.Count(calls, "call"), words.Number(left))})
	return false
}
