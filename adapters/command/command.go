// Package command has the backends that run a program of the user's, once per call:
// one that speaks the adapter protocol, and one that turns a prompt into text.
package command

import (
	"bytes"
	"context"
	"errors"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/adapters/internal/chat"
	"github.com/ruletrial/ruletrial/adapters/internal/process"
	"github.com/ruletrial/ruletrial/internal/config/environ"
)

type program struct{ args, env []string }

func newProgram(backend string, args []string, cfg adapters.Config) (program, error) {
	if len(args) == 0 {
		return program{}, errors.New("the command is empty")
	}
	return program{args, cfg.Env}, chat.Check(backend, cfg)
}

var providerKey = regexp.MustCompile(`_(API|ACCESS|AUTH|OAUTH|SESSION)_(KEY|TOKEN)$|^HF_TOKEN$`)

// withProviderKeys keeps of the environment the variables from which a program takes a model's key
// unasked. Other values named like keys are often plain words, which an answer may rightly hold.
func withProviderKeys(cfg adapters.Config) adapters.Config {
	cfg.Env = environ.Env(cfg.Env).Without(func(name string) bool { return !providerKey.MatchString(name) })
	return cfg
}

// run returns the text that a successful run printed.
func (p program) run(ctx context.Context, stdin []byte) ([]byte, error) {
	result, err := process.Run(ctx, process.Command{Args: p.args, Env: p.env, Stdin: stdin})
	if err != nil {
		return nil, err
	}
	if err := result.Failure(); err != nil {
		return nil, err
	}
	if !utf8.Valid(result.Stdout) {
		return nil, chat.Malformed("adapter_invalid_utf8", "the program's output is not UTF-8")
	}
	return bytes.TrimPrefix(result.Stdout, []byte("\ufeff")), nil
}

// NewPrompt returns a model that gives a program the whole prompt on stdin and takes
// what it prints as the reply. Of cfg it takes only Env.
func NewPrompt(args []string, cfg adapters.Config) (adapters.Model, error) {
	prog, err := newProgram("prompt-command", args, cfg)
	if err != nil {
		return nil, err
	}
	source := chat.Source{Backend: "prompt-command", Variant: string(chat.JSON(args))}
	return chat.New(source, withProviderKeys(cfg), func(ctx context.Context, p chat.Prompt) (chat.Reply, error) {
		out, err := prog.run(ctx, []byte(p.Flat()+"\n"))
		return chat.Reply{Text: strings.TrimRight(string(out), "\r\n")}, err
	}), nil
}
