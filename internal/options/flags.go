package options

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/model"
	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

// Bind declares all of the gate's model and run flags. Each checks its value when it is set.
func (o *Options) Bind(flags *pflag.FlagSet) {
	o.BindCompare(flags)
	parsed(flags, &o.failOn, "fail-on", verdict.ParseFailOn, "comma `list` of verdicts that fail the gate, or none (default incomplete,regression,failed_checks)")
	parsed(flags, &o.casesFrom, "cases-from", parseCasesFrom, "the `revision` whose cases and settings set the bar: base or head (default head locally, base in the Action)")
}

// BindCompare declares the flags that serve one comparison.
func (o *Options) BindCompare(flags *pflag.FlagSet) {
	o.BindModels(flags)
	parsed(flags, &o.run.Policy, "policy", verdict.ParsePolicy, "`confirm` reruns losses before it blocks; strict blocks on any (default confirm; strict for compare)")
	parsed(flags, &o.run.Alpha, "alpha", parseAlpha, "most `chance` of blocking a harmless change under confirm (default 0.05)")
	parsed(flags, &o.run.Repeats, "repeats", upTo(1000), "trials of every case in the first round, `N` (default 1)")
	parsed(flags, &o.run.MinWins, "min-wins", upTo(math.MaxInt32), "fewest cases that an improvement rests on, `N` (default 5)")
	flags.Int64Var(&o.run.Seed, "seed", 0, "seed `N` of the order in which sides answer and are judged; not of the model's sampling")
	parsed(flags, &o.run.Concurrency, "concurrency", upTo(1024), "most calls in flight, `N` (default 16 for an API, 4 for a program)")
	parsed(flags, &o.run.MaxCalls, "max-calls", upTo(math.MaxInt32), "hard limit of `N` paid calls (default 2000; compare takes any suite)")
	flags.StringVar(&o.CacheDir, "cache-dir", "", "keep replies in this `directory`, those of commands too")
	flags.BoolVar(&o.NoCache, "no-cache", false, "neither read nor write the cache")
}

// BindModels declares the flags that choose the generator and the judge.
func (o *Options) BindModels(flags *pflag.FlagSet) {
	o.BindGenerator(flags)
	bindSpec(flags, &o.Judge, "judge-")
}

// BindGenerator declares the flags that choose one model.
func (o *Options) BindGenerator(flags *pflag.FlagSet) {
	bindSpec(flags, &o.Generator, "")
	parsed(flags, &o.run.Timeout, "timeout", parseTimeout, "limit on one call, in `seconds` or as a duration such as 2m (default 120)")
}

func bindSpec(flags *pflag.FlagSet, spec *model.Spec, prefix string) {
	own := pflag.NewFlagSet("", pflag.ContinueOnError)
	own.SortFlags = false
	own.StringVar(&spec.Model, "model", "", "`BACKEND/MODEL`; the backends are "+strings.Join(model.Names(), ", "))
	own.StringVar(&spec.BaseURL, "base-url", "", "`URL` of the API, for any server but the vendor's")
	own.StringVar(&spec.APIKeyEnv, "api-key-env", "", "`NAME` of the environment variable that holds the key")
	own.StringVar(&spec.Adapter, "adapter", "", "`COMMAND` that speaks the adapter protocol, in place of a model")
	own.StringVar(&spec.PromptCommand, "prompt-command", "", "`COMMAND` that reads a prompt and prints the answer, in place of a model")
	parsed(own, &spec.Temperature, "temperature", parseTemperature, "sampling temperature, `T` (default: none is sent)")
	own.StringVar(&spec.Reasoning, "reasoning", "", "reasoning `effort`, such as low or high")
	parsed(own, &spec.MaxTokens, "max-tokens", upTo(math.MaxInt32), "most tokens in a reply, `N`")
	own.StringVar(&spec.MaxTokensField, "max-tokens-field", "", "the `field` for that limit: max_completion_tokens or max_tokens")
	own.StringVar(&spec.ResponseFormat, "response-format", "", "the `format` asked of a judge: json_schema, json_object or text")
	own.VisitAll(func(f *pflag.Flag) {
		if prefix != "" {
			placeholder, _ := pflag.UnquoteUsage(f)
			f.Usage = fmt.Sprintf("the judge's own `%s`, as for --%s", placeholder, f.Name)
			f.Name = prefix + f.Name
		}
		flags.AddFlag(f)
	})
}

// parsed declares a flag whose text parse turns into the value.
func parsed[T any](flags *pflag.FlagSet, into *T, name string, parse func(string) (T, error), usage string) {
	flags.Func(name, usage, func(text string) (err error) {
		*into, err = parse(strings.TrimSpace(text))
		if remedy := diag.HintOf(err); remedy != "" {
			return errors.New(remedy)
		}
		return err
	})
}

func upTo(limit int) func(string) (int, error) {
	return func(text string) (int, error) {
		n, err := strconv.Atoi(text)
		switch {
		case err != nil || n < 1:
			return 0, errors.New("give a whole number from 1")
		case n > limit:
			return 0, fmt.Errorf("the limit is %d", limit)
		default:
			return n, nil
		}
	}
}

func parseAlpha(text string) (float64, error) {
	if alpha, err := strconv.ParseFloat(text, 64); err == nil && alpha >= 1e-9 && alpha < 1 {
		return alpha, nil
	}
	return 0, errors.New("give a share above 0 and below 1, such as 0.05")
}

func parseTemperature(text string) (*float64, error) {
	if t, err := strconv.ParseFloat(text, 64); err == nil && t >= 0 && t <= 2 {
		return &t, nil
	}
	return nil, errors.New("give a number from 0 to 2")
}

func parseTimeout(text string) (time.Duration, error) {
	for _, unit := range []string{"", "s"} {
		if d, err := time.ParseDuration(text + unit); err == nil && d > 0 {
			return d, nil
		}
	}
	return 0, errors.New("give a number of seconds above 0, or a duration such as 2m")
}

func parseCasesFrom(text string) (plan.CasesFrom, error) {
	if from := plan.CasesFrom(strings.ToLower(text)); from == plan.FromBase || from == plan.FromHead {
		return from, nil
	}
	return "", errors.New("give base or head")
}
