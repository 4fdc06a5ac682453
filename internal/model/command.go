package model

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/mattn/go-shellwords"

	"github.com/ruletrial/ruletrial/adapters/command"
	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/config/environ"
	"github.com/ruletrial/ruletrial/internal/diag"
)

// commandKeyVariable is where a command finds a key that was given as a value.
const commandKeyVariable = "OPENAI_API_KEY"

var (
	variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
	// runnerSecret matches what a workflow gives this program and no model needs.
	runnerSecret = regexp.MustCompile(`^(INPUT_.*|ACTIONS_.*|(GITHUB|GH)(_ENTERPRISE)?_TOKEN)$`)
)

// childEnv returns the environment for a program, less the runner's secrets other than keep.
func childEnv(env environ.Env, keep string) environ.Env {
	return env.Without(func(name string) bool { return name != keep && runnerSecret.MatchString(name) })
}

func openCommand(ctx context.Context, spec config.ModelSpec, env environ.Env) (Model, error) {
	assignments, args, err := splitCommand(spec.Choice())
	if err != nil {
		return Model{}, err
	}
	env = childEnv(env, spec.APIKeyEnv).With(assignments...)
	if spec.APIKey != "" {
		env = env.With(cmp.Or(spec.APIKeyEnv, commandKeyVariable) + "=" + spec.APIKey)
	}
	name, open := "adapter", command.NewAdapter
	if spec.Adapter == "" {
		name, open = "prompt-command", command.NewPrompt
	}
	cfg := backendConfig(spec)
	cfg.Env, cfg.APIKey, cfg.OtherKeys = env, env.Get(spec.APIKeyEnv), environ.Env(assignments).Keys()
	model, err := open(args, cfg)
	if err != nil {
		return Model{}, err
	}
	_, missing := env.LookPath(args[0])
	if missing != nil && spec.Adapter != "" && volnaBackend(args[0]) != "" {
		return openVolna(ctx, spec, args, env)
	}
	// A missing adapter is left to fail at its first call: readers of reports expect adapter_start_failed.
	if missing != nil && (spec.Adapter == "" || inContainer(env)) {
		return Model{}, explainContainer(diag.Hint(missing, "install it, or give --prompt-command its full path"), env)
	}
	sum := digest(spec.Choice())
	return Model{
		Backend: model, Name: name, Identity: model.Identity() + ":" + sum,
		CommandSHA256: sum, External: true, Concurrency: programConcurrency,
	}, nil
}

// splitCommand splits a line as a shell would. Its errors never quote the line, which may hold a secret.
func splitCommand(line string) (assignments, args []string, err error) {
	parser := shellwords.NewParser()
	assignments, args, err = parser.ParseWithEnvs(keepBackslashes(line))
	switch {
	case err != nil:
		return nil, nil, diag.Hint(errors.New("the command has an unclosed quote or a bare parenthesis"),
			"quote it as you would for a shell")
	case parser.Position >= 0:
		return nil, nil, diag.Hint(errors.New("the command has a pipe, a redirection or a list, and no shell runs it"),
			"wrap it: sh -c '...'")
	case len(args) == 0 || args[0] == "":
		return nil, nil, diag.Hint(errors.New("the command names no program"), "give a program and its arguments")
	}
	return assignments, args, nil
}

// quoting matches, in a shell's order, an escaped character and both kinds of quoted text.
var (
	quoting = regexp.MustCompile(`(?s)\\.|'[^']*'|"(\\.|[^"\\])*"`)
	escape  = regexp.MustCompile(`(?s)\\.`)
)

// keepBackslashes makes up for where shellwords differs from a shell, which joins
// continued lines, keeps the backslash in "a\nb" and "C:\tools", and reads a bare \t as t.
func keepBackslashes(line string) string {
	return quoting.ReplaceAllStringFunc(line, func(part string) string {
		if part[0] == '\'' {
			return part
		}
		return escape.ReplaceAllStringFunc(part, func(pair string) string {
			switch {
			case pair == "\\\n":
				return ""
			case part[0] == '"' && !strings.ContainsAny(pair[1:], "\"\\$`"):
				return `\` + pair
			case pair == `\t` || pair == `\n`:
				return pair[1:]
			}
			return pair
		})
	})
}
