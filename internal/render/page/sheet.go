package page

import (
	"strings"

	"github.com/ruletrial/ruletrial/internal/render"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
)

// section is one target of a study.
type section struct {
	render.Section
	Tone   string
	Open   bool
	Figure *figure
	Cases  []row
	Blocks []listing
}

// figure is what a kind of study draws above a target's table: a template of its own, and the data for it.
type figure struct {
	template string
	data     any
}

// figureOf returns the figure for a study's target, by its index, or nil.
func figureOf(s report.Report, target int) *figure {
	switch s := s.(type) {
	case *report.History:
		return historyFigure(s, target)
	case *report.Run:
		return &figure{"instructions", clip(s.Targets[target].Instructions)}
	case *report.Audit:
		return &figure{"coverage", newCoverage(s, s.Targets[target])}
	default:
		return nil
	}
}

// listing is a block of a sheet.
type listing struct {
	Heading string
	Lines   []line
}

// The marks of an answer that was graded alone.
var resultMarks = map[report.Result]mark{report.Pass: "passes", report.Fail: "fails", report.Ungraded: "ungraded",
	report.CallFailed: failed, report.NotReached: pending}

func newStudy(r report.Report) content {
	s := render.SheetOf(r)
	p := content{Header: s.Header, Tone: toneClass(s.Tone), Title: s.Title, Headline: s.Headline, Next: s.Next,
		Revisions: s.Kind + " · " + render.Revision(s.Header), Usage: render.Usage(r)}
	left := &room{pageRoom}
	for i, part := range s.Sections {
		shown := section{Section: part, Tone: toneClass(part.Tone), Figure: figureOf(r, i),
			Open: len(s.Sections) <= openTargets || part.Tone != render.Good && len(part.Rows)+len(part.Cases) > 0}
		for n, c := range part.Cases {
			shown.Cases = append(shown.Cases, caseRow(c, n == 0, left))
			p.AgentRuns = p.AgentRuns || c.Case.NeedsTools()
			if p.Totals.All++; c.Mark != render.Passing {
				p.Totals.Concerning++
			}
		}
		for _, b := range part.Blocks {
			if !b.OffPage {
				shown.Blocks = append(shown.Blocks, newListing(b))
			}
		}
		p.Sections = append(p.Sections, shown)
	}
	return p
}

func newListing(b render.Block) listing {
	shown := listing{Heading: b.Heading}
	for _, text := range b.Lines {
		l := line{Before: text}
		if b.Diff && text != "" && strings.Contains("-+ ", text[:1]) {
			l = line{Tag: map[byte]string{'-': "del", '+': "ins"}[text[0]], Before: text[1:]}
		}
		shown.Lines = append(shown.Lines, l)
	}
	return shown
}

func caseRow(c render.CaseRow, first bool, left *room) row {
	r := row{ID: c.Name, CaseSummary: strings.TrimSuffix(c.Score+" · "+c.Remark, " · "), Fields: fields(c.Case),
		Concerning: c.Mark != render.Passing, Alarming: c.Mark.Tone() == render.Bad}
	r.Open = first && r.Alarming || c.Spelled
	if c.Case.NeedsTools() {
		r.Tags = []string{"agent run"}
	}
	best := c.Telling()
	for i, t := range c.Trials {
		shown := newTrial(t, c.Case, left, i == best && left.bytes > 0 || r.Concerning && left.bytes > pageRoom/2)
		if t.Alone() {
			shown.Mark, shown.Grounds = resultMarks[derive.Result(t, c.Case)], ""
			if t.Grading != nil {
				shown.Judgments = []field{{render.GradingHeading(*t.Grading), clip(t.Grading.Reason)}}
			}
		}
		if r.FirstRound = append(r.FirstRound, shown.Mark); i == best {
			r.Example = &shown
		} else {
			r.Others = append(r.Others, shown)
		}
	}
	return r
}
