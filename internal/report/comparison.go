// Package report is the record of a run and its form on disk. It holds evidence, codes and
// numbers: package derive draws the conclusions, and render words them. Released fields keep
// their names and meanings; docs/reports.md lists them.
package report

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"time"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/model"
	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

const (
	// ComparisonSchema is the version of a comparison's format.
	ComparisonSchema = 2
	// CompatibleVersion is the release of volna-skillcheck whose readers can read a comparison.
	CompatibleVersion = "0.3.0"
)

// Side is one of the two revisions.
type Side string

// The sides.
const (
	Old Side = "old"
	New Side = "new"
)

// Sides holds a value for each revision.
type Sides[T any] struct {
	Old T `json:"old"`
	New T `json:"new"`
}

// Of returns the value for a side.
func (s Sides[T]) Of(side Side) T {
	if side == Old {
		return s.Old
	}
	return s.New
}

// Status is how far a run, a case or a trial has come.
type Status string

// The statuses. A run ends Completed or Interrupted, a case or trial Evaluated or Failed.
const (
	Running     Status = "running"
	Completed   Status = "completed"
	Interrupted Status = "interrupted"
	Evaluated   Status = "evaluated"
	Failed      Status = "error"
)

// Comparison is two texts tried on one suite.
type Comparison struct {
	SchemaVersion int       `json:"schema_version"`
	Producer      string    `json:"ruletrial_version,omitempty"`
	Compatible    string    `json:"volna_skillcheck_version"`
	CreatedAt     time.Time `json:"created_at"`
	Status        Status    `json:"status"`
	Seed          int64     `json:"seed"`
	Config        Config    `json:"config"`
	View
	// Views are the texts that some cases get in place of Instructions.
	Views       map[string]View   `json:"views,omitempty"`
	SuiteSHA256 string            `json:"suite_sha256"`
	Suite       []suite.Case      `json:"suite"`
	Summary     Summary           `json:"summary"`
	Notes       []diag.Diagnostic `json:"notes,omitempty"`
	// JudgeInRun is how the judge did on all targets of the run. Only rule 2 has it.
	JudgeInRun JudgeRecord `json:"judge_in_run,omitzero"`
	// Usage and Stopped are set where the comparison is the whole run.
	Usage   *model.Usage     `json:"usage,omitempty"`
	Stopped *diag.Diagnostic `json:"stopped,omitempty"`
	// Cases are in the order of Suite.
	Cases []Case `json:"cases"`
}

// JudgeRecord counts the trials that a judge saw, and those in which it contradicted itself or abstained.
type JudgeRecord struct {
	Judged  int `json:"judged"`
	Unclear int `json:"unclear"`
}

// View is a pair of texts and their digests.
type View struct {
	Instructions Sides[string] `json:"instructions"`
	Hashes       Sides[string] `json:"instruction_hashes"`
}

// ViewOf returns the record of a text on both revisions.
func ViewOf(s plan.Sides) View {
	texts := Sides[string]{s.Old.Content, s.New.Content}
	return View{texts, Hashes(texts)}
}

// ViewsOf returns the record of a target's views.
func ViewsOf(t plan.Target) map[string]View {
	views := map[string]View{}
	for name, sides := range t.Views {
		views[name] = ViewOf(sides)
	}
	return views
}

// Hashes returns the SHA-256 of both texts, in hex.
func Hashes(texts Sides[string]) Sides[string] {
	old, new := sha256.Sum256([]byte(texts.Old)), sha256.Sum256([]byte(texts.New))
	return Sides[string]{hex.EncodeToString(old[:]), hex.EncodeToString(new[:])}
}

// Config is how a comparison was run.
type Config struct {
	verdict.Rule
	// Timeout is in seconds.
	Timeout            float64 `json:"timeout"`
	AdapterSHA256      string  `json:"adapter_sha256"`
	JudgeAdapterSHA256 string  `json:"judge_adapter_sha256"`
	Models
	Baseline
}

// Summary counts cases.
type Summary struct {
	Old              int             `json:"old"`
	New              int             `json:"new"`
	Tie              int             `json:"tie"`
	Abstain          int             `json:"abstain"`
	Unstable         int             `json:"unstable"`
	Errors           int             `json:"errors"`
	LeftOut          int             `json:"left_out,omitempty"`
	FailedCheckCases int             `json:"failed_check_cases"`
	Verdict          verdict.Verdict `json:"verdict"`
}

