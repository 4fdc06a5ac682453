package main

import (
	"io"
	"math"
	"testing"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

func TestTheRequirementsAreMet(t *testing.T) {
	s := simulation{out: io.Discard, seed: 1, runs: 1000}
	s.power(steadyGoals(), steady())
	s.honesty(steady())
	s.power(typicalGoals(), worlds()[0])
	s.runs = 100
	s.blame()
	for _, miss := range s.misses {
		t.Error("missed:", miss)
	}
}

// The runs of all worlds and sizes are pooled, since a few runs of one cell would say little.
func TestHarmlessEditsStayWithinTheBound(t *testing.T) {
	s := simulation{seed: 1}
	pooled, cells := map[string]rates{}, map[string]float64{}
	for _, w := range worlds() {
		for _, c := range conditions() {
			for _, size := range sizes()[:4] {
				pull := scenario{c.model(w), harmless, c.coverage, config.Confirm, size[0], size[1]}
				r := pull.measure(s.rng(w.name, c.name), 40)
				sum := pooled[c.name]
				pooled[c.name] = rates{blocked: sum.blocked + r.blocked, improved: sum.improved + r.improved}
				cells[c.name]++
			}
		}
	}
	for name, sum := range pooled {
		if blocked, improved := sum.blocked/cells[name], sum.improved/cells[name]; blocked > 0.05 || improved > 0.05 {
			t.Errorf("%s: %s blocked, %s called an improvement", name, percent(blocked), percent(improved))
		}
	}
}

func TestWorldsAreAsDocumented(t *testing.T) {
	want := map[string]map[verdict.Outcome]float64{
		"typical":  {verdict.Old: 0.23, verdict.Tie: 0.19, verdict.Unstable: 0.34},
		"decisive": {verdict.Old: 0.39, verdict.Tie: 0.03, verdict.Unstable: 0.20},
		"quiet":    {verdict.Old: 0.05, verdict.Tie: 0.76, verdict.Unstable: 0.13},
		"biased":   {verdict.Old: 0.13, verdict.Tie: 0, verdict.Unstable: 0.74},
		"steady":   {verdict.Old: 0.05, verdict.Tie: 0.9, verdict.Unstable: 0},
	}
	s := simulation{seed: 1}
	for _, w := range worlds() {
		const trials = 50000
		next, got := model{world: w}.sampler(s.rng(w.name), effect{}, false), map[verdict.Outcome]float64{}
		for range trials {
			trial, _ := next()
			got[trial.Outcome] += 1.0 / trials
		}
		for outcome, share := range want[w.name] {
			if math.Abs(got[outcome]-share) > 0.015 {
				t.Errorf("%s: %s in %s of trials, want %s", w.name, outcome, percent(got[outcome]), percent(share))
			}
		}
	}
}
