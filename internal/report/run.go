package report

import (
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/suite"
)

const (
	// RunKind is the kind of a report on how the instructions do today.
	RunKind Kind = "run"
	// RunSchema is the version of its format.
	RunSchema = 1
)

// Run is how every target does on its cases, with no edit.
type Run struct {
	Header
	// Repeats is the trials that each case is to get.
	Repeats int `json:"repeats"`
	// FailUnder is the lowest share of passing trials that the run may have, or 0.
	FailUnder float64 `json:"fail_under,omitempty"`
	// CaseGlobs, if there are any, chose the cases.
	CaseGlobs []string `json:"case_globs,omitempty"`
	// Total sums all cases of all targets.
	Total   Score       `json:"total"`
	Targets []RunTarget `json:"targets"`
}

// RunTarget is how one target did.
type RunTarget struct {
	Path string `json:"path"`
	// Reasons say why the target, or a part of it, has no cases.
	Reasons []diag.Diagnostic `json:"reasons,omitempty"`
	Total   Score             `json:"total"`
	Notes   []diag.Diagnostic `json:"notes,omitempty"`
	// Instructions is the loaded text, and Views the texts that some cases get in its place.
	Instructions string            `json:"instructions"`
	Views        map[string]string `json:"views,omitempty"`
	SuiteSHA256  string            `json:"suite_sha256"`
	Suite        []suite.Case      `json:"suite"`
	// Cases are in the order of Suite.
	Cases []CaseScore `json:"cases"`
}

func (r *Run) validate() error {
	for _, t := range r.Targets {
		if err := oneForEach(t.Suite, t.Cases); err != nil {
			return err
		}
	}
	return nil
}
