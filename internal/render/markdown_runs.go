package render

import (
	"strings"

	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/words"
)

// partings says in the open where the runs of the cases behind the verdict parted.
func (m *markdown) partings() {
	for _, e := range m.shown {
		p := PartingOf(e.spec, e.trial)
		if len(p.Spans) == 0 || !e.decisive() {
			continue
		}
		m.printf("\n<b>%s</b>: ", inMarkdown(m.caseName(e.ID, e.path)))
		for _, s := range p.Spans {
			if s.Code {
				m.printf("<code>%s</code>", inMarkdown(s.Text))
			} else {
				m.WriteString(s.Text)
			}
		}
		m.printf("\n")
	}
}

func (m *markdown) steps(t report.Trial, side report.Side) {
	if run := t.Runs[side]; run != nil {
		m.printf("**%s steps**\n\n%s\n\n", sentenceCase(string(side)),
			pre("", strings.Join(Steps(run, max(3, m.lines/2)), "\n")))
	}
}

// unavailable folds away each target's commands that nothing answered.
func (m *markdown) unavailable() {
	room := m.lines / 4
	for _, t := range m.targets {
		if room == 0 {
			return
		}
		all := Unavailable(t)
		if len(all) == 0 {
			continue
		}
		room--
		m.printf("\n<details><summary>%s (%s)</summary>\n\n%s\n\n", MissingTitle(all),
			inHTML(words.Clip(t.Path, 200)), ToScript)
		for _, c := range all[:min(len(all), m.lines/4)] {
			m.printf("Tried <code>%s</code> %s:\n\n%s\n\n", inMarkdown(c.Line), m.text(c.Where()), pre("", c.Entry))
		}
		if more := len(all) - m.lines/4; more > 0 {
			m.printf("The report has %d more.\n\n", more)
		}
		m.printf("</details>\n")
	}
}
