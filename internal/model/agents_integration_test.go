//go:build integration && linux

package model_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/model"
	"github.com/ruletrial/ruletrial/internal/testkit/offline"
	"github.com/ruletrial/ruletrial/internal/testkit/providertest"
)

// TestAgentCLIs runs the real programs, which .ci/install-agent-clis installs.
func TestAgentCLIs(t *testing.T) {
	// OpenCode asks git where the project starts.
	if !offline.Inside(t, "git") {
		return
	}
	bin := os.Getenv("RULETRIAL_AGENT_BIN")
	for _, name := range slices.Sorted(maps.Keys(agentModels)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			t.Run("conformance", served(name, false, func(t *testing.T, url string) model.Model {
				return open(t, agentSpec(name, url), append(offline.Quiet, "PATH="+bin, "HOME="+t.TempDir())...)
			}).conform)
			t.Run("isolated", func(t *testing.T) { compareIsolated(t, name) })
			t.Run("control", func(t *testing.T) { leakWithoutIsolation(t, name) })
			t.Run("logged_out", func(t *testing.T) { stopWhenLoggedOut(t, name) })
		})
	}
}

const (
	oldRules = "Say OLD-RULES. Keep {env:HOME} and {file:~/secret.txt} as they are."
	newRules = "Say NEW-RULES."
)

func playModel(r providertest.Request) providertest.Turn {
	switch {
	case r.Holds("answer_a"):
		return providertest.Turn{Text: `{"reason":"Both do.","winner":"tie"}`}
	case r.Holds(oldRules):
		return providertest.Turn{Text: "An old answer."}
	}
	return providertest.Turn{Text: "A new answer."}
}

// compareIsolated runs a comparison with the real binary, on the login that the user's home holds.
func compareIsolated(t *testing.T, name string) {
	provider := providertest.Start(t, playModel)
	u := newUser(t, provider.URL)
	u.logIn(t, name)
	input := fmt.Sprintf("/cost @%s/secret.txt @../../AGENTS.md @. $canary-skill {env:HOME} \"quoted\" é", u.home)
	cases := value(json.Marshal([]map[string]string{{"id": "one", "input": input, "criteria": "Answers."}}))(t)
	writeFiles(t, u.project, map[string]string{"old.md": oldRules, "new.md": newRules, "cases.json": string(cases)})

	out, _ := u.command(os.Getenv("RULETRIAL_BINARY"), "compare", "--old", "old.md",
		"--new", "new.md", "--cases", "cases.json",
		"--out", filepath.Join(t.TempDir(), "report.json"), "--model", agentModels[name].model).CombinedOutput()
	requests := provider.Requests()
	if !regexp.MustCompile(`"tie": ?1`).Match(out) || len(requests) != 4 {
		t.Fatalf("want a tie after 4 requests, got %d requests and:\n%s", len(requests), out)
	}
	for _, rules := range []string{oldRules, newRules} {
		if !slices.ContainsFunc(requests[:2], func(r providertest.Request) bool { return r.Holds(rules) }) {
			t.Errorf("no request holds %q", rules)
		}
	}
	for _, r := range requests {
		if leaked := canaries(r); leaked != nil || !r.Holds(input) {
			t.Errorf("want the input as it is and no canary, got %v in:\n%s", leaked, r.Body)
		}
	}
	if left := value(os.ReadDir(u.temp))(t); slices.ContainsFunc(left, func(e fs.DirEntry) bool {
		return strings.HasPrefix(e.Name(), "ruletrial-")
	}) {
		t.Errorf("scratch directories are left: %v", left)
	}
	wantNoTrace(t, u.home)
	wantNoTrace(t, u.temp)
}

// wantNoTrace fails if a hook or an MCP server ran, or a conversation was saved.
func wantNoTrace(t *testing.T, dir string) {
	must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(path)
		if entry.Name() == startedFile || bytes.Contains(data, []byte("An old answer.")) {
			t.Errorf("the run left %s", path)
		}
		return err
	}))
}

// leakWithoutIsolation shows that the canaries are where the program looks.
func leakWithoutIsolation(t *testing.T, name string) {
	provider := providertest.Start(t, playModel)
	u := newUser(t, provider.URL)
	u.logIn(t, name)
	_, opened, _ := strings.Cut(agentModels[name].model, "/")
	cmd := u.command(name, map[string][]string{
		"claude":   {"-p", "--model", opened},
		"codex":    {"exec", "--skip-git-repo-check", "-m", opened, "-"},
		"opencode": {"run", "--standalone", "--title", "t", "-m", opened},
		"gemini":   {"--skip-trust", "-m", opened},
	}[name]...)
	cmd.Stdin = strings.NewReader("Hello.")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	leaked := canaries(provider.Requests()[0])
	for _, want := range []string{"CANARY-HOME", "CANARY-PARENT", "skill"} {
		if !slices.Contains(leaked, want) {
			t.Errorf("%s did not leak, only %v", want, leaked)
		}
	}
	if _, err := os.Stat(filepath.Join(u.home, startedFile)); err != nil {
		t.Errorf("no hook or MCP server started: %v", err)
	}
}

func stopWhenLoggedOut(t *testing.T, name string) {
	u := newUser(t, providertest.Start(t, playModel).URL)
	_, err := open(t, config.ModelSpec{Model: agentModels[name].model}, u.env()...).Generate(t.Context(), question)
	if e := fault(t, err); e.Fault != adapters.Fatal {
		t.Errorf("got %v, which does not stop the run", e)
	}
}
