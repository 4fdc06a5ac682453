package main

import (
	"math/rand/v2"
	"slices"

	"github.com/ruletrial/ruletrial/internal/verdict"
)

// culprits is a diff in which some hunks harm a case.
type culprits struct {
	name           string
	hunks, harmful int
	effect
	// together makes the harmful hunks do harm only when all of them are applied.
	together bool
}

// blameRates are shares of searches that named exactly the harmful hunks, only some of
// them, or any other; and the mean number of calls.
type blameRates struct{ all, some, wrong, calls float64 }

func (c culprits) measure(rng *rand.Rand, w world, runs int) (r blameRates) {
	share := 1 / float64(runs)
	for range runs {
		harmful := rng.Perm(c.hunks)[:c.harmful]
		among := func(subset []int) int {
			return len(slices.DeleteFunc(slices.Clone(subset), func(h int) bool { return !slices.Contains(harmful, h) }))
		}
		// The regression took about nine losses to confirm.
		var clues verdict.Clues
		for next := (model{world: w}).sampler(rng, c.effect, true); clues.Trials.Losses < 9; {
			t, _ := next()
			clues.Trials.Add(t.Outcome)
		}
		found := verdict.Isolate(c.hunks, clues, func(subset []int, trials int) (t verdict.Tally, ok bool) {
			var e effect
			if n := among(subset); n == c.harmful || n > 0 && !c.together {
				e = c.effect
			}
			next := model{world: w}.sampler(rng, e, true)
			for range trials {
				trial, calls := next()
				t.Add(trial.Outcome)
				r.calls += share * float64(calls)
			}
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
