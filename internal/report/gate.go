package report

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

const (
	// GateKind tells a gate's report from a comparison.
	GateKind Kind = "gate"
	// GateSchema is the version of a gate report's format.
	GateSchema = 1
)

// Gate is the verdict on a change, with the evidence for each target.
type Gate struct {
	Header
	Baseline
	// CaseGlobs, if there are any, chose the cases of a run against a baseline.
	CaseGlobs []string `json:"case_globs,omitempty"`

	Base     string            `json:"base"`
	Verdict  verdict.Verdict   `json:"verdict"`
	FailOn   []verdict.Verdict `json:"fail_on"`
	Accepted *Acceptance       `json:"accepted,omitempty"`
	// PooledVote counts cases, where the verdict is an improvement that only all targets together show.
	PooledVote verdict.Tally          `json:"pooled_vote,omitzero"`
	Targets    []Target               `json:"targets"`
	Skipped    []instructions.Skipped `json:"skipped"`
}

// OnlyUntried reports whether there is no target, but a change that an agent would see and that no trial can.
func (g *Gate) OnlyUntried() bool {
	codes := []diag.Code{instructions.NotTried, instructions.NoLongerLoaded, instructions.ScopeChanged,
		instructions.UnreadableFile}
	return len(g.Targets) == 0 && slices.ContainsFunc(g.Findings, func(f diag.Diagnostic) bool {
		return f.Level == diag.Warning && slices.Contains(codes, f.Code)
	})
}

// Acceptance is a person's word that a regression is intended.
type Acceptance struct {
	By    string `json:"by"`
	Label string `json:"label"`
}

// Target is the verdict on instructions that changed for an agent.
type Target struct {
	Path         string              `json:"path"`
	OldPath      string              `json:"old_path,omitempty"`
	Status       instructions.Status `json:"status"`
	ChangedFiles []string            `json:"changed_files"`
	Verdict      verdict.Verdict     `json:"verdict"`
	// Reasons say why the target, or a part of it, was not tried on cases of its own. Reason has them in words.
	Reasons []diag.Diagnostic `json:"reasons,omitempty"`
	Reason  string            `json:"reason,omitempty"`
	// OverBudget marks a target that was not started, because the first round does not fit.
	OverBudget bool `json:"over_budget,omitempty"`
	// Digest identifies the evaluated texts. An acceptance is bound to it.
	Digest string `json:"digest"`
	// Size is that of the loaded text, in bytes.
	Size      Sides[int] `json:"size"`
	CaseIDs   []string   `json:"case_ids"`
	CasesPath string     `json:"cases_path,omitempty"`
	// EditedCases and RemovedCases are changed by the head, and ran as the base has them.
	EditedCases  []string `json:"edited_cases,omitempty"`
	RemovedCases []string `json:"removed_cases,omitempty"`
	// Drafted are cases that a model wrote from the change. A comparison on them is advice only.
	Drafted  []suite.Case `json:"drafted_cases,omitempty"`
	Coverage *Coverage    `json:"coverage,omitempty"`
	// ReachedElsewhere numbers the hunks of Coverage that only the cases of another target reach.
	ReachedElsewhere []int `json:"reached_elsewhere,omitempty"`
	// Blame holds the hunks that were shown to cause the regression.
	Blame       []instructions.Hunk `json:"blame"`
	BlameSearch *BlameSearch        `json:"blame_search,omitempty"`
	Comparison  *Comparison         `json:"comparison,omitempty"`
}

// Digest covers every text of a target that a model is given.
func Digest(path string, texts Sides[string], views map[string]View) string {
	h := sha256.New()
	fmt.Fprintf(h, "%q %s\n", path, Hashes(texts))
	for _, name := range slices.Sorted(maps.Keys(views)) {
		fmt.Fprintf(h, "%q %s\n", name, Hashes(views[name].Instructions))
	}
	return fmt.Sprintf("%x", h.Sum(nil))
}

// BlameSearch records how blame was looked for.
type BlameSearch struct {
	// Hunks is the number of hunks in the diff.
	Hunks  int          `json:"hunks"`
	Probes []BlameProbe `json:"probes"`
}

// BlameProbe is a few trials of the old text against the old text with some hunks applied.
type BlameProbe struct {
	// Hunks are numbered from 0.
	Hunks []int `json:"hunks"`
	verdict.Tally
}
