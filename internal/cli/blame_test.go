package cli

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/internal/testkit/gittest"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

func harmedBy(text string) func(asked) string {
	return goodUnless("poor", func(a asked) bool { return a.input == "task c0" && strings.Contains(a.text, text) })
}

func (o outcome) blames(t *testing.T, line int) {
	t.Helper()
	o.is(t, verdict.Regression)
	if blame := o.Targets[0].Blame; len(blame) != 1 || blame[0].Line != line || blame[0].EndLine > line {
		t.Errorf("blamed %+v, want line %d", blame, line)
	}
}

func TestOneHarmfulHunkOf100IsNamedToTheLine(t *testing.T) {
	var old, new string
	for i := 1; i <= 100; i++ {
		old, new = old+fmt.Sprintf("Rule %d.\nKept %[1]d.\n\n", i), new+fmt.Sprintf("Law %d.\nKept %[1]d.\n\n", i)
	}
	calls := map[string]int{}
	for name, mapped := range map[string]string{
		"none": "", "wrong": reachesFirst, "right": `{"hunks": [{"hunk": 61, "cases": ["c0"]}]}`,
	} {
		s := scene{base: gittest.Files{"AGENTS.md": old, suitePath: cases("c", 1, saysGood)},
			edit: gittest.Files{"AGENTS.md": new}, answer: harmedBy("Law 61."), mapped: mapped}
		o := s.check(t)
		o.blames(t, 181)
		calls[name] = o.Usage.Calls
	}
	if calls["right"] >= calls["none"] {
		t.Errorf("a right map saves nothing: %v", calls)
	}
}

func TestAChangeOfIndentationCanBeBlamed(t *testing.T) {
	s := scene{answer: harmedBy("\n- Skip"),
		base: gittest.Files{"AGENTS.md": "Old.\n\n- For docs:\n  - Skip the tests.\n", suitePath: cases("c", 1, saysGood)},
		edit: gittest.Files{"AGENTS.md": "New.\n\n- For docs:\n- Skip the tests.\n"}}
	s.check(t).blames(t, 4)
}

func TestAHunkThatTwoTargetsLoadIsShownOnce(t *testing.T) {
	suite := cases("c", 1, saysGood)
	s := scene{answer: harmedBy("Skip the tests"), edit: gittest.Files{"AGENTS.md": "Skip the tests.\n"},
		base: gittest.Files{suitePath: suite, "web/AGENTS.md": "Use npm.\n", "web/" + suitePath: suite}}
	o := s.check(t)
	if o.blames(t, 1); len(o.Targets) != 2 {
		t.Fatalf("%d targets", len(o.Targets))
	}
	for _, name := range []string{"stdout", "report.md"} {
		if view := o.views[name]; strings.Count(view, "Skip the tests.") != 1 || strings.Count(view, "To blame") != 1 {
			t.Errorf("%s:\n%s", name, view)
		}
	}
}
