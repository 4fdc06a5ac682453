package instructions

import (
	"regexp"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Hunk is a run of changed lines, placed in the real file.
type Hunk struct {
	Path string `json:"path"`
	// Line and EndLine are lines of the new file. For a pure deletion both are the
	// line at which the text stood.
	Line    int    `json:"line"`
	EndLine int    `json:"end_line"`
	Removed string `json:"removed,omitempty"`
	Added   string `json:"added,omitempty"`
}

// Diff is the change between two loaded texts.
type Diff struct {
	old   string
	edits []udiff.Edit
	Hunks []Hunk
}

// Edits returns the runs of lines that differ. The library stops searching after about a hundred
// differences and returns all that lies between as one run, so each long run is searched again.
func Edits(old, new string) []udiff.Edit { return editsWithin(old, new, 50) }

func editsWithin(old, new string, searches int) (edits []udiff.Edit) {
	for _, e := range udiff.Lines(old, new) {
		removed := old[e.Start:e.End]
		if whole := len(removed) == len(old) && len(e.New) == len(new); whole || searches == 0 {
			edits = append(edits, e)
			continue
		}
		for _, part := range editsWithin(removed, e.New, searches-1) {
			edits = append(edits, udiff.Edit{Start: e.Start + part.Start, End: e.Start + part.End, New: part.New})
		}
	}
	return edits
}

var spaceAfterLine = regexp.MustCompile(`(?m)^\s*\n|[ \t]+$`)

// NewDiff splits a change into hunks, with no lines of context. A hunk that changes only blank
// lines or the space at their ends is left out. Indentation counts: it nests a list, and makes code.
func NewDiff(old, new Text) Diff {
	d := Diff{old: terminated(old.Content)}
	var offset, oldLine, newLine int
	for _, edit := range Edits(d.old, terminated(new.Content)) {
		kept := strings.Count(d.old[offset:edit.Start], "\n")
		oldLine, newLine, offset = oldLine+kept, newLine+kept, edit.End
		removed := d.old[edit.Start:edit.End]
		oldEnd, newEnd := oldLine+strings.Count(removed, "\n"), newLine+strings.Count(edit.New, "\n")
		if spaceAfterLine.ReplaceAllString(removed, "") != spaceAfterLine.ReplaceAllString(edit.New, "") {
			h := place(old, new, span{oldLine, oldEnd}, span{newLine, newEnd})
			h.Removed, h.Added = removed, edit.New
			d.edits, d.Hunks = append(d.edits, edit), append(d.Hunks, h)
		}
		oldLine, newLine = oldEnd, newEnd
	}
	return d
}

// terminated keeps a missing final line end from joining the last line to a hunk after it.
func terminated(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}

// Apply returns the old text with these hunks, given in order, applied.
func (d Diff) Apply(hunks []int) string {
	var b strings.Builder
	offset := 0
	for _, i := range hunks {
		b.WriteString(d.old[offset:d.edits[i].Start])
		b.WriteString(d.edits[i].New)
		offset = d.edits[i].End
	}
	return b.String() + d.old[offset:]
}

// lines returns where the span's non-blank lines stand in the first file that has any.
func (s span) lines(text Text) (h Hunk) {
	content := strings.Split(text.Content, "\n")
	for i := s.first; i < min(s.end, len(text.Origins)); i++ {
		o := text.Origins[i]
		if o.Path == "" || strings.TrimSpace(content[i]) == "" {
			continue
		}
		if h.Path == "" {
			h.Path, h.Line = o.Path, o.Line
		}
		if o.Path == h.Path {
			h.EndLine = max(h.EndLine, o.Line)
		}
	}
	return h
}

func place(old, new Text, removed, added span) Hunk {
	if h := added.lines(new); h.Path != "" {
		return h
	}
	h := removed.lines(old)
	// What now stands in the gap: the next line of that file, or the last one before
	// it. The neighbours are matched on the old side, since the file may have been renamed.
	for _, at := range []struct{ old, new int }{{removed.end, added.end}, {removed.first - 1, added.first - 1}} {
		if at.old >= 0 && at.old < len(old.Origins) && at.new < len(new.Origins) && old.Origins[at.old].Path == h.Path {
			o := new.Origins[at.new]
			return Hunk{Path: o.Path, Line: o.Line, EndLine: o.Line}
		}
	}
	h.EndLine = h.Line
	return h
}
