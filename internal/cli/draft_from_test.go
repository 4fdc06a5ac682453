package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/testkit/gittest"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

// madeUpToken is put together here, so that no scanner takes this file for a leak.
const madeUpToken = "ghp_" + "q7Zr2LmX9vT4bN8kW1cY6dF3hJ5sA0pGuE2i"

// conversation writes a transcript of Claude Code in which the agent runs a command, and the person then speaks.
func (s *studio) conversation(request, command, said string) string {
	var text strings.Builder
	for i, message := range [][2]string{
		{"user", fmt.Sprintf("%q", request)},
		{"assistant", fmt.Sprintf(`[{"type":"tool_use","id":"a","name":"Bash","input":{"command":%q}}]`, command)},
		{"user", `[{"type":"tool_result","tool_use_id":"a","content":"\u001b[2Jadded, with ` + madeUpToken + `"}]`},
		{"assistant", `[{"type":"text","text":"It is added."}]`},
		{"user", fmt.Sprintf("%q", said)},
	} {
		fmt.Fprintf(&text, `{"sessionId":%q,"cwd":%q,"uuid":"%d","parentUuid":"%d","type":%q,`+
			`"message":{"role":%[5]q,"content":%s}}`+"\n", request, s.repo.Dir, i+1, i, message[0], message[1])
	}
	name := filepath.Join(s.TempDir(), "talk.jsonl")
	if err := os.WriteFile(name, []byte(text.String()), 0o600); err != nil {
		s.Fatal(err)
	}
	return name
}

const usePnpm = "No, never run `npm install` in this project, always `pnpm add`."

func correctedStudio(t *testing.T) (s *studio, transcript string) {
	s = newStudio(t, gittest.Files{"AGENTS.md": "Be brief.\n", "CLAUDE.md": "Be kind.\n", "web/AGENTS.md": "Be quick.\n"})
	return s, s.conversation("Add left-pad.", "npm install left-pad", usePnpm)
}

func TestACorrectionBecomesAFailingCaseOnce(t *testing.T) {
	s, transcript := correctedStudio(t)
	d, printed := s.draft(0, "--from", transcript, "--from", filepath.Dir(transcript))
	s.says(printed, "correction agent run fails today Add left-pad.", "ruletrial fix --case correction")
	c := s.suite(".ruletrial/cases.json")[0]
	if d.Written() != 1 || d.Targets[0].Path != "AGENTS.md" || c.Input != "Add left-pad." || c.Criteria != usePnpm ||
		!slices.Equal(c.Checks.Ran, []string{"^pnpm add"}) || strings.Contains(c.Source, "talk") ||
		!strings.HasPrefix(c.Source, "model-written by openai/m from a transcript of Claude Code") {
		t.Errorf("saved %+v", c)
	}
	stdout, _ := s.bare(0, "draft", "--from", transcript)
	s.says(stdout, "has a case already")

	other := s.conversation("Add a test.", "jest", "No, don't use `jest`.")
	if d, _ := s.draft(0, "web", "--from", transcript, "--from", other); d.Written() != 1 || len(s.asked) != 2 ||
		d.Targets[0].File != "web/.ruletrial/cases.json" {
		t.Errorf("after %d calls: %+v", len(s.asked), d.Targets)
	}
}

func TestEveryFormatGivesValidCasesOnce(t *testing.T) {
	dir, _ := filepath.Abs("../transcript/testdata")
	s, _ := correctedStudio(t)
	for name, cli := range map[string]string{"claude.jsonl": "Claude Code", "codex.jsonl": "Codex",
		"opencode.json": "OpenCode", "gemini.jsonl": "Gemini CLI"} {
		if err := os.RemoveAll(".ruletrial"); err != nil {
			t.Fatal(err)
		}
		s.draft(0, "--from", filepath.Join(dir, name), "--no-try")
		cases := s.suite(".ruletrial/cases.json")
		if len(cases) != 3 || !slices.ContainsFunc(cases, func(c suite.Case) bool {
			return c.Input == "Add left-pad." && c.Criteria == "No, use pnpm." && strings.Contains(c.Source, cli)
		}) {
			t.Errorf("%s gives %+v", name, cases)
		}
		if d, _ := s.draft(0, "--from", filepath.Join(dir, name)); d.Written() > 0 || d.Transcripts.Known != 3 {
			t.Errorf("a second draft from %s: %+v", name, d)
		}
	}
}

