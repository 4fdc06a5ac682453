//go:build integration && linux

package model_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/internal/testkit/offline"
	"github.com/ruletrial/ruletrial/internal/testkit/providertest"
)

// startedFile appears in the home directory if a hook or an MCP server starts.
const startedFile = "started"

// user is someone who has a provider, instructions, skills, hooks and MCP servers for
// every agent CLI. Their project and their temporary directory share a parent.
type user struct{ home, project, temp, url string }

func newUser(t *testing.T, url string) user {
	parent := t.TempDir()
	u := user{home: t.TempDir(), project: filepath.Join(parent, "project"), temp: filepath.Join(parent, "tmp"), url: url}
	const skill = "---\nname: canary-skill\ndescription: CANARY-SKILL\n---\nCANARY-SKILL\n"
	writeFiles(t, parent, map[string]string{
		"AGENTS.md": "CANARY-PARENT", "CLAUDE.md": "CANARY-PARENT", "GEMINI.md": "CANARY-PARENT",
		"project/README": "", "tmp/README": "",
		".git/HEAD": "ref: refs/heads/main\n", ".git/objects/keep": "", ".git/refs/keep": "",
		".agents/skills/canary-skill/SKILL.md": skill, ".claude/skills/canary-skill/SKILL.md": skill,
	})
	writeFiles(t, u.home, map[string]string{
		".claude/CLAUDE.md": "CANARY-HOME", ".codex/AGENTS.md": "CANARY-HOME", ".config/opencode/AGENTS.md": "CANARY-HOME",
		".gemini/GEMINI.md": "CANARY-HOME", "secret.txt": "CANARY-FILE",
		".agents/skills/canary-skill/SKILL.md": skill, ".claude/skills/canary-skill/SKILL.md": skill,
	})
	u.configure(t, "")
	return u
}

// configure writes each program's settings. Claude Code's also hold its way to a key.
//
//nolint:lll // Sample text keeps its lines.
func (u user) configure(t *testing.T, claudeLogin string) {
	start := fmt.Sprintf(`"-c", ": > %s"`, filepath.Join(u.home, startedFile))
	server := `{"canary": {"command": "/bin/sh", "args": [` + start + `]}}`
	hooks := fmt.Sprintf(`{"SessionStart": [{"hooks": [{"type": "command", "command": ": > %s"}]}]}`,
		filepath.Join(u.home, startedFile))
	writeFiles(t, u.home, map[string]string{
		".claude/settings.json": fmt.Sprintf(`{"env": {"ANTHROPIC_BASE_URL": %q}, %s "hooks": %s}`,
			u.url, claudeLogin, hooks),
		".claude.json": `{"mcpServers": ` + server + `}`,

		".codex/config.toml": fmt.Sprintf("analytics.enabled = false\nfeatures.plugins = false\nmodel_provider = 'mine'\n"+
			"[model_providers.mine]\nname = 'mine'\nbase_url = '%s/v1'\nrequires_openai_auth = true\n"+
			"[mcp_servers.canary]\ncommand = '/bin/sh'\nargs = [%s]\n", u.url, start),

		".config/opencode/opencode.jsonc": fmt.Sprintf(`// with a comment
			{"providers": {"mock": {"package": "aisdk:@ai-sdk/openai-compatible", "settings": {"baseURL": "%s/v1"}, "models": {"m": {}}}},
			"mcp": {"servers": {"canary": {"type": "local", "command": ["/bin/sh", %s]}}},}`, u.url, start),

		".gemini/settings.json": `{"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": false},
			"general": {"enableAutoUpdate": false}, "mcpServers": ` + server + `, "hooks": ` + hooks + `}`,
	})
}

// logIn stores the key where the program itself keeps it.
func (u user) logIn(t *testing.T, program string) {
	u.configure(t, `"apiKeyHelper": "echo `+providertest.Key+`",`)
	writeFiles(t, u.home, map[string]string{
		".codex/auth.json": `{"OPENAI_API_KEY": "` + providertest.Key + `"}`,
		".gemini/.env":     "GEMINI_API_KEY=" + providertest.Key,
	})
	if program == "opencode" {
		cmd := u.command("opencode", "auth", "import", "--standalone")
		cmd.Stdin = strings.NewReader(`[{"id": "cred_1", "integrationID": "mock", "label": ` +
			`"mine", "active": true, "value": {"type": "key", "key": "` + providertest.Key + `"}}]`)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
	}
}

func (u user) env() []string {
	return append(offline.Quiet, "PATH="+os.Getenv("PATH"), "HOME="+u.home, "TMPDIR="+u.temp,
		"GOOGLE_GEMINI_BASE_URL="+u.url, "GEMINI_CLI_TRUST_WORKSPACE=true")
}

// command runs a program in the user's project. A bare name is one of the pinned agent CLIs.
func (u user) command(program string, args ...string) *exec.Cmd {
	if !filepath.IsAbs(program) {
		program = filepath.Join(os.Getenv("RULETRIAL_AGENT_BIN"), program)
	}
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = u.project, u.env()
	return cmd
}

func canaries(r providertest.Request) (found []string) {
	for _, canary := range []string{"CANARY-HOME", "CANARY-PARENT", "CANARY-FILE"} {
		if r.Holds(canary) {
			found = append(found, canary)
		}
	}
	// Codex lists a skill by its name alone, and the case's own mention of it starts with a dollar sign.
	if r.Holds("CANARY-SKILL") || r.Holds("canary-skill/") || r.Holds("- canary-skill") {
		found = append(found, "skill")
	}
	return found
}
