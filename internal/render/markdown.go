package render

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/words"
)

// Links are where a comment points its reader. They are trusted, and may be empty.
type Links struct {
	Artifact, Run string
	// Fix is what a blocked pull request is offered.
	Fix Offer
}

// room is how much of a report a comment shows.
type room struct {
	// rows bounds the table, lines each list, examples the cases shown and answer the characters of each answer.
	rows, lines, examples, answer int
}

var fullRoom = room{rows: 160, lines: 40, examples: 8, answer: 2400}

func (r room) less() room { return room{r.rows / 2, r.lines / 2, r.examples / 2, r.answer * 2 / 3} }

// Markdown returns the comment on a report in at most limit bytes, which must be 4,096
// or more. It shows less of everything until the text fits, and always keeps the verdict.
func Markdown(r report.Report, links Links, limit int) string {
	var write func(*markdown)
	if g, ok := r.(*report.Gate); ok {
		write = commentOn(g, links)
	} else {
		sheet := SheetOf(r)
		write = func(m *markdown) { m.sheet(sheet, links) }
	}
	for r := fullRoom; ; r = r.less() {
		m := markdown{room: r}
		if write(&m); m.Len() <= limit || r.rows == 0 {
			return m.String()
		}
	}
}

func commentOn(g *report.Gate, links Links) func(*markdown) {
	targets := WorstFirst(g)
	all := placedExamples(targets)
	return func(m *markdown) {
		m.gate, m.targets, m.shown = g, targets, all[:min(len(all), m.examples)]
		m.verdict(links.Fix)
		m.partings()
		m.blame()
		m.offer(links.Fix)
		m.table()
		m.coverage()
		open, folded := notesOn(g, true)
		m.notes(open)
		m.cases()
		m.foldedNotes(folded)
		m.unavailable()
		m.passRates()
		m.footer(&g.Header, Revisions(g), links)
	}
}

// SummaryLimit is the size past which GitHub drops a job's summary whole.
const SummaryLimit = 1 << 20

// Summary writes the Markdown view of a report as a file has it, fit for a job's summary.
func Summary(w io.Writer, r report.Report) error {
	_, err := io.WriteString(w, Markdown(r, Links{}, SummaryLimit))
	return err
}

type markdown struct {
	strings.Builder
	room
	gate    *report.Gate
	targets []report.Target
	shown   []placed
}

func (m *markdown) printf(format string, args ...any) { fmt.Fprintf(m, format, args...) }

// text is untrusted text for a paragraph or a cell, no longer than there is room for.
func (m *markdown) text(s string) string {
	return withCommands(inMarkdown(words.Clip(s, m.answer/2+80)))
}

func icon(t Tone) string { return [...]string{Good: "✅", Caution: "⚠️", Bad: "❌"}[t] }

func (m *markdown) verdict(fix Offer) {
	g := m.gate
	m.opening(OverallTone(g), "ruletrial", Title(g), "**"+m.text(GateStatus(g))+"** "+m.text(Headline(g)),
		nextInComment(g, fix))
}

// opening writes a heading, what happened, which is Markdown already, and the next step. They are three lines when
// rendered, and two of source, so that they are within the first three below a comment's hidden line too.
func (m *markdown) opening(tone Tone, command, title, happened string, next Prose) {
	m.printf("### %s %s: %s\n%s", icon(tone), m.text(command), m.text(strings.ToLower(title)), happened)
	if next != nil {
		m.printf("<br>**Next:** %s", m.prose(next))
	}
	m.printf("\n")
}

// prose leaves code as it is, so that it can be pasted. That is our own text, or words that shellWord has made safe.
func (m *markdown) prose(p Prose) string {
	var b strings.Builder
	for _, s := range p {
		if s.Code {
			b.WriteString("`" + s.Text + "`")
			continue
		}
		// The spaces at its ends join it to its neighbours.
		inner := strings.Trim(s.Text, " ")
		b.WriteString(strings.Replace(s.Text, inner, m.text(inner), 1))
	}
	return b.String()
}

// table has a row for each target. Those past the first few are folded, so that the notes stay in view.
func (m *markdown) table() {
	const open = 6
	switch shown := m.targets[:min(len(m.targets), m.rows)]; {
	case len(shown) == 0:
		return
	case len(shown) <= open+2:
		m.targetRows(shown)
	default:
		m.targetRows(shown[:open])
		m.printf("\n<details><summary>%s</summary>\n", words.Count(len(shown)-open, "more target"))
		m.targetRows(shown[open:])
		m.printf("\n</details>\n")
	}
	if more := len(m.targets) - m.rows; more > 0 {
		m.printf("\nThe report has %s.\n", words.Count(more, "more target"))
	}
}

func (m *markdown) targetRows(targets []report.Target) {
	m.printf("\n| Instructions | Verdict | Cases | Size | Per request | Answer length |\n" +
		"| --- | --- | --- | --: | --: | --: |\n")
	for _, t := range targets {
		counts, length := "", ""
		if c := t.Comparison; c != nil && len(t.Drafted) == 0 {
			counts, length = CountsOf(c).String(), AnswerGrowth(c)
		}
		m.printf("| %s | %s | %s | %s | %s | %s |\n", m.text(Caption(t)), m.text(Label(t.Verdict)), counts,
			Growth(t), PerRequest(t), length)
	}
}

func (m *markdown) hunk(h instructions.Hunk) {
	m.printf("%s\n", pre(` lang="diff"`, strings.Join(quote(h), "\n")))
}

