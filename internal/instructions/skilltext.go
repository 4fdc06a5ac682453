package instructions

import (
	"maps"
	"slices"
	"strings"
)

// An agent opens supporting files as it needs them. A model that only answers cannot,
// so it is given those that changed, and as many others as these limits allow.
const (
	maxContextFiles = 24
	maxContextBytes = 48 << 10
	// A changed file longer than maxWholeFile is cut down to excerptLines around each edit.
	maxWholeFile = 64 << 10
	excerptLines = 40
)

func (c *comparison) skillTexts(e skillEdit, s support) (before, after Text) {
	var context []string
	if e.before != nil {
		// Chosen from the base alone, so that the old text and its cached answers outlast further edits.
		context = c.base.contextFiles(e.before, s.before)
	} else {
		context = c.head.contextFiles(e.after, s.after)
		c.noteLeftOut(e.after, s.after, context)
	}
	var was, is Builder
	if e.before != nil {
		was.Add(e.before.doc.text, Origin{e.before.file, 1})
	}
	if e.after != nil {
		is.Add(e.after.doc.text, Origin{e.after.file, 1})
	}
	for _, rel := range sortedSet(slices.Concat(context, s.edited)) {
		oldDoc, newDoc := c.base.supportText(s.before[rel]), c.head.supportText(s.after[rel])
		oldSpans, newSpans := excerpts(oldDoc, newDoc)
		was.addFile(rel, s.before[rel], oldDoc, oldSpans)
		is.addFile(rel, s.after[rel], newDoc, newSpans)
	}
	return was.Text(), is.Text()
}

// contextFiles chooses supporting files to go with a skill: first those that it names, then its documents.
func (s *side) contextFiles(sk *skill, files supportFiles) []string {
	var named, documents, others []string
	for _, rel := range slices.Sorted(maps.Keys(files)) {
		switch {
		case isBinaryName(rel):
		case !isMarkdown(rel):
			others = append(others, rel)
		case mentions(sk.doc.text, rel):
			named = append(named, rel)
		default:
			documents = append(documents, rel)
		}
	}
	candidates := slices.Concat(named, documents, others)
	var chosen []string
	room := maxContextBytes
	for _, rel := range candidates[:min(len(candidates), maxContextFiles)] {
		// A byte of text takes at most four in the file: CRLF in UTF-16.
		if e, _ := s.tree.Lookup(files[rel]); e.Size > 4*maxContextBytes+2 {
			continue
		}
		if doc := s.supportText(files[rel]); doc != nil && len(doc.text) <= room {
			chosen, room = append(chosen, rel), room-len(doc.text)
		}
	}
	return chosen
}

func (c *comparison) noteLeftOut(sk *skill, files supportFiles, chosen []string) {
	left := slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(rel string) bool {
		return isBinaryName(rel) || slices.Contains(chosen, rel)
	})
	if len(left) > 0 {
		c.head.noteFilesLeftOut(sk.file, left)
	}
}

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
