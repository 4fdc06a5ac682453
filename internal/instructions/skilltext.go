package instructions

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/document/textfile"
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

func (c *comparison) skillTexts(e skillEdit, s support, tried bool) (before, after Text) {
	var context []string
	if e.before != nil {
		// Chosen from the base alone, so that the old text and its cached answers outlast further edits.
		context = c.base.contextFiles(e.before, s.before)
	} else {
		context = c.head.contextFiles(e.after, s.after)
	}
	if e.after != nil && tried {
		c.head.noteSupportLeftOut(e.after, s.after, slices.Concat(context, s.edited))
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
		case textfile.IsBinaryName(rel):
		case !isMarkdown(rel):
			others = append(others, rel)
		case sk.names(rel):
			named = append(named, rel)
		default:
			documents = append(documents, rel)
		}
	}
	return s.fitting(slices.Concat(named, documents, others), func(rel string) string { return files[rel] })
}

func (sk *skill) names(rel string) bool { return rel[0] == '/' || mentions(sk.doc.text, rel) }

// fitting returns those of the candidates, taken in order, whose files fit within the limits.
func (s *side) fitting(candidates []string, fileOf func(string) string) (chosen []string) {
	room := maxContextBytes
	for _, name := range candidates[:min(len(candidates), maxContextFiles)] {
		// A byte of text takes at most four in the file: CRLF in UTF-16.
		if e, _ := s.tree.Lookup(fileOf(name)); e.Size > 4*maxContextBytes+2 {
			continue
		}
		if doc := s.supportText(fileOf(name)); doc != nil && len(doc.text) <= room {
			chosen, room = append(chosen, name), room-len(doc.text)
		}
	}
	return chosen
}

// paperwork matches files that travel with a skill and that no agent needs.
var paperwork = regexp.MustCompile(
	`(?i)(^|/)(licen[cs]e|notice|copying|benchmark|skill-card)[^/]*$|\.(sig|asc|sigstore)$`)

// noteSupportLeftOut names the files that a skill points to and is tried without, and then its other references.
func (s *side) noteSupportLeftOut(sk *skill, files supportFiles, given []string) {
	var named, references []string
	for _, rel := range slices.Sorted(maps.Keys(files)) {
		switch {
		case textfile.IsBinaryName(rel) || slices.Contains(given, rel) || paperwork.MatchString(rel):
		case sk.names(rel):
			named = append(named, rel)
		case isMarkdown(rel) || strings.HasPrefix(rel, "reference"):
			references = append(references, rel)
		}
	}
	if left := slices.Concat(named, references); len(left) > 0 {
		s.noteFilesLeftOut(sk.file, left)
	}
}
