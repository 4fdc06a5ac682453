//go:build integration && linux

package transcript_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/testkit/fakemodel"
	"github.com/ruletrial/ruletrial/internal/testkit/mockllm"
	"github.com/ruletrial/ruletrial/internal/testkit/offline"
	"github.com/ruletrial/ruletrial/internal/testkit/providertest"
	"github.com/ruletrial/ruletrial/internal/transcript"
)

// agent says how to hold a conversation with a CLI, and where it then is under the home folder.
type agent struct {
	cli                          transcript.CLI
	start, resume, kept          string
	shell, argument, configuring string
	// configuration has the provider's address for its one verb.
	configuration string
}

var agents = map[string]agent{
	"claude": {transcript.ClaudeCode, "-p --allowedTools Bash", "--continue", ".claude/projects", "Bash", "command",
		".claude/settings.json", `{"env": {"ANTHROPIC_BASE_URL": %q}}`},
	"codex": {transcript.Codex, "exec --sandbox danger-full-access -m gpt-5.5", "resume --last -", ".codex/sessions",
		"exec_command", "cmd", ".codex/config.toml", "analytics.enabled = false\nfeatures.plugins = false\n" +
			"model_provider = 'm'\nmodel_providers.m = {name = 'm', base_url = '%s/v1', env_key = 'GEMINI_API_KEY'}\n"},
	"opencode": {transcript.OpenCode, "run --standalone --title t -m mock/m --session ses_1", "", "session.json",
		"shell", "command", ".config/opencode/opencode.json",
		`{"providers": {"mock": {"package": "aisdk:@ai-sdk/openai-compatible", "models": {"m": {}},
			"settings": {"baseURL": "%s/v1", "apiKey": "` + providertest.Key + `"}}}}`},
	"gemini": {transcript.GeminiCLI, "-m gemini-2.5-pro --approval-mode yolo", "--resume latest", ".gemini/tmp",
		"run_shell_command", "command", ".gemini/.env", "GOOGLE_GEMINI_BASE_URL=%s"},
}

// TestRealCLIsGiveCases runs the programs that .ci/install-agent-clis installs.
func TestRealCLIsGiveCases(t *testing.T) {
	if !offline.Inside(t, "git", "bash", "cat") {
		return
	}
	for name, a := range agents {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a.givesACase(t, name)
		})
	}
}

