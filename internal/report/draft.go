package report

import (
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/suite"
)

const (
	// DraftKind is the kind of a report on cases that a model wrote.
	DraftKind Kind = "draft"
	// DraftSchema is the version of its format.
	DraftSchema = 1
)

// Draft is the cases that a model wrote, and how they did when they were tried.
type Draft struct {
	Header
	// Repeats is the trials that each case is to get, and 0 if the cases are not tried.
	Repeats int           `json:"repeats"`
	Targets []DraftTarget `json:"targets"`
	// Transcripts is set if the cases come from corrections.
	Transcripts *Transcripts `json:"transcripts,omitempty"`
	// Left are the targets that were too many for one draft, and Bare the others that have no cases.
	Left []string `json:"targets_left,omitempty"`
	Bare []string `json:"targets_without_cases,omitempty"`
}

// Transcripts counts what became of the conversations that a draft read.
type Transcripts struct {
	Conversations int `json:"conversations"`
	// Excerpts are for the model to read. Of the others that may be corrections, Known have a case
	// already, and Left were too many.
	Excerpts int `json:"excerpts"`
	Known    int `json:"known"`
	Left     int `json:"left"`
	// Unlikely counts the replies to the agent that showed no sign of a correction.
	Unlikely int `json:"unlikely,omitempty"`
	// Elsewhere counts conversations in other repositories, Skipped the files that are no transcripts, and
	// BrokenLines the lines that could not be read.
	Elsewhere   int `json:"elsewhere"`
	Skipped     int `json:"skipped"`
	BrokenLines int `json:"broken_lines"`
	// Instruction and Messages are set by a dry run. Each call sends the instruction and one message.
	Instruction string   `json:"instruction,omitempty"`
	Messages    []string `json:"messages,omitempty"`
}

// DraftTarget is what was written for one target.
type DraftTarget struct {
	Path string `json:"path"`
	// File is the new suite, or "" if none was saved.
	File string `json:"file,omitempty"`
	// Asked is the most cases that the model is asked for, trigger cases aside. Existing counts those before.
	Asked    int `json:"asked"`
	Existing int `json:"existing"`
	// Change has the hunks that the cases are to test, and Missed the rules that a map found no case for.
	Change []Passage `json:"change,omitempty"`
	Missed []Passage `json:"missed,omitempty"`
	// Notes tell what was lost or left on the way. One at the level of an error fails the draft.
	Notes []diag.Diagnostic `json:"notes,omitempty"`
	Cases []DraftedCase     `json:"cases"`
}

// Passage is some lines of a file.
type Passage struct {
	Path string `json:"path"`
	instructions.Lines
}

// DraftedCase is a case as it was saved, with its trials under today's instructions and under none.
type DraftedCase struct {
	Spec suite.Case `json:"case"`
	// Control says that it is to guard against harm, and not to test a rule. It may well pass with no instructions.
	Control bool      `json:"control,omitempty"`
	Result  TryResult `json:"result"`
	Today   CaseScore `json:"today"`
	Without CaseScore `json:"without"`
}

// TryResult is what the trials say of a drafted case.
type TryResult string

// The results. A case that has no graded answer is NotTried.
const (
	NotTried     TryResult = "not_tried"
	PassesToday  TryResult = "passes"
	FailsToday   TryResult = "fails_today"
	PassesAnyway TryResult = "passes_without_instructions"
)

// The notes on a draft.
const (
	// PartDropped is a check, a file, a command or a field that a case lost, and CaseDropped a whole case.
	PartDropped diag.Code = "part_dropped"
	CaseDropped diag.Code = "case_dropped"
	// NoCorrection is an excerpt that the model holds to be none.
	NoCorrection  diag.Code = "no_correction"
	ExcerptFailed diag.Code = "excerpt_failed"
	NotMarked     diag.Code = "not_marked"
	NoMap         diag.Code = "no_map"
	AllReached    diag.Code = "all_reached"
	FewerCases    diag.Code = "fewer_cases"
	NotSaved      diag.Code = "not_saved"
	NotListed     diag.Code = "suite_not_listed"
	TrialsLost    diag.Code = "trials_lost"
	InWorkTree    diag.Code = "transcript_in_work_tree"
)

// Written counts the cases of all targets.
func (d *Draft) Written() (n int) {
	for _, t := range d.Targets {
		n += len(t.Cases)
	}
	return n
}

func (d *Draft) validate() error { return nil }
