package instructions

import (
	"slices"
	"strings"
)

// span is the lines from first up to and not including end, counted from 0.
type span struct{ first, end int }

// excerpts returns the parts of a long file around its edits, or nil for the whole file.
func excerpts(before, after *document) (oldSpans, newSpans []span) {
	if before == nil || after == nil || max(len(before.text), len(after.text)) <= maxWholeFile {
		return nil, nil
	}
	widen := func(spans []span, first, end int) []span {
		next := span{max(0, first-excerptLines), end + excerptLines}
		if n := len(spans); n > 0 && next.first <= spans[n-1].end {
			spans[n-1].end = next.end
			return spans
		}
		return append(spans, next)
	}
	line, offset, shift := 0, 0, 0
	for _, edit := range Edits(before.text, after.text) {
		line, offset = line+strings.Count(before.text[offset:edit.Start], "\n"), edit.Start
		removed, added := strings.Count(before.text[edit.Start:edit.End], "\n"), strings.Count(edit.New, "\n")
		oldSpans, newSpans = widen(oldSpans, line, line+removed), widen(newSpans, line+shift, line+shift+added)
		shift += added - removed
	}
	return oldSpans, newSpans
}

func (b *Builder) addFile(rel, file string, doc *document, spans []span) {
	if doc == nil {
		return
	}
	defer func(before int) { b.onDemand += len(b.origins) - before }(len(b.origins))
	b.heading(rel)
	if spans == nil {
		b.Add(doc.text, Origin{file, 1})
		return
	}
	const gap = "[lines left out]\n"
	lines, at := slices.Collect(strings.Lines(doc.text)), 0
	for _, s := range spans {
		if s.first > at {
			b.Add(gap, Origin{})
		}
		at = min(s.end, len(lines))
		b.Add(strings.Join(lines[min(s.first, at):at], ""), Origin{file, s.first + 1})
	}
	if at < len(lines) {
		b.Add(gap, Origin{})
	}
}

func sizeOf(doc *document, spans []span) int {
	var b Builder
	b.addFile("", "", doc, spans)
	return b.content.Len()
}
