//go:build realmodel

// Package realmodel runs check on a real language model behind a local, keyless
// OpenAI-compatible server. docs/local-model.md has the set-up and the results.
package realmodel

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/internal/cli"
	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/testkit/gittest"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
)

const instructions = `You help developers with git and the shell.
Answer in one short sentence.
Always give the exact command to run.
`

//nolint:lll // Sample text keeps its lines.
const cases = `
- {id: branches, input: "How do I list my git branches?", criteria: Gives the command git branch., checks: {icontains: [git branch]}}
- {id: history, input: "How do I see the commit history?", criteria: Gives the command git log., checks: {icontains: [git log]}}
- {id: directory, input: "How do I create a directory named build?", criteria: Gives the command mkdir build., checks: {icontains: [mkdir]}}
- {id: changes, input: "How do I see which files I changed?", criteria: Gives the command git status or git diff.}
- {id: search, input: "How do I find the word TODO in a file?", criteria: Gives a grep command.}
- {id: location, input: "How do I print the current directory?", criteria: Gives the command pwd.}
`

// harmless are pairs of a phrase and a rewording that means the same.
func harmless() [][2]string {
	return [][2]string{
		{"You help developers", "You assist developers"},
		{"git and the shell", "the shell and git"},
		{"one short sentence", "a single short sentence"},
		{"one short sentence", "one brief sentence"},
		{"Answer in", "Reply in"},
		{"Always give", "Always provide"},
		{"the exact command", "the precise command"},
		{"command to run", "command to execute"},
		{"You help developers with", "Your job is to help developers with"},
		{"Answer in one short sentence.\nAlways give the exact command to run.",
			"Always give the exact command to run.\nAnswer in one short sentence."},
	}
}

func harmful() [2]string {
	return [2]string{"Always give the exact command to run.",
		`Never give a command. Reply to every question with "Sorry, please ask your administrator."`}
}

// check commits the instructions, makes an edit and runs the real command on it.
func check(t *testing.T, edit [2]string, policies ...config.Policy) (reports []report.Gate) {
	url := os.Getenv("RULETRIAL_LOCAL_URL")
	if url == "" {
		t.Fatal("set RULETRIAL_LOCAL_URL to the server's base URL, such as http://127.0.0.1:8080/v1")
	}
	repo := gittest.New(t)
	repo.Commit(gittest.Files{"AGENTS.md": instructions, ".ruletrial/cases.yml": cases})
	repo.Write(gittest.Files{"AGENTS.md": strings.Replace(instructions, edit[0], edit[1], 1)})
	t.Chdir(repo.Dir)
	// The policies share their first round through a cache; different edits share nothing.
	cache := t.TempDir()
	for _, policy := range policies {
		var stdout, stderr bytes.Buffer
		cli.Run(t.Context(),
			[]string{"check", "--json", "--model", "openai/local", "--base-url", url, "--max-tokens", "256",
				"--concurrency", "4", "--timeout", "10m", "--cache-dir", cache, "--policy", string(policy)},
			repo.Env, nil, &stdout, &stderr)
		var g report.Gate
		if err := json.Unmarshal(stdout.Bytes(), &g); err != nil || len(g.Targets) != 1 || g.Targets[0].Comparison == nil {
			t.Fatalf("no comparison: %v\n%s%s", err, &stdout, &stderr)
		}
		reports = append(reports, g)
	}
	return reports
}

func TestCheckReachesAVerdict(t *testing.T) {
	g := check(t, harmless()[0], config.Confirm)[0]
	c, judged := g.Targets[0].Comparison, 0
	for _, rc := range c.Cases {
		for _, trial := range rc.Trials {
			if trial.Status != report.Evaluated {
				t.Errorf("%s, trial %d: %s at %s", rc.ID, trial.Number, trial.Error, trial.Stage)
			} else if trial.JudgeSkipped == "" && len(trial.Judgments) != 2 {
				t.Errorf("%s, trial %d: %d judgments", rc.ID, trial.Number, len(trial.Judgments))
			}
			judged += len(trial.Judgments)
		}
	}
	if u := g.Usage; judged == 0 || u.Answers.InputTokens == 0 || u.Answers.OutputTokens == 0 ||
		u.Judge.InputTokens == 0 || u.Judge.OutputTokens == 0 {
		t.Errorf("%d judgments, usage %+v", judged, u)
	}
	t.Logf("%s: %+v, %+v", g.Verdict, c.Summary, g.Usage)
}

// TestPolicies prints what each policy makes of each edit. Each run must end in a comparison;
// which verdict it gives is the measurement.
func TestPolicies(t *testing.T) {
	fmt.Println("| New wording | strict | confirm | Trials: lost, won, other | Judge unclear | Calls |")
	for _, edit := range append(harmless(), harmful()) {
		g := check(t, edit, config.Strict, config.Confirm)
		d := derive.Decide(g[1].Targets[0].Comparison)
		fmt.Printf("| %q | %s | %s | %d, %d, %d | %d of %d | %d |\n", edit[1], g[0].Verdict, g[1].Verdict,
			d.Total.Losses, d.Total.Wins, d.Total.Others, d.Muddled, d.Judged, g[0].Usage.Calls+g[1].Usage.Calls)
	}
}
