// Package gemini is the backend that runs Gemini CLI for an answer alone. It gives
// the program a scratch home that holds only the user's login.
package gemini

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/adapters/internal/agent"
	"github.com/ruletrial/ruletrial/adapters/internal/chat"
	"github.com/ruletrial/ruletrial/internal/config/environ"
)

const telemetryFile = "telemetry.json"

// settings has a place for the kind of login. With no boundary markers, the program
// looks for GEMINI.md in no parent directory.
const settings = `{
"security": {"auth": {"selectedType": %q}},
"tools": {"core": []},
"skills": {"enabled": false},
"hooksConfig": {"enabled": false},
"experimental": {"enableAgents": false},
"context": {"memoryBoundaryMarkers": [], "includeDirectoryTree": false},
"model": {"maxSessionTurns": 1},
"general": {"maxAttempts": 1, "enableAutoUpdate": false, "enableAutoUpdateNotification": false},
"privacy": {"usageStatisticsEnabled": false},
"advanced": {"ignoreLocalEnv": true, "autoConfigureMemory": false}
}`

var (
	providerVariable = agent.Prefixes("GEMINI_", "GOOGLE_")
	// These would bring in an editor's open files, a container or a collector.
	unwanted = agent.Prefixes("GEMINI_CLI_IDE_", "GEMINI_SANDBOX", "GEMINI_TELEMETRY_", "GEMINI_WRITE_SYSTEM_MD")
	// The user's settings may hold comments, and only this one value is wanted.
	selectedType = regexp.MustCompile(`(?m)^[^/\n]*"selectedType"\s*:\s*"([\w-]+)"`)
	// The program would replace these in the system prompt.
	placeholder = regexp.MustCompile(`\$(\{(AgentSkills|SubAgents|AvailableTools|\w+_ToolName)\})`)
)

type backend struct {
	cfg      adapters.Config
	program  agent.Program
	settings string
	login    map[string]string
}

// New returns the model that cfg names, if a recent enough gemini is on the PATH of cfg.Env.
func New(ctx context.Context, cfg adapters.Config) (adapters.Model, error) {
	err := chat.Check("gemini", cfg, chat.BaseURL)
	if err != nil {
		return nil, err
	}
	b, env, kind := backend{cfg: cfg}, environ.Env(cfg.Env).Without(unwanted.MatchString), "gemini-api-key"
	switch {
	case cfg.BaseURL != "":
		env = env.Without(providerVariable.MatchString).With("GEMINI_API_KEY="+agent.Key(cfg),
			"GOOGLE_GEMINI_BASE_URL="+cfg.BaseURL)
	case cfg.APIKey != "":
		env = env.With("GEMINI_API_KEY=" + cfg.APIKey)
	default:
		kind, b.login = userLogin(env)
	}
	b.settings = fmt.Sprintf(settings, kind)
	needs := agent.Needs{Name: "gemini", Package: "@google/gemini-cli", Oldest: "0.72.0", Secrets: providerVariable}
	if b.program, err = agent.Find(ctx, needs, env); err != nil {
		return nil, err
	}
	source := chat.Source{Backend: "gemini", Version: b.program.Version,
		Variant: b.settings + env.Get("GOOGLE_GEMINI_BASE_URL")}
	cfg.Env = b.program.Env
	return chat.New(source, cfg, b.complete), nil
}

// userLogin returns the kind of login that the user chose, or "" for the program to
// tell from the environment, and the links to its files.
func userLogin(env environ.Env) (kind string, links map[string]string) {
	dir := filepath.Join(cmp.Or(env.Get("GEMINI_CLI_HOME"), agent.UserHome(env)), ".gemini")
	links = map[string]string{}
	for _, name := range []string{"oauth_creds.json", "google_accounts.json", "gemini-credentials.json", ".env"} {
		links["home/.gemini/"+name] = filepath.Join(dir, name)
	}
	data, _ := os.ReadFile(filepath.Join(dir, "settings.json"))
	if match := selectedType.FindSubmatch(data); match != nil {
		return string(match[1]), links
	}
	if env.Get("GEMINI_API_KEY") != "" {
		return "gemini-api-key", links
	}
	return "", links
}

func (b backend) complete(ctx context.Context, p chat.Prompt) (chat.Reply, error) {
	// A word joiner keeps a placeholder from matching, and it reads the same.
	system := placeholder.ReplaceAllString(agent.System(p), "$$\u2060$1")
	return agent.Run(ctx, b.program, p.User, func(dir agent.Scratch) agent.Call {
		return agent.Call{
			Args: []string{"-m", b.cfg.Model, "--skip-trust", "-e", "none", "-o", "stream-json"},
			Env: []string{
				"GEMINI_CLI_HOME=" + dir.Path("home"), "GEMINI_SYSTEM_MD=" + dir.Path("system.md"),
				"GEMINI_CLI_NO_RELAUNCH=true", "NO_BROWSER=true",
				"GEMINI_TELEMETRY_ENABLED=true", "GEMINI_TELEMETRY_TARGET=local",
				"GEMINI_TELEMETRY_OUTFILE=" + dir.Path(telemetryFile),
				// After an error it saves the conversation in the temporary directory.
				"TMPDIR=" + string(dir), "TEMP=" + string(dir),
			},
			Files: map[string][]byte{"system.md": []byte(system), "home/.gemini/settings.json": []byte(b.settings)},
			Links: b.login,
		}
	}, &listener{program: b.program, prompt: p})
}
