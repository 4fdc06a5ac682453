package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
	"github.com/ruletrial/ruletrial/internal/words"
)

// sheet writes a study: each target, and the result last.
func (t *terminal) sheet(s Sheet) {
	for _, section := range s.Sections {
		t.section(section)
		t.WriteString("\n")
	}
	if s.Tip != "" {
		t.line(0, faint, s.Tip)
	}
	for _, f := range s.Findings {
		t.note(0, f.Level, f.Place()+": "+f.Message)
	}
	if s.Tip != "" || len(s.Findings) > 0 {
		t.WriteString("\n")
	}
	t.usage(s.Header)
	t.line(0, bold+";"+s.Tone.style(), s.Headline)
	t.next(s.Next)
}

func (t *terminal) section(s Section) {
	const briefCases = 12
	t.line(0, bold, strings.TrimSuffix(s.Path+": "+s.Label, ": "))
	if s.Summary != "" {
		t.line(2, plain, s.Summary)
	}
	if table := slices.Concat(s.Rows, s.Listing); len(table) > 0 {
		lines := aligned(append([]Row{{Cells: s.Columns}}, table...))
		t.spaced(2, faint, lines[0])
		for i, row := range table {
			t.spaced(2, row.Mark.style(), lines[i+1])
		}
	}
	listed := slices.DeleteFunc(slices.Clone(s.Cases), func(c CaseRow) bool {
		return c.Mark == Passing && !c.Spelled || c.Mark == Unsettled && s.Listing != nil
	})
	more := 0
	if s.CasesInBrief && len(listed) > briefCases+1 {
		listed, more = listed[:briefCases], len(listed)-briefCases
	}
	var rows []Row
	for _, c := range listed {
		rows = append(rows, Row{Cells: []string{c.Name, c.Score, c.Remark}})
	}
	for i, line := range aligned(rows) {
		if t.spaced(2, listed[i].Mark.style(), line); listed[i].Spelled {
			t.trials(listed[i])
		}
	}
	if more > 0 {
		t.line(2, faint, fmt.Sprintf("and %d more in the report", more))
	}
	for _, b := range s.Blocks {
		if b.OffTerminal {
			continue
		}
		if b.Heading != "" {
			t.line(2, bold, b.Heading)
		}
		for _, line := range b.Lines {
			colour := plain
			if b.Diff && line != "" {
				colour = map[byte]style{'-': red, '+': green}[line[0]]
			}
			t.spaced(4, colour, line)
		}
	}
	for _, n := range s.Notes {
		t.note(2, n.Level, n.Message)
	}
}

func (m Mark) style() style {
	if m == Passing {
		return plain
	}
	return m.Tone().style()
}

// aligned lays out a table, a line for each row.
func aligned(rows []Row) (lines []string) {
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row.Cells {
			widths[i] = max(widths[i], uniseg.StringWidth(oneLine(cell)))
		}
	}
	for _, row := range rows {
		line := ""
		for i, cell := range row.Cells {
			cell = oneLine(cell)
			line += cell + strings.Repeat(" ", widths[i]-uniseg.StringWidth(cell)+2)
		}
		lines = append(lines, strings.TrimRight(line, " "))
	}
	return lines
}

// trials spells out each answer to a case.
func (t *terminal) trials(c CaseRow) {
	t.input(c.Case)
	for _, trial := range c.Trials {
		t.line(4, bold, fmt.Sprintf("Trial %d: %s", trial.Number, ResultWord(derive.Result(trial, c.Case))))
		t.answer(trial, report.New, c.Case)
		t.reasons(trial)
	}
}

// pairs spells out both sides of each case's first round, and of the trial that shows best how the case ended.
func (t *terminal) pairs(c *report.Comparison) {
	telling := map[string]int{}
	for _, e := range examples(c) {
		telling[e.ID] = e.trial.Number
	}
	for i, status := range StatusesOf(c) {
		rc := c.Cases[i]
		t.line(2, map[bool]style{true: red}[ConcernOf(rc) >= ConcernOpen], Name(rc.ID)+" "+StatusSummary(rc, status))
		t.input(c.Suite[i])
		for _, trial := range rc.Trials {
			if trial.Number > c.Config.Repeats && trial.Number != telling[rc.ID] {
				continue
			}
			for _, side := range []report.Side{report.Old, report.New} {
				t.line(4, bold, fmt.Sprintf("Trial %d, %s:", trial.Number, side))
				t.answer(trial, side, c.Suite[i])
			}
			t.reasons(trial)
		}
	}
}

func (t *terminal) input(c suite.Case) { t.line(4, plain, "Input: "+words.Clip(c.Input, 400)) }

// answer writes one side's steps, its text, and how it did on each check and criterion.
func (t *terminal) answer(trial report.Trial, side report.Side, c suite.Case) {
	const steps, longest = 60, 4000
	if run := trial.Runs[side]; run != nil {
		for _, step := range Steps(run, steps) {
			t.line(6, faint, "→ "+step)
		}
		for _, change := range run.Changes {
			t.line(6, faint, "changed: "+change.Path)
		}
	}
	for line := range strings.Lines(strings.TrimSpace(words.Clip(Answer(trial, side), longest))) {
		t.spaced(6, plain, strings.TrimRight("│ "+line, " \r\n"))
	}
	for _, g := range Grounds(trial, side, c) {
		t.line(6, g.Mark.Tone().style(), g.Text)
	}
}

// reasons writes what the judge said of a trial, and why a call failed.
func (t *terminal) reasons(trial report.Trial) {
	if trial.Grading != nil {
		t.line(6, faint, GradingHeading(*trial.Grading)+": "+words.Clip(trial.Grading.Reason, 600))
	} else if len(trial.Judgments) > 0 {
		t.line(6, faint, judgeSays(trial.Judgments[0]))
	}
	if trial.Status == report.Failed {
		t.line(6, red, CallFailure(trial))
	}
}
