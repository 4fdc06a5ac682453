package study

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"sync"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/experiment"
	"github.com/ruletrial/ruletrial/internal/gate"
	"github.com/ruletrial/ruletrial/internal/instructions/patch"
	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/study/propose"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
	"github.com/ruletrial/ruletrial/internal/verdict/fix"
)

// Fix returns the question that looks for a patch which unblocks a planned change. Its report is a *report.Fix.
// Checked, if not nil, is the gate's report on that plan. The gate is then not run again, and what it
// spent counts towards the limits. The question calls its job's Models and Cache, as any does.
func Fix(planned gate.Job, checked *report.Gate) experiment.Question {
	return func(ctx context.Context, job experiment.Job) (report.Report, error) {
		planned.Job = job
		q := newFixing(ctx, planned)
		if checked != nil {
			if q.Settings = withRest(q.Settings, checked); !q.record.Strict {
				q.record.Check = checked
			}
		}
		if q.record.Check == nil && (q.DryRun || q.Withheld != nil || !q.Plan.HasCases()) {
			q.check() // it makes no call
		}
		return q.ask(ctx)
	}
}

// FixCases looks for an edit that makes the planned cases pass. Its report is a *report.Fix.
func FixCases(ctx context.Context, job experiment.Job) (report.Report, error) {
	job.Plan, job.Scope.CasesFrom = job.Plan.Named(), config.FromHead
	file, _, err := plan.Settings(job.Tree, job.Tree, job.Scope)
	if err != nil {
		return nil, err
	}
	q := newFixing(ctx, gate.Job{Job: job, Base: job.Head, BaseTree: job.Tree, File: file})
	q.record.CaseGlobs = job.Settings.Cases
	for _, t := range q.Plan.Targets {
		for _, c := range t.Cases {
			q.record.Cases = append(q.record.Cases, report.FixCase{Target: t.Path, Spec: c.Case})
		}
	}
	return q.ask(ctx)
}

// Fixing returns the patch that a run of fix has just offered, to be written to a work tree.
func Fixing(f *report.Fix) patch.Patch {
	if f.Patch == nil {
		return nil
	}
	return f.LastProof().Patch
}

// fixing is the question that fix asks, and the lab of its search.
type fixing struct {
	experiment.Job
	// change is the gate's job on the text with no patch. For chosen cases its base is that text too.
	change   gate.Job
	ctx      context.Context
	executor *experiment.Executor
	// nonce keeps the replies of every earlier run out of this one's proofs.
	nonce string
	// err is what kept a revision from being read or planned.
	err error

	goals      []goal
	hunks      []hunk
	candidates []*candidate
	// everyTarget is all that the revision has, changed or not.
	everyTarget []plan.Target
	// unpatched has the digest of each target of the change.
	unpatched map[string]bool
	rejected  []propose.Rejection
	rounds    int

	// mu guards the record. Only run changes it, and no element of a slice that a snapshot could share.
	mu     sync.Mutex
	record report.Fix
}

// goal is a case that a patch has to mend, or must not break.
type goal struct {
	plan.Case
	target plan.Target
	// failure is a trial whose new answer shows what is wrong.
	failure report.Trial
	// shown goals are given to the proposer, and screened ones choose among candidates.
	shown, screened bool
	// late marks one that only a proof found broken.
	late bool
}

func newFixing(ctx context.Context, change gate.Job) *fixing {
	// One lost trial shows no harm, and one won trial no cure, so a fix goes by confirm whatever the gate's policy is.
	settings := *change.Settings
	strict := settings.Policy != config.Confirm
	settings.Policy, change.Settings, change.Draft = config.Confirm, &settings, false
	change.Job = change.ForBackend(ctx)
	q := &fixing{Job: change.Job, change: change, ctx: ctx, nonce: rand.Text()}
	q.change.Checkpoint = nil
	q.record = report.Fix{RuleVersion: fix.Version, Alpha: settings.Alpha, Strict: strict}
	return q
}

func (q *fixing) ask(ctx context.Context) (report.Report, error) {
	r, err := conduct(ctx, q.Job, func(experiment.Job) question { return q })
	return r, cmp.Or(err, q.err)
}

func (q *fixing) forCases() bool { return q.record.CaseGlobs != nil }

