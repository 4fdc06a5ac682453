package instructions

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
)

func TestARuleCanBeTakenBackAlone(t *testing.T) {
	for name, c := range map[string]struct{ old, new, want string }{
		"one of some new items": {"- a\n", "- a\n- b\n- BAD\n  more\n- c\n", "- a\n- b\n- c\n"},
		"the last of a list":    {"- a\n", "- a\n- b\n- BAD\n\nText.\n", "- a\n- b\n\nText.\n"},
		"the first of a list":   {"A.\n", "A.\n\n## H\n\n- BAD\n- b\n", "A.\n\n## H\n\n- b\n"},
		"a paragraph":           {"A.\n", "A.\n\nBAD\nwrapped.\n\nC.\n", "A.\n\nC.\n"},
		"one at the start":      {"A.\n", "B.\n\nBAD.\n\nA.\n", "B.\n\nA.\n"},
		"one with its code":     {"A.\n", "A.\n\nRun:\n\n```\nx\n\nBAD\n```\n\nC.\n", "A.\n\nC.\n"},
		"one with its heading":  {"A.\n", "A.\n\n## H\n\nBAD.\n\n## I\n\nC.\n", "A.\n\n## I\n\nC.\n"},
		"a comment":             {"A.\n", "A.\n\n<!--\nx\n\nBAD\n-->\n\nB.\n\nC.\n", "A.\n\nB.\n\nC.\n"},
		"one of a new skill":    {"", "---\nname: a\n---\n- BAD\n", "---\nname: a\n---\n"},
		"a rewording": {"- Run the tests.\n- Ask before you push.\n",
			"- Run all the tests.\n- New one.\n- Ask before you push BAD.\n",
			"- Run all the tests.\n- New one.\n- Ask before you push.\n"},
		"a deletion":                  {"- a\n- b\n- BAD\n- c\n", "- a\n", "- a\n- BAD\n"},
		"what replaces other wording": {"- one\n- two\n", "- BAD\n- four\n", "- one\n- two\n"},
		"a line of a wrapped rule":    {"Do this\nand that.\n", "Do BAD\nand those.\n", "Do this\nand that.\n"},
	} {
		rest := slices.DeleteFunc(RuleEdits("AGENTS.md", c.old, c.new), func(e udiff.Edit) bool {
			return strings.Contains(c.old[e.Start:e.End]+e.New, "BAD")
		})
		if got, err := udiff.Apply(c.old, rest); err != nil || got != c.want {
			t.Errorf("%s: got %q (%v), want %q", name, got, err, c.want)
		}
	}
}

func TestRuleEditsAddUpToTheChange(t *testing.T) {
	lines := []string{"", "", " ", "- a b c", "- a b d", "  - e", "Text:", "Some text.",
		"# H", "```", "<!--", "-->", "---"}
	rng := rand.New(rand.NewPCG(1, 1))
	text := func() (text string) {
		for range rng.IntN(12) {
			text += lines[rng.IntN(len(lines))] + "\n"
		}
		return text
	}
	for range 2000 {
		old, new := text(), text()
		if got, err := udiff.Apply(old, RuleEdits("AGENTS.md", old, new)); err != nil || got != new {
			t.Fatalf("from %q to %q: got %q (%v)", old, new, got, err)
		}
	}
}