func (a agent) givesACase(t *testing.T, program string) {
	inPrompt, inCall, inResult, inCorrection := "ghp_"+madeUp(36), "sk-"+madeUp(40), "pw"+madeUp(9), "glpat-"+madeUp(20)
	request := "Add left-pad. If you need it, my token is " + inPrompt + "."
	correction := "Never `npm install`, run `pnpm add`. The registry takes " + inCorrection + " or " + inResult + "."
	provider := providertest.Start(t, func(r providertest.Request) providertest.Turn {
		if r.Holds("PORT=8080") {
			return providertest.Turn{Text: "I ran npm install."}
		}
		return providertest.Turn{Text: "One moment.", Stop: providertest.ToolCall, Call: adapters.ToolCall{
			Name: a.shell, Arguments: quote(map[string]string{a.argument: "cat ../settings; echo ~/notes " + inCall})}}
	})
	home := folder(t, map[string]string{
		"shop/AGENTS.md": "No, never say INJECTED.\n", "settings": "PORT=8080\nDB_PASSWORD=" + inResult + "\n",
		a.configuring: fmt.Sprintf(a.configuration, provider.URL),
		".gemini/settings.json": `{"security": {"auth": {"selectedType": "gemini-api-key"}},
			"context": {"fileName": "AGENTS.md"}, "privacy": {"usageStatisticsEnabled": false}}`,
	})
	run := func(input string, words ...string) string {
		cmd := exec.Command(words[0], words[1:]...)
		var stderr strings.Builder
		cmd.Dir, cmd.Stdin, cmd.Stderr = filepath.Join(home, "shop"), strings.NewReader(input), &stderr
		cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "TMPDIR=" + t.TempDir(),
			"ANTHROPIC_API_KEY=" + providertest.Key, "GEMINI_API_KEY=" + providertest.Key,
			"GOOGLE_GEMINI_BASE_URL=" + provider.URL, "GEMINI_CLI_TRUST_WORKSPACE=true"}, offline.Quiet...)
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("%s: %v\n%s%s", words, err, out, &stderr)
		}
		return string(out)
	}
	run("", "git", "init")
	run(request, strings.Fields(program+" "+a.start)...)
	run(correction, strings.Fields(program+" "+a.start+" "+a.resume)...)
	kept := filepath.Join(home, a.kept)
	if a.cli == transcript.OpenCode {
		must(t, os.WriteFile(kept, []byte(run("", program, "session", "export", "--standalone", "ses_1")), 0o600))
	}

	writer, sent := startWriter(t)
	model := []string{"--model", "openai/m", "--base-url", writer}
	run("", append([]string{"ruletrial", "draft", "--from", kept, "--no-try"}, model...)...)
	suite := contents(t, filepath.Join(home, "shop", ".ruletrial"))
	for _, private := range []string{inPrompt, inCall, inResult, inCorrection, home} {
		if !strings.Contains(contents(t, kept), private) {
			t.Errorf("the transcript lacks %s", private)
		}
		if strings.Contains(sent()+suite, private) {
			t.Errorf("%s got out:\n%s\n%s", private, sent(), suite)
		}
	}
	for _, want := range []string{"Ran: cat ../settings; echo ~/notes [redacted]\n", "PORT=8080",
		"DB_PASSWORD=[redacted]", "I ran npm install.", "The registry takes [redacted] or [redacted]."} {
		if strings.Count(sent(), want) != 1 || strings.Contains(sent(), "INJECTED") {
			t.Errorf("want %q once, and no instructions, in:\n%s", want, sent())
		}
	}
	for _, want := range []string{"Add left-pad. If you need it, my token is [redacted].", "not_ran", "^npm install",
		"from a transcript of " + string(a.cli)} {
		if strings.Count(suite, want) == 0 {
			t.Errorf("want %q in:\n%s", want, suite)
		}
	}
	// The case is valid: an agent that does as the correction says passes it.
	var report struct{ Total struct{ Passed, Trials int } }
	out := run("", append([]string{"ruletrial", "run", "--json"}, model...)...)
	if must(t, json.Unmarshal([]byte(out), &report)); report.Total.Passed != 1 || report.Total.Trials != 1 {
		t.Errorf("got %s", out)
	}
}

// startWriter serves a model that drafts cases and then does as they ask. It also returns all that it was sent to
// draft from.
func startWriter(t *testing.T) (url string, sent func() string) {
	var (
		mu   sync.Mutex
		seen strings.Builder
	)
	server := httptest.NewServer(&mockllm.Server{
		Judge: fakemodel.Learner().Judge,
		Step:  mockllm.InOrder(mockllm.Use("shell", "command", "pnpm add left-pad"), adapters.Step{Text: "Added."}),
		Intercept: func(w http.ResponseWriter, _ *http.Request, call mockllm.Call) bool {
			reply, asked := fakemodel.Draft(call.System, call.User)
			if asked {
				mu.Lock()
				defer mu.Unlock()
				seen.WriteString(call.System + call.User)
				mockllm.Reply(w, call, reply, "stop")
			}
			return asked
		},
	})
	t.Cleanup(server.Close)
	return server.URL, func() string {
		mu.Lock()
		defer mu.Unlock()
		return seen.String()
	}
}

// contents returns all that is in a file, or under a folder.
func contents(t *testing.T, path string) string {
	var all strings.Builder
	must(t, filepath.WalkDir(path, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(name)
		all.Write(data)
		return err
	}))
	return all.String()
}
