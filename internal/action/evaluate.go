package action

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/config/environ"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/experiment"
	"github.com/ruletrial/ruletrial/internal/gate"
	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/model"
	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/render"
	"github.com/ruletrial/ruletrial/internal/report"
)

// progressEvery keeps a long run's log alive and short.
const progressEvery = 15 * time.Second

// prepare reads both revisions and plans the gate's job.
func (s *step) prepare(ctx context.Context) (job experiment.Job, ask experiment.Question, err error) {
	chosen, err := chooser{s.client, s.flow}.choose(ctx, s.in, s.pull)
	if err != nil {
		return job, nil, err
	}
	s.log.logf("Comparing %s.", chosen.about)
	base, err := s.client.Revision(ctx, chosen.base)
	if err != nil {
		return job, nil, err
	}
	if s.tested, err = s.client.Revision(ctx, chosen.head); err != nil {
		return job, nil, err
	}
	o, scope := s.in.settings, plan.Options{Fork: s.pull != nil && s.pull.FromFork(), Paths: s.in.pathList()}
	planned, err := gate.NewJob(base, s.tested, o, scope, false)
	planned.Draft = s.in.draftCases
	if s.pull == nil || s.in.base != "" || s.pull.Base.Name != s.flow.event.Repository.DefaultBranch {
		planned.Origin.Base = fmt.Sprintf("%.12s", chosen.base)
	}
	// A job that only plans names no model, and leaves its price to the job that pays.
	if s.in.dryRun && o.Generator.Choice() == "" && errors.Is(err, config.ErrNoPrice) {
		err = nil
	}
	s.planned = planned
	return planned.Job, planned.Ask, err
}

// complete gives a planned job all but its cache and checkpoints.
func (s *step) complete(ctx context.Context, job *experiment.Job) {
	o := s.in.settings
	job.DryRun, job.Progress = s.in.dryRun, s.progress()
	if job.Origin.Door = report.Workflow; !s.in.isStudy() && (s.pull != nil || s.flow.queuedPull() != 0) {
		job.Origin.Door = report.PullRequest
	}
	job.Models = sync.OnceValues(func() (model.Pair, error) {
		models, err := model.OpenAll(ctx, o, forModels(s.flow.env))
		if err == nil {
			s.log.logf("Model: %s", models)
		}
		return models, err
	})
	keyless := o.Generator.APIKey == "" && s.flow.env.Get(o.Generator.APIKeyEnv) == ""
	if why := s.flow.secretsWithheld(); keyless && why != "" && !job.DryRun {
		job.Withheld = &diag.Diagnostic{Code: report.NoSecrets, Message: why}
	}
}

// needsModel reports whether a change has cases to try or to draft. It leaves the budget out of
// account, so that the job which plans need not repeat the limits of the job which pays.
func (s *step) needsModel(rep *report.Gate) bool {
	return slices.ContainsFunc(rep.Targets, func(t report.Target) bool {
		return len(t.CaseIDs) > 0 || s.in.draftCases && t.Status != instructions.Removed
	})
}

// forModels keeps from a model's program the inputs, the runner's tokens, and the files
// through which a step sets its outputs or steers later steps.
func forModels(env environ.Env) environ.Env {
	return env.Without(func(name string) bool {
		return strings.HasPrefix(name, "INPUT_") || strings.HasPrefix(name, "ACTIONS_") ||
			slices.Contains([]string{"GITHUB_OUTPUT", "GITHUB_ENV", "GITHUB_PATH", "GITHUB_STATE", "GITHUB_STEP_SUMMARY"},
				name)
	})
}

func (s *step) progress() func(experiment.Progress) {
	last, paced := time.Now(), false
	return func(p experiment.Progress) {
		switch due := time.Since(last) >= progressEvery; {
		case p.Pace != nil && (due || !paced):
			last, paced = time.Now(), true
			s.log.logf("%s", render.HeldBack(p.Ended, p.Planned, *p.Pace))
		case due:
			last = time.Now()
			s.log.logf("%d of %d trials", p.Ended, p.Planned)
		}
	}
}