func (m *markdown) blame() {
	shown, first := 0, once()
	for _, t := range m.targets {
		for _, h := range t.Blame {
			if shown < m.examples && first(h) {
				m.printf("\n**To blame:** %s\n\n", m.text(Place(h)))
				m.hunk(h)
				shown++
			}
		}
	}
}

// coverage quotes the first changes that no case reaches.
func (m *markdown) coverage() {
	shown, first := 0, once()
	for _, t := range m.targets[:min(len(m.targets), m.lines)] {
		if text := Reach(t); text != "" {
			m.printf("\n<code>%s</code> %s\n", inMarkdown(words.Clip(t.Path, 200)), m.text(text))
		}
		_, unreached := t.Reach()
		for _, h := range unreached {
			if shown < m.examples/2 && first(h.Hunk) {
				m.printf("\n**Not tested:** %s. %s\n\n", m.text(Place(h.Hunk)), m.text(Unreached(h)))
				m.hunk(h.Hunk)
				shown++
			}
		}
		if len(unreached) > 0 && !nextReaches(m.gate, t) {
			m.printf("\n%s\n", m.prose(ToReach(m.gate, t)))
		}
	}
}

// caseName has the target too, where there are several.
func (m *markdown) caseName(id, path string) string {
	if len(m.targets) > 1 {
		return Name(id) + " (" + words.Clip(path, 200) + ")"
	}
	return Name(id)
}

func (m *markdown) passRates() {
	var rows []string
	total := 0
	for _, t := range m.targets {
		for _, c := range gradedCases(t) {
			if total++; total > m.rows {
				continue
			}
			name := m.caseName(c.ID, t.Path)
			rows = append(rows,
				fmt.Sprintf("| %s | %s | %s |\n", m.text(name), PassRate(c, report.Old), PassRate(c, report.New)))
		}
	}
	if rows == nil {
		return
	}
	m.printf("\n<details><summary>Pass rates</summary>\n\n| Case | Old | New |\n| --- | --: | --: |\n%s",
		strings.Join(rows, ""))
	if total > len(rows) {
		m.printf("\nThe report has %s.\n", words.Count(total-len(rows), "more case"))
	}
	m.printf("\n</details>\n")
}

func (m *markdown) notes(all []note) {
	var items []string
	for _, n := range all {
		item := map[bool]string{true: icon(Caution) + " "}[isWarning(n.Diagnostic)]
		if len(n.places) > 0 {
			item += "<code>" + inMarkdown(words.Clip(n.places[0], 200)) + "</code> "
		}
		items = append(items, startingLine(item+m.text(n.text())))
	}
	m.list(items)
}

func (m *markdown) foldedNotes(all []note) {
	if len(all) > 0 && m.lines > 0 {
		m.printf("\n<details><summary>%s</summary>\n", countNotes(all))
		m.notes(all)
		m.printf("\n</details>\n")
	}
}

func (m *markdown) list(items []string) {
	if len(items) == 0 {
		return
	}
	m.printf("\n")
	for _, item := range items[:min(len(items), m.lines)] {
		m.printf("- %s\n", item)
	}
	if more := len(items) - m.lines; more > 0 {
		m.printf("- %d more in the report\n", more)
	}
}

// placed is an example, and the path of its target.
type placed struct {
	example
	path string
}

func placedExamples(targets []report.Target) (all []placed) {
	for _, t := range targets {
		// Beside a target that fails, the answers of those that pass are in the way.
		if ToneOf(t.Verdict) == Good && ToneOf(targets[0].Verdict) == Bad {
			break
		}
		for _, e := range examples(t.Comparison) {
			all = append(all, placed{e, t.Path})
		}
	}
	slices.SortStableFunc(all, func(a, b placed) int { return int(ConcernOf(b.Case) - ConcernOf(a.Case)) })
	return all
}

func (m *markdown) cases() {
	for _, e := range m.shown {
		m.printf("\n<details><summary><b>%s</b> %s (%s)</summary>\n\n", inHTML(Name(e.ID)),
			StatusSummary(e.Case, e.status), inHTML(words.Clip(e.path, 200)))
		m.printf("**Input:** %s\n\n", m.text(e.spec.Input))
		if e.spec.Criteria != "" {
			m.printf("**Criteria:** %s\n\n", m.text(e.spec.Criteria))
		}
		answers := Abridged(Answer(e.trial, report.Old), Answer(e.trial, report.New), m.answer)
		for _, side := range []report.Side{report.Old, report.New} {
			m.steps(e.trial, side)
			m.printf("**%s answer**\n\n%s\n\n", sentenceCase(string(side)), marked("", answers.Of(side)))
		}
		for _, line := range e.grounds() {
			m.printf("%s\n\n", m.text(line))
		}
		m.printf("</details>\n")
	}
}

func (m *markdown) footer(h *report.Header, revisions string, links Links) {
	var parts []string
	for _, fact := range Usage(h) {
		parts = append(parts, inMarkdown(words.Clip(fact, 100+m.answer/8)))
	}
	if links.Artifact != "" {
		parts = append(parts, "[Full report]("+links.Artifact+")")
	}
	if links.Run != "" {
		parts = append(parts, "[Run]("+links.Run+")")
	}
	if h.Head != "" {
		parts = append(parts, inMarkdown(revisions))
	}
	if len(parts) > 0 {
		m.printf("\n<sub>%s</sub>\n", strings.Join(parts, " · "))
	}
}
