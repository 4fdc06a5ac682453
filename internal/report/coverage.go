package report

import (
	"slices"

	"github.com/ruletrial/ruletrial/internal/instructions"
)

// Coverage says which cases reach which hunk. It is a model's opinion.
type Coverage struct {
	// OpinionOf names the model.
	OpinionOf string       `json:"opinion_of"`
	Hunks     []MappedHunk `json:"hunks"`
	// Error is the code of what left the run with no usable map. Hunks is then empty.
	Error string `json:"error,omitempty"`
}

// MappedHunk is a hunk, numbered from 1, and the ids of the cases that reach it.
type MappedHunk struct {
	Number int `json:"hunk"`
	instructions.Hunk
	// Matters is false for a typo or a rewording.
	Matters bool     `json:"matters"`
	Cases   []string `json:"cases"`
}

// Reach sorts the hunks that matter by whether a case covers them, here or in another target.
func (t Target) Reach() (reached, unreached []MappedHunk) {
	if t.Coverage == nil || t.Comparison == nil {
		return nil, nil
	}
	tests := map[string]bool{}
	for _, c := range t.Comparison.Cases {
		tests[c.ID] = c.Covers()
	}
	for _, h := range t.Coverage.Hunks {
		switch {
		case !h.Matters:
		case slices.ContainsFunc(h.Cases, func(id string) bool { return tests[id] }), slices.Contains(t.Blame, h.Hunk),
			slices.Contains(t.ReachedElsewhere, h.Number):
			reached = append(reached, h)
		default:
			unreached = append(unreached, h)
		}
	}
	return reached, unreached
}
