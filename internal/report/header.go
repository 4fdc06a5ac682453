package report

import (
	"cmp"
	"time"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/model"
)

// Kind says which question a report answers.
type Kind string

// Header is what every kind of report says of its run.
type Header struct {
	Kind          Kind      `json:"kind"`
	SchemaVersion int       `json:"schema_version"`
	Producer      string    `json:"ruletrial_version"`
	CreatedAt     time.Time `json:"created_at"`
	Status        Status    `json:"status"`
	// Head is the commit that was tried. WorkTree is true when it had uncommitted changes on top.
	Head     string `json:"head"`
	WorkTree bool   `json:"work_tree,omitempty"`
	DryRun   bool   `json:"dry_run,omitempty"`
	// Passed is true when the exit code is 0.
	Passed  bool             `json:"passed"`
	Stopped *diag.Diagnostic `json:"stopped,omitempty"`
	Models
	Budget   Budget            `json:"budget"`
	Usage    model.Usage       `json:"usage"`
	Findings []diag.Diagnostic `json:"findings"`
	Origin   Origin            `json:"origin,omitzero"`
}

// Common returns the header itself, so that a report which embeds one is a Report.
func (h *Header) Common() *Header { return h }

// Report is a *Gate or a Study.
type Report interface{ Common() *Header }

// Study is the report on a question about one revision.
type Study interface {
	Report
	// validate checks in a stored report what the views and package derive take for granted.
	validate() error
}

// blankStudy returns an empty report of a kind, with the version of its format, or nil for an unknown kind.
func blankStudy(kind Kind) (Study, int) {
	switch kind {
	case HistoryKind:
		return &History{}, HistorySchema
	case RunKind:
		return &Run{}, RunSchema
	case AuditKind:
		return &Audit{}, AuditSchema
	case DraftKind:
		return &Draft{}, DraftSchema
	case FixKind:
		return &Fix{}, FixSchema
	default:
		return nil, 0
	}
}

// Budget is a run's calls as they were planned.
type Budget struct {
	// FirstRound is the most calls that the first round makes.
	FirstRound int `json:"first_round"`
	// Least and Expected are set where that depends on how many steps agents take: the calls if every
	// run ends at once, and if each takes a usual number of steps. Needed is then reckoned from Expected.
	Least    int `json:"least,omitempty"`
	Expected int `json:"expected,omitempty"`
	// Needed is the lowest MaxCalls that lets the run start.
	Needed   int `json:"needed"`
	MaxCalls int `json:"max_calls"`
	// InputTokens is about what the first round sends, and CostUSD what it costs with no prompt cache, if
	// the prices are known. LeastCost is what it costs at the very least.
	InputTokens int      `json:"input_tokens,omitempty"`
	CostUSD     *float64 `json:"cost_usd,omitempty"`
	LeastCost   float64  `json:"-"`
	MaxCost     float64  `json:"max_cost,omitempty"`
}

// Planned is the calls that the first round is taken to make.
func (b Budget) Planned() int { return cmp.Or(b.Expected, b.FirstRound) }

// Models names what answered and what judged. It has no endpoint: a report is published,
// and a gateway's address can be a secret.
type Models struct {
	Model      string `json:"model,omitempty"`
	JudgeModel string `json:"judge_model,omitempty"`
}
