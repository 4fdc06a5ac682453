// Package claude is the backend that runs Claude Code for an answer alone, on the
// user's login and with none of the user's instructions, skills, hooks or tools.
package claude

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/adapters/internal/agent"
	"github.com/ruletrial/ruletrial/adapters/internal/chat"
	"github.com/ruletrial/ruletrial/internal/config/environ"
)

var (
	// providerVariable matches the variables that say how to reach a model, and ownVariable those of them
	// that are no cloud's.
	providerVariable = regexp.MustCompile(`^(ANTHROPIC|CLAUDE_CODE_(USE|SKIP|OAUTH|` +
		`CLIENT)|AWS|GOOGLE|CLOUD_ML|VERTEX|AZURE)_`)
	ownVariable = agent.Prefixes("ANTHROPIC_", "CLAUDE_CODE_OAUTH_", "CLAUDE_CODE_CLIENT_")
	// outerSession matches what Claude Code sets for the commands that it runs, of which this may be one.
	outerSession = agent.Prefixes("CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SSE_PORT")
)

type backend struct {
	cfg      adapters.Config
	program  agent.Program
	settings settings
}

// New returns the model that cfg names, if a recent enough claude is on the PATH of cfg.Env.
func New(ctx context.Context, cfg adapters.Config) (adapters.Model, error) {
	if err := cmp.Or(
		chat.Check("claude", cfg, chat.BaseURL, chat.Reasoning, chat.MaxTokens),
		// The program would only warn about another level, and use its default.
		chat.OneOf(chat.Reasoning, cmp.Or(cfg.Reasoning, "low"), "low", "medium", "high", "xhigh", "max"),
	); err != nil {
		return nil, err
	}
	b := backend{cfg: cfg, settings: settings{DisableAllHooks: true}}
	env := b.environment()
	var err error
	needs := agent.Needs{Name: "claude", Package: "@anthropic-ai/claude-code", Oldest: "2.1.358", Secrets: ownVariable}
	if slices.ContainsFunc(env, agent.Prefixes("CLAUDE_CODE_USE_").MatchString) {
		needs.Secrets = providerVariable
	}
	if b.program, err = agent.Find(ctx, needs, env); err != nil {
		return nil, err
	}
	cfg.Env = b.program.Env
	return chat.New(chat.Source{Backend: "claude", Version: b.program.Version, Variant: env.Get("ANTHROPIC_BASE_URL")},
		cfg, b.complete), nil
}

// settings has, of the user's own, only those that obtain a login.
type settings struct {
	DisableAllHooks bool `json:"disableAllHooks"`
	login
}

type login struct {
	APIKeyHelper        string `json:"apiKeyHelper,omitempty"`
	AWSAuthRefresh      string `json:"awsAuthRefresh,omitempty"`
	AWSCredentialExport string `json:"awsCredentialExport,omitempty"`
}

// environment adds what the user's settings file says about the provider, since that file is not loaded.
func (b *backend) environment() environ.Env {
	env := environ.Env(b.cfg.Env).Without(outerSession.MatchString)
	var user struct {
		login
		Env map[string]string
	}
	// Like the program itself in print mode, go on without settings that are missing or invalid.
	data, _ := os.ReadFile(filepath.Join(cmp.Or(env.Get("CLAUDE_CONFIG_DIR"),
		filepath.Join(agent.UserHome(env), ".claude")), "settings.json"))
	_ = json.Unmarshal(data, &user)
	for name, value := range user.Env {
		if providerVariable.MatchString(name) {
			env = env.With(name + "=" + value)
		}
	}
	if b.cfg.APIKey == "" && b.cfg.BaseURL == "" {
		b.settings.login = user.login
		return env
	}
	if b.cfg.BaseURL != "" {
		env = env.Without(providerVariable.MatchString).With("ANTHROPIC_BASE_URL=" + b.cfg.BaseURL)
	}
	// The token would outrank the key.
	return env.Drop("ANTHROPIC_AUTH_TOKEN").With("ANTHROPIC_API_KEY=" + agent.Key(b.cfg))
}

func (b backend) complete(ctx context.Context, p chat.Prompt) (chat.Reply, error) {
	return agent.Run(ctx, b.program, p.User, func(dir agent.Scratch) agent.Call {
		call := agent.Call{
			Args: []string{
				"-p", "--model", b.cfg.Model, "--output-format", "stream-json", "--verbose", "--include-partial-messages",
				"--system-prompt-file", dir.Path("system.md"), "--settings", dir.Path("settings.json"),
				"--safe-mode", "--restricted", "--tools", "", "--strict-mcp-config", "--setting-sources", "",
				"--disable-slash-commands", "--no-session-persistence",
			},
			// Without the first, @file in a case would be replaced by that file.
			Env: []string{
				"CLAUDE_CODE_DISABLE_ATTACHMENTS=1", "CLAUDE_CODE_MAX_RETRIES=0",
				"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1",
			},
			Files: map[string][]byte{"system.md": []byte(agent.System(p)), "settings.json": chat.JSON(b.settings)},
		}
		if b.cfg.Reasoning != "" {
			call.Args = append(call.Args, "--effort", b.cfg.Reasoning)
		}
		if b.cfg.MaxTokens > 0 {
			call.Env = append(call.Env, "CLAUDE_CODE_MAX_OUTPUT_TOKENS="+strconv.Itoa(b.cfg.MaxTokens))
		}
		return call
	}, &listener{program: b.program, prompt: p})
}