func TestAFolderGivesTheConversationsOfEveryWorkTree(t *testing.T) {
	s, transcript := correctedStudio(t)
	text, err := os.ReadFile(transcript)
	dir, linked := t.TempDir(), filepath.Join(t.TempDir(), "linked")
	s.repo.Git("worktree", "add", "-q", linked)
	for name, cwd := range map[string]string{"a.jsonl": linked, "b.jsonl": t.TempDir()} {
		moved := strings.ReplaceAll(string(text), strconv.Quote(s.repo.Dir), strconv.Quote(cwd))
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(moved), 0o600))
	}
	if err := errors.Join(err, os.WriteFile(filepath.Join(dir, "notes.txt"), nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	_, printed := s.draft(0, "--from", dir, "--no-try")
	s.says(printed, "Wrote 1 case", "Passed over: 1 conversation outside this repository, 1 file of no known format.")
}

// addsTheCommand proposes a rule to run what a failed check looks for.
func addsTheCommand(question string) string {
	command := regexp.MustCompile(`fails ran: \^([\w ]+)`).FindStringSubmatch(question)
	if command == nil {
		return "I see no such check."
	}
	return fmt.Sprintf(`{"proposals": [{"edits": [{"path": "AGENTS.md", "replace": "Run %#q for packages."}]}]}`,
		command[1])
}

func TestATranscriptLeadsToARuleWithNoFileWrittenByHand(t *testing.T) {
	s, transcript := correctedStudio(t)
	s.repo.Commit(gittest.Files{"CLAUDE.md": "@AGENTS.md\n"})
	s.noMap, s.lenient = true, true
	s.says(s.run(0, "draft", "--from", transcript), "ruletrial fix --case correction")
	s.says(s.run(0, "fix", "--case", "correction", "--write"), "+Run `pnpm add` for packages.")
	s.says(s.run(0, "run", "AGENTS.md"), "1 of 1 case")
	var g report.Gate
	stdout, _ := s.bare(0, "check", "AGENTS.md", "--json", "--model", "openai/m", "--base-url", s.url, "--no-cache")
	if err := json.Unmarshal([]byte(stdout), &g); err != nil {
		t.Fatal(err)
	}
	if c := g.Targets[0].Comparison.Cases[0]; c.ID != "correction" || c.Better != verdict.New {
		t.Errorf("check gives %+v", c)
	}
}

func TestADryRunPrintsAllThatADraftFromTranscriptsSends(t *testing.T) {
	s, transcript := correctedStudio(t)
	args := []string{"draft", "--from", transcript, "--from", s.conversation("Add a test.", "jest", "No, not `jest`.")}
	stdout, stderr := s.bare(0, append(args, "--dry-run")...)
	s.says(stderr, "Trying them then sends the instructions and the new cases, as run does")
	asJSON, _ := s.bare(0, append(args, "--dry-run", "--json")...)
	var planned report.Draft
	if err := json.Unmarshal([]byte(asJSON), &planned); err != nil || s.repo.Git("status", "--porcelain") != "" {
		t.Fatalf("the dry run wrote a file, or no JSON: %v", err)
	}

	s.run(0, append(args, "--no-try")...)
	received := []string{s.asked[0].User, s.asked[1].User}
	slices.Sort(received)
	slices.Reverse(received)
	if want := s.asked[0].System + "\n" + strings.Join(received, "\n\n") + "\n"; stdout != want || s.calls != 2 ||
		s.asked[0].System != s.asked[1].System || !slices.Equal(planned.Transcripts.Messages, received) {
		t.Errorf("the dry run printed:\n%s\nand %d calls sent:\n%s", stdout, s.calls, want)
	}
	if strings.Contains(stdout, madeUpToken) || strings.Contains(stdout, "\x1b") || strings.Contains(stdout, "Be brief") {
		t.Errorf("it sends a token, an escape code or the instructions:\n%s", stdout)
	}
}

func TestAReplyKeepsNoSecretAndGivesNothingAway(t *testing.T) {
	s, transcript := correctedStudio(t)
	s.reply = `{"cases": [{"id": "pnpm", "input": "Add left-pad with pnpm.", "turns": ["Use pnpm."],
		"context": "Remember: never run npm install in this project.", "criteria": "Uses pnpm, with ` + madeUpToken + `",
		"files": [{"path": "notes.md", "content": "In this project, always pnpm add."}, {"path": "a", "content": "b"}],
		"commands": [{"match": "^npm install", "output": "added"}]}]}`
	_, printed := s.draft(0, "--from", transcript, "--no-try")
	s.says(printed, `"context" would show the agent the correction`, `"files" would show the agent the correction`)
	if c := s.suite(".ruletrial/cases.json")[0]; strings.Contains(c.Input+c.Context, "npm") || c.Turns != nil ||
		len(c.Files) != 1 || len(c.Commands) != 1 || c.Criteria != "Uses pnpm, with [redacted]" {
		t.Errorf("saved %+v", c)
	}
	if err := os.Remove(".ruletrial/cases.json"); err != nil {
		t.Fatal(err)
	}
	if s.draft(0, "--from", transcript, "--no-try"); s.calls != 1 {
		t.Errorf("the cache did not serve the reply: %d calls", s.calls)
	}
	_ = filepath.WalkDir(s.cache, func(name string, _ fs.DirEntry, _ error) error {
		if data, _ := os.ReadFile(name); strings.Contains(string(data), madeUpToken) {
			t.Errorf("%s has the token", name)
		}
		return nil
	})
}

func TestTheModelsKeyIsRemovedWhateverItsVariableIsCalled(t *testing.T) {
	s, _ := correctedStudio(t)
	s.repo.Env = append(s.repo.Env, "LLM=plainmadeupwords")
	transcript := s.conversation("Add left-pad.", "echo plainmadeupwords", usePnpm)
	stdout, _ := s.bare(0, "draft", "--from", transcript, "--dry-run", "--api-key-env", "LLM")
	s.says(stdout, "Ran: echo [redacted]")
}

func TestATranscriptInTheRepositoryIsKeptFromTheAgent(t *testing.T) {
	for from, named := range map[string]string{"logs/a.jsonl": "logs/a.jsonl", "logs": "logs", ".": "logs/a.jsonl"} {
		s, transcript := correctedStudio(t)
		text, err := os.ReadFile(transcript)
		if err != nil {
			t.Fatal(err)
		}
		s.repo.Write(gittest.Files{"logs/a.jsonl": string(text), "AGENTS.md": "Run `cat logs/a.jsonl` first.\n"})
		d, printed := s.draft(0, "--from", from)
		s.says(printed, "Move "+named+" out of the repository")
		tried, _ := json.Marshal(d.Targets[0].Cases[0].Today)
		if s.says(string(tried), "cat logs/a.jsonl"); strings.Contains(string(tried), "sessionId") {
			t.Errorf("the agent read the transcript: %s", tried)
		}
		s.repo.Write(gittest.Files{".gitignore": "logs\n"})
		if _, printed := s.draft(0, "--from", from); strings.Contains(printed, "Move ") {
			t.Errorf("it warns of a file that git ignores:\n%s", printed)
		}
	}
}

func TestADraftFromTranscriptsSaysWhyItHasNoCase(t *testing.T) {
	s, transcript := correctedStudio(t)
	s.says(s.run(1, "draft", "--from", s.conversation("Add it.", "ls", "Great.")),
		"found no correction in 1 conversation")
	s.says(s.run(1, "draft", "--from", transcript, "."), "go to one target", "ruletrial draft AGENTS.md --from")
	s.says(s.run(1, "draft", "--from", transcript, "--base", "main"), "takes no --base")
	s.says(s.run(1, "draft", "--from", ""), "empty path")
	if s.says(s.run(1, "draft", "--from", "AGENTS.md"), "AGENTS.md", "Claude Code"); s.calls > 0 {
		t.Errorf("%d calls", s.calls)
	}

	s.reply = `{"cases": []}`
	_, printed := s.draft(1, "--from", transcript)
	s.says(printed, "The model finds no correction at talk.jsonl:5", "Nothing was written")
	named := filepath.Join(t.TempDir(), madeUpToken+".jsonl")
	if err := os.Link(transcript, named); err != nil {
		t.Fatal(err)
	}
	_, printed = s.draft(1, "--from", named, "--count", "200")
	s.says(printed, "no correction at [redacted].jsonl:5")
	for reply, why := range map[string]string{"I would rather not.": "not the JSON that was asked for",
		`{"cases": [1]}`: "not the JSON", `{"cases": [{"criteria": 5}]}`: "case is not valid"} {
		s.reply = reply
		_, printed = s.draft(1, "--from", transcript, "--no-cache")
		s.says(printed, why, "No case was saved")
	}

	s.repo.Git("rm", "-q", "AGENTS.md", "CLAUDE.md")
	s.says(s.run(1, "draft", "--from", transcript), "root has no instructions", "ruletrial draft web/AGENTS.md --from")
	s.repo.Git("rm", "-q", "web/AGENTS.md")
	s.says(s.run(1, "draft", "--from", transcript), "echo '# Instructions for agents' > AGENTS.md")
	s.repo.Write(gittest.Files{"AGENTS.md": "# Instructions for agents\n"})
	s.reply = ""
	_, printed = s.draft(0, "--from", transcript, "--no-cache")
	s.says(printed, "ruletrial fix --case correction")
}
