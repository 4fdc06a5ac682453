// Package verdict holds the rules of the gate: the outcomes of trials go in, and a
// verdict or a request to run some cases again comes out. It does no I/O, so a real
// run, the simulation and `verify` all call the same code. docs/method.md has the argument.
package verdict

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/diag"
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

func byPrecedence() []Verdict {
	return []Verdict{Incomplete, Regression, FailedChecks, NotEvaluated, Inconclusive,
		InsufficientData, CandidateImprovement, NoRegressionFound, NoChanges}
}

// Compare orders verdicts by which one speaks for a change with several targets.
func Compare(a, b Verdict) int {
	order := byPrecedence()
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

// DefaultFailOn returns the verdicts that fail the gate unless told otherwise.
func DefaultFailOn() []Verdict { return []Verdict{Incomplete, Regression, FailedChecks} }

// ParseFailOn reads a comma list of verdicts, or "none". The result is never nil.
func ParseFailOn(list string) ([]Verdict, error) {
	verdicts := []Verdict{}
	if strings.EqualFold(strings.TrimSpace(list), "none") {
		return verdicts, nil
	}
	for word := range strings.SplitSeq(list, ",") {
		v := Verdict(strings.ToLower(strings.TrimSpace(word)))
		if !slices.Contains(byPrecedence(), v) || v.ExitCode() == 0 {
			return nil, diag.Hint(fmt.Errorf("fail-on: %q is not a verdict that can fail", strings.TrimSpace(word)),
				"give none, or a comma list of incomplete, regression, failed_checks, not_evaluated, inconclusive, insufficient_data and no_regression_found")
		}
		verdicts = append(verdicts, v)
	}
	return verdicts, nil
}

// Policy is a way to get from trials to a verdict.
type Policy string

// The policies.
const (
	// Strict takes every trial at face value: one loss is a regression.
	Strict Policy = "strict"
	// Confirm reruns what looks suspicious and bounds the chance of a false alarm.
	Confirm Policy = "confirm"
)

// ParsePolicy reads a policy's name.
func ParsePolicy(name string) (Policy, error) {
	p := Policy(strings.ToLower(strings.TrimSpace(name)))
	if p != Strict && p != Confirm {
		return "", diag.Hint(fmt.Errorf("unknown policy %q", name), "the policies are confirm and strict")
	}
	return p, nil
}
