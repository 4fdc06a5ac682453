package report

import (
	"errors"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/verdict"
	"github.com/ruletrial/ruletrial/internal/verdict/audit"
)

const (
	// AuditKind is the kind of a report on which rules earn their tokens.
	AuditKind Kind = "audit"
	// AuditSchema is the version of its format.
	AuditSchema = 1
)

// Audit is the standing of every rule, and a patch that trims those which may go.
type Audit struct {
	Header
	// RuleVersion is that of the search, and Width how many cases it takes side by side.
	RuleVersion int           `json:"rule_version"`
	Alpha       float64       `json:"alpha"`
	Width       int           `json:"width"`
	Estimate    AuditEstimate `json:"estimate"`
	Targets     []AuditTarget `json:"targets"`
	// Patch is set once an attempt has passed the gate, in a run that came to its end.
	Patch    *TrimPatch    `json:"patch,omitempty"`
	Attempts []TrimAttempt `json:"attempts"`
	// Cases are those of all targets, and then any of other targets that an attempt broke.
	Cases  []AuditCase   `json:"cases"`
	Proofs []audit.Proof `json:"proofs"`
	// Trials are those of the search, in the order in which it asked for them.
	Trials []AuditTrial `json:"trials"`
}

// AuditEstimate is the calls that steady cases take with no map, the patch's included.
type AuditEstimate struct {
	// Least is for a file in which no rule matters, and Likely for one of which each case needs a rule.
	Least  int `json:"least"`
	Likely int `json:"likely"`
	// InputTokens is what the likely calls send at most, and CostUSD their cost with no prompt cache, if known.
	InputTokens int      `json:"input_tokens"`
	CostUSD     *float64 `json:"cost_usd,omitempty"`
}

// AuditTarget is the rules of the files that are a target's own.
type AuditTarget struct {
	Path string `json:"path"`
	// Reasons say why it has no cases that see its rules.
	Reasons []diag.Diagnostic `json:"reasons,omitempty"`
	// Tokens is an estimate for the text that an agent starts with.
	Tokens int         `json:"tokens"`
	Rules  []AuditRule `json:"rules"`
	Files  []AuditFile `json:"files"`
	// Unmapped are the rules that the coverage map lacks, and MapError is the code of what left them out.
	Unmapped audit.Set `json:"unmapped,omitempty"`
	MapError string    `json:"map_error,omitempty"`
}

// Holds reports whether a file is one of those that are audited under the target.
func (t AuditTarget) Holds(path string) bool {
	return slices.ContainsFunc(t.Files, func(f AuditFile) bool { return f.Path == path })
}

// AuditFile is a file's text, with LF line ends.
type AuditFile struct {
	Path string `json:"path"`
	Text string `json:"text"`
}

// AuditRule is one rule with its standing.
type AuditRule struct {
	// Number counts the rules of all targets from 1.
	Number int    `json:"rule"`
	Path   string `json:"path"`
	instructions.Lines
	Text   string `json:"text"`
	Tokens int    `json:"tokens"`
	// Stays, if set, is why no patch may remove the rule: other text depends on it.
	Stays audit.Reason `json:"stays,omitempty"`

	// These are as in [audit.Assessment], but that cases go by their ids.
	Standing audit.Standing `json:"standing"`
	Reason   audit.Reason   `json:"reason,omitempty"`
	Cases    []string       `json:"cases"`
	Trials   int            `json:"trials"`
	Changed  int            `json:"changed,omitempty"`
	BackedBy audit.Set      `json:"backed_by,omitempty"`
	// Trimmed is true when the patch removes the rule.
	Trimmed bool `json:"trimmed,omitempty"`
}

// AuditCase is a case as the search has it.
type AuditCase struct {
	Target string     `json:"target"`
	Spec   suite.Case `json:"spec"`
	// Rules are those that it is searched for, and Mapped those that a model says it reaches.
	Rules  audit.Set   `json:"rules"`
	Mapped audit.Set   `json:"mapped"`
	State  audit.State `json:"state,omitempty"`
}

// AuditTrial is a trial of a text without some rules.
type AuditTrial struct {
	// Case is an index into the report's.
	Case int `json:"case"`
	// Removed are the rules that the new side lacks, and Against those that the old one does, if there is one.
	Removed audit.Set `json:"removed"`
	Against audit.Set `json:"against,omitempty"`
	Proof   bool      `json:"proof,omitempty"`
	Trial
}

