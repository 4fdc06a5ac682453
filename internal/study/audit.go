package study

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/coverage"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/experiment"
	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/verdict"
	"github.com/ruletrial/ruletrial/internal/verdict/audit"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
)

// mostAttempts is how many patches are put to the gate.
const mostAttempts = 4

// Audit finds which rules the cases depend on, and a patch that trims the others.
func Audit(ctx context.Context, job experiment.Job) (report.Report, error) {
	// An audit blocks nothing, and its claims and its patch are confirmed whatever the gate's policy is.
	settings := *job.Settings
	settings.Policy, job.Settings = config.Confirm, &settings
	q := &auditing{Job: job.ForBackend(ctx), book: rulebook{texts: map[string]string{}, copies: map[string][]string{}}}
	if err := q.plan(ctx); err != nil {
		return nil, err
	}
	return conduct(ctx, q.Job, func(experiment.Job) question { return q })
}

// auditing is the question that audit asks.
type auditing struct {
	experiment.Job
	executor *experiment.Executor
	file     config.File
	book     rulebook
	// reserve is the calls that the search leaves for the gate.
	reserve int

	// mu guards the rest. Only run changes it, and it changes no element of a slice that a snapshot could share.
	mu sync.Mutex
	// record has all but the trials of the search and the comparisons of the gate that are under way.
	record   report.Audit
	subjects []subject
	search   *experiment.Experiment[[]report.AuditTrial]
	gates    []*experiment.Experiment[[]*report.Comparison]
}

// subject is what it takes to run one of the record's cases.
type subject struct {
	plan.Case
	text instructions.Text
	site plan.Site
}

// plan leaves in the job only the targets that have rules, and the cases that see some.
func (q *auditing) plan(ctx context.Context) (err error) {
	if q.file, err = plan.SettingsOf(q.Tree); err != nil {
		return err
	}
	all, err := plan.Survey(q.Tree, q.file)
	if err != nil {
		return err
	}
	owner, planned := plan.Owners(all.Targets), q.Plan.Targets
	q.Plan.Targets = nil
	for _, t := range planned {
		target, err := q.book.add(t, ownFiles(t, owner, q.Tree, q.Scope.Paths), q.Tree)
		if err != nil {
			return err
		} else if len(target.Rules) == 0 {
			continue
		}
		var cases []plan.Case
		for _, c := range t.Cases {
			if rules := seenBy(c, t.TextOf(c).New, target.Rules); rules != nil {
				cases = append(cases, c)
				q.addCase(t.Path, subject{c, t.TextOf(c).New, t.Site}, rules)
			}
		}
		if t.Cases = cases; cases == nil {
			why := cmp.Or(t.NoCases, &diag.Diagnostic{Code: plan.OnlyTriggers, Path: t.CasesPath})
			target.Reasons = []diag.Diagnostic{*why}
		}
		q.Plan.Targets, q.record.Targets = append(q.Plan.Targets, t), append(q.record.Targets, target)
	}
	if err := q.keepLoaders(ctx, all.Targets); err != nil {
		return err
	}
	q.record.RuleVersion, q.record.Alpha = audit.Version, q.Settings.Alpha
	q.estimate(ctx)
	return nil
}

func (q *auditing) addCase(target string, s subject, rules audit.Set) {
	q.subjects = append(q.subjects, s)
	q.record.Cases = append(q.record.Cases, report.AuditCase{Target: target, Spec: s.Case.Case, Rules: rules})
}

