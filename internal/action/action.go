// Package action is the gate, or a study, as a step of a GitHub workflow: the runner's environment
// goes in; a log, annotations, a job summary, outputs, a comment, an artifact and an
// exit code come out.
package action

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/ruletrial/ruletrial/internal/gate"
	"github.com/ruletrial/ruletrial/internal/github"
	"github.com/ruletrial/ruletrial/internal/model/cache"
	"github.com/ruletrial/ruletrial/internal/render"
	"github.com/ruletrial/ruletrial/internal/repo"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
)

const (
	exitFailed = 1
	// ExitInterrupted is the exit code of a run that a signal stopped, as shells have it.
	ExitInterrupted = 130
)

// Run takes the environment in the form of os.Environ and returns the exit code. When
// ctx ends, it stops the trials and publishes what it has within seven seconds.
func Run(ctx context.Context, env []string, stdout, stderr io.Writer) int {
	return runWith(ctx, env, fixPatience, stdout, stderr)
}

func runWith(ctx context.Context, env []string, patience time.Duration, stdout, stderr io.Writer) int {
	flow, err := readWorkflow(env)
	if err != nil {
		fmt.Fprintln(stderr, "ruletrial:", render.Inert(withRemedy(err)))
		return exitFailed
	}
	s := &step{flow: flow, log: newConsole(env, stdout), patience: patience}
	limits, release := newDeadlines(ctx)
	defer release()

	code, err := s.run(ctx, limits)
	if err != nil {
		s.publishFailure(limits.comment, cmp.Or(stopped(ctx), err))
		code = exitFailed
	}
	if ctx.Err() != nil && !s.settled {
		return ExitInterrupted
	}
	return code
}

// step is one run of the Action.
type step struct {
	flow   workflow
	log    *console
	in     *inputs
	client *github.Client
	// pull is the pull request that the run is for, as it was when the run began, or nil. A study has none.
	pull *github.PullRequest
	// tested is the new side, once it has been read.
	tested *repo.Tree
	// planned is the gate's job, which a fix takes up, and patience the time that it gets for that.
	planned  gate.Job
	patience time.Duration
	// settled says that the verdict was published with the job still running. A signal can then stop only a fix.
	settled bool
	// overtaken says that the pull request has been left to a later run.
	overtaken bool
}

// run returns an error only if it has no verdict to publish.
func (s *step) run(ctx context.Context, limits deadlines) (exitCode int, err error) {
	if err := s.connect(ctx); err != nil {
		return 0, err
	}
	if s.flow.eventName == onMergeGroup && !s.in.isStudy() && !s.in.evaluateMergeQueue {
		s.publishQueuePass()
		return 0, nil
	}
	prepare := s.prepare
	if s.in.isStudy() {
		prepare = s.prepareStudy
	}
	job, ask, err := prepare(ctx)
	if err != nil {
		return 0, err
	}
	s.complete(ctx, &job)
	files, err := s.openReportDir("")
	if err != nil {
		return 0, err
	}
	defer s.handOver(files)
	paid := &replies{step: s}
	job.Cache = sync.OnceValues(func() (*cache.Store, error) { return paid.open(ctx) })
	job.Checkpoint = files.Checkpoint
	rep, err := ask(ctx, job)

	// What was paid for is saved whatever came of it, while the rest is published.
	var saving sync.WaitGroup
	defer paid.discard()
	defer saving.Wait()
	saving.Go(func() { paid.save(limits.comment) })
	if err != nil {
		return 0, err
	}
	if s.in.isStudy() {
		s.publishStudy(limits, rep, files)
		return derive.ExitCode(rep), nil
	}
	shown := s.publish(limits, rep.(*report.Gate), files)
	s.settled = s.in.suggest && ctx.Err() == nil
	saving.Wait()
	if s.suggest(ctx, limits, job, shown) {
		paid.save(limits.comment)
	}
	return derive.ExitCode(rep), nil
}

// connect goes as far as it can past a bad input, so that an earlier comment can be corrected.
func (s *step) connect(ctx context.Context) error {
	var badInput, err error
	s.in, badInput = readInputs(s.log.runner.GetInput)
	badInput = cmp.Or(badInput, s.clearReportDir(""))
	if s.in.suggest {
		_ = s.clearReportDir(fixPart) // Only a fix fails for that, when it opens the folder.
	}
	if s.client, err = s.flow.client(s.in.token); err != nil {
		return cmp.Or(badInput, err)
	}
	if s.in.isStudy() {
		return cmp.Or(badInput, s.checkCacheDir())
	}
	s.pull = s.flow.pull()
	if number := int(s.in.pullRequest); number != 0 && (s.pull == nil || s.pull.Number != number) {
		s.pull, err = s.client.SettledPullRequest(ctx, number)
	}
	return cmp.Or(badInput, s.checkCacheDir(), err)
}

func (s *step) thread(pull int) *thread {
	return newThread(s.client, pull, s.flow.env.Get("GITHUB_JOB"), s.in.leg())
}
