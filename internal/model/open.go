package model

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"unicode"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/config/endpoint"
	"github.com/ruletrial/ruletrial/internal/config/environ"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/model/script"
)

var (
	// ErrNoModel is in the error for a spec that chooses nothing.
	ErrNoModel = errors.New("no model is chosen")
	// ErrNoKey is in the error for an endpoint that needs a key and has none.
	ErrNoKey = errors.New("no API key")
)

// Open checks all that can be checked without a paid call, and returns the model.
// The environment is in the form of os.Environ, and is the only one that is read.
func Open(ctx context.Context, spec config.ModelSpec, env []string) (Model, error) {
	if err := checkChoice(spec); err != nil {
		return Model{}, err
	}
	switch spec.Model {
	case "":
		return openCommand(ctx, spec, env)
	case config.DemoModel:
		// One call at a time makes every run the same.
		return Model{Backend: script.New(), Name: script.Name, Identity: spec.Model, CommandSHA256: digest(spec.Model),
			Concurrency: 1}, nil
	}
	return openBuiltin(ctx, spec, env)
}

func checkChoice(s config.ModelSpec) error {
	switch {
	case s.Choice() == "":
		return diag.Hint(ErrNoModel, "pass --model BACKEND/MODEL, where BACKEND is one of %s; "+
			"or --adapter, or --prompt-command", strings.Join(Names(), ", "))
	case s.Choice() != s.Model+s.Adapter+s.PromptCommand:
		return diag.Hint(errors.New("more than one model is chosen"), "keep one of --model, --adapter and --prompt-command")
	case s.APIKeyEnv != "" && !variableName.MatchString(s.APIKeyEnv):
		// The value is not quoted, since it is probably the key.
		return diag.Hint(errors.New("api-key-env is not the name of a variable"),
			"give --api-key-env a name such as OPENAI_API_KEY, not the key itself")
	}
	return nil
}

func backendConfig(s config.ModelSpec) adapters.Config {
	return adapters.Config{
		BaseURL: s.BaseURL, Temperature: s.Temperature, Reasoning: s.Reasoning,
		MaxTokens: s.MaxTokens, MaxTokensField: s.MaxTokensField, ResponseFormat: s.ResponseFormat,
		OpenAIAPI: string(s.OpenAIAPI),
	}
}

func openBuiltin(ctx context.Context, spec config.ModelSpec, env environ.Env) (Model, error) {
	b, name, err := findBuiltin(spec.Model)
	if err != nil {
		return Model{}, err
	}
	cfg := backendConfig(spec)
	cfg.Model, cfg.APIKey = name, b.key(spec, env)
	if cfg.BaseURL, err = b.endpoint(spec, env); err != nil {
		return Model{}, err
	}
	if strings.ContainsFunc(cfg.APIKey, func(r rune) bool { return r > unicode.MaxASCII || unicode.IsControl(r) }) {
		return Model{},
			diag.Hint(errors.New("the API key holds a line break or a character that no key has"), "copy the key again")
	}
	concurrency := apiConcurrency
	if b.isProgram() {
		cfg.Env, concurrency = childEnv(env, ""), programConcurrency
	}
	model, err := b.open(ctx, cfg)
	if err != nil {
		return Model{}, explainContainer(err, env)
	}
	if needsKey := !b.isProgram() || spec.APIKeyEnv != ""; needsKey && cfg.APIKey == "" &&
		!endpoint.Loopback(cfg.BaseURL) {
		return Model{}, diag.Hint(fmt.Errorf("%w for %s", ErrNoKey, cmp.Or(cfg.BaseURL, b.name)),
			"set %s, or name another variable with --api-key-env; in the Action, set the input api-key", b.keyVariable(spec))
	}
	return Model{
		Backend: model, Name: spec.Model, Endpoint: cfg.BaseURL, Identity: model.Identity(),
		CommandSHA256: digest(spec.Model), Concurrency: concurrency,
	}, nil
}

func inContainer(env environ.Env) bool { return env.Get("RULETRIAL_CONTAINER") == "1" }

// explainContainer replaces the advice to install a program where nothing can be installed.
func explainContainer(err error, env environ.Env) error {
	if !inContainer(env) || !errors.Is(err, exec.ErrNotFound) {
		return err
	}
	return diag.Hint(fmt.Errorf("the Action's container holds no agent CLI or interpreter: %w", err),
		"use an openai/ or anthropic/ model, or run the binary on the runner as examples/workflows/agent-cli.yml does")
}

func digest(command string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(command))) }
