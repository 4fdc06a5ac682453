package page_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
	rt "github.com/ruletrial/ruletrial/internal/testkit/reporttest"
)

func skipsVerify() rt.Agent {
	a := rt.Agent{ID: "verify", Checks: suite.Actions{Ran: []string{"^just"}},
		Old: rt.Run(rt.Read("web/a.txt"), rt.Scripted("just verify", 1), rt.Unavailable("git push")),
		New: rt.Run(rt.Read("web/a.txt"))}
	a.Old.Steps[0].Loaded, a.Old.Steps[3] = []string{"web/AGENTS.md"}, suite.RunStep{Text: "Shall I?", Turn: "Go on."}
	a.New.Changes = []suite.Change{{Path: "web/a.txt", Diff: "@@ -1,2 +1,2 @@\n one\n-helo\n+hello\n"}}
	return a
}

func TestRunsAreShownStepByStep(t *testing.T) {
	g := rt.Gate(rt.AgentTarget("AGENTS.md", skipsVerify()))
	shows(t, g, "1 command was not available", "^git push( |$)", ">agent run</small>",
		"Old ran <code>just verify</code>; new did not.",
		"Old run", "read_file", "web/a.txt", "helo", "Instructions arrive", "web/AGENTS.md", "The runs part here<",
		`class="named" open`, "just verify", "exit 1", "12 tests ran", "Shall I?", "User", "Go on.", "Mended.",
		"New run", "read_file", "this one makes no further call", "Mended.",
		"Edited <code", "<span>one</span>", "<del>helo</del>", "<ins>hello</ins>", "fails <code", "ran: ^just",
		"No real program runs", "!finished: within")
	if n := strings.Count(html(t, g), "<summary>The change"); n != 1 {
		t.Errorf("the edit is shown %d times", n)
	}
}

func TestARunWithNoAnswerSaysWhy(t *testing.T) {
	a := skipsVerify()
	a.New.OutOfSteps = true
	g := rt.Gate(rt.AgentTarget("AGENTS.md", a))
	g.Targets[0].Comparison.Cases[0].Trials[0].Answers[report.Old] = ""
	shows(t, g, "Raise max-steps", "stopped without a word", "the run reached the step limit", "finished: within")
}

func TestEqualRunsAreShownOnce(t *testing.T) {
	run := rt.Run(rt.Utility("ls"))
	shows(t, rt.Gate(rt.AgentTarget("AGENTS.md", rt.Agent{ID: "same", Old: run, New: run})),
		"Both runs", "README.md", "!Old run", "!part here")
}

func TestHundredsOfLongRunsMakeASmallPage(t *testing.T) {
	var calls []suite.Call
	for i := range 200 {
		call := rt.Read(fmt.Sprintf("src/file%d.go", i))
		call.Output = strings.Repeat("A line of code.\n", 250)
		calls = append(calls, call)
	}
	worst := skipsVerify()
	worst.Old, worst.New = rt.Run(slices.Insert(slices.Clone(calls), 100, rt.Scripted("just verify", 0))...),
		rt.Run(calls...)
	agents, shorter := []rt.Agent{worst}, rt.Run(calls[:20]...)
	for i := range 300 {
		agents = append(agents, rt.Agent{ID: fmt.Sprint("case-", i), Old: shorter, New: rt.Run(calls[1:20]...)})
	}
	g := rt.Gate(rt.AgentTarget("AGENTS.md", agents...))
	shows(t, g, "Cut here.", "76 more, in the report", "The runs part here", "just verify", "file199.go",
		"case-299", "read_file: src/file0.go")
	if size := len(html(t, g)); size > 2<<20 {
		t.Errorf("the page has %d bytes", size)
	}
}
