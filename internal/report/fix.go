package report

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/instructions/patch"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/verdict/fix"
)

const (
	// FixKind is the kind of a report on the search for a patch.
	FixKind Kind = "fix"
	// FixSchema is the version of its format.
	FixSchema = 1
)

// FixResult is how that search ended.
type FixResult string

// The results.
const (
	Fixed FixResult = "fixed"
	// NothingToFix is a change that is not blocked, or cases that pass.
	NothingToFix FixResult = "nothing_to_fix"
	// NotProved is a search that ran to its end, and proved no candidate.
	NotProved FixResult = "not_proved"
	// NotARegression is a change that the gate fails for what no revert mends, such as a new case that cannot pass.
	NotARegression FixResult = "not_a_regression"
	// FixIncomplete is a search that was not run, or that a failed call or the budget cut short.
	FixIncomplete FixResult = "incomplete"
)

// Fix is the search for a patch that unblocks a change, or that makes some cases pass.
type Fix struct {
	Header
	RuleVersion int     `json:"rule_version"`
	Alpha       float64 `json:"alpha"`
	// Check is the gate's report on the change. Where there is none, CaseGlobs chose the cases.
	Check     *Gate    `json:"check,omitempty"`
	CaseGlobs []string `json:"case_globs,omitempty"`
	// Strict says that the gate's policy is strict. Check and the proofs are under confirm all the same.
	Strict bool `json:"strict,omitempty"`

	Cases      []FixCase      `json:"cases"`
	Candidates []FixCandidate `json:"candidates"`
	Proofs     []FixProof     `json:"proofs"`
	// Setbacks are what kept candidates from being made or screened.
	Setbacks []diag.Diagnostic `json:"setbacks,omitempty"`

	Result FixResult `json:"result"`
	// Patch is set if the result is Fixed.
	Patch *FixPatch `json:"patch,omitempty"`
}

// The setbacks of a fix.
const (
	// ProposalFailed is a call for proposals that failed, or whose reply could not be used.
	ProposalFailed diag.Code = "proposal_failed"
	// ScreeningFailed is a trial of a candidate that a failed call or the budget cut short.
	ScreeningFailed diag.Code = "screening_failed"
	// NoRoomToRewrite is a budget that holds the proof of a revert, and not that of a rewrite before it.
	NoRoomToRewrite diag.Code = "no_room_to_rewrite"
	// NoRoomToProve is a budget that cannot hold one proof for all the chosen cases that fail.
	NoRoomToProve diag.Code = "no_room_to_prove"
)

// Setback returns the first with a code, or nil.
func (f *Fix) Setback(code diag.Code) *diag.Diagnostic {
	if i := slices.IndexFunc(f.Setbacks, func(d diag.Diagnostic) bool { return d.Code == code }); i >= 0 {
		return &f.Setbacks[i]
	}
	return nil
}

// FixCase is a case that regressed, or that was chosen.
type FixCase struct {
	Target string     `json:"target"`
	Spec   suite.Case `json:"case"`
	// HeldOut marks a case that the proposer did not see. Nor did it see any case that is not listed.
	HeldOut bool `json:"held_out,omitempty"`
	// Before is how a chosen case did with no patch.
	Before *CaseScore `json:"before,omitempty"`
}

// PassesAlready reports whether a chosen case needs no fix.
func (c FixCase) PassesAlready() bool { return c.Before != nil && c.Before.Passed >= fix.FirstLook }

// CandidateKind is where a patch comes from.
type CandidateKind string

// The kinds. A model writes all but a revert.
const (
	Revert  CandidateKind = "revert"
	Rewrite CandidateKind = "rewrite"
	Edit    CandidateKind = "edit"
)

// FixCandidate is a patch that was thought of.
type FixCandidate struct {
	Kind CandidateKind `json:"kind"`
	// Hunks are those of the change that it takes back or rewrites.
	Hunks []instructions.Hunk `json:"hunks,omitempty"`
	// Reason is the model's own.
	Reason string `json:"reason,omitempty"`
	// Refused says why it was not tried. Diff is then empty.
	Refused string `json:"refused,omitempty"`
	Diff    string `json:"diff,omitempty"`
	// Screened counts the trials that helped to choose, and Good those with a good answer. They prove nothing.
	Screened int `json:"screened"`
	Good     int `json:"good"`
}

// FixProof is a candidate put to fresh trials. It ends with the first part that fails.
type FixProof struct {
	// Candidate is an index of the report's candidates.
	Candidate int           `json:"candidate"`
	Files     []PatchedFile `json:"files"`
	Outcome   fix.Outcome   `json:"outcome"`
	// Recoveries try the cases of each target with the patch, as the side "old", against the text without it.
	Recoveries []Recovery `json:"recoveries"`
	// Gate tries every target whose text the patch changes against the base, on its whole suite.
	Gate *Gate `json:"gate,omitempty"`
	// Recheck is what check says of the patched text, with the answers that it has cached. It can only reject.
	Recheck *Gate `json:"recheck,omitempty"`
	// Patch has the files' own bytes. It is not stored.
	Patch patch.Patch `json:"-"`
}

// Comparisons returns those of all its parts, in the order in which they ran.
func (p FixProof) Comparisons() (all []*Comparison) {
	for _, r := range p.Recoveries {
		all = append(all, r.Comparison)
	}
	for _, g := range []*Gate{p.Gate, p.Recheck} {
		for i := 0; g != nil && i < len(g.Targets); i++ {
			all = append(all, g.Targets[i].Comparison)
		}
	}
	return slices.DeleteFunc(all, func(c *Comparison) bool { return c == nil })
}

// Recovery is one target's part in showing that a patch helps.
type Recovery struct {
	Target     string      `json:"target"`
	Comparison *Comparison `json:"comparison"`
}

// FixPatch is the patch that a fix offers. It is that of the last proof.
type FixPatch struct {
	Kind  CandidateKind `json:"kind"`
	Files []PatchedFile `json:"files"`
	Diff  string        `json:"diff"`
}

// LastProof returns the latest proof, or an empty one.
func (f *Fix) LastProof() FixProof {
	if len(f.Proofs) == 0 {
		return FixProof{}
	}
	return f.Proofs[len(f.Proofs)-1]
}

// Gates returns the gates' reports within the fix.
func (f *Fix) Gates() []*Gate {
	gates := []*Gate{f.Check}
	for _, p := range f.Proofs {
		gates = append(gates, p.Gate, p.Recheck)
	}
	return slices.DeleteFunc(gates, func(g *Gate) bool { return g == nil })
}

func (f *Fix) validate() (err error) {
	if f.RuleVersion != fix.Version {
		return diag.Hint(fmt.Errorf("rule_version %d is not one that this release knows", f.RuleVersion),
			"a newer report needs a newer ruletrial")
	}
	whole := f.Alpha > 0 && f.Alpha < 1 && (f.Patch == nil || len(f.Proofs) > 0)
	for _, p := range f.Proofs {
		whole = whole && p.Candidate >= 0 && p.Candidate < len(f.Candidates)
		for _, r := range p.Recoveries {
			whole, err = whole && r.Comparison != nil, cmp.Or(err, r.Comparison.validate())
		}
	}
	for _, g := range f.Gates() {
		for _, t := range g.Targets {
			err = cmp.Or(err, t.Comparison.validate())
		}
	}
	if !whole {
		return errors.New("its candidates, proofs and patch do not fit together")
	}
	return err
}
