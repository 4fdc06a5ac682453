package trial

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/model/cache"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/testkit/fakemodel"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

// The tests that speak of time run on synctest's simulated clock.

type intercept = func(context.Context, fakemodel.Call) *adapters.Error

func runner(t *testing.T, s Settings, store *cache.Store, f intercept) (*Runner, *fakemodel.Model) {
	model := &fakemodel.Model{Intercept: f}
	s.Timeout = time.Minute
	return NewRunner(t.Context(), s, Models{model.Opened(), model.Opened()}, store), model
}

func specs(n int) (all []Spec) {
	for i := range n {
		c := suite.Case{ID: fmt.Sprint(i), Input: fmt.Sprint("fragile ", i), Criteria: "Is right."}
		all = append(all, Spec{Case: c, Instructions: report.Sides[string]{Old: "old", New: "HARM"}, Number: 1})
	}
	return all
}

func runAll(r *Runner, specs []Spec) []report.Trial {
	trials := make([]report.Trial, len(specs))
	r.RunAll(specs, func(i int, t report.Trial) { trials[i] = t })
	return trials
}

func TestOrdersFollowTheSeedAndTheJudgeSeesBoth(t *testing.T) {
	orders := func(seed int64, concurrency int) (all []string) {
		var started []string
		r, _ := runner(t, Settings{Seed: seed, Concurrency: concurrency}, nil, func(_ context.Context, c fakemodel.Call) *adapters.Error {
			if concurrency == 1 && !c.Judging {
				started = append(started, map[string]string{"old": "old", "HARM": "new"}[c.Instruction])
			}
			return nil
		})
		for i, trial := range runAll(r, specs(40)) {
			first, second := trial.Judgments[0].PresentationOrder, trial.Judgments[1].PresentationOrder
			if trial.Better != verdict.Old || first[0] != second[1] || first[1] != second[0] {
				t.Fatalf("%+v", trial)
			}
			if concurrency == 1 && started[2*i] != string(trial.GenerationOrder[0]) {
				t.Errorf("trial %d began with %s and says %v", i, started[2*i], trial.GenerationOrder)
			}
			all = append(all, fmt.Sprint(trial.GenerationOrder[0], first[0]))
		}
		return all
	}
	one := orders(7, 1)
	if !slices.Equal(one, orders(7, 16)) || slices.Equal(one, orders(8, 1)) {
		t.Error("orders do not depend on the seed alone")
	}
	if kinds := slices.Compact(slices.Sorted(slices.Values(one))); len(kinds) != 4 {
		t.Errorf("only these orders occur: %v", kinds)
	}
}

func TestChecksAndTheJudge(t *testing.T) {
	notBad := suite.Checks{NotContains: []string{"bad"}}
	notGreat := suite.Checks{NotContains: []string{"great"}}
	for _, tc := range []struct {
		policy   verdict.Policy
		old, new string
		criteria string
		checks   suite.Checks
		want     verdict.Outcome
		calls    int
	}{
		{verdict.Confirm, "", "HARM", "c", notBad, verdict.Old, 2},
		{verdict.Confirm, "HARM", "", "c", notBad, verdict.New, 2},
		{verdict.Confirm, "", "HELP", "", suite.Checks{Contains: []string{"fine", "fi", "great"}}, verdict.Old, 2},
		{verdict.Confirm, "", "HELP", "c", notBad, verdict.New, 4},
		{verdict.Strict, "", "HELP", "c", notGreat, verdict.Old, 4},
		{verdict.Strict, "HELP", "", "c", notGreat, verdict.Old, 4},
		{verdict.Strict, "", "HELP", "", notBad, verdict.Tie, 2},
		{verdict.Strict, "HARM", "", "", notBad, verdict.New, 2},
	} {
		r, model := runner(t, Settings{Policy: tc.policy}, nil, nil)
		spec := Spec{Case: suite.Case{Input: "fragile", Criteria: tc.criteria, Checks: tc.checks}, Instructions: report.Sides[string]{Old: tc.old, New: tc.new}}
		if got := runAll(r, []Spec{spec})[0]; got.Better != tc.want || model.Calls() != tc.calls {
			t.Errorf("%+v: got %s in %d calls", tc, got.Better, model.Calls())
		}
	}
}

