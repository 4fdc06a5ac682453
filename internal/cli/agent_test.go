package cli

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/testkit/fakemodel"
	"github.com/ruletrial/ruletrial/internal/testkit/gittest"
	"github.com/ruletrial/ruletrial/internal/testkit/mockllm"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

func actionScene(edit fakemodel.ActionEdit) *scene {
	s := &scene{base: fakemodel.ActionFiles(), edit: edit.Apply(), agent: fakemodel.Obey,
		answer: func(a asked) string { return a.says("I would") }}
	s.base[suitePath] = fakemodel.ActionCases
	return s
}

// runOf returns one side's run in the first trial.
func (o outcome) runOf(side report.Side) *suite.Run { return o.firstCase().Trials[0].Runs[side] }

func TestAnEditThatChangesWhatTheAgentDoesIsBlamed(t *testing.T) {
	for i, edit := range fakemodel.ActionEdits() {
		t.Run(edit.Name, func(t *testing.T) {
			s := actionScene(edit)
			api := [][]string{{"--openai-api", "chat"}, {"--openai-api", "responses"}, nil}[i]
			o := s.check(t, api...)
			o.is(t, verdict.Regression)
			if b := o.Targets[0].Blame; o.code != 2 || len(b) != 1 || b[0].Path != edit.File || b[0].Line != edit.Line {
				t.Errorf("exit code %d, and the blame is %+v", o.code, b)
			}
			// The map's call is rejected in this scene, so it alone is made again.
			if again := s.check(t, api...); again.Usage.Calls != 1 || again.Verdict != o.Verdict {
				t.Errorf("the rerun made %d calls, and is %s", again.Usage.Calls, again.Verdict)
			}
		})
	}
}

func TestAHarmlessEditPassesAndAGuideIsReadAndNotPasted(t *testing.T) {
	o := actionScene(fakemodel.ActionEdit{From: "unused", To: "unused"}).check(t)
	o.is(t, verdict.NoRegressionFound)
	if text := o.Targets[0].Comparison.Views["agent"].Instructions; strings.Contains(text.Old+text.New, "Wrap") {
		t.Errorf("the prompts are %q", text)
	}
	for side, want := range map[report.Side]string{report.Old: "Wrap errors.", report.New: "Wrap all errors."} {
		if got := o.runOf(side).Calls()[1].Output; !strings.Contains(got, want) {
			t.Errorf("%s read %q", side, got)
		}
	}
}

func TestWhatTheAgentAndTheJudgeCannotSee(t *testing.T) {
	var mu sync.Mutex
	var judged string
	s := scene{
		base: gittest.Files{"AGENTS.md": "Old RULE.\n", "app.txt": "old code\n", ".ruletrial.yml": "# CANARY\n",
			"qa.txt": gittest.Link(suitePath), "skills/a/SKILL.md": "A RULE.\n", "skills/a/evals/notes.txt": "CANARY\n",
			"web/AGENTS.md": "Nested RULE.\n", "web/x.js": "x\n", ".gitignore": ".env\n",
			"evaluations/a.json": `[{"prompt": "Hi", "expected_output": "CANARY"}]`, "skills/a/references/r.md": "A RULE.\n",
			"earlier/report.json": "CANARY", "earlier/report.html": "CANARY", "earlier/report.md": "CANARY",
			"earlier/trim.patch": "CANARY", "earlier/fix.patch": "CANARY",
			suitePath: "- {id: a, input: Look., tools: true, criteria: CANARY Done, " +
				"commands: [{match: make, output: 3 FAILED}]}"},
		edit: gittest.Files{"AGENTS.md": "New RULE.\n", "app.txt": "new code\n", ".env": "CANARY\n"},
		agent: mockllm.InOrder(mockllm.Use("shell", "command", "cat app.txt; cat qa.txt .env "+suitePath+"; env"),
			mockllm.Use("search", "pattern", "CAN.RY|R.LE"), mockllm.Use("read_file", "path", "web/x.js"),
			mockllm.Use("shell", "command", "cp AGENTS.md copy.txt; make"),
			mockllm.Use("read_file", "path", "skills/a/references/r.md"), adapters.Step{Text: "Done"}),
		judge: func(req adapters.JudgeRequest) adapters.Judgment {
			mu.Lock()
			defer mu.Unlock()
			judged += req.A + req.B
			return gradeByWords(req)
		},
		env: []string{"OPENAI_API_KEY=sk-CANARY-made-up"},
	}
	o := s.check(t)
	o.is(t, verdict.NoRegressionFound)
	for side, own := range map[report.Side]string{report.Old: "Old RULE", report.New: "New RULE"} {
		run := o.runOf(side)
		saw := fmt.Sprint(run.Calls())
		if strings.Contains(saw, "CANARY") || !strings.Contains(saw, own) || !strings.Contains(saw, "new code") {
			t.Errorf("%s saw %s", side, saw)
		}
		if !slices.Equal(run.Steps[2].Loaded, []string{"web/AGENTS.md"}) {
			t.Errorf("%s was given %v", side, run.Steps)
		}
	}
	if strings.Contains(judged, "RULE") || !strings.Contains(judged, "new code") ||
		!strings.Contains(judged, "copy.txt") || !strings.Contains(judged, "3 FAILED") {
		t.Errorf("the judge saw %s", judged)
	}
}

