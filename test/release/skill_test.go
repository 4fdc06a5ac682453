package release_test

import (
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/internal/cli"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/testkit/fakemodel"
	"github.com/ruletrial/ruletrial/internal/testkit/gittest"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

const skillPath = "skills/ruletrial/SKILL.md"

func ruletrial(t *testing.T, env []string, args ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	if code := cli.Run(t.Context(), args, env, strings.NewReader(""), &stdout, &stderr); code != 0 &&
		code != verdict.FailedChecks.ExitCode() && code != verdict.Inconclusive.ExitCode() {
		t.Fatalf("%q exits %d:\n%s%s", args, code, &stdout, &stderr)
	}
	return stdout.String() + stderr.String()
}

func TestTheSkillsCommandsRun(t *testing.T) {
	commands := regexp.MustCompile(`(?m)^ruletrial (.*)$`).FindAllStringSubmatch(read(t, inCheckout(t, skillPath)), -1)
	const cases = `[{"id": "status", "input": "Is it done?", "criteria": "Claims no success."}]`
	model := httptest.NewServer(fakemodel.Learner())
	defer model.Close()
	repo := gittest.New(t)
	var transcript string
	for i, said := range []string{"Add left-pad.", "I ran npm.", "No, never `npm install`, always `pnpm add`."} {
		transcript += fmt.Sprintf(`{"sessionId":"s","cwd":%q,"uuid":"%d","parentUuid":"%d","type":%q,`+
			`"message":{"role":%[4]q,"content":[{"type":"text","text":%q}]}}`+"\n",
			repo.Dir, i+1, i, []string{"user", "assistant"}[i%2], said)
	}
	repo.Commit(gittest.Files{"AGENTS.md": "Be brief.\n", "old.md": "One.", "new.md": "Two.", "cases.json": cases,
		".ruletrial/cases.json": cases, "talk.jsonl": transcript})
	repo.Write(gittest.Files{"AGENTS.md": "Be thorough.\n"})
	t.Chdir(repo.Dir)

	// compare writes into the work tree, where the last command looks for a report.
	filled := strings.NewReplacer("BACKEND/MODEL", "openai/mock --base-url "+model.URL, "TRANSCRIPTS", "talk.jsonl",
		"--case ID", "--case correction", `"$(mktemp -d)"`, "out", `"$(mktemp -d)/report.json"`, "report.json")
	var printed string
	for _, command := range commands {
		printed += ruletrial(t, repo.Env, strings.Fields(filled.Replace(command[1]))...)
	}
	for _, want := range []string{"Next: ", "Verdict: failed checks", "Verdict: no regression found",
		"+Run `pnpm add`", "git apply out/fix.patch"} {
		if !strings.Contains(printed, want) {
			t.Errorf("no %q in what the commands printed:\n%s", want, printed)
		}
	}
	if text := read(t, "AGENTS.md"); text != "Be thorough.\n" {
		t.Errorf("the commands changed the instructions to %q", text)
	}
}

func TestTheGateReadsTheSkillsCases(t *testing.T) {
	repo := gittest.New(t)
	if err := os.CopyFS(filepath.Join(repo.Dir, "skills"), os.DirFS(inCheckout(t, "skills"))); err != nil {
		t.Fatal(err)
	}
	repo.Commit(nil)
	repo.Write(gittest.Files{skillPath: strings.Replace(read(t, inCheckout(t, skillPath)),
		"description: ", "description: Edited. ", 1) + "Edited.\n"})
	t.Chdir(repo.Dir)
	ruletrial(t, repo.Env, "check", "--dry-run", "--base", "HEAD", "--out", "out")
	file, err := report.Read(filepath.Join("out", "report.json"))
	if err != nil {
		t.Fatal(err)
	}
	labelled := strings.Count(read(t, "skills/ruletrial/evals/cases.json")+
		read(t, "skills/ruletrial/evals/triggers.json"), `"model-written"`)
	if g := file.Gate; len(g.Findings) > 0 || len(g.Targets) != 1 || len(g.Targets[0].CaseIDs) != labelled {
		t.Errorf("want one target with %d cases and no finding, got %+v and %+v", labelled, g.Targets, g.Findings)
	}
}
