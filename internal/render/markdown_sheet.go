package render

import (
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/words"
)

// sheet writes a study.
func (m *markdown) sheet(s Sheet, links Links) {
	m.opening(s.Tone, "ruletrial "+string(s.Kind), s.Title, startingLine(m.text(s.Headline)), s.Next)
	for _, section := range s.Sections[:min(len(s.Sections), m.lines)] {
		m.section(section)
	}
	if more := len(s.Sections) - m.lines; more > 0 {
		m.printf("\nThe report has %s.\n", words.Count(more, "more target"))
	}
	m.diagnostics(s.Findings)
	m.footer(s.Header, Revision(s.Header), links)
}

func (m *markdown) section(s Section) {
	m.printf("\n#### <code>%s</code> %s\n", inMarkdown(words.Clip(s.Path, 200)), m.text(s.Label))
	if s.Summary != "" {
		m.printf("\n<p>%s</p>\n", inHTML(words.Clip(s.Summary, m.answer/2+80)))
	}
	m.grid(s.Columns, s.Rows)
	var rows []Row
	for _, c := range s.Cases {
		if c.Remark != "" || !slices.ContainsFunc(s.Rows, func(r Row) bool { return r.Cells[0] == c.Name }) {
			rows = append(rows, Row{[]string{c.Name, c.Score, c.Remark}, c.Mark})
		}
	}
	m.grid([]string{"Case", "Passed", "Why not"}, rows)
	for _, b := range s.Blocks {
		attributes := map[bool]string{true: ` lang="diff"`}[b.Diff]
		if b.Heading != "" {
			m.printf("\n<b>%s</b>\n", m.text(b.Heading))
		}
		m.printf("\n%s\n", pre(attributes, words.Clip(strings.Join(b.Lines, "\n"), 100*m.rows+1)))
	}
	m.diagnostics(s.Notes)
	failing := slices.DeleteFunc(slices.Clone(s.Cases), func(c CaseRow) bool { return c.Mark != Failing })
	for _, c := range failing[:min(len(failing), m.examples)] {
		lines := c.Evidence(max(3, m.lines/2))
		for i, line := range lines {
			lines[i] = words.Clip(line, m.answer)
		}
		m.printf("\n<details><summary><b>%s</b></summary>\n\n%s\n\n</details>\n", inHTML(c.Name),
			pre("", strings.Join(lines, "\n")))
	}
}

func (m *markdown) grid(columns []string, rows []Row) {
	if len(rows) == 0 || m.rows == 0 {
		return
	}
	line := func(first string, cells []string) {
		m.printf("| %s |", first)
		for _, cell := range cells {
			m.printf(" %s |", m.text(cell))
		}
		m.printf("\n")
	}
	m.printf("\n")
	line("", columns)
	m.printf("|%s\n", strings.Repeat(" --- |", len(columns)+1))
	for _, row := range rows[:min(len(rows), 2*m.rows)] {
		line(icon(row.Mark.Tone()), row.Cells)
	}
	if more := len(rows) - 2*m.rows; more > 0 {
		m.printf("\nThe report has %s.\n", words.Count(more, "more row"))
	}
}

func (m *markdown) diagnostics(all []diag.Diagnostic) {
	var items []string
	for _, d := range all {
		item := map[bool]string{true: icon(Caution) + " ", false: "Note: "}[d.Level != diag.Notice]
		if d.Path != "" {
			item += "<code>" + inMarkdown(words.Clip(d.Place(), 200)) + "</code> "
		}
		items = append(items, item+m.text(d.Message))
	}
	m.list(items)
}
