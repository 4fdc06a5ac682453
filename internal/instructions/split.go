package instructions

import (
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// mostPaired bounds the parts of one edit among which earlier and later wordings are matched, each with each.
const mostPaired = 400

// RuleEdits is Edits, with each run of lines split so that its rules can be taken back one by one.
// Both texts end in a line end, or are empty.
func RuleEdits(name, old, new string) (edits []udiff.Edit) {
	was, is := outlineOf(name, old), outlineOf(name, new)
	offset, oldLine, newLine := 0, 0, 0
	for _, e := range Edits(old, new) {
		kept := strings.Count(old[offset:e.Start], "\n")
		oldLine, newLine, offset = oldLine+kept, newLine+kept, e.End
		oldEnd, newEnd := oldLine+strings.Count(old[e.Start:e.End], "\n"), newLine+strings.Count(e.New, "\n")
		edits = append(edits, align(e.Start, was.parts(oldLine, oldEnd), is.parts(newLine, newEnd))...)
		oldLine, newLine = oldEnd, newEnd
	}
	return edits
}

// outline is a file's lines, each with the number of its rule, from 1, or with what else it is.
type outline struct {
	lines []string
	roles []int
}

const (
	// A gap is blank lines beside a rule. All else between two rules is frame, so a comment stays whole.
	gap = -iota
	frame
)

func outlineOf(name, text string) outline {
	o := outline{lines: slices.Collect(strings.Lines(text))}
	o.roles = make([]int, len(o.lines))
	for k, r := range CutRules(name, text) {
		for i := r.Line - 1; i < min(r.EndLine, len(o.lines)); i++ {
			o.roles[i] = k + 1
		}
	}
	last := -1
	for i := range o.lines {
		if o.roles[i] == gap && !o.blank(i) {
			o.roles[i] = frame
			for k := last + 1; last >= 0 && o.roles[last] == frame && k < i; k++ {
				o.roles[k] = frame
			}
		}
		if o.roles[i] != gap {
			last = i
		}
	}
	return o
}

func (o outline) blank(i int) bool {
	return i < 0 || i >= len(o.lines) || strings.TrimSpace(o.lines[i]) == ""
}

// parts cuts some lines into runs, any of which can go and leave the rest well formed.
func (o outline) parts(from, to int) (parts []string) {
	var runs []span
	for i := from; i < to; i++ {
		if i == from || o.roles[i] != o.roles[i-1] {
			runs = append(runs, span{i, i})
		}
		runs[len(runs)-1].end++
	}
	role := func(k int) int { return o.roles[runs[k].first] }
	// A heading goes with its rule, if it has only one. Front matter is the heading of the whole file.
	for k := 0; k < len(runs); k++ {
		var rules []int
		for n := k + 1; role(k) == frame && n < len(runs) && role(n) != frame && len(rules) < 2; n++ {
			if role(n) != gap {
				rules = append(rules, n)
			}
		}
		if len(rules) == 1 && runs[k].first > 0 {
			runs = slices.Replace(runs, k, rules[0]+1, span{runs[k].first, runs[rules[0]].end})
		}
	}
	// What has blank lines on both sides takes those of one side along.
	apart := func(k int) bool {
		return k >= 0 && k < len(runs) && role(k) != gap && o.blank(runs[k].first-1) && o.blank(runs[k].end)
	}
	for k, r := range runs {
		text, leading := strings.Join(o.lines[r.first:r.end], ""), role(0) == gap
		if k > 0 && (leading && role(k-1) == gap && apart(k) || !leading && role(k) == gap && apart(k-1)) {
			parts[len(parts)-1] += text
		} else {
			parts = append(parts, text)
		}
	}
	return parts
}

// align returns the edits that turn some parts, which start at an offset, into others. A part that is reworded has
// its own edit, and so has one that only comes or goes. Where it is not clear what replaces what, there is one for all.
func align(offset int, removed, added []string) (edits []udiff.Edit) {
	replace := func(old, new []string) {
		end := offset + len(strings.Join(old, ""))
		edits, offset = append(edits, udiff.Edit{Start: offset, End: end, New: strings.Join(new, "")}), end
	}
	unmatched := func(old, new []string) {
		if len(old) > 0 && len(new) > 0 {
			replace(old, new)
			return
		}
		for i := range old {
			replace(old[i:i+1], nil)
		}
		for i := range new {
			replace(nil, new[i:i+1])
		}
	}
	i, k := 0, 0
	for _, p := range reworded(removed, added) {
		if p.from >= i {
			unmatched(removed[i:p.from], added[k:p.to])
			i, k = p.from+1, p.to+1
			replace(removed[p.from:i], added[p.to:k])
		}
	}
	unmatched(removed[i:], added[k:])
	return edits
}

// reworded pairs the indexes of parts that share half of their words, in the order of the added ones.
func reworded(removed, added []string) []pair[int] {
	parts := slices.Concat(removed, added)
	if len(parts) > mostPaired {
		return nil
	}
	indexes := make([]int, len(parts))
	for i := range indexes {
		indexes[i] = i
	}
	wordsAsLines := func(i int) string { return betweenWords.ReplaceAllString(strings.ToLower(parts[i]), "\n") }
	pairs, _, _ := pairSimilar(indexes[:len(removed)], indexes[len(removed):], wordsAsLines,
		func(int, int) bool { return true })
	for i := range pairs {
		pairs[i].to -= len(removed)
	}
	slices.SortFunc(pairs, func(a, b pair[int]) int { return a.to - b.to })
	return pairs
}

var betweenWords = regexp.MustCompile(`[^\pL\pN]+`)