// Serves reports whether a trial is one of a proof's.
func (t AuditTrial) Serves(p audit.Proof) bool {
	return t.Proof && t.Case == p.Case && slices.Equal(t.Removed.Without(t.Against), p.Rules)
}

// TrimAttempt is a patch that was put to the gate.
type TrimAttempt struct {
	Rules audit.Set `json:"rules"`
	// After counts the trials of the search that chose it.
	After int           `json:"after_trials"`
	Files []PatchedFile `json:"files"`
	// Targets are all whose text it changes. Those with no cases, and all if Unaffordable is set, have no comparison.
	Targets []TrimmedTarget `json:"targets"`
	// Unaffordable is the calls of the gate's first round, where the limit had no room for them.
	Unaffordable int `json:"unaffordable,omitempty"`
	// Error says why the patch could not be made or planned.
	Error   string          `json:"error,omitempty"`
	Verdict verdict.Verdict `json:"verdict"`
	// Broke are the indexes of the report's cases that regressed.
	Broke []int `json:"broke,omitempty"`
}

// TrimmedTarget is a target under a patch.
type TrimmedTarget struct {
	Path       string      `json:"path"`
	Tokens     Sides[int]  `json:"tokens"`
	Comparison *Comparison `json:"comparison,omitempty"`
}

// Comparisons returns those that the attempt has.
func (a TrimAttempt) Comparisons() (all []*Comparison) {
	for _, t := range a.Targets {
		if t.Comparison != nil {
			all = append(all, t.Comparison)
		}
	}
	return all
}

// StandsFor returns the index of the target that is an audited one under the patch, or -1. A patch that
// edits only rule files, such as those in .claude/rules, is planned under the name of one of them.
func (a TrimAttempt) StandsFor(audited AuditTarget) int {
	if i := slices.IndexFunc(a.Targets, func(t TrimmedTarget) bool { return t.Path == audited.Path }); i >= 0 {
		return i
	}
	return slices.IndexFunc(a.Targets, func(t TrimmedTarget) bool { return audited.Holds(t.Path) })
}

// TrimPatch is the patch that an audit offers. It is the last attempt.
type TrimPatch struct {
	Rules audit.Set `json:"rules"`
	// TokensSaved sums what each audited target saves on a request.
	TokensSaved int    `json:"tokens_saved"`
	Diff        string `json:"diff"`
}

// Rules returns those of all targets, each at its number less one.
func (a *Audit) Rules() (all []AuditRule) {
	for _, t := range a.Targets {
		all = append(all, t.Rules...)
	}
	return all
}

// LastAttempt returns the latest attempt, or an empty one.
func (a *Audit) LastAttempt() TrimAttempt {
	if len(a.Attempts) == 0 {
		return TrimAttempt{}
	}
	return a.Attempts[len(a.Attempts)-1]
}

func (a *Audit) validate() error {
	if a.RuleVersion != audit.Version {
		return unknownRule(a.RuleVersion)
	}
	var all audit.Set
	whole := a.Alpha > 0 && a.Alpha < 1
	known := func(cases ...int) bool {
		return !slices.ContainsFunc(cases, func(i int) bool { return i < 0 || i >= len(a.Cases) })
	}
	for _, t := range a.Targets {
		for _, r := range t.Rules {
			all = append(all, len(all)+1)
			whole = whole && r.Number == len(all) && slices.ContainsFunc(t.Files, func(f AuditFile) bool {
				return f.Path == r.Path && 0 < r.Line && r.Line <= r.EndLine && r.EndLine <= strings.Count(f.Text, "\n")+1
			})
		}
	}
	for _, r := range a.Rules() {
		whole = whole && all.Holds(r.BackedBy)
	}
	for _, c := range a.Cases {
		whole = whole && all.Holds(c.Rules)
	}
	for _, p := range a.Proofs {
		whole = whole && known(p.Case) && all.Holds(p.Rules)
	}
	for _, t := range a.Trials {
		whole = whole && known(t.Case)
	}
	for _, attempt := range a.Attempts {
		whole = whole && known(attempt.Broke...) && all.Holds(attempt.Rules) &&
			0 <= attempt.After && attempt.After <= len(a.Trials)
		for _, c := range attempt.Comparisons() {
			if err := c.validate(); err != nil {
				return err
			}
		}
	}
	if !whole {
		return errors.New("its rules, cases and trials do not fit together")
	}
	return nil
}
