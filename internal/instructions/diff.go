package instructions

import (
	"maps"
	"regexp"
	"slices"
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

// Diff is the change between two loaded texts, and between their files. A hunk that is in both counts once.
type Diff struct {
	Hunks    []Hunk
	old, new Text
	text     patch
	files    map[string]patch
}

// patch is the edits to one text, each with the index of its hunk.
type patch struct {
	old   string
	edits []udiff.Edit
	hunks []int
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
	d := Diff{old: old, new: new, files: map[string]patch{}}
	d.text = d.add(old, new, 0)
	loaded := len(d.Hunks)
	for _, name := range slices.Sorted(maps.Keys(new.Files)) {
		var was, is Builder
		was.Add(old.Files[name].Content, Origin{name, 1})
		is.Add(new.Files[name].Content, Origin{name, 1})
		d.files[name] = d.add(was.Text(), is.Text(), loaded)
	}
	return d
}

// add finds the hunks of one text. One that is among the first known hunks is not added again.
func (d *Diff) add(old, new Text, known int) patch {
	p := patch{old: Terminated(old.Content)}
	var offset, oldLine, newLine int
	for _, edit := range Edits(p.old, Terminated(new.Content)) {
		kept := strings.Count(p.old[offset:edit.Start], "\n")
		oldLine, newLine, offset = oldLine+kept, newLine+kept, edit.End
		removed := p.old[edit.Start:edit.End]
		oldEnd, newEnd := oldLine+strings.Count(removed, "\n"), newLine+strings.Count(edit.New, "\n")
		if spaceAfterLine.ReplaceAllString(removed, "") != spaceAfterLine.ReplaceAllString(edit.New, "") {
			h := place(old, new, span{oldLine, oldEnd}, span{newLine, newEnd})
			h.Removed, h.Added = removed, edit.New
			i := slices.IndexFunc(d.Hunks[:known], func(k Hunk) bool {
				// The loaded text has a heading around a file that comes or goes.
				return k.Path == h.Path && k.Line <= h.EndLine && h.Line <= k.EndLine &&
					strings.Contains(k.Removed, h.Removed) && strings.Contains(k.Added, h.Added)
			})
			if i < 0 {
				i, d.Hunks = len(d.Hunks), append(d.Hunks, h)
			}
			p.edits, p.hunks = append(p.edits, edit), append(p.hunks, i)
		}
		oldLine, newLine = oldEnd, newEnd
	}
	return p
}

// Terminated keeps a missing final line end from joining the last line to a hunk after it.
func Terminated(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}

// Apply returns the old text and files with these hunks applied. It has no origins.
func (d Diff) Apply(hunks []int) Text {
	var text Text
	text.Content, _ = d.text.apply(hunks)
	text.Files = maps.Clone(d.old.Files)
	for name, p := range d.files {
		switch content, applied := p.apply(hunks); applied {
		case 0:
		case len(p.edits):
			text.Files[name] = d.new.Files[name]
		default:
			text.Files[name] = File{Content: content}
		}
	}
	return text
}

func (p patch) apply(hunks []int) (text string, applied int) {
	var b strings.Builder
	offset := 0
	for i, edit := range p.edits {
		if slices.Contains(hunks, p.hunks[i]) {
			b.WriteString(p.old[offset:edit.Start])
			b.WriteString(edit.New)
			offset, applied = edit.End, applied+1
		}
	}
	return b.String() + p.old[offset:], applied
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
