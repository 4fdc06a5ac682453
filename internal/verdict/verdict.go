// Package verdict holds the rules of the gate: the outcomes of trials go in, and a
// verdict or a request to run some cases again comes out. It does no I/O, so a real
// run, the simulation and `verify` all call the same code. docs/method.md has the argument.
package verdict

import (
	"slices"

	"github.com/ruletrial/ruletrial/internal/config"
)

// Verdict is what the evidence says about a change.
type Verdict string

// The verdicts.
const (
	Incomplete           Verdict = "incomplete"
	Regression           Verdict = "regression"
	FailedChecks         Verdict = "failed_checks"
	NotEvaluated         Verdict = "not_evaluated"
	Inconclusive         Verdict = "inconclusive"
	InsufficientData     Verdict = "insufficient_data"
	CandidateImprovement Verdict = "candidate_improvement"
	NoRegressionFound    Verdict = "no_regression_found"
	NoChanges            Verdict = "no_changes"
)

// All lists the verdicts, the weightiest first.
func All() []Verdict {
	return []Verdict{Incomplete, Regression, FailedChecks, NotEvaluated, Inconclusive,
		InsufficientData, CandidateImprovement, NoRegressionFound, NoChanges}
}

// Compare orders verdicts by which one speaks for a change with several targets.
func Compare(a, b Verdict) int {
	order := All()
	return slices.Index(order, a) - slices.Index(order, b)
}

// Overall returns the verdict of a change whose targets have these.
func Overall(verdicts []Verdict) Verdict {
	if len(verdicts) == 0 {
		return NoChanges
	}
	return slices.MinFunc(verdicts, Compare)
}

// ExitCode is the process's exit code when v is what it ends on.
func (v Verdict) ExitCode() int {
	switch v {
	case Incomplete:
		return 1
	case Regression, FailedChecks:
		return 2
	case CandidateImprovement, NoChanges:
		return 0
	default:
		return 3
	}
}

// Named returns the verdicts that a setting lists. The result is never nil.
func Named(names []config.VerdictName) []Verdict {
	verdicts := make([]Verdict, len(names))
	for i, name := range names {
		verdicts[i] = Verdict(name)
	}
	return verdicts
}
