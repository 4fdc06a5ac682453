package study

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/instructions/patch"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/verdict/fix"
)

// undoing takes back some hunks of the change, by their indexes, but for those that it gives a new text.
type undoing struct {
	hunks     []int
	rewritten map[int]string
}

// Revert implements [fix.ChangeLab].
func (q *fixing) Revert(hunks []int) fix.Candidate {
	u := q.withTied(undoing{hunks: hunks})
	p, err := q.patchOf(u)
	c, _ := q.add(report.FixCandidate{Kind: report.Revert, Hunks: q.placesOf(u.hunks)}, p, err)
	return c
}

// restores reports whether a file that came or went is taken back as a whole. A new one cannot do without its
// front matter.
func (q *fixing) restores(u undoing, f *changedFile) bool {
	own := q.hunksWhere(func(h hunk) bool { return h.file == f })
	if f.whole == nil || slices.ContainsFunc(own, func(i int) bool { return u.rewritten[i] != "" }) {
		return false
	} else if instructions.HasFrontMatter(f.now) {
		own = own[:1]
	}
	return !slices.ContainsFunc(own, func(i int) bool { return !slices.Contains(u.hunks, i) })
}

func (q *fixing) filesOf(hunks []int) (files []*changedFile) {
	for _, i := range hunks {
		if f := q.hunks[i].file; !slices.Contains(files, f) {
			files = append(files, f)
		}
	}
	return files
}

// withTied adds to a file that comes or goes the hunks that point to it, and to a skill the rest of its files.
func (q *fixing) withTied(u undoing) undoing {
	all := slices.Clone(u.hunks)
	for _, f := range q.filesOf(u.hunks) {
		if q.restores(u, f) {
			all = append(all, q.hunksWhere(func(h hunk) bool { return h.file == f || h.dependsOn(f.names[0]) })...)
		}
	}
	slices.Sort(all)
	return undoing{slices.Compact(all), u.rewritten}
}

func (h hunk) dependsOn(file string) bool {
	if h.file.whole != nil && path.Base(file) == "SKILL.md" && strings.HasPrefix(h.Path, path.Dir(file)+"/") {
		return true
	}
	from := path.Dir(h.Path) + "/"
	name := strings.TrimPrefix(file, from)
	if name == file && from != "./" {
		name = path.Base(name)
	}
	return strings.Contains(h.Added, name) != strings.Contains(h.Removed, name)
}

// placesOf names some hunks, and those that are adjacent as one.
func (q *fixing) placesOf(hunks []int) (places []instructions.Hunk) {
	for n, i := range hunks {
		h := q.hunks[i]
		if n == 0 || hunks[n-1] != i-1 || q.hunks[i-1].file != h.file || q.hunks[i-1].edit.End != h.edit.Start {
			places = append(places, h.Hunk)
			continue
		}
		last := &places[len(places)-1]
		if last.Removed, last.Added = last.Removed+h.Removed, last.Added+h.Added; h.Added != "" {
			last.EndLine = h.EndLine
		}
	}
	return places
}

func (q *fixing) patchOf(u undoing) (patch.Patch, error) {
	var whole patch.Patch
	texts := map[string]string{}
	for _, f := range q.filesOf(u.hunks) {
		if q.restores(u, f) {
			whole = append(whole, f.whole...)
		} else if text := q.textOf(u, f); text != f.now {
			for _, name := range f.names {
				texts[name] = text
			}
		}
	}
	p, err := patch.To(q.Tree, texts)
	return append(p, whole...), err
}

// textOf returns a file with the hunks that stay. It ends in the line ends that it has now, unless it is the base's.
func (q *fixing) textOf(u undoing, f *changedFile) string {
	var edits []udiff.Edit
	for _, i := range q.hunksWhere(func(h hunk) bool { return h.file == f }) {
		e := q.hunks[i].edit
		if text, ok := u.rewritten[i]; ok {
			e.New = text
		} else if slices.Contains(u.hunks, i) {
			continue
		}
		edits = append(edits, e)
	}
	if len(edits) == 0 {
		return f.base
	}
	text, _ := udiff.Apply(instructions.Terminated(f.base), edits) // they are that text's own
	if body := strings.TrimRight(text, "\n"); body != "" {
		now := cmp.Or(f.now, "\n")
		return body + now[len(strings.TrimRight(now, "\n")):]
	}
	return text
}
