package action

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/internal/instructions/patch"
	"github.com/ruletrial/ruletrial/internal/render"
	"github.com/ruletrial/ruletrial/internal/testkit/fakegithub"
)

// spelled makes a line of each letter, and a blank one of an underscore.
func spelled(letters string) (text string) {
	for _, letter := range letters {
		text += strings.Trim(string(letter), "_") + "\n"
	}
	return text
}

// hunks returns a diff as GitHub gives it.
func hunks(old, new string) string {
	_, diff, _ := strings.Cut(patch.Unified("f", old, new), "+++ b/f\n")
	return diff
}

func edit(old, new string) patch.File { return patch.File{Old: []byte(old), New: []byte(new)} }

// committed returns the head after GitHub has committed some suggestions.
func committed(head, diff string, placed []replacement) (string, error) {
	var comments []fakegithub.LineComment
	for i, r := range placed {
		c := fakegithub.LineComment{Line: r.endLine, Side: "RIGHT", Body: render.Suggestion(r.text, i+1, len(placed))}
		if r.line != r.endLine {
			c.StartLine, c.StartSide = r.line, c.Side
		}
		comments = append(comments, c)
	}
	return fakegithub.Apply(head, diff, comments)
}

func TestWhereSuggestionsSit(t *testing.T) {
	for name, tc := range map[string]struct{ base, head, merge, proved, want string }{
		"a line is put back":            {"abc", "aXc", "aXc", "abc", "2-2:b"},
		"an added line is deleted":      {"abc", "abXc", "abXc", "abc", "3-3:"},
		"a deleted line rides above":    {"abc", "ac", "ac", "abc", "1-1:ab"},
		"the first line rides below":    {"abc", "bc", "bc", "abc", "1-1:ab"},
		"the last line":                 {"abc", "ab", "ab", "abc", "2-2:bc"},
		"two places":                    {"abcde", "XbcdY", "XbcdY", "abcde", "1-1:a 5-5:e"},
		"no range holds a deleted line": {"abc", "aXc", "aXc", "Yc", "1-1:Y 2-2:"},
		"a blank line is not left bare": {"a_c", "aXc", "aXc", "a_c", "2-3:_c"},
		"the base added lines above":    {"abcd", "abcX", "MNabcX", "MNabcd", "4-4:d"},
		"the base deleted lines above":  {"abcde", "abcdX", "cdX", "cde", "5-5:e"},
		"the base edited a neighbour":   {"abcd", "abcX", "aMcX", "aMYd", string(render.BaseEdited)},
		"far from the edit":             {"abcdef", "Xbcdef", "Xbcdef", "abcdeY", string(render.OutsideDiff)},
		"an emptied file":               {"abc", "", "", "abc", string(render.OutsideDiff)},
		"an escape code":                {"abc", "aXc", "aXc", "a\x1bc", string(render.Unprintable)},
		"text that runs backwards":      {"abc", "aXc", "aXc", "a\u202ec", string(render.Unprintable)},
	} {
		head := spelled(tc.head)
		placed, obstacle := place(edit(spelled(tc.merge), spelled(tc.proved)), []byte(head), hunks(spelled(tc.base), head))
		got := string(obstacle)
		for _, r := range placed {
			got += fmt.Sprintf(" %d-%d:", r.line, r.endLine)
			for line := range strings.Lines(r.text) {
				got += strings.Replace(line[:1], "\n", "_", 1)
			}
		}
		if strings.TrimSpace(got) != tc.want {
			t.Errorf("%s: got %q, want %q", name, got, tc.want)
		}
	}
}

func TestSuggestionsOnFilesAsPeopleSaveThem(t *testing.T) {
	for name, tc := range map[string]struct {
		base, head string
		want       []replacement
		obstacle   render.Obstacle
	}{
		"CRLF":                  {"a\r\nb\r\n", "a\r\nX\r\n", []replacement{{2, 2, "b\n"}}, ""},
		"no final newline":      {"a\nb", "a\nX", []replacement{{2, 2, "b\n"}}, ""},
		"BOM":                   {"\ufeffa\nb\nc\n", "\ufeffa\nc\n", []replacement{{2, 2, "b\nc\n"}}, ""},
		"BOM on the line to go": {"\ufeffa\nb\n", "\ufeffX\nb\n", nil, render.OutsideDiff},
		"CR":                    {"a\rb\r", "a\rX\r", nil, render.OtherEncoding},
		"UTF-16":                {"\xff\xfea\x00", "\xff\xfeX\x00", nil, render.OtherEncoding},
	} {
		got, obstacle := place(edit(tc.head, tc.base), []byte(tc.head), hunks(tc.base, tc.head))
		if !slices.Equal(got, tc.want) || obstacle != tc.obstacle {
			t.Errorf("%s: got %+v and %q", name, got, obstacle)
		}
	}
}

// The head and the test merge share a body, and the base branch has given the merge other lines around it.
func TestCommittedSuggestionsGiveTheProvedText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	odd := []string{"", "", "", " ", "\tindented", "    deep", "trailing  ", "- same", "- same", "```", "````", "~~~",
		"```suggestion", "   ```", "@octocat", "</details>", "<!-- ruletrial fix -->", "@@ -1 +1 @@", "&amp; \\` é"}
	line := func() string {
		if random.IntN(2) == 0 {
			return odd[random.IntN(len(odd))] + "\n"
		}
		return fmt.Sprintln("rule", random.Int())
	}
	edited := func(text string, times int) string {
		lines := slices.Collect(strings.Lines(text))
		for range times {
			at := random.IntN(len(lines) + 1)
			lines = slices.Replace(lines, at, min(at+random.IntN(3), len(lines)),
				[]string{line(), line()}[:random.IntN(3)]...)
		}
		return strings.Join(lines, "")
	}
	const rounds = 1500
	suggested := 0
	for range rounds {
		base := edited("", 1+random.IntN(40))
		body := edited(base, 1+random.IntN(4))
		fixed := []string{base, edited(body, 1), edited(base, 1)}[random.IntN(3)]
		var above, below, inMerge string
		if random.IntN(2) == 0 {
			above, below, inMerge = "title\n", "end\n", "new\nlines\n"
		}
		head, want := above+body+below, above+fixed+below
		diff := hunks(above+base+below, head)
		placed, obstacle := place(edit(inMerge+head+inMerge, inMerge+want+inMerge), []byte(head), diff)
		if obstacle != "" {
			continue
		}
		suggested++
		if got, err := committed(head, diff, placed); got != want {
			t.Fatalf("%v\nhead %q\ndiff %q\nplaced %+v\n got %q\nwant %q", err, head, diff, placed, got, want)
		}
	}
	if t.Logf("%d of %d patches could be suggested", suggested, rounds); suggested < rounds/2 {
		t.Fail()
	}
}
