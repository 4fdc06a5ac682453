package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/words"
)

// Sheet is a study in words, for the terminal, Markdown, the page and JUnit to lay out. Every text in it is
// plain and untrusted: the views escape it.
type Sheet struct {
	*report.Header
	// Title is the result in a few words, and Headline in a sentence or two.
	Title, Headline string
	Tone            Tone
	// Next says what the reader does now, in sentences that follow "Next:".
	Next Prose
	// Tip is a remark that only the terminal shows.
	Tip string
	// Sections has one for each of the report's targets, in its order.
	Sections []Section
}

// Summary is the headline and the next step, for a view that has room for no more.
func (s Sheet) Summary() string { return plainly(s.Headline).then(s.Next).String() }

// Section is what a study found for one target. Any part may be empty.
type Section struct {
	// Label is the result in a few words, to follow the path. Summary is sentences.
	Path, Label, Summary string
	Tone                 Tone
	// Columns head the cells of Rows.
	Columns []string
	Rows    []Row
	Cases   []CaseRow
	Blocks  []Block
	Notes   []diag.Diagnostic
	// Listing is rows that only the terminal shows, one for each of Cases. It then spells out only those that failed.
	Listing []Row
	// RowsOffPage leaves out the rows where the page has a figure that says the same.
	RowsOffPage bool
	// CasesInBrief has the terminal list only the first few cases, where the rows count them all.
	CasesInBrief bool
	// Overall marks a section that is about no one target. Its Path is only a heading.
	Overall bool
}

// Mark is how a row stands, as a test's result.
type Mark int

// The marks, the weightiest first.
const (
	Failing Mark = iota
	// Broken is a row that failed calls left open, and Unsettled one that is open for any other reason.
	Broken
	Unsettled
	Passing
)

// Tone returns the colour of a mark.
func (m Mark) Tone() Tone {
	return [...]Tone{Failing: Bad, Broken: Bad, Unsettled: Caution, Passing: Good}[m]
}

// Row is a line of a table. Its first cell names it.
type Row struct {
	Cells []string
	Mark  Mark
}

// CaseRow is a case with its trials, which may have one answer or two.
type CaseRow struct {
	// Score is like "1/6", and Remark says what was wrong.
	Name, Score, Remark string
	Mark                Mark
	Status              Status
	Case                suite.Case
	Trials              []report.Trial
	// Spelled has the terminal print the trials too. It lists a case that passes only if this is set.
	Spelled bool
}

// Block is lines that keep their layout, such as a plot or a patch.
type Block struct {
	Heading string
	Lines   []string
	// Diff colours the lines by their first character. OffPage leaves out a block that the page draws better.
	Diff, OffPage bool
	// OffTerminal leaves out a block that the command prints by itself.
	OffTerminal bool
}

// The headlines of a study that had nothing to run.
const (
	noInstructions = "Nothing was tested: there are no instructions here, such as AGENTS.md, CLAUDE.md or a SKILL.md."
	noCases        = "Nothing was tested: there are no cases."
)

// withoutCases ends the headline of a study that has cases for some targets and none for others.
func withoutCases(sections []Section) string {
	bare := len(slices.DeleteFunc(slices.Clone(sections), hasCases))
	if bare == 0 || bare == len(sections) {
		return ""
	}
	return fmt.Sprintf(" Not tested: %s without cases.", words.Count(bare, "target"))
}

const noCasesLabel = "no cases"

// SheetOf words a study.
func SheetOf(s report.Report) Sheet {
	var sheet Sheet
	switch s := s.(type) {
	case *report.History:
		sheet = historySheet(s)
	case *report.Run:
		sheet = runSheet(s)
	case *report.Audit:
		sheet = auditSheet(s)
	case *report.Draft:
		sheet = draftSheet(s)
	case *report.Fix:
		sheet = fixSheet(s)
	default:
		panic(fmt.Sprintf("no words for a %T", s))
	}
	h := s.Common()
	sheet.Header = h
	if h.DryRun {
		sheet.Title, sheet.Tone = "Dry run", Good
	}
	switch {
	case h.Stopped != nil:
		stop := wordStop(*h.Stopped, h.Budget.Expected > 0)
		why := strings.TrimSuffix(stop.Message, ".") + "."
		sheet.Next = hinted(stop.Hint)
		if sheet.Tone = Bad; h.Model == "" {
			sheet.Title, sheet.Headline = "Not started", "Not started: "+why
		} else {
			sheet.Title, sheet.Headline = "Stopped", "Stopped: "+why+" "+sheet.Headline
		}
	case h.Status == report.Running:
		sheet.Title, sheet.Tone, sheet.Headline = "Unfinished", Bad, "The run had not ended yet. "+sheet.Headline
		sheet.Next = say(toWait)
	}
	return sheet
}

// WordStudy is Word for a study. Its kind words its own notes, through Worded.
func WordStudy(s report.Study) {
	if h := s.Common(); h.Stopped != nil {
		h.Stopped = new(wordStop(*h.Stopped, h.Budget.Expected > 0))
	}
	switch s := s.(type) {
	case *report.History:
		wordHistory(s)
	case *report.Run:
		wordRun(s)
	case *report.Audit:
		wordAudit(s)
	case *report.Draft:
		wordDraft(s)
	case *report.Fix:
		wordFix(s)
	}
}

// Worded returns notes, or the reasons for having no cases, with their sentences.
func Worded(notes []diag.Diagnostic) (all []diag.Diagnostic) {
	for _, n := range notes {
		n.Message = cmp.Or(wordNote(nil, n).Message, Reason(n))
		all = append(all, n)
	}
	return all
}
