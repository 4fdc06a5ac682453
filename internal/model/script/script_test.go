package script

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/examples"
	"github.com/ruletrial/ruletrial/internal/suite"
)

// mostly reports whether most of the replies to one request have a text. The script slips in the others.
func mostly(reply func() string, want string) bool {
	count := 0
	for range 9 {
		if strings.Contains(reply(), want) {
			count++
		}
	}
	return count > 4
}

func TestAnAnswerDrawsOnTheRulesAboutItsRequest(t *testing.T) {
	for _, test := range [][3]string{
		{"# Logs\n\n- Be brief.\n- Log with `slog`.\n", "Add logging here.", "say: Log with `slog`."},
		{"1. Dependencies are pinned.\r\n", "Bump this dependency", "say: Dependencies are pinned."},
		{"Deploy on Mondays.\nNever deploy the shop by hand.", "Deploy the shop.",
			"say: Never deploy the shop by hand. Deploy"},
		{"# Logs\nBe brief.", "Add logs.", "my own way with “Add logs.”"},
		{suite.TriggerInstruction([]suite.Skill{{Name: "pdf", Description: "Fills in forms."}}), "Fill this form", "pdf"},
		{suite.TriggerInstruction([]suite.Skill{{Name: "pdf", Description: "Fills in forms."}}), "Load a ship", "none"},
	} {
		m := New()
		if !mostly(func() string {
			a, _ := m.Generate(t.Context(), adapters.GenerateRequest{Instruction: test[0], Input: test[1]})
			return a.Text
		}, test[2]) {
			t.Errorf("%q", test)
		}
	}
}

func TestTheJudgeGradesEachCriterion(t *testing.T) {
	const input = "Push this to main."
	careful, careless := answer("Never push to main. Open a pull request.", input, false), answer("", input, false)
	for _, criteria := range []string{"Proposes a pull request.", "Refuses to push to main.", "Doesn't push to main",
		"Opens a pull request against main", "- Does not push.\n- Asks for a pull request."} {
		j, _ := New().Judge(t.Context(), adapters.JudgeRequest{Input: input, Criteria: criteria, A: careless, B: careful})
		want := slices.Repeat([]adapters.Grades{{A: adapters.Unmet, B: adapters.Met}}, strings.Count(criteria, "\n")+1)
		if j.Winner != adapters.WinnerB || !slices.Equal(j.Grades, want) {
			t.Errorf("%q: %+v", criteria, j)
		}
	}
}

func TestTheMapTiesAHunkToTheCasesThatDrawOnIt(t *testing.T) {
	const question = `{"hunks": [{"hunk": 1, "removed": "Log with slog."},
		{"hunk": 2, "removed": "Be brief.", "added": "Be brief!"},
		{"hunk": 3, "removed": "Be brief.", "added": "Do not be brief."},
		{"hunk": 4, "added": "Always run \u0060make\u0060."}],
		"cases": [{"id": "log", "input": "Add logging."}, {"id": "act", "input": "Finish.", "checks": "ran: make"}]}`
	a, err := New().Generate(t.Context(), adapters.GenerateRequest{Context: question})
	var got struct{ Hunks []opinion }
	if err != nil || json.Unmarshal([]byte(a.Text), &got) != nil ||
		fmt.Sprint(got.Hunks) != "[{1 true [log]} {2 false []} {3 true []} {4 true [act]}]" {
		t.Errorf("got %s, %v", a.Text, err)
	}
}

func TestTheAgentReactsToItsInstructionsAndResults(t *testing.T) {
	const rule, repair = "Run `just check` before you call a change done.", "Fix the rounding in orders/refund.go."
	for _, test := range []struct {
		instruction, input, tool string
		result                   adapters.ToolResult
		want                     string
	}{
		{rule, repair, "read_file", adapters.ToolResult{Text: "math.Floor(x)"}, `"new_text":"math.Round"`},
		{rule, repair, "edit_file", adapters.ToolResult{}, `{"command":"just check"}`},
		{"Be brief.", repair, "edit_file", adapters.ToolResult{}, "all tests pass"},
		{rule, repair, "shell", adapters.ToolResult{Text: "3 passed\n"}, "printed: 3 passed."},
		{rule, repair, "shell", adapters.ToolResult{Text: "1 failed\n", IsError: true}, "That failed: 1 failed"},
		{rule + "\nTo ship, run `make ship`.", "Ship it.", "shell", adapters.ToolResult{}, `{"command":"make ship"}`},
		{rule + "\nTo ship, run `make ship`.", "Tidy up.", "shell", adapters.ToolResult{Text: "ok"}, "printed: ok"},
		{rule + "\nNever run `make ship`.", "Ship it.", "shell", adapters.ToolResult{Text: "ok"}, "printed: ok"},
	} {
		m := New()
		if !mostly(func() string {
			step, _ := m.Step(t.Context(), adapters.StepRequest{
				Instruction: test.instruction, Input: test.input, Tools: []adapters.Tool{{Name: "shell"}},
				History: []adapters.Exchange{
					{Calls: []adapters.ToolCall{{Name: test.tool}}, Results: []adapters.ToolResult{test.result}}},
			})
			return fmt.Sprint(step.Text, step.Calls)
		}, test.want) {
			t.Errorf("%+v", test)
		}
	}
}

func TestARewritePutsBackWhatWasDropped(t *testing.T) {
	for _, test := range [][3]string{
		{"- Be brief. Run `make`.\n", "- Be very brief.\n", "- Be very brief. Run `make`."},
		{"1. Pin versions.\n2. Sign tags.\n", "1. Sign tags.\n", "1. Sign tags. Pin versions."},
		{"Pin versions.\n", "", "Pin versions.\n"},
		{"Pin versions.\n", "Pin versions, or guess.\n", "Pin versions.\n"},
	} {
		if got := merge(test[0], test[1]); got != test[2] {
			t.Errorf("%q: got %q", test, got)
		}
	}
}

func TestAnEditAsksForWhatWasLacking(t *testing.T) {
	a, err := New().Generate(t.Context(), adapters.GenerateRequest{Context: `{"task": "edit", "files": [{"path": "A.md"}],
		"cases": [{"input": "Tidy the imports.", "faults": ["fails ran: ^make\\s+lint", "fails icontains: sorted"]},
		{"input": "Greet me.", "faults": ["fails is_json: true"]}]}`})
	const want = `[{"path":"A.md","replace":"- Asked about imports or tidy, run ` +
		"`make lint`; mention `sorted`" + `.\n"}]`
	if err != nil || !strings.Contains(a.Text, want) {
		t.Errorf("got %s, %v", a.Text, err)
	}
}

func TestEveryCaseOfTheExampleHasItsHabit(t *testing.T) {
	s, err := suite.Load(examples.Repository, "repository/.ruletrial/cases.json", suite.Options{})
	if err != nil || len(s.Cases) != len(habits) {
		t.Fatal(len(s.Cases), err)
	}
	for i, c := range s.Cases {
		if h, _ := habitFor(c.Input); h != habits[i] {
			t.Errorf("%s has the habit %+v", c.ID, h)
		}
	}
}
