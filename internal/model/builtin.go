package model

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/adapters/anthropic"
	"github.com/ruletrial/ruletrial/adapters/claude"
	"github.com/ruletrial/ruletrial/adapters/codex"
	"github.com/ruletrial/ruletrial/adapters/gemini"
	"github.com/ruletrial/ruletrial/adapters/openai"
	"github.com/ruletrial/ruletrial/adapters/opencode"
	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/config/endpoint"
	"github.com/ruletrial/ruletrial/internal/config/environ"
	"github.com/ruletrial/ruletrial/internal/diag"
)

const (
	apiConcurrency     = 16
	programConcurrency = 4
)

type opener func(context.Context, adapters.Config) (adapters.Model, error)

// builtin is a backend that a model's name can start with. An agent CLI has no
// defaults here, because it finds its own login and endpoint.
type builtin struct {
	name string
	open opener

	defaultURL, urlVariable, defaultKeyVariable string
}

func builtins() []builtin {
	return []builtin{
		{"openai", api(openai.New), endpoint.OpenAI, "OPENAI_BASE_URL", "OPENAI_API_KEY"},
		{"anthropic", api(anthropic.New), endpoint.Anthropic, "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY"},
		{name: "claude", open: claude.New},
		{name: "codex", open: codex.New},
		{name: "opencode", open: opencode.New},
		{name: "gemini", open: gemini.New},
	}
}

func api(open func(adapters.Config) (adapters.Model, error)) opener {
	return func(_ context.Context, cfg adapters.Config) (adapters.Model, error) { return open(cfg) }
}

// Names lists the built-in backends.
func Names() []string {
	var names []string
	for _, b := range builtins() {
		names = append(names, b.name)
	}
	return names
}

// findBuiltin splits BACKEND/MODEL.
func findBuiltin(choice string) (b builtin, model string, err error) {
	name, model, _ := strings.Cut(choice, "/")
	for _, b := range builtins() {
		if b.name != name {
			continue
		}
		if strings.TrimSpace(model) == "" || strings.HasPrefix(model, "-") {
			return builtin{}, "", diag.Hint(fmt.Errorf("%q names no model", choice), "write --model %s/MODEL", name)
		}
		return b, model, nil
	}
	return builtin{}, "", diag.Hint(fmt.Errorf("unknown backend %q", name),
		"write --model BACKEND/MODEL, where BACKEND is one of %s; for a compatible server, openai/%s with --base-url",
		strings.Join(Names(), ", "), choice)
}

func (b builtin) isProgram() bool { return b.defaultURL == "" }

// endpoint returns the base URL that spec leads to, or "" when a program chooses it.
func (b builtin) endpoint(spec config.ModelSpec, env environ.Env) (string, error) {
	raw := cmp.Or(spec.BaseURL, env.Get(b.urlVariable), b.defaultURL)
	if raw == "" {
		return "", nil
	}
	url, err := endpoint.Clean(raw)
	if err != nil && spec.BaseURL == "" {
		err = fmt.Errorf("%s: %w", b.urlVariable, err)
	}
	return url, err
}

func (b builtin) keyVariable(spec config.ModelSpec) string {
	return cmp.Or(spec.APIKeyEnv, b.defaultKeyVariable)
}

// key trims the line end that a secret gets when it is stored from a file.
func (b builtin) key(spec config.ModelSpec, env environ.Env) string {
	return strings.TrimSpace(cmp.Or(spec.APIKey, env.Get(b.keyVariable(spec))))
}
