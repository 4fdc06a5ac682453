package action

import (
	"context"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/render"
	"github.com/ruletrial/ruletrial/internal/repo"
)

// onHead moves annotations from the lines of the test merge to those of the pull request's
// head, where GitHub shows them. The two differ when the base has edited the same file.
// An annotation whose file cannot be read stays where it is.
func (s *step) onHead(ctx context.Context, annotations []render.Annotation) []render.Annotation {
	onLine := func(a render.Annotation) bool { return a.EndLine > 1 }
	if s.pull == nil || s.pull.Head.Commit == s.tested.Commit() || !slices.ContainsFunc(annotations, onLine) {
		return annotations
	}
	head, err := s.client.Revision(ctx, s.pull.Head.Commit)
	if err != nil {
		return annotations
	}
	moved := slices.Clone(annotations)
	_ = repo.Batch(func() {
		for i, a := range annotations {
			inMerge, _ := s.tested.Lookup(a.Path)
			if inHead, _ := head.Lookup(a.Path); !onLine(a) || inHead.ID == inMerge.ID {
				continue
			}
			from, fromErr := s.tested.Text(a.Path)
			if to, err := head.Text(a.Path); err == nil && fromErr == nil {
				moved[i].Line, moved[i].EndLine = follow(from, to, a.Line), follow(from, to, a.EndLine)
			}
		}
	}, s.tested, head)
	return moved
}

// follow returns the line of one text at which a line of another stands, or stood.
func follow(from, to string, line int) int {
	shift := 0
	for _, r := range replacements(from, to) {
		if line <= r.endLine {
			return min(line, r.line) + shift
		}
		shift += strings.Count(r.text, "\n") - (r.endLine - r.line + 1)
	}
	return line + shift
}
