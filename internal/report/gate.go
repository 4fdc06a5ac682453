package report

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/ruletrial/ruletrial/internal/blame"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

const (
	// GateKind tells a gate's report from a comparison.
	GateKind = "gate"
	// GateSchema is the version of a gate report's format.
	GateSchema = 1
)

// Gate is the verdict on a change, with the evidence for each target.
type Gate struct {
	Kind          string            `json:"kind"`
	SchemaVersion int               `json:"schema_version"`
	Producer      string            `json:"ruletrial_version"`
	CreatedAt     time.Time         `json:"created_at"`
	Status        Status            `json:"status"`
	Base          string            `json:"base"`
	Head          string            `json:"head"`
	Verdict       verdict.Verdict   `json:"verdict"`
	Passed        bool              `json:"passed"`
	FailOn        []verdict.Verdict `json:"fail_on"`
	// WorkTree is true when the new side is Head with uncommitted changes.
	WorkTree bool        `json:"work_tree,omitempty"`
	DryRun   bool        `json:"dry_run,omitempty"`
	Accepted *Acceptance `json:"accepted,omitempty"`
	Stopped  *Stop       `json:"stopped,omitempty"`
	Models
	Budget   Budget                 `json:"budget"`
	Usage    Usage                  `json:"usage"`
	Targets  []Target               `json:"targets"`
	Skipped  []instructions.Skipped `json:"skipped"`
	Findings []diag.Diagnostic      `json:"findings"`
}

// Budget is a run's calls as they were planned.
type Budget struct {
	// FirstRound is the most calls that the first round makes.
	FirstRound int `json:"first_round"`
	// Needed is the lowest MaxCalls that lets the run start.
	Needed   int `json:"needed"`
	MaxCalls int `json:"max_calls"`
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
	// Reason says why the target, or a part of it, was not tried on cases of its own, and how to get a verdict.
	Reason string `json:"reason,omitempty"`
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
	Drafted []suite.Case `json:"drafted_cases,omitempty"`
	// Blame holds the hunks that were shown to cause the regression.
	Blame       []blame.Hunk `json:"blame"`
	BlameSearch *BlameSearch `json:"blame_search,omitempty"`
	Comparison  *Comparison  `json:"comparison,omitempty"`
}

// Digest covers every text of a target that a model is given.
func Digest(path string, texts Sides[string], views map[string]Sides[string]) string {
	h := sha256.New()
	fmt.Fprintf(h, "%q %s\n", path, Hashes(texts))
	for _, name := range slices.Sorted(maps.Keys(views)) {
		fmt.Fprintf(h, "%q %s\n", name, Hashes(views[name]))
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

// Settle derives the verdicts, and whether the gate passes, from the targets' comparisons.
func (g *Gate) Settle() {
	verdicts := make([]verdict.Verdict, len(g.Targets))
	for i := range g.Targets {
		g.Targets[i].Verdict = g.Targets[i].derive()
		verdicts[i] = g.Targets[i].Verdict
	}
	g.Verdict = verdict.Overall(verdicts)
	g.Passed = g.ExitCode() == 0
}

func (t Target) derive() verdict.Verdict {
	switch {
	case t.OverBudget:
		return verdict.Incomplete
	case t.Comparison == nil || len(t.Drafted) > 0:
		return verdict.NotEvaluated
	case t.Reason != "":
		return verdict.Overall([]verdict.Verdict{t.Comparison.Summary.Verdict, verdict.NotEvaluated})
	default:
		return t.Comparison.Summary.Verdict
	}
}

// Accept lets the gate pass despite what was found, but never despite a failed call.
// The verdict stays as it is.
func (g *Gate) Accept(a Acceptance) {
	g.Accepted = &a
	g.Settle()
}

// ExitCode is 0 when the gate passes, else that of the weightiest verdict that fails it.
func (g *Gate) ExitCode() int {
	var failing []verdict.Verdict
	for _, t := range g.Targets {
		if v, fails := g.Fails(t); fails {
			failing = append(failing, v)
		}
	}
	return verdict.Overall(failing).ExitCode()
}

// Fails reports whether a target fails the gate, and as which verdict.
func (g *Gate) Fails(t Target) (verdict.Verdict, bool) {
	if g.DryRun || g.Accepted != nil && !t.hasFailedCalls() {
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
func (t Target) hasFailedCalls() bool {
	if t.Verdict != verdict.Incomplete || t.OverBudget {
		return false
	}
	return t.Comparison == nil || t.Comparison.Status != Completed ||
		slices.ContainsFunc(t.Comparison.Errors(), func(trial Trial) bool { return trial.Error != BudgetExhausted })
}

// AsGate presents a comparison as a gate with one target, so that one set of views
// serves both kinds of report. As in `compare`, only an improvement passes.
func (c *Comparison) AsGate() *Gate {
	t := Target{
		Path: "instructions", Status: instructions.Modified, Comparison: c,
		Size: Sides[int]{len(c.Instructions.Old), len(c.Instructions.New)},
	}
	g := &Gate{
		Kind: GateKind, SchemaVersion: GateSchema, Producer: c.Producer, CreatedAt: c.CreatedAt, Status: c.Status,
		Stopped: c.Stopped, Models: c.Config.Models, Targets: []Target{t},
	}
	if v := c.Summary.Verdict; v.ExitCode() != 0 {
		g.FailOn = []verdict.Verdict{v}
	}
	if c.Usage != nil {
		g.Usage = *c.Usage
	}
	g.Settle()
	return g
}
