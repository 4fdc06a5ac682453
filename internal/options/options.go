// Package options is what the command line and the Action's inputs have in common: flags
// go in, and with .ruletrial.yml and the defaults behind them, settings and models come out.
package options

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/ruletrial/ruletrial/internal/compare"
	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/gate"
	"github.com/ruletrial/ruletrial/internal/model"
	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/repo"
	"github.com/ruletrial/ruletrial/internal/trial"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

const (
	defaultAlpha    = 0.05
	defaultMinWins  = 5
	defaultMaxCalls = 2000
	defaultTimeout  = 120 * time.Second
)

// Options are the model and run flags. A zero field was not given.
type Options struct {
	Generator, Judge model.Spec

	CacheDir string
	NoCache  bool

	run       compare.Settings
	failOn    []verdict.Verdict
	casesFrom plan.CasesFrom
}

// New returns options with nothing given.
func New() *Options { return &Options{} }

// Job plans the gate's run on two revisions, and also returns the .ruletrial.yml that
// sets its bar. The flag --cases-from outranks the scope's.
func (o *Options) Job(base, head *repo.Tree, scope plan.Options) (job gate.Job, cfg config.Config, err error) {
	scope.CasesFrom = cmp.Or(o.casesFrom, scope.CasesFrom)
	cfg, findings, err := plan.Settings(base, head, scope)
	if err != nil {
		return job, cfg, err
	}
	job.Base, job.Head = base.Commit(), head.Commit()
	if job.Settings, err = o.settings(cfg); err != nil {
		return job, cfg, err
	}
	job.Plan, err = plan.Build(base, head, cfg, scope)
	job.Plan.Findings = append(findings, job.Plan.Findings...)
	return job, cfg, err
}

// settings returns the gate's settings: each is the flag, else the file's, else the default.
func (o *Options) settings(cfg config.Config) (s gate.Settings, err error) {
	policy, err := verdict.ParsePolicy(cmp.Or(cfg.Policy, string(verdict.Confirm)))
	if err != nil {
		return s, err
	}
	s.Settings = o.over(compare.Settings{
		Settings: trial.Settings{Policy: policy, MaxCalls: cmp.Or(cfg.MaxCalls, defaultMaxCalls)},
		Repeats:  cfg.Repeats, MinWins: cfg.MinWins, Alpha: cfg.Alpha,
	})
	switch {
	case o.failOn != nil:
		s.FailOn = o.failOn
	case len(cfg.FailOn) > 0:
		s.FailOn, err = verdict.ParseFailOn(strings.Join(cfg.FailOn, ","))
	default:
		s.FailOn = verdict.DefaultFailOn()
	}
	return s, err
}

// CompareSettings returns the settings of `compare`, whose defaults are those of
// volna-skillcheck: the strict policy, one call at a time to a command, and no suite
// too large. The confirm policy decides on reruns itself, so it gets a limit with room.
func (o *Options) CompareSettings(cases []compare.Case) compare.Settings {
	defaults := trial.Settings{Policy: verdict.Strict}
	if o.Generator.Adapter != "" || o.Judge.Adapter != "" {
		defaults.Concurrency = 1
	}
	s := o.over(compare.Settings{Settings: defaults})
	if s.Policy == verdict.Confirm && s.MaxCalls == 0 {
		s.MaxCalls = max(defaultMaxCalls, compare.Ample(s.Budget(cases).FirstRound))
	}
	return s
}

// Timeout returns the limit on one call.
func (o *Options) Timeout() time.Duration { return cmp.Or(o.run.Timeout, defaultTimeout) }

// over lays the flags over other settings, and those over the common defaults.
func (o *Options) over(under compare.Settings) compare.Settings {
	s := o.run
	s.Policy = cmp.Or(s.Policy, under.Policy)
	s.MaxCalls = cmp.Or(s.MaxCalls, under.MaxCalls)
	s.Concurrency = cmp.Or(s.Concurrency, under.Concurrency)
	s.Timeout = o.Timeout()
	s.Repeats = cmp.Or(s.Repeats, under.Repeats, 1)
	s.MinWins = cmp.Or(s.MinWins, under.MinWins, defaultMinWins)
	s.Alpha = cmp.Or(s.Alpha, under.Alpha, defaultAlpha)
	s.CacheCommands = o.CacheDir != ""
	return s
}

// UseModelsOf takes the models from .ruletrial.yml where no flag chooses one. It is for
// local commands only: in the Action, a file must not decide where a key goes.
func (o *Options) UseModelsOf(cfg config.Config) {
	for spec, model := range map[*model.Spec]string{&o.Generator: cfg.Model, &o.Judge: cfg.JudgeModel} {
		if spec.Adapter == "" && spec.PromptCommand == "" {
			spec.Model = cmp.Or(spec.Model, model)
		}
	}
}

// Open checks the models as far as that needs no paid call, and returns them.
func (o *Options) Open(ctx context.Context, env []string) (m trial.Models, err error) {
	m.Generator, m.Judge, err = model.OpenPair(ctx, o.Generator, o.Judge, env)
	return m, err
}