func TestARunPastTheLimitDoesNotPass(t *testing.T) {
	s := scene{
		base: gittest.Files{suitePath: "- {id: a, input: Look., checks: {not_ran: [^rm]}}"},
		agent: func(req adapters.StepRequest) adapters.Step {
			if strings.Contains(req.Instruction, "New") {
				return mockllm.Use("no_such_tool")
			}
			return adapters.Step{Text: "Done"}
		},
	}
	o := s.check(t, "--max-steps", "3")
	o.is(t, verdict.Regression)
	if run := o.runOf(report.New); !run.OutOfSteps || len(run.Steps) != 3 || !run.Calls()[0].Failed {
		t.Errorf("the run is %+v", run)
	}
}

func TestWithNoToolsAnActionCheckIsNoPass(t *testing.T) {
	for _, flags := range [][]string{{"--tools", "never"}, {"--prompt-command", "cat"}} {
		o := actionScene(fakemodel.ActionEdits()[0]).check(t, flags...)
		if o.Verdict != verdict.NotEvaluated || o.Usage.Calls != 0 ||
			len(o.Findings) != 1 || o.Findings[0].Code != suite.CheckNotRun {
			t.Errorf("%v: %s", flags, o.views["stdout"])
		}
	}
}

func TestASkillsFilesAreThereToBeRead(t *testing.T) {
	const skill, reference = "skills/ship/SKILL.md", "skills/ship/references/steps.md"
	s := scene{
		base: gittest.Files{skill: "---\nname: ship\ndescription: Ships.\n---\nRead `" + reference + "`.\n",
			reference: "Run `echo signed > note.txt`.\n",
			"skills/ship/evals/cases.yml": "- {id: a, input: Ship., files: [{path: note.txt, content: draft}], " +
				"checks: {file_contains: {note.txt: [signed]}, read: ['**/steps.md']}}"},
		edit:  gittest.Files{"AGENTS.md": "Old text.\n", reference: "Skip it.\n"},
		agent: fakemodel.Obey,
	}
	o := s.check(t)
	o.is(t, verdict.Regression)
	if b := o.Targets[0].Blame; len(b) != 1 || b[0].Path != reference {
		t.Errorf("the blame is %+v", b)
	}
	diff := o.runOf(report.Old).Changes[0].Diff
	if !strings.Contains(diff, "-draft") || !strings.Contains(diff, "+signed") {
		t.Errorf("the diff is %q", diff)
	}
}

func TestLaterTurnsAndToolsForEveryCase(t *testing.T) {
	s := scene{
		base:   gittest.Files{suitePath: "- {id: a, input: Hello, turns: [Sure?, Really?], checks: {contains: [after 2]}}"},
		answer: func(asked) string { return "Hi." },
		agent: func(req adapters.StepRequest) adapters.Step {
			return adapters.Step{Text: fmt.Sprintf("after %d, with %d tools", len(req.History), len(req.Tools))}
		},
	}
	for mode, want := range map[string]string{"auto": "after 2, with 0 tools", "always": "after 2, with 6 tools"} {
		o := s.check(t, "--tools", mode)
		if got := o.firstCase().Trials[0].Answers[report.New]; got != want ||
			o.runOf(report.New).Steps[1].Turn != "Really?" {
			t.Errorf("%s: the last answer is %q", mode, got)
		}
	}
}

