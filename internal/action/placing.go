package action

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/instructions/patch"
	"github.com/ruletrial/ruletrial/internal/render"
)

// replacement is new text for the lines of a file from line to endLine. It is whole lines, or none.
type replacement struct {
	line, endLine int
	text          string
}

// place turns an edit that was proved on the test merge into suggestions on the pull request's head, which
// has other bytes if the base edited the file too. The diff is GitHub's hunks for the file. Committed together
// and merged, the suggestions give the proved text, but for the newline at its end, which none can change.
func place(f patch.File, head []byte, diff string) ([]replacement, render.Obstacle) {
	// GitHub numbers lines by their line feeds, and a suggestion is UTF-8.
	if !utf8.Valid(head) || bytes.Count(head, []byte("\r")) != bytes.Count(head, []byte("\r\n")) {
		return nil, render.OtherEncoding
	}
	tested, proved := f.Texts()
	inHead, _ := patch.File{Old: head}.Texts()
	l := layout{lines: slices.Collect(strings.Lines("\n" + instructions.Terminated(inHead))),
		runs: runsOf(diff), edited: map[int]bool{}}
	if bytes.HasPrefix(head, []byte("\ufeff")) {
		delete(l.runs, 1) // Replacing it could drop the byte-order mark.
	}
	elsewhere := replacements(tested, inHead)
	for _, r := range replacements(tested, proved) {
		// Git cannot merge two edits that have no line between them.
		touches := func(e replacement) bool { return e.line <= r.endLine+1 && r.line <= e.endLine+1 }
		if slices.ContainsFunc(elsewhere, touches) {
			return nil, render.BaseEdited
		}
		shift := follow(tested, inHead, r.line) - r.line
		if !l.edit(replacement{r.line + shift, r.endLine + shift, r.text}) {
			return nil, render.OutsideDiff
		}
	}
	placed := l.suggestions()
	switch {
	case placed == nil:
		return nil, render.OutsideDiff
	case slices.ContainsFunc(placed, func(r replacement) bool { return !render.Suggestible(r.text) }):
		return nil, render.Unprintable
	}
	return placed, ""
}

// replacements returns the runs of lines that differ. One that only adds lines ends before it starts.
func replacements(from, to string) (all []replacement) {
	from = instructions.Terminated(from)
	for _, e := range instructions.Edits(from, instructions.Terminated(to)) {
		all = append(all, replacement{1 + strings.Count(from[:e.Start], "\n"), strings.Count(from[:e.End], "\n"), e.New})
	}
	return all
}

// runsOf numbers the stretches of a diff that one suggestion may span, and returns that of each line. GitHub
// refuses a comment outside the hunks or over two, and commits no suggestion that has a deleted line within it.
func runsOf(diff string) map[int]int {
	runs, run, number := map[int]int{}, 1, 0
	for row := range strings.Lines(diff) {
		switch row[0] {
		case '@':
			_, right, _ := strings.Cut(row, "+")
			_, _ = fmt.Sscan(strings.ReplaceAll(right, ",", " "), &number)
			run++
		case '-':
			run++
		case '+', ' ':
			runs[number] = run
			number++
		}
	}
	return runs
}

// layout is a file under edit. Its lines count from 1, and each holds the text that takes its place.
type layout struct {
	lines  []string
	runs   map[int]int
	edited map[int]bool
}

// edit reports whether there are lines in the diff to carry a replacement.
func (l layout) edit(r replacement) bool {
	if r.endLine < r.line {
		// Added lines ride on a neighbour, which stays.
		switch {
		case l.runs[r.endLine] != 0:
			r = replacement{r.endLine, r.endLine, l.lines[r.endLine] + r.text}
		case l.runs[r.line] != 0:
			r = replacement{r.line, r.line, r.text + l.lines[r.line]}
		default:
			return false
		}
	}
	for n := r.line; n <= r.endLine; n++ {
		if l.runs[n] == 0 {
			return false
		}
		l.lines[n], l.edited[n], r.text = r.text, true, ""
	}
	return true
}

// suggestions joins the edited lines of each run. It returns nil if they cannot all be suggested.
func (l layout) suggestions() (all []replacement) {
	for n := 1; n < len(l.lines); n++ {
		switch {
		case !l.edited[n]:
		case l.edited[n-1] && l.runs[n-1] == l.runs[n]:
			all[len(all)-1].endLine = n
			all[len(all)-1].text += l.lines[n]
		default:
			all = append(all, replacement{n, n, l.lines[n]})
		}
	}
	// Blank lines alone read as a deletion, so they take in a neighbour.
	i := slices.IndexFunc(all, func(r replacement) bool { return r.text != "" && strings.TrimSpace(r.text) == "" })
	if i < 0 {
		return all
	}
	for _, n := range []int{all[i].line - 1, all[i].endLine + 1} {
		if l.runs[n] == l.runs[all[i].line] {
			l.edited[n] = true
			return l.suggestions()
		}
	}
	return nil
}
