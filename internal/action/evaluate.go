package action

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ruletrial/ruletrial/internal/backend/environ"
	"github.com/ruletrial/ruletrial/internal/gate"
	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/trial"
)

// progressEvery keeps a long run's log alive and short.
const progressEvery = 15 * time.Second

// prepare reads both revisions and returns the gate's job, less its cache and checkpoints.
func (s *step) prepare(ctx context.Context) (job gate.Job, err error) {
	chosen, err := chooser{s.client, s.flow}.choose(ctx, s.in, s.pull)
	if err != nil {
		return job, err
	}
	s.log.logf("Comparing %s.", chosen.about)
	job = gate.Job{
		Base: chosen.base, Head: chosen.head, Draft: s.in.draftCases, Progress: s.progress(),
		Models: func() (trial.Models, error) { return s.in.options.Open(ctx, forModels(s.flow.env)) },
	}
	if s.in.options.Generator.APIKey == "" {
		job.Withheld = s.flow.secretsWithheld()
	}
	job.Plan, job.Settings, err = s.plan(ctx, chosen)
	return job, err
}

func (s *step) plan(ctx context.Context, chosen change) (p plan.Plan, settings gate.Settings, err error) {
	base, err := s.client.Revision(ctx, chosen.base)
	if err != nil {
		return p, settings, err
	}
	head, err := s.client.Revision(ctx, chosen.head)
	if err != nil {
		return p, settings, err
	}
	s.tested = head
	from := cmp.Or(s.in.options.CasesFrom, plan.FromBase)
	cfg, findings, err := plan.Settings(base, head, from)
	if err != nil {
		return p, settings, err
	}
	if settings, err = s.in.options.Settings(cfg); err != nil {
		return p, settings, err
	}
	p, err = plan.Build(base, head, cfg, plan.Options{CasesFrom: from, Fork: s.pull != nil && s.pull.FromFork(), Paths: s.in.pathList()})
	p.Findings = append(findings, p.Findings...)
	return p, settings, err
}

// forModels keeps from a model's program the inputs, the runner's tokens, and the files
// through which a step sets its outputs or steers later steps.
func forModels(env environ.Env) environ.Env {
	return env.Without(func(name string) bool {
		return strings.HasPrefix(name, "INPUT_") || strings.HasPrefix(name, "ACTIONS_") ||
			slices.Contains([]string{"GITHUB_OUTPUT", "GITHUB_ENV", "GITHUB_PATH", "GITHUB_STATE", "GITHUB_STEP_SUMMARY"}, name)
	})
}

func (s *step) progress() func(ended, planned int) {
	var mu sync.Mutex
	last := time.Now()
	return func(ended, planned int) {
		mu.Lock()
		defer mu.Unlock()
		if time.Since(last) >= progressEvery {
			last = time.Now()
			s.log.logf("%d of %d trials", ended, planned)
		}
	}
}
