package main

import (
	"math/rand/v2"
	"slices"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

// The effects of edits on an answer's quality, in standard deviations.
const (
	broken      = -4
	littleWorse = -1
	better      = 2.5
)

// edit gives its effect on case i of n.
type edit func(i, n int) float64

func harmless(int, int) float64 { return 0 }
func allWorse(int, int) float64 { return littleWorse }

func oneBroken(i, _ int) float64 {
	if i == 0 {
		return broken
	}
	return 0
}

func halfBetter(i, n int) float64 {
	if i < n/2 {
		return better
	}
	return 0
}

// scenario is a pull request, to be tried many times.
type scenario struct {
	model
	edit
	policy         config.Policy
	cases, targets int
}

// rates are shares of runs, and the mean number of trials that a case got.
type rates struct{ blocked, improved, trialsPerCase float64 }

// gate runs one target to its verdict under the gate's default settings.
func (s scenario) gate(rng *rand.Rand) (verdict.Verdict, int) {
	rule := verdict.Rule{Policy: s.policy, Repeats: 1, MinWins: 5, Alpha: 0.05, Targets: s.targets, VoteTrials: 2}
	cases := make([]verdict.Case, s.cases)
	samplers := make([]func() verdict.Trial, s.cases)
	for i := range cases {
		// With checks, every case counts as added: only those can block by failing on both sides.
		cases[i].Added = s.checkPasses > 0
		samplers[i] = s.sampler(rng, s.edit(i, s.cases))
	}
	for {
		d := rule.Decide(cases)
		if len(d.Next) == 0 {
			return d.Verdict, d.Total.Total()
		}
		for _, req := range d.Next {
			for range req.Trials {
				cases[req.Case].Trials = append(cases[req.Case].Trials, samplers[req.Case]())
			}
		}
	}
}

func (s scenario) measure(rng *rand.Rand, runs int) (r rates) {
	share := 1 / float64(runs)
	for range runs {
		var blocked, improved bool
		for range s.targets {
			v, trials := s.gate(rng)
			blocked = blocked || slices.Contains(verdict.Named(config.New().FailOn), v)
			improved = improved || v == verdict.CandidateImprovement
			r.trialsPerCase += share * float64(trials) / float64(s.cases*s.targets)
		}
		if blocked {
			r.blocked += share
		}
		if improved {
			r.improved += share
		}
	}
	return r
}

// culprits is a diff of eight hunks, some of which break a case.
type culprits struct {
	harmful int
	// together makes the harmful hunks do harm only when all of them are applied.
	together bool
}

// blameRates are shares of searches that named exactly the harmful hunks, only some of
// them, or any other; and the mean number of calls.
type blameRates struct{ all, some, wrong, calls float64 }

func (c culprits) measure(rng *rand.Rand, w world, runs int) (r blameRates) {
	const hunks, callsPerTrial = 8, 4
	share := 1 / float64(runs)
	for range runs {
		harmful := rng.Perm(hunks)[:c.harmful]
		among := func(subset []int) int {
			return len(slices.DeleteFunc(slices.Clone(subset), func(h int) bool { return !slices.Contains(harmful, h) }))
		}
		found := verdict.Isolate(hunks, func(subset []int, trials int) (t verdict.Tally, ok bool) {
			effect := 0.0
			if n := among(subset); n == c.harmful || n > 0 && !c.together {
				effect = broken
			}
			next := model{world: w}.sampler(rng, effect)
			for range trials {
				t.Add(next().Outcome)
			}
			r.calls += share * float64(trials*callsPerTrial)
			return t, true
		})
		switch {
		case among(found) < len(found):
			r.wrong += share
		case len(found) == c.harmful:
			r.all += share
		case len(found) > 0:
			r.some += share
		}
	}
	return r
}