func (q *fixing) header() report.Header {
	b := experiment.Budget(q.Settings, q.Plan.Targets...)
	if q.forCases() {
		b = experiment.BudgetAlone(q.Settings, fix.FirstLook, q.Plan.Targets...)
	}
	return q.Header(report.FixKind, report.FixSchema, b)
}

func (q *fixing) prepare(e *experiment.Executor) { q.executor, q.change.Executor = e, e }

func (q *fixing) run() {
	if q.forCases() {
		q.lookAtCases()
	} else if q.record.Check == nil {
		q.check()
	}
	if derive.Standstill(&q.record) != "" || q.executor.Stopped() != nil {
		return
	}
	survey, err := plan.Survey(q.Tree, q.change.File)
	switch q.everyTarget, q.err = survey.Targets, err; {
	case err != nil:
	case q.forCases():
		if q.canProveCases() {
			fix.Mend(q)
		}
	default:
		if q.err = q.takeUpChange(); q.err == nil {
			fix.Unblock(q)
		}
	}
}

func (q *fixing) check() {
	checked := q.runGate(q.change)
	q.update(func(f *report.Fix) { f.Check = checked })
}

// runGate runs a gate as a part of this run, which accounts for its calls.
func (q *fixing) runGate(job gate.Job) *report.Gate {
	g, _ := gate.Run(q.ctx, job) // it opens nothing and saves nothing, so it cannot fail
	g.Usage = report.Header{}.Usage
	return g
}

// lookAtCases has the chosen cases answered, and makes goals of those that fail. Every second one is held out.
func (q *fixing) lookAtCases() {
	const mostShown = 6
	s := rounds{repeats: fix.FirstLook}
	for _, t := range q.Plan.Targets {
		for _, r := range q.executor.Alone(t) {
			r.Index, r.Thorough = len(s.requests), true
			s.requests = append(s.requests, r)
		}
	}
	trials, cases, shown := experiment.New(q.executor, s).Run(), slices.Clone(q.record.Cases), map[string]bool{}
	at := 0
	for _, t := range q.Plan.Targets {
		failing := 0
		for _, c := range t.Cases {
			before := &report.CaseScore{ID: c.ID, View: c.View, Evidence: append([]report.Trial{}, trials[at]...)}
			derive.Score(before, c.Case)
			if cases[at].Before = before; !cases[at].PassesAlready() && len(before.Evidence) > 0 {
				bad := slices.IndexFunc(before.Evidence, func(t report.Trial) bool {
					return derive.Result(t, c.Case) == report.Fail
				})
				q.goals = append(q.goals, goal{Case: c, target: t, failure: before.Evidence[max(bad, 0)]})
				shown[c.Input] = shown[c.Input] || failing%2 == 0 && failing/2 < mostShown
				failing++
			}
			at++
		}
	}
	// Cases that share an input cannot be held out from each other.
	for i, g := range q.goals {
		q.goals[i].shown, q.goals[i].screened = shown[g.Input], shown[g.Input]
	}
	for i, c := range cases {
		cases[i].HeldOut = !shown[c.Spec.Input]
	}
	q.update(func(f *report.Fix) { f.Cases = cases })
}

func (q *fixing) update(change func(*report.Fix)) {
	q.mu.Lock()
	defer q.mu.Unlock()
	change(&q.record)
}

// setback notes the first of its kind. One that is an error keeps the search from being called complete.
func (q *fixing) setback(d diag.Diagnostic) {
	q.update(func(f *report.Fix) {
		alike := func(n diag.Diagnostic) bool { return n.Code == d.Code && n.Level == d.Level }
		if !slices.ContainsFunc(f.Setbacks, alike) {
			f.Setbacks = append(slices.Clip(f.Setbacks), d)
		}
	})
}

func (q *fixing) snapshot(h report.Header) report.Study {
	q.mu.Lock()
	defer q.mu.Unlock()
	f := q.record
	f.Header, f.Cases = h, append([]report.FixCase{}, f.Cases...)
	f.Candidates, f.Proofs = append([]report.FixCandidate{}, f.Candidates...), append([]report.FixProof{}, f.Proofs...)
	for i, c := range f.Cases {
		if c.Before != nil {
			f.Cases[i].Before = new(*c.Before)
		}
	}
	return &f
}