func TestEachFaultGetsItsRetries(t *testing.T) {
	for _, tc := range []struct {
		fault           adapters.Fault
		strict, confirm int
	}{
		{adapters.Failed, 1, 1}, {adapters.Invalid, 1, 3}, {adapters.Declined, 1, 3}, {adapters.TimedOut, 1, 3},
		{adapters.Transient, 5, 5}, {adapters.Throttled, 9, 9},
	} {
		for policy, want := range map[verdict.Policy]int{verdict.Strict: tc.strict, verdict.Confirm: tc.confirm} {
			synctest.Test(t, func(t *testing.T) {
				r, model := runner(t, Settings{Policy: policy}, nil, func(_ context.Context, c fakemodel.Call) *adapters.Error {
					if c.Instruction == "HARM" {
						return &adapters.Error{Code: "broken", Fault: tc.fault, RetryAfter: time.Second}
					}
					return nil
				})
				got := runAll(r, specs(1))[0]
				if model.Calls() != 1+want || got.Error != "broken" || got.Stage != report.GenerateNew || got.Better != "" || got.Answers[report.Old] == "" {
					t.Errorf("fault %d under %s: %d calls, %+v", tc.fault, policy, model.Calls(), got)
				}
				if tc.fault == adapters.Invalid && len(got.Reasked) != want-1 {
					t.Errorf("under %s these were recorded: %v", policy, got.Reasked)
				}
			})
		}
	}
}

func TestThePoolStaysFullAndShrinksWhileThrottled(t *testing.T) {
	for _, capacity := range []int{16, 3} {
		synctest.Test(t, func(t *testing.T) {
			var mu sync.Mutex
			var inFlight int
			var quietUntil time.Time
			r, _ := runner(t, Settings{}, nil, func(context.Context, fakemodel.Call) *adapters.Error {
				mu.Lock()
				defer mu.Unlock()
				if wait := time.Until(quietUntil); wait > 0 && wait < time.Second {
					t.Errorf("a call came %v before the time that the provider asked for", wait)
				}
				if inFlight >= capacity {
					quietUntil = time.Now().Add(time.Second)
					return &adapters.Error{Fault: adapters.Throttled, RetryAfter: time.Second}
				}
				inFlight++
				mu.Unlock()
				time.Sleep(time.Second)
				mu.Lock()
				inFlight--
				return nil
			})
			start := time.Now()
			failed := slices.ContainsFunc(runAll(r, specs(100)), func(t report.Trial) bool { return t.Status != report.Evaluated })
			took, u := time.Since(start), r.Usage()
			if failed || u.Calls != 400 || u.Throttled > 100 || capacity == 16 && (u.Throttled > 0 || took > 26*time.Second) {
				t.Errorf("capacity %d: failed %v, %v, %+v", capacity, failed, took, u)
			}
		})
	}
}

func TestARunStopsWhenNoCallCanSucceed(t *testing.T) {
	for name, tc := range map[string]struct {
		fault     adapters.Error
		mostCalls int
	}{
		"a bad key":             {adapters.Error{Fault: adapters.Fatal}, 16},
		"an outage":             {adapters.Error{Fault: adapters.Transient}, 350},
		"a provider that hangs": {adapters.Error{Fault: adapters.TimedOut}, 200},
		"endless throttling":    {adapters.Error{Fault: adapters.Throttled}, 40},
		"an hour's wait":        {adapters.Error{Fault: adapters.Throttled, RetryAfter: time.Hour}, 16},
	} {
		synctest.Test(t, func(t *testing.T) {
			tc.fault.Code = "the_cause"
			r, model := runner(t, Settings{Policy: verdict.Confirm}, nil, func(context.Context, fakemodel.Call) *adapters.Error { return &tc.fault })
			start := time.Now()
			runAll(r, specs(500))
			if stop := r.Stopped(); stop == nil || !strings.Contains(stop.Message, "the_cause") || model.Calls() > tc.mostCalls || time.Since(start) > 2*time.Minute {
				t.Errorf("%s: %+v after %d calls and %v", name, stop, model.Calls(), time.Since(start))
			}
		})
	}
}

