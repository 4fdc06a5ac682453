// Package opencode is the backend that runs OpenCode V2 for an answer alone. It gives
// the program a scratch home that holds only the user's login and provider.
package opencode

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/adapters/internal/agent"
	"github.com/ruletrial/ruletrial/adapters/internal/chat"
	"github.com/ruletrial/ruletrial/internal/config/environ"
	"github.com/ruletrial/ruletrial/internal/diag"
)

// config has places for the provider's members and for the system prompt.
const config = `{%s
"share": "disabled", "update": "disable", "snapshots": false, "warming": false,
"permissions": [{"action": "*", "resource": "*", "effect": "deny"}],
"policies": [
  {"action": "tool.use", "resource": "*", "effect": "deny"},
  {"action": "skill.use", "resource": "*", "effect": "deny"},
  {"action": "mcp.use", "resource": "*", "effect": "deny"},
  {"action": "plugin.use", "resource": "*", "effect": "deny"}
],
"agents": {"ruletrial": {"mode": "primary", "system": %s,
  "permissions": [{"action": "*", "resource": "*", "effect": "deny"}]}}
}`

// userConfig matches the variables that would bring in more configuration.
var userConfig = agent.Prefixes("OPENCODE_CONFIG")

type backend struct {
	program  agent.Program
	model    string
	provider string
	// database holds the user's stored login, or is nil.
	database []byte
}

// New returns the model that cfg names as PROVIDER/MODEL, if OpenCode V2 is on the PATH of cfg.Env.
func New(ctx context.Context, cfg adapters.Config) (adapters.Model, error) {
	if err := chat.Check("opencode", cfg, chat.BaseURL, chat.Reasoning); err != nil {
		return nil, err
	}
	id, model, ok := strings.Cut(cfg.Model, "/")
	if !ok {
		return nil, diag.Hint(fmt.Errorf("OpenCode needs the provider of %q", cfg.Model),
			"write --model opencode/PROVIDER/MODEL, as `opencode models` lists it")
	}
	b := backend{model: cfg.Model}
	if cfg.Reasoning != "" {
		b.model += "#" + cfg.Reasoning
	}
	var err error
	if b.provider, err = providerMembers(cfg, id, model); err != nil {
		return nil, err
	}
	env := environ.Env(cfg.Env).Without(userConfig.MatchString).With("OPENCODE_DISABLE_AUTOUPDATE=1",
		"OPENCODE_DISABLE_PROJECT_CONFIG=1")
	ownKey := cfg.APIKey != "" || cfg.BaseURL != ""
	if ownKey {
		env = env.With(keyVariable + "=" + agent.Key(cfg))
	}
	needs := agent.Needs{Name: "opencode", Package: "@opencode/cli", Oldest: "2.2.5", Secrets: secretsOf(id, b.provider)}
	if b.program, err = agent.Find(ctx, needs, env); err != nil {
		return nil, err
	}
	if !ownKey {
		if b.database, err = storedLogin(ctx, b.program, id); err != nil {
			return nil, err
		}
	}
	cfg.Env = b.program.Env
	return chat.New(chat.Source{Backend: "opencode", Version: b.program.Version, Variant: config + b.provider},
		cfg, b.complete), nil
}

// scratchHome points everything that the program reads or saves at dir. Its cache of
// model lists and provider packages stays the user's, or every call would fetch them again.
func scratchHome(p agent.Program, dir agent.Scratch) []string {
	return append(dir.Home(),
		"XDG_CONFIG_HOME="+dir.Path("config"), "XDG_DATA_HOME="+dir.Path("data"), "XDG_STATE_HOME="+dir.Path("state"),
		"XDG_CACHE_HOME="+xdg(p.Env, "XDG_CACHE_HOME", ".cache"), "OPENCODE_DB="+dir.Path(databaseFile))
}

func (b backend) complete(ctx context.Context, p chat.Prompt) (chat.Reply, error) {
	// The program would replace {env:X} and {file:path}, but not when the brace is a JSON escape.
	system := bytes.ReplaceAll(chat.JSON(agent.System(p)), []byte("{"), []byte(`\u007b`))
	return agent.Run(ctx, b.program, p.User, func(dir agent.Scratch) agent.Call {
		return agent.Call{
			// Without a title, a second model call would make one up.
			Args: []string{"run", "--standalone", "--format", "json", "-m", b.model, "--agent",
				"ruletrial", "--title", "ruletrial"},
			Env: scratchHome(b.program, dir),
			Files: map[string][]byte{
				"config/opencode/opencode.json": fmt.Appendf(nil, config, b.provider, system),
				databaseFile:                    b.database,
			},
		}
	}, &listener{program: b.program, prompt: p})
}
