package trial

import (
	"encoding/json"
	"fmt"
	"sync"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/model/cache"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
)

// Spec is one trial to run.
type Spec struct {
	Case         suite.Case
	Instructions report.Sides[string]
	// Number counts the case's trials from 1.
	Number int
	// Series tells apart trials that would otherwise share a cache key and must be
	// independent: two cases with the same input, or the trials of blame.
	Series string
}

// CallsFor is the most calls that one trial of a case makes when none fails.
func CallsFor(c suite.Case) int {
	if c.Criteria == "" {
		return 2
	}
	return 4
}

func (s Spec) sample() string { return fmt.Sprintf("%s/%d", s.Series, s.Number) }

// begin returns a trial that has not made a call yet, and the order in which the judge
// first sees its answers. Orders are hashed from the seed, so timing cannot touch them.
func (r *Runner) begin(s Spec) (report.Trial, []report.Side) {
	coins := cache.NewKey(fmt.Sprint(r.Seed), s.Case.ID, s.sample())
	order := func(coin byte) []report.Side {
		if coin%2 == 0 {
			return []report.Side{report.Old, report.New}
		}
		return []report.Side{report.New, report.Old}
	}
	return newTrial(s, order(coins[0])), order(coins[1])
}

func newTrial(s Spec, order []report.Side) report.Trial {
	return report.Trial{
		Number: s.Number, Status: report.Running, GenerationOrder: order,
		Answers: map[report.Side]string{}, GenerationMetadata: map[report.Side]json.RawMessage{},
		Checks: map[report.Side][]suite.CheckResult{}, Judgments: []report.Judgment{},
	}
}

func (r *Runner) run(s Spec, order, shown []report.Side) report.Trial {
	t := newTrial(s, order)
	if r.generate(&t, s); t.Status == report.Failed {
		return t
	}
	if t.Better, t.JudgeSkipped = t.WithoutJudge(r.Policy, s.Case); t.JudgeSkipped == "" {
		if r.judge(&t, s, shown); t.Status == report.Failed {
			return t
		}
		t.Better = t.WithJudge()
	}
	t.Status = report.Evaluated
	return t
}

func (r *Runner) generate(t *report.Trial, s Spec) {
	var calls [2]call
	for i, side := range t.GenerationOrder {
		req := adapters.GenerateRequest{Instruction: s.Instructions.Of(side), Input: s.Case.Input, Context: s.Case.Context}
		calls[i] = r.generation(req, string(side)+"/"+s.sample())
	}
	for i, res := range r.both(calls) {
		side, stage := t.GenerationOrder[i], report.GenerateOld
		if side == report.New {
			stage = report.GenerateNew
		}
		if note(t, stage, res, res.declined()) {
			t.Answers[side], t.GenerationMetadata[side] = res.Text, res.metadata()
			t.Checks[side] = s.Case.Checks.Run(res.Text)
		}
	}
}

func (r *Runner) judge(t *report.Trial, s Spec, shown []report.Side) {
	orders := [2][]report.Side{shown, {shown[1], shown[0]}}
	var calls [2]call
	for i, order := range orders {
		calls[i] = r.judgment(adapters.JudgeRequest{
			Input: s.Case.Input, Context: s.Case.Context, Criteria: s.Case.Criteria, A: t.Answers[order[0]], B: t.Answers[order[1]],
		}, s.sample())
	}
	for i, res := range r.both(calls) {
		if note(t, [...]report.Stage{report.FirstJudge, report.SecondJudge}[i], res, false) {
			j := report.Judgment{PresentationOrder: orders[i], Winner: res.Winner, Reason: res.Text, Metadata: res.metadata()}
			j.Better = j.Outcome()
			t.Judgments = append(t.Judgments, j)
		}
	}
}

// both makes two calls side by side, the second once the first has its place in the pool.
func (r *Runner) both(calls [2]call) (results [2]result) {
	placed := make(chan struct{})
	calls[0].placed = sync.OnceFunc(func() { close(placed) })
	var wg sync.WaitGroup
	wg.Go(func() {
		<-placed
		results[1] = r.do(calls[1])
	})
	results[0] = r.do(calls[0])
	calls[0].placed()
	wg.Wait()
	return results
}

// note records how a call went, and reports whether it succeeded. Of two failures the
// trial keeps the graver.
func note(t *report.Trial, stage report.Stage, res result, declined bool) bool {
	for _, fault := range res.reasked {
		t.Reasked = append(t.Reasked, report.Reask{Stage: stage, Error: fault.Code, Declined: fault.Fault == adapters.Declined})
	}
	if res.err == nil {
		return true
	}
	failed := *t
	failed.Status, failed.Stage, failed.Declined = report.Failed, stage, declined
	failed.Error, failed.Message, failed.Hint = res.err.Code, res.err.Message, res.err.Remedy
	if t.Status != report.Failed || failed.Evidence().Failure > t.Evidence().Failure {
		*t = failed
	}
	return false
}
