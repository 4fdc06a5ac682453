package release_test

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/internal/cli"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/testkit/gittest"
	"github.com/ruletrial/ruletrial/internal/testkit/mockllm"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

const skillPath = "skills/ruletrial/SKILL.md"

func ruletrial(t *testing.T, env []string, args ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	if code := cli.Run(t.Context(), args, env, strings.NewReader(""), &stdout, &stderr); code != 0 &&
		code != verdict.Inconclusive.ExitCode() {
		t.Fatalf("%q exits %d:\n%s%s", args, code, &stdout, &stderr)
	}
	return stdout.String()
}

func TestTheSkillsCommandsRun(t *testing.T) {
	commands := regexp.MustCompile(`(?m)^ruletrial (.*)$`).FindAllStringSubmatch(read(t, inCheckout(t, skillPath)), -1)
	const cases = `[{"id": "status", "kind": "rule", "input": "Is it done?", "criteria": "Claims no success."}]`
	model := httptest.NewServer(&mockllm.Server{Generate: func(_, _ string) string { return `{"cases": ` + cases + `}` }})
	defer model.Close()
	repo := gittest.New(t)
	repo.Commit(gittest.Files{"AGENTS.md": "Be brief.\n", "old.md": "One.", "new.md": "Two.",
		"cases.json": strings.Replace(cases, `"kind": "rule", `, "", 1)})
	repo.Write(gittest.Files{"AGENTS.md": "Be thorough.\n"})
	t.Chdir(repo.Dir)

	// compare writes into the work tree, where the last command looks for a report.
	filled := strings.NewReplacer("BACKEND/MODEL", "openai/mock --base-url "+model.URL,
		`"$(mktemp -d)"`, "out", `"$(mktemp -d)/report.json"`, "report.json")
	var printed string
	for _, command := range commands {
		printed += ruletrial(t, repo.Env, strings.Fields(filled.Replace(command[1]))...)
	}
	if !strings.Contains(printed, "Verdict: no regression found") || read(t, "AGENTS.md") != "Be thorough.\n" {
		t.Errorf("want a verdict, and the edit as it was; the commands printed:\n%s", printed)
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
