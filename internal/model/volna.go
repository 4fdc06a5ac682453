package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/config/environ"
	"github.com/ruletrial/ruletrial/internal/diag"
)

// volnaBackend returns the backend that stands in for one of volna-skillcheck's adapter programs, or "".
func volnaBackend(program string) string {
	name, ok := strings.CutPrefix(filepath.Base(program), "volna-skillcheck-")
	if ok && slices.Contains([]string{"openai", "claude", "codex", "opencode"}, name) {
		return name
	}
	return ""
}

// openVolna opens the stand-in with that program's flags and defaults.
func openVolna(ctx context.Context, spec config.ModelSpec, args []string, env environ.Env) (Model, error) {
	name := volnaBackend(args[0])
	flags := pflag.NewFlagSet(name, pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	model := flags.String("model", "", "")
	seconds := flags.Float64("timeout", 90, "")
	var temperature float64
	switch name {
	case "openai":
		flags.StringVar(&spec.BaseURL, "base-url", "", "")
		flags.StringVar(&spec.APIKeyEnv, "api-key-env", spec.APIKeyEnv, "")
		flags.Float64Var(&temperature, "temperature", 0, "")
		flags.StringVar(&spec.ResponseFormat, "response-format", "json_object", "")
	case "codex":
		flags.StringVar(&spec.Reasoning, "reasoning", "high", "")
	}
	if err := cmp.Or(flags.Parse(args[1:]), checkVolna(flags, *model, *seconds)); err != nil {
		var known []string
		flags.VisitAll(func(f *pflag.Flag) { known = append(known, "--"+f.Name) })
		return Model{},
			diag.Hint(fmt.Errorf("volna-skillcheck-%s: %w", name, err), "it takes %s", strings.Join(known, ", "))
	}
	if flags.Changed("temperature") {
		spec.Temperature = &temperature
	}
	sum := digest(spec.Adapter)
	spec.Adapter, spec.Model = "", name+"/"+*model
	m, err := Open(ctx, spec, env)
	if err != nil {
		return Model{}, err
	}
	m.timeout, m.CommandSHA256 = time.Duration(*seconds*float64(time.Second)), sum
	return m, nil
}

func checkVolna(flags *pflag.FlagSet, model string, seconds float64) error {
	const year = 365 * 24 * 60 * 60
	switch {
	case flags.NArg() > 0:
		return errors.New("an argument belongs to no flag")
	case model == "":
		return errors.New("--model is missing")
	case seconds > 0 && seconds < year:
		return nil
	}
	return errors.New("--timeout is not a positive number of seconds")
}