// Case is the evidence on one case of the suite.
type Case struct {
	ID string `json:"id"`
	// Added is true for a case that the change itself brings.
	Added bool `json:"added,omitempty"`
	// View is a key of the comparison's Views, or "".
	View     string           `json:"view,omitempty"`
	Status   Status           `json:"status"`
	Better   verdict.Outcome  `json:"better,omitempty"`
	Standing verdict.Standing `json:"standing,omitempty"`
	// Reruns counts the trials after the first round.
	Reruns verdict.Tally `json:"reruns,omitzero"`
	// FocusTrials is how many trials the case was given for being in focus.
	FocusTrials int             `json:"focus_trials,omitempty"`
	Passes      Sides[PassRate] `json:"passes,omitzero"`
	// Unmet has the criteria that some answer did not meet.
	Unmet  []UnmetCriterion `json:"unmet_criteria,omitempty"`
	Trials []Trial          `json:"trials"`
}

// PassRate counts one side's answers. One passes if it passes its checks and meets every criterion.
type PassRate struct {
	Passed int `json:"passed"`
	Failed int `json:"failed"`
	// Ungraded answers fail nothing, but the judge left a criterion with no grade.
	Ungraded int `json:"ungraded"`
}

// Total is the number of answers.
func (r PassRate) Total() int { return r.Passed + r.Failed + r.Ungraded }

// UnmetCriterion counts the answers of each side that did not meet a criterion.
type UnmetCriterion struct {
	Criterion string `json:"criterion"`
	Sides[int]
}

// NeverPasses reports whether no answer to the case passed, and on each side at least half are known to fail.
func (c Case) NeverPasses() bool {
	fails := func(r PassRate) bool { return r.Passed == 0 && r.Failed >= r.Ungraded }
	return c.Passes.Old.Failed+c.Passes.New.Failed > 0 && fails(c.Passes.Old) && fails(c.Passes.New)
}

// Covers reports whether the case could have shown harm: it was answered and judged, and can pass.
func (c Case) Covers() bool {
	unjudged := c.Better == verdict.Abstain && c.Passes.Old.Passed+c.Passes.New.Passed == 0
	return !c.NeverPasses() && c.Standing != verdict.LeftOut && !unjudged
}

// Regressed returns the indexes of the cases that the policy holds against the change.
func (c *Comparison) Regressed() (indexes []int) {
	for i, rc := range c.Cases {
		if rc.Standing == verdict.Regressed || c.Config.Policy != config.Confirm && rc.Better == verdict.Old {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// Errors returns the trials whose failure leaves a case unsettled.
func (c *Comparison) Errors() (trials []Trial) {
	for _, rc := range c.Cases {
		for _, t := range rc.Trials {
			if t.Status == Failed && rc.Status == Failed && rc.Standing != verdict.LeftOut {
				trials = append(trials, t)
			}
		}
	}
	return trials
}

// LostBeforeFailing marks a case of the strict policy that a summary counts both as lost and as an error.
func (c Case) LostBeforeFailing() bool {
	return c.Status == Failed && c.Better == verdict.Old && c.Standing == ""
}

// validate checks what the views and the rules take for granted.
func (c *Comparison) validate() error {
	if c == nil {
		return nil
	}
	// volna-skillcheck has one policy, does not name it, and lists a case only once it has begun.
	c.Config.Policy = cmp.Or(c.Config.Policy, config.Strict)
	for c.Status != Completed && len(c.Cases) < len(c.Suite) {
		c.Cases = append(c.Cases, Case{ID: c.Suite[len(c.Cases)].ID, Status: Running})
	}
	if err := oneForEach(c.Suite, c.Cases); err != nil {
		return err
	}
	r := c.Config.Rule
	if r.Version < 0 || r.Version > verdict.LatestVersion {
		return unknownRule(r.Version)
	}
	confirms := r.Policy == config.Confirm && r.Alpha > 0 && r.Alpha < 1 && r.Targets > 0 && r.VoteTrials >= r.Repeats
	if r.Repeats < 1 || r.Policy != config.Strict && !confirms {
		return errors.New("config does not hold a valid policy")
	}
	return nil
}
