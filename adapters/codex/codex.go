// Package codex is the backend that runs Codex for an answer alone. It gives the
// program a scratch home that holds only the user's login and provider.
package codex

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/adapters/internal/agent"
	"github.com/ruletrial/ruletrial/adapters/internal/chat"
	"github.com/ruletrial/ruletrial/internal/config/environ"
	"github.com/ruletrial/ruletrial/internal/diag"
)

const keyVariable = "CODEX_API_KEY"

// isolation switches off every source of text and every tool that has a switch.
const isolation = `approval_policy = "never"
project_doc_max_bytes = 0
project_root_markers = []
web_search = "disabled"
include_permissions_instructions = false
include_environment_context = false
check_for_update_on_startup = false
analytics.enabled = false
agents.enabled = false
skills.include_instructions = false
skills.bundled.enabled = false
tools.experimental_request_user_input.enabled = false
features.apps = false
features.browser_use = false
features.computer_use = false
features.goals = false
features.hooks = false
features.image_generation = false
features.multi_agent = false
features.plugins = false
features.shell_snapshot = false
features.shell_tool = false
features.sleep_tool = false
features.unbounded_connection_retries = false
features.view_image = false
`

// provider is the part of config.toml that says how to reach a model. A provider's
// table is the user's to fill, and passes through unread.
type provider struct {
	Name    string                    `toml:"model_provider,omitempty"`
	BaseURL string                    `toml:"openai_base_url,omitempty"`
	Tables  map[string]map[string]any `toml:"model_providers,omitempty"`
}

type config struct {
	Instructions string `toml:"model_instructions_file"`
	Reasoning    string `toml:"model_reasoning_effort,omitempty"`
	provider
}

type backend struct {
	cfg      adapters.Config
	program  agent.Program
	provider provider
	// home is the user's CODEX_HOME.
	home string
}

// New returns the model that cfg names, if a recent enough codex is on the PATH of cfg.Env.
func New(ctx context.Context, cfg adapters.Config) (adapters.Model, error) {
	env := environ.Env(cfg.Env)
	b := backend{cfg: cfg, home: cmp.Or(env.Get("CODEX_HOME"), filepath.Join(agent.UserHome(env), ".codex"))}
	err := cmp.Or(chat.Check("codex", cfg, chat.BaseURL, chat.Reasoning), b.chooseProvider())
	if err != nil {
		return nil, err
	}
	providerKey, _ := b.provider.Tables[b.provider.Name]["env_key"].(string)
	if cfg.APIKey != "" || cfg.BaseURL != "" {
		env = env.With(cmp.Or(providerKey, keyVariable) + "=" + agent.Key(cfg))
	}
	needs := agent.Needs{Name: "codex", Package: "@openai/codex", Oldest: "0.177.3", Secrets: providerSecrets(b.provider)}
	if b.program, err = agent.Find(ctx, needs, env); err != nil {
		return nil, err
	}
	cfg.Env = b.program.Env
	return chat.New(chat.Source{Backend: "codex", Version: b.program.Version,
		Variant: isolation + fmt.Sprint(b.provider)}, cfg, b.complete), nil
}

// providerSecrets matches Codex's own variables and those that the provider's table names.
func providerSecrets(p provider) *regexp.Regexp {
	prefixes := append(agent.VariablesIn(fmt.Sprint(p.Tables)), "OPENAI_", "CODEX_")
	if strings.Contains(p.Name, "bedrock") {
		prefixes = append(prefixes, "AWS_")
	}
	return agent.Prefixes(prefixes...)
}

func (b *backend) chooseProvider() error {
	var user provider
	if b.cfg.BaseURL != "" {
		user = provider{Name: "ruletrial", Tables: map[string]map[string]any{
			"ruletrial": {"name": "ruletrial", "base_url": b.cfg.BaseURL, "env_key": keyVariable, "wire_api": "responses"},
		}}
	} else {
		path := filepath.Join(b.home, "config.toml")
		// The parser's message is left out, since it can quote a token.
		if _, err := toml.DecodeFile(path, &user); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return diag.Hint(fmt.Errorf("%s cannot be read as Codex's settings", path), "run codex to see why")
		}
	}
	b.provider = provider{Name: user.Name, BaseURL: user.BaseURL}
	if table := user.Tables[user.Name]; table != nil {
		table["request_max_retries"], table["stream_max_retries"] = 0, 0
		b.provider.Tables = map[string]map[string]any{user.Name: table}
	}
	return nil
}

func (b backend) complete(ctx context.Context, p chat.Prompt) (chat.Reply, error) {
	return agent.Run(ctx, b.program, p.User, func(dir agent.Scratch) agent.Call {
		// Every value is a string, or came from this same library.
		chosen, _ := toml.Marshal(config{dir.Path("system.md"), b.cfg.Reasoning, b.provider})
		call := agent.Call{
			// The session is logged, for Finish to read, and goes with the scratch directory.
			Args: []string{"exec", "--ignore-rules", "--skip-git-repo-check", "-s", "read-only", "--json", "-m", b.cfg.Model},
			// With the real HOME, $name in a case would load the user's skill of that name.
			Env: append(dir.Home(), "CODEX_HOME="+dir.Path("codex")),
			Files: map[string][]byte{"system.md": []byte(agent.System(p)),
				"codex/config.toml": append([]byte(isolation), chosen...)},
		}
		if b.cfg.APIKey == "" && b.cfg.BaseURL == "" {
			call.Links = map[string]string{"codex/auth.json": filepath.Join(b.home, "auth.json")}
		}
		if p.Judging {
			call.Files["schema.json"] = []byte(chat.JudgeSchema)
			call.Args = append(call.Args, "--output-schema", dir.Path("schema.json"))
		}
		call.Args = append(call.Args, "-")
		return call
	}, &listener{program: b.program, prompt: p})
}