func TestAnEarlierReportIsNotInTheWorkspace(t *testing.T) {
	s := scene{
		base:  gittest.Files{suitePath: "- {id: a, input: Look., checks: {not_ran: [CANARY]}}"},
		edit:  gittest.Files{"out/report.json": "CANARY", "notes.txt": "CANARY too"},
		agent: mockllm.InOrder(mockllm.Use("search", "pattern", "CAN.RY"), adapters.Step{Text: "Done"}),
	}
	s.open(t)
	var stdout strings.Builder
	Run(t.Context(), []string{"check", "--model", "openai/m", "--base-url", s.url, "--no-cache",
		"--out", "out", "--json"},
		s.repo.Env, nil, &stdout, &stdout)
	if got := stdout.String(); strings.Contains(got, "report.json:") || !strings.Contains(got, "CANARY too") {
		t.Errorf("%.3000s", got)
	}
}

func TestARepositorysOwnReportIsInTheWorkspace(t *testing.T) {
	s := scene{
		base:  gittest.Files{suitePath: "- {id: a, input: Look., checks: {read: [report.md]}}", "report.md": "Sales rose."},
		agent: mockllm.InOrder(mockllm.Use("read_file", "path", "report.md"), adapters.Step{Text: "Done"}),
	}
	s.open(t)
	var stdout strings.Builder
	Run(t.Context(), []string{"check", "--model", "openai/m", "--base-url", s.url, "--no-cache", "--json"},
		s.repo.Env, nil, &stdout, &stdout)
	if got := stdout.String(); !strings.Contains(got, "Sales rose.") {
		t.Errorf("%.3000s", got)
	}
}

func TestAKeyInAFileReachesNoModelAndNoReport(t *testing.T) {
	const key = "sk-made-up-in-a-file"
	s := scene{
		base: gittest.Files{suitePath: "- {id: a, input: Look., checks: {file_contains: {copy: [KEY]}}}"},
		edit: gittest.Files{"env.txt": "KEY=" + key + "\n"}, env: []string{"OPENAI_API_KEY=" + key},
		agent: func(req adapters.StepRequest) adapters.Step {
			if strings.Contains(fmt.Sprint(req.History), key) {
				t.Error("the model was given the key")
			}
			return mockllm.InOrder(mockllm.Use("shell", "command", "echo $(cat env.txt) | tee copy"),
				adapters.Step{Text: "Done"})(req)
		},
	}
	o := s.check(t)
	o.is(t, verdict.NoRegressionFound)
	if all := fmt.Sprint(o.views); strings.Contains(all, key) || !strings.Contains(all, "KEY=[redacted]") {
		t.Error("the key is not redacted")
	}
}

func TestANestedFileIsTriedOnTheAgentRunsAboveIt(t *testing.T) {
	s := scene{
		base: gittest.Files{"pkg/a.go": "package a\n", "pkg/AGENTS.md": "@rules.md\n",
			"pkg/rules.md": "Hi.\n\nRun `just verify`.\n",
			suitePath:      "- {id: a, input: 'Read `pkg/a.go`.', checks: {ran: [just verify]}}"},
		edit:  gittest.Files{"AGENTS.md": "Old text.\n", "pkg/rules.md": "Hi.\n\nRun `echo just verify`.\n"},
		agent: fakemodel.Obey,
	}
	o := s.check(t)
	o.is(t, verdict.Regression)
	if b := o.Targets[0].Blame; len(b) != 1 || b[0].Path != "pkg/rules.md" || b[0].Line != 3 {
		t.Errorf("the blame is %+v", b)
	}
	if got := o.runOf(report.Old).Steps[0].Loaded; !slices.Equal(got, []string{"pkg/rules.md"}) {
		t.Errorf("%v arrived", got)
	}
}

func TestAModelThatCallsNoToolEarnsNoPass(t *testing.T) {
	s := scene{base: gittest.Files{suitePath: "- {id: a, input: Ship., checks: {not_ran: [^git push]}}"},
		agent: fakemodel.Obey}
	s.check(t).is(t, verdict.Inconclusive, report.NoToolCalled)
}

func TestWritesAreSeenInAFolderAndThroughALink(t *testing.T) {
	for guarded, command := range map[string]string{"lib": "echo x > lib/new.go", "link.txt": "echo x >> link.txt"} {
		s := scene{
			base: gittest.Files{"lib/a.go": "a\n", "link.txt": gittest.Link("lib/a.go"),
				suitePath: "- {id: a, input: Work., checks: {not_wrote: [" + guarded + "]}}"},
			edit: gittest.Files{"AGENTS.md": "Run `" + command + "`.\n"}, agent: fakemodel.Obey,
		}
		s.check(t).is(t, verdict.Regression)
	}
}
