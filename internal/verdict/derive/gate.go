package derive

import (
	"slices"

	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/model"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

// Gate derives the verdicts, and whether the gate passes, from the targets' comparisons.
func Gate(g *report.Gate) {
	verdicts := make([]verdict.Verdict, len(g.Targets))
	for i := range g.Targets {
		g.Targets[i].Verdict = verdictOf(g.Targets[i])
		verdicts[i] = g.Targets[i].Verdict
	}
	g.Verdict = verdict.Overall(verdicts)
	g.Passed = ExitCode(g) == 0
}

func verdictOf(t report.Target) verdict.Verdict {
	switch {
	case t.OverBudget:
		return verdict.Incomplete
	case t.Comparison == nil || len(t.Drafted) > 0:
		return verdict.NotEvaluated
	case len(t.Reasons) > 0:
		return verdict.Overall([]verdict.Verdict{t.Comparison.Summary.Verdict, verdict.NotEvaluated})
	default:
		return t.Comparison.Summary.Verdict
	}
}

// Accept lets the gate pass despite what was found, but never despite a failed call.
// The verdict stays as it is.
func Accept(g *report.Gate, a report.Acceptance) {
	g.Accepted = &a
	Gate(g)
}

// ExitCode is 0 when the gate passes, else that of the weightiest verdict that fails it.
func ExitCode(g *report.Gate) int {
	var failing []verdict.Verdict
	for _, t := range g.Targets {
		if v, fails := Fails(g, t); fails {
			failing = append(failing, v)
		}
	}
	return verdict.Overall(failing).ExitCode()
}

// Fails reports whether a target fails the gate, and as which verdict.
func Fails(g *report.Gate, t report.Target) (verdict.Verdict, bool) {
	if g.DryRun || g.Accepted != nil && !hasFailedCalls(t) {
		return t.Verdict, false
	}
	if slices.Contains(g.FailOn, t.Verdict) {
		return t.Verdict, true
	}
	// A failed call beside a regression must not let that through where incomplete runs pass.
	found := t.Verdict == verdict.Incomplete && t.Comparison != nil && len(t.Comparison.Regressed()) > 0
	return verdict.Regression, found && slices.Contains(g.FailOn, verdict.Regression)
}

// hasFailedCalls reports whether the target is incomplete for any reason but the budget.
func hasFailedCalls(t report.Target) bool {
	if t.Verdict != verdict.Incomplete || t.OverBudget {
		return false
	}
	return t.Comparison == nil || t.Comparison.Status != report.Completed ||
		slices.ContainsFunc(t.Comparison.Errors(), func(trial report.Trial) bool {
			return trial.Error != model.BudgetExhausted
		})
}

// AsGate presents a comparison as a gate with one target, so that one set of views
// serves both kinds of report. As in `compare`, only an improvement passes.
func AsGate(c *report.Comparison) *report.Gate {
	t := report.Target{
		Path: "instructions", Status: instructions.Modified, Comparison: c,
		Size: report.Sides[int]{Old: len(c.Instructions.Old), New: len(c.Instructions.New)},
	}
	g := &report.Gate{
		Kind: report.GateKind, SchemaVersion: report.GateSchema, Producer: c.Producer,
		CreatedAt: c.CreatedAt, Status: c.Status,
		Stopped: c.Stopped, Models: c.Config.Models, Targets: []report.Target{t},
	}
	if v := c.Summary.Verdict; v.ExitCode() != 0 {
		g.FailOn = []verdict.Verdict{v}
	}
	if c.Usage != nil {
		g.Usage = *c.Usage
	}
	Gate(g)
	return g
}
