package render

import (
	"fmt"
	"strings"

	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/words"
)

// Place names a hunk's lines: "AGENTS.md:12-13".
func Place(h instructions.Hunk) string {
	if h.EndLine > h.Line {
		return fmt.Sprintf("%s:%d-%d", h.Path, h.Line, h.EndLine)
	}
	return fmt.Sprintf("%s:%d", h.Path, h.Line)
}

// quote returns the first lines of each side of a hunk, as a diff has them.
func quote(h instructions.Hunk) (lines []string) {
	const most = 8
	for i, text := range []string{h.Removed, h.Added} {
		n := 0
		for line := range strings.Lines(strings.Trim(text, "\n")) {
			if n++; n > most {
				lines = append(lines, "  …")
				break
			}
			lines = append(lines, "-+"[i:i+1]+" "+words.Clip(strings.TrimSuffix(line, "\n"), 240))
		}
	}
	return lines
}

// Caption names a target, and what happened to it unless that is a plain edit.
func Caption(t report.Target) string {
	switch t.Status {
	case instructions.Modified, instructions.Unchanged:
		return t.Path
	case instructions.Renamed:
		return fmt.Sprintf("%s (renamed from %s)", t.Path, t.OldPath)
	default:
		return fmt.Sprintf("%s (%s)", t.Path, t.Status)
	}
}

// Revisions names the two sides.
func Revisions(g *report.Gate) string {
	if g.Against != "" {
		return Revision(&g.Header) + ". " + sidesOf(g)
	}
	return Revision(&g.Header) + " against " + ShortCommit(g.Base)
}

// Revision names what a study tried.
func Revision(h *report.Header) string {
	if h.WorkTree {
		return "The work tree"
	}
	return ShortCommit(h.Head)
}

// ShortCommit abbreviates a commit's id.
func ShortCommit(id string) string { return fmt.Sprintf("%.7s", id) }

// once returns a filter that passes each hunk one time. Targets that load one file share its hunks.
func once() func(instructions.Hunk) bool {
	seen := map[instructions.Hunk]bool{}
	return func(h instructions.Hunk) (first bool) {
		first, seen[h] = !seen[h], true
		return first
	}
}
