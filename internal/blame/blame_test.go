package blame

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

func file(path, content string) instructions.Text {
	text := instructions.Text{Content: content}
	for range strings.Lines(content) {
		text.Origins = append(text.Origins, instructions.Origin{Path: path, Line: len(text.Origins) + 1})
	}
	return text
}

func join(a, b instructions.Text) instructions.Text {
	return instructions.Text{Content: a.Content + b.Content, Origins: slices.Concat(a.Origins, b.Origins)}
}

func TestHunksStandInTheRealFile(t *testing.T) {
	root := file("AGENTS.md", "r1\nr2\n")
	for name, tc := range map[string]struct {
		old, new instructions.Text
		want     []Hunk
	}{
		"edit":                     {file("A", "a\nb\nc\n"), file("A", "a\nB\nB2\nc\n"), []Hunk{{"A", 2, 3, "b\n", "B\nB2\n"}}},
		"deletion after insertion": {file("A", "a\nb\nc\n"), file("A", "x\ny\na\nc\n"), []Hunk{{"A", 1, 2, "", "x\ny\n"}, {"A", 4, 4, "b\n", ""}}},
		"deletion at the end":      {file("A", "a\nb"), file("A", "a"), []Hunk{{"A", 1, 1, "b\n", ""}}},
		"deletion after a rename":  {file("A", "a\nb\nc\n"), file("B", "a\nc\n"), []Hunk{{"B", 2, 2, "b\n", ""}}},
		"deletion before a join":   {join(root, file("B", "b\n")), join(file("AGENTS.md", "r1\n"), file("B", "b\n")), []Hunk{{"AGENTS.md", 1, 1, "r2\n", ""}}},
		"in an import":             {join(root, file("B", "b\n")), join(root, file("B", "b\n\nx\n")), []Hunk{{"B", 3, 3, "", "\nx\n"}}},
		"blank lines":              {file("A", "a\nb\n"), file("A", "a\n\nb\n"), nil},
	} {
		if got := NewDiff(tc.old, tc.new).Hunks; !slices.Equal(got, tc.want) {
			t.Errorf("%s: got %+v, want %+v", name, got, tc.want)
		}
	}
}

func TestAllHunksMakeTheNewText(t *testing.T) {
	texts := rapid.StringMatching(`([abc]\n){0,12}`)
	for seed := range 300 {
		old, new := texts.Example(2*seed), texts.Example(2*seed+1)
		d := NewDiff(file("A", old), file("A", new))
		var all []int
		for i := range d.Hunks {
			all = append(all, i)
		}
		if d.Apply(nil) != old || d.Apply(all) != new {
			t.Fatalf("%q to %q: got %q and %q", old, new, d.Apply(nil), d.Apply(all))
		}
	}
}

func TestIsolate(t *testing.T) {
	for name, tc := range map[string]struct {
		harms func([]int) bool
		want  []int
	}{
		"one":           {func(h []int) bool { return slices.Contains(h, 5) }, []int{5}},
		"either of two": {func(h []int) bool { return slices.Contains(h, 1) || slices.Contains(h, 6) }, []int{1, 6}},
		"two together":  {func(h []int) bool { return slices.Contains(h, 2) && slices.Contains(h, 3) }, nil},
		"none":          {func([]int) bool { return false }, nil},
	} {
		spent := 0
		got := Isolate(8, func(hunks []int, trials int) (verdict.Tally, bool) {
			spent += trials
			if tc.harms(hunks) {
				return verdict.Tally{Losses: trials}, true
			}
			return verdict.Tally{Others: trials}, true
		})
		if !slices.Equal(got, tc.want) || spent > maxTrials {
			t.Errorf("%s: got %v after %d trials, want %v", name, got, spent, tc.want)
		}
	}
}