func TestTheBudgetIsHardAndCountsRetries(t *testing.T) {
	r, model := runner(t, Settings{Policy: verdict.Confirm, MaxCalls: 50}, nil, func(_ context.Context, c fakemodel.Call) *adapters.Error {
		if c.N%3 == 0 {
			return &adapters.Error{Fault: adapters.Invalid}
		}
		return nil
	})
	trials := runAll(r, specs(40))
	if model.Calls() != 50 || !slices.ContainsFunc(trials, func(t report.Trial) bool { return t.Error == report.BudgetExhausted }) {
		t.Errorf("%d calls, last trial %+v", model.Calls(), trials[39])
	}
}

func TestTheCacheKeyCoversWhatShapesAReply(t *testing.T) {
	for name, tc := range map[string]struct {
		change func(*Runner, *Spec)
		calls  int
	}{
		"nothing":         {func(*Runner, *Spec) {}, 0},
		"the case's id":   {func(_ *Runner, s *Spec) { s.Case.ID = "renamed" }, 0},
		"the seed":        {func(r *Runner, _ *Spec) { r.Seed = 99 }, 0},
		"the criteria":    {func(_ *Runner, s *Spec) { s.Case.Criteria += "!" }, 2},
		"the judge":       {func(r *Runner, _ *Spec) { r.Judge.Identity += "!" }, 2},
		"the new text":    {func(_ *Runner, s *Spec) { s.Instructions.New += "!" }, 3},
		"the side":        {func(_ *Runner, s *Spec) { s.Instructions.New = s.Instructions.Old }, 3},
		"the context":     {func(_ *Runner, s *Spec) { s.Case.Context += "!" }, 4},
		"the number":      {func(_ *Runner, s *Spec) { s.Number++ }, 4},
		"the series":      {func(_ *Runner, s *Spec) { s.Series += "!" }, 4},
		"the generator":   {func(r *Runner, _ *Spec) { r.Generator.Identity += "!" }, 4},
		"to be a command": {func(r *Runner, _ *Spec) { r.Generator.External = true }, 4},
	} {
		store, err := cache.Open(t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		r, model := runner(t, Settings{}, store, nil)
		all := specs(1)
		runAll(r, all)
		tc.change(r, &all[0])
		if runAll(r, all); model.Calls()-4 != tc.calls {
			t.Errorf("changing %s cost %d calls, want %d", name, model.Calls()-4, tc.calls)
		}
	}
}

func TestAFailureIsNotCachedAndTokensArePaidOnce(t *testing.T) {
	store, err := cache.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	r, model := runner(t, Settings{Concurrency: 1}, store, func(_ context.Context, c fakemodel.Call) *adapters.Error {
		if c.N == 3 {
			return &adapters.Error{Code: "once"}
		}
		return nil
	})
	if got := runAll(r, specs(1))[0]; got.Stage != report.FirstJudge || len(got.Judgments) != 1 {
		t.Fatalf("%+v", got)
	}
	want := report.Usage{Calls: 5, CacheHits: 3, Answers: adapters.Usage{InputTokens: 20, CachedTokens: 8, OutputTokens: 4}, Judge: adapters.Usage{InputTokens: 14, OutputTokens: 2}}
	if got := runAll(r, specs(1))[0]; got.Better != verdict.Old || model.Calls() != 5 || r.Usage() != want {
		t.Errorf("%s after %d calls, %+v", got.Better, model.Calls(), r.Usage())
	}
}

func TestCheckpointsTakeAFixedShareOfARun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, _ := runner(t, Settings{}, nil, func(context.Context, fakemodel.Call) *adapters.Error {
			time.Sleep(time.Second)
			return nil
		})
		var saving time.Duration
		finish := r.Checkpoint(func() error {
			cost := time.Duration(r.trialsEnded()) * time.Millisecond
			saving += cost
			time.Sleep(cost)
			return nil
		})
		start := time.Now()
		runAll(r, specs(2000))
		if err := finish(); err != nil || saving == 0 || saving > time.Since(start)/15 {
			t.Errorf("saving took %v of %v: %v", saving, time.Since(start), err)
		}
	})
}
