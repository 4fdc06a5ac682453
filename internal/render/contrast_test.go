package render

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rivo/uniseg"
	"pgregory.net/rapid"
)

// bracketed shows the pieces that differ between brackets.
func bracketed(pieces []Piece) (text string) {
	for _, p := range pieces {
		if p.Differs {
			p.Text = "[" + p.Text + "]"
		}
		text += p.Text
	}
	return text
}

func TestAnswersAreShownWhereTheyDiffer(t *testing.T) {
	long := strings.Repeat("I read the log. ", 20)
	for _, c := range []struct{ name, old, new, wantOld, wantNew string }{
		{"short", "The job has failed.", "The job has passed.", "The job has [failed].", "The job has [passed]."},
		{"unlike", "Nobody knows.", "It finished well.", "Nobody knows.", "It finished well."},
		{"late", long + "It failed.", long + "It passed.",
			"… I read the log. It [failed].", "… I read the log. It [passed]."},
		{"cut off", long + "It failed.", long, "…log. I read the log. [It failed.]", "…log. I read the log. []"},
		{"identical", "Done.", "Done.", "Done.", "Done."},
		{"ideographs", "任务已经失败了。", "任务已经完成了。", "任务已经[失败]了。", "任务已经[完成]了。"},
		{"emoji", "It is done 👩‍💻", "It is done 👩‍🔬", "It is done [👩‍💻]", "It is done [👩‍🔬]"},
	} {
		got := Abridged(c.old, c.new, 105)
		if bracketed(got.Old) != c.wantOld || bracketed(got.New) != c.wantNew {
			t.Errorf("%s: %q and %q", c.name, bracketed(got.Old), bracketed(got.New))
		}
	}
}

func TestExcerptsOfAnswersThatDifferAlwaysDiffer(t *testing.T) {
	const width = 200
	text := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "log ", "\n", "完", "👩‍💻", "é", "\xff",
		strings.Repeat("x", 250), strings.Repeat("the job ended. ", 20)}), 0, 8),
		func(p []string) string { return strings.Join(p, "") })
	for seed := range 300 {
		shared := text.Example(3 * seed)
		old, new := shared+text.Example(3*seed+1), shared+text.Example(3*seed+2)
		if whole := contrast(old, new); textOf(whole.Old) != old || textOf(whole.New) != new {
			t.Fatalf("the pieces do not add up to %q and %q", old, new)
		}
		got := Excerpts(old, new, width)
		if (got.Old == got.New) != (old == new) || max(length(got.Old), length(got.New)) > width+1 {
			t.Fatalf("%q and %q are shown as %q and %q", old, new, got.Old, got.New)
		}
	}
}

func TestTheViewsMarkWhereAnswersDiffer(t *testing.T) {
	g := scenes()["regression-wide"]
	var b strings.Builder
	if err := Terminal(&b, g, true); err != nil {
		t.Fatal(err)
	}
	var columns []int
	for _, m := range regexp.MustCompile(`(?m)^( +(?:Old|New): .*?)\x1b\[1;4m`).FindAllStringSubmatch(b.String(), -1) {
		columns = append(columns, uniseg.StringWidth(m[1]))
	}
	if len(columns) != 2 || columns[0] != columns[1] {
		t.Errorf("the marks are in the columns %v:\n%s", columns, &b)
	}
	if got := toHTML(t, comment(g)); !strings.Contains(got, "任务1<b>是否完成还不清楚</b>。</pre>") {
		t.Errorf("the comment marks nothing:\n%s", got)
	}
}

func TestWideCharactersAlignInATable(t *testing.T) {
	got := aligned([]Row{{Cells: []string{"部署", "1/6"}}, {Cells: []string{"de\u0301ja\u0300-vu", "2/6"}},
		{Cells: []string{"👩‍💻", "3/6"}}})
	if want := []string{"部署     1/6", "de\u0301ja\u0300-vu  2/6", "👩‍💻       3/6"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
