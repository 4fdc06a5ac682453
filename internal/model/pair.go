package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/config/environ"
	"github.com/ruletrial/ruletrial/internal/diag"
)

// OpenPair opens the model that answers and the one that judges.
//
// A judge that chooses no model is the generator with the judge's settings on top.
// One that chooses another model of the same backend takes over what belongs to the
// endpoint (URL, key, API, token limit field) and not what belongs to a model. The
// generator's key never goes to another endpoint.
func OpenPair(ctx context.Context, generator, judge config.ModelSpec, env []string) (p Pair, err error) {
	vars := environ.Env(env)
	keys := append(vars.Keys(), strings.TrimSpace(generator.APIKey), strings.TrimSpace(judge.APIKey),
		strings.TrimSpace(vars.Get(generator.APIKeyEnv)), strings.TrimSpace(vars.Get(judge.APIKeyEnv)))
	if judge == (config.ModelSpec{}) {
		m, err := Open(ctx, generator, env)
		m.keys, m.Price = keys, generator.Price
		if p = (Pair{Generator: m, Judge: m}); m.isScript() {
			// Its judge is another routine than the one that answers, with no blind spots to share.
			p.Judge.CommandSHA256 = digest("judge")
		}
		return p, err
	}
	// Only a judge is asked for JSON, so the format is the judge's whichever flag set it.
	judge.ResponseFormat, generator.ResponseFormat = cmp.Or(judge.ResponseFormat, generator.ResponseFormat), ""
	judge, judgeEnv := inherit(judge, generator, env)
	if p.Generator, err = Open(ctx, generator, withoutKeyOf(judge, generator, env)); err != nil {
		return Pair{}, err
	}
	if p.Judge, err = Open(ctx, judge, withoutKeyOf(generator, judge, judgeEnv)); err != nil {
		return Pair{}, judgeError(err)
	}
	p.Generator.keys, p.Judge.keys = keys, keys
	p.Generator.Price, p.Judge.Price = generator.Price, judge.PriceBeside(generator)
	return p, nil
}

// inherit completes the judge's spec, and returns the environment that it may take a key from.
// A spec that is not valid passes through, for Open to refuse.
func inherit(judge, generator config.ModelSpec, env environ.Env) (config.ModelSpec, environ.Env) {
	sameChoice := judge.Choice() == ""
	if sameChoice {
		judge.Model, judge.Adapter, judge.PromptCommand = generator.Model, generator.Adapter, generator.PromptCommand
		judge.Temperature = cmp.Or(judge.Temperature, generator.Temperature)
		judge.Reasoning = cmp.Or(judge.Reasoning, generator.Reasoning)
		judge.MaxTokens = cmp.Or(judge.MaxTokens, generator.MaxTokens)
	}
	genBackend, _, _ := findBuiltin(generator.Model)
	judgeBackend, _, _ := findBuiltin(judge.Model)
	sameBackend := sameChoice || (judge.Model != "" && route(judge.Model) == route(generator.Model))
	if sameBackend {
		judge.BaseURL = cmp.Or(judge.BaseURL, generator.BaseURL)
	}
	genURL, _ := genBackend.endpoint(generator, env)
	judgeURL, _ := judgeBackend.endpoint(judge, env)
	ownKey := judge.APIKey != "" || judge.APIKeyEnv != ""
	if sameBackend && judgeURL == genURL {
		judge.MaxTokensField = cmp.Or(judge.MaxTokensField, generator.MaxTokensField)
		judge.OpenAIAPI = cmp.Or(judge.OpenAIAPI, generator.OpenAIAPI)
		if !ownKey {
			judge.APIKey, judge.APIKeyEnv = generator.APIKey, generator.APIKeyEnv
		}
		return judge, env
	}
	if ownKey || judge.Model == "" {
		return judge, env
	}
	// Elsewhere the default variable serves only its own default endpoint, and only if it is not the generator's key.
	homeURL, _ := judgeBackend.endpoint(config.ModelSpec{}, env)
	if judgeURL != homeURL || judgeBackend.key(config.ModelSpec{}, env) == genBackend.key(generator, env) {
		env = env.Drop(judgeBackend.defaultKeyVariable)
	}
	// An agent CLI would take a key that is meant for the generator's base URL to its vendor.
	if judgeBackend.isProgram() && generator.BaseURL != "" {
		env = env.Drop(genBackend.keyVariable(generator))
	}
	return judge, env
}

// route is the part of a model's name that decides where a key goes.
func route(model string) string {
	name, rest, _ := strings.Cut(model, "/")
	if provider, _, _ := strings.Cut(rest, "/"); name == "opencode" {
		return name + "/" + provider
	}
	return name
}

// withoutKeyOf hides from one side the variable that was named for the other's key.
// A vendor's usual variable stays, as a part of the ordinary environment.
func withoutKeyOf(other, own config.ModelSpec, env environ.Env) environ.Env {
	usual := slices.ContainsFunc(builtins(), func(b builtin) bool { return b.defaultKeyVariable == other.APIKeyEnv })
	if usual || other.APIKeyEnv == own.APIKeyEnv {
		return env
	}
	return env.Drop(other.APIKeyEnv)
}

var modelFlag = regexp.MustCompile(`--(model|adapter|prompt-command|base-url|api-key-env|` +
	`temperature|reasoning|max-tokens|response-format|openai-api)\b`)

// judgeError words an error of Open for the judge's flags.
func judgeError(err error) error {
	remedy := modelFlag.ReplaceAllString(diag.HintOf(err), "--judge-$1")
	if errors.Is(err, ErrNoKey) {
		remedy = "put the judge's key in a variable and name it with --judge-api-key-env; " +
			"in the Action, set the input judge-api-key. " +
			"The generator's key is never sent to another endpoint"
	}
	return diag.Hint(fmt.Errorf("judge: %w", err), "%s", remedy)
}
