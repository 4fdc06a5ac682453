package page

import (
	"maps"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/render"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/words"
)

const (
	contextLines = 1
	// A diff of more than openLines starts folded, so that the cases stay in reach. It ends at maxLines.
	openLines = 40
	maxLines  = 2000
)

// diff compares loaded texts. It has no line numbers, since imports and front matter
// make those of a loaded text differ from the file's.
type diff struct {
	View           string
	Removed, Added int
	Open           bool
	Blocks         []block
}

// block is a run of lines: changed ones, unchanged ones, or a Gap that stands for some.
type block struct {
	Lines []line
	Gap   string
	// Blame is the place in the real file, for a hunk that caused the regression.
	Blame string
}

// line has the Tag ins, del or "". Changed is the part that differs from its counterpart.
type line struct{ Tag, Before, Changed, After string }

// blame quotes the hunks that caused a regression.
func blame(hunks []instructions.Hunk) (blocks []block) {
	for _, h := range hunks {
		blocks = append(blocks, block{Lines: changed(split(h.Removed), split(h.Added)), Blame: render.Place(h)})
	}
	return bounded(blocks)
}

// diffs shows what happened to a target's texts. Where a part is to blame, the whole starts folded.
func diffs(t report.Target) (all []diff) {
	c := t.Comparison
	if c == nil {
		return nil
	}
	add := func(view string, texts report.Sides[string]) {
		if d := newDiff(texts); len(d.Blocks) > 0 {
			d.View, d.Open = view, len(all)+len(t.Blame) == 0 && length(d.Blocks) <= openLines
			all = append(all, d)
		}
	}
	add("", c.Instructions)
	for _, name := range slices.Sorted(maps.Keys(c.Views)) {
		// An agent run's text is a part of the main one, whose diff has all its changes.
		if !plan.IsAgentView(name) || tidy(c.Instructions.Old) == tidy(c.Instructions.New) {
			add(name, c.Views[name].Instructions)
		}
	}
	return all
}

func newDiff(texts report.Sides[string]) (d diff) {
	old := tidy(texts.Old)
	edits := instructions.Edits(old, tidy(texts.New))
	offset := 0
	for i, e := range edits {
		removed, added := split(old[e.Start:e.End]), split(e.New)
		d.Removed, d.Added = d.Removed+len(removed), d.Added+len(added)
		d.Blocks = append(d.Blocks, unchanged(split(old[offset:e.Start]), min(i, 1)*contextLines, contextLines)...)
		d.Blocks = append(d.Blocks, block{Lines: changed(removed, added)})
		offset = e.End
	}
	if len(edits) > 0 {
		d.Blocks = bounded(append(d.Blocks, unchanged(split(old[offset:]), contextLines, 0)...))
	}
	return d
}

// tidy ends every line in the same way, so that only what a model would notice differs.
func tidy(text string) string {
	if text == "" {
		return ""
	}
	return strings.TrimSuffix(strings.ReplaceAll(text, "\r\n", "\n"), "\n") + "\n"
}

func split(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

func tagged(tag string, texts []string) []line {
	lines := make([]line, len(texts))
	for i, text := range texts {
		lines[i] = line{Tag: tag, Before: text}
	}
	return lines
}

// unchanged keeps some lines at each end of a run, with a gap for those between.
func unchanged(texts []string, head, tail int) []block {
	left := len(texts) - head - tail
	if left < 3 {
		return []block{{Lines: tagged("", texts)}}
	}
	return []block{{Lines: tagged("", texts[:head])}, {Gap: words.Count(left, "unchanged line")},
		{Lines: tagged("", texts[head+left:])}}
}

func changed(removed, added []string) []line {
	old, new := tagged("del", removed), tagged("ins", added)
	if len(old) == len(new) {
		for i := range old {
			emphasize(&old[i], &new[i])
		}
	}
	return append(old, new...)
}

// emphasize marks the words between the common start and end of two lines. A line of
// instructions is often a whole paragraph, in which one new word is hard to find.
func emphasize(old, new *line) {
	a, b := strings.SplitAfter(old.Before, " "), strings.SplitAfter(new.Before, " ")
	shorter, start, end := min(len(a), len(b)), 0, 0
	for start < shorter && a[start] == b[start] {
		start++
	}
	for start+end < shorter && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	// A shared bullet does not make two lines versions of each other.
	if start+end < 2 {
		return
	}
	cut := func(l *line, parts []string) {
		whole := l.Before
		l.Before, l.Changed = strings.Join(parts[:start], ""),
			strings.TrimSuffix(strings.Join(parts[start:len(parts)-end], ""), " ")
		l.After = whole[len(l.Before)+len(l.Changed):]
	}
	cut(old, a)
	cut(new, b)
}

func length(blocks []block) (lines int) {
	for _, b := range blocks {
		lines += len(b.Lines)
	}
	return lines
}

// bounded cuts blocks off after maxLines.
func bounded(blocks []block) []block {
	room, over := maxLines, length(blocks)-maxLines
	for i, b := range blocks {
		if len(b.Lines) > room {
			blocks[i].Lines = b.Lines[:room]
			return append(blocks[:i+1], block{Gap: words.Count(over, "more line") + ", in the report's JSON"})
		}
		room -= len(b.Lines)
	}
	return blocks
}