// estimate says what the audit is likely to take, and fits the search to the limit.
func (q *auditing) estimate(ctx context.Context) {
	e := &q.record.Estimate
	var searched audit.Set
	for i, c := range q.record.Cases {
		perAnswer := experiment.BudgetAlone(q.Settings, 1, plan.Target{Cases: []plan.Case{q.subjects[i].Case}}).Planned()
		calls := func(needed int) int {
			effort := audit.Estimate(len(c.Rules), needed)
			return perAnswer * (effort.Lone + 2*effort.Paired)
		}
		e.Least, e.Likely, searched = e.Least+calls(0), e.Likely+calls(1), searched.With(c.Rules...)
	}
	// The gate also tries other targets that load these files. A fault in its plan is told if it comes to a patch.
	_, gated, _ := q.planPatch(ctx, searched)
	gate := experiment.Budget(q.Settings, gated.Targets...)
	q.record.Width, q.reserve = audit.MostWidth, min(gate.Needed, q.Settings.MaxCalls/4)
	if limit := q.Settings.MaxCalls; limit > 0 && e.Likely > limit {
		// Those that are half done when the calls end should have had no more than a quarter of them.
		q.record.Width = min(max(limit*len(q.record.Cases)/(4*e.Likely), 1), audit.MostWidth)
	}
	extra := gate.Planned() * verdict.FocusTrials / q.Settings.Repeats
	e.Least, e.Likely = e.Least+max(extra, gate.Needed), e.Likely+max(extra, gate.Needed)

	once := experiment.BudgetAlone(q.Settings, 1, q.Plan.Targets...)
	rounds := float64(e.Likely) / float64(max(once.Planned(), 1))
	if e.InputTokens = int(rounds * float64(once.InputTokens)); once.CostUSD != nil {
		e.CostUSD = new(math.Round(rounds**once.CostUSD*1e4) / 1e4)
	}
}

func (q *auditing) header() report.Header {
	b := experiment.BudgetAlone(q.Settings, 1, q.Plan.Targets...)
	b.InputTokens = 0 // a forecast for the first round would be a small part of the estimate, and mislead
	return q.Header(report.AuditKind, report.AuditSchema, b)
}

func (q *auditing) prepare(e *experiment.Executor) { q.executor = e }

func (q *auditing) run() {
	q.mapRules()
	for range mostAttempts {
		x := experiment.New(q.executor, ruleSearch{q})
		q.update(func() { q.search = x })
		trials := x.Run()
		q.update(func() { q.record.Trials, q.search = slices.Concat(q.record.Trials, trials), nil })
		trim := derive.Replay(&q.record).Trim
		if len(trim) == 0 || q.executor.Stopped() != nil {
			return
		}
		// Only a patch that the gate found fault with is worth making smaller.
		if v := q.attempt(trim); v != verdict.Regression && v != verdict.Inconclusive {
			return
		}
	}
}

func (q *auditing) update(change func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	change()
}

// mapRules asks a model which cases reach which rules.
func (q *auditing) mapRules() {
	var wg sync.WaitGroup
	for k, t := range q.Plan.Targets {
		for rules := range slices.Chunk(q.record.Targets[k].Rules, coverage.RulesPerMap) {
			var numbers audit.Set
			for _, r := range rules {
				numbers = append(numbers, r.Number)
			}
			if len(t.Cases) > 0 {
				wg.Go(func() {
					mapped := coverage.MapHunks(q.executor.Client, q.executor.Models.Judge, q.book.asHunks(numbers), t.Cases)
					q.update(func() { q.takeMap(k, numbers, mapped) })
				})
			}
		}
	}
	wg.Wait()
}

func (q *auditing) takeMap(target int, rules audit.Set, mapped *report.Coverage) {
	t := &q.record.Targets[target]
	if mapped.Error != "" {
		t.Unmapped, t.MapError = t.Unmapped.With(rules...), max(t.MapError, mapped.Error)
	}
	for k, h := range mapped.Hunks {
		for i := range q.record.Cases {
			if c := &q.record.Cases[i]; c.Rules.Has(rules[k]) && slices.Contains(h.Cases, c.Spec.ID) {
				c.Mapped = c.Mapped.With(rules[k])
			}
		}
	}
}

func (q *auditing) snapshot(h report.Header) report.Study {
	q.mu.Lock()
	defer q.mu.Unlock()
	a := q.record
	a.Header, a.Cases = h, append([]report.AuditCase{}, a.Cases...)
	a.Targets, a.Trials = append([]report.AuditTarget{}, a.Targets...), append([]report.AuditTrial{}, a.Trials...)
	for i := range a.Targets {
		a.Targets[i].Rules = slices.Clone(a.Targets[i].Rules)
	}
	if q.search != nil {
		a.Trials = append(a.Trials, q.search.Conclusion()...)
	}
	a.Attempts = append([]report.TrimAttempt{}, a.Attempts...)
	for i, gate := range q.gates {
		if gate != nil {
			a.Attempts[i] = withComparisons(a.Attempts[i], gate.Conclusion())
		}
	}
	return &a
}
