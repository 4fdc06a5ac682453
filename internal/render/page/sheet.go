package page

import (
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/render"
	"github.com/ruletrial/ruletrial/internal/report"
)

// figure is what a kind of study draws above a target's table: a template of its own, and the data for it.
type figure struct {
	template string
	data     any
}

type table struct {
	Columns []string
	Rows    []render.Row
}

// listing is a block of a sheet.
type listing struct {
	Heading string
	Folded  bool
	Lines   []line
}

func newStudy(r report.Report) content {
	s := render.SheetOf(r)
	p := content{Header: s.Header, Tone: s.Tone, Title: s.Title, Headline: s.Headline, Next: s.Next, Noun: "case",
		Revisions: string(s.Kind) + " · " + render.Revision(s.Header), Usage: render.Usage(r)}
	p.Next = slices.Concat(p.Next, toApply(r))
	b := newBuilder()
	for i, part := range s.Sections {
		if f, ok := r.(*report.Fix); ok {
			showRecoveries(&part, f)
		}
		shown := b.section(part)
		switch r := r.(type) {
		case *report.History:
			shown.Figure = historyFigure(r, i)
		case *report.Run:
			shown.Figure = &figure{"instructions", clip(r.Targets[i].Instructions)}
		case *report.Audit:
			p.Noun = "rule"
			p.AgentRuns = slices.ContainsFunc(r.Cases, func(c report.AuditCase) bool { return c.Spec.NeedsTools() })
			b.addCoverage(&shown, r, r.Targets[i])
		case *report.Fix:
			if r.Patch != nil {
				shown.Legend = "Each trial, with the patch (new) against without it (old)"
			}
		}
		p.AgentRuns = p.AgentRuns || slices.ContainsFunc(part.Cases, func(c render.CaseRow) bool {
			return c.Case.NeedsTools()
		})
		if part.Overall {
			shown.Open, shown.Patches, shown.Listings = true, shown.Listings, nil
			p.Outcome = append(p.Outcome, shown)
		} else {
			p.Targets = append(p.Targets, shown)
		}
	}
	slices.SortStableFunc(p.Targets, func(a, b target) int { return int(b.Tone - a.Tone) })
	for i := range p.Targets[:min(len(p.Targets), openTargets)] {
		t := &p.Targets[i]
		t.Open = i == 0 || len(p.Targets) <= openTargets || t.Tone != render.Good && t.Tally().All > 0
	}
	return p
}

// toApply says where a study's patch is, since the one on the page is only for reading.
func toApply(r report.Report) render.Prose {
	var file string
	if a, ok := r.(*report.Audit); ok && a.Patch != nil {
		file = "trim.patch"
	} else if f, ok := r.(*report.Fix); ok && f.Patch != nil {
		file = "fix.patch"
	} else {
		return nil
	}
	return render.Prose{{Text: " The report's folder has it as "}, {Text: file, Code: true}, {Text: ", for "},
		{Text: "git apply", Code: true}, {Text: "."}}
}

func (b builder) section(s render.Section) target {
	shown := target{Anchor: b.under("", s.Path), Caption: s.Path, Label: s.Label, Summary: s.Summary, Tone: s.Tone,
		Notes: s.Notes, Legend: "Each trial"}
	if len(s.Rows) > 0 && !s.RowsOffPage {
		shown.Table = &table{s.Columns, s.Rows}
	}
	for _, block := range s.Blocks {
		if !block.OffPage {
			shown.Listings = append(shown.Listings, newListing(block))
		}
	}
	var rows []row
	for _, c := range s.Cases {
		r := b.row(shown.Anchor, c.Case, c.Status)
		if r.Detail, r.Open = c.Remark, c.Spelled; len(c.Trials) > 0 {
			r.Detail = strings.Trim(c.Score+" · "+c.Remark, " ·")
		}
		r.Detail = beyond(c.Status, r.Detail)
		example := c.Telling()
		if len(c.Trials) > 0 && !c.Trials[0].Alone() {
			example = typical(c.Trials, c.Status)
		}
		b.addTrials(&r, c.Case, c.Trials, example, c.Mark != render.Passing)
		rows = append(rows, r)
	}
	shown.setCases(rows)
	return shown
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
