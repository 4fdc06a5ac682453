package main

import (
	"math"
	"math/rand/v2"

	"github.com/ruletrial/ruletrial/internal/verdict"
)

// world is an assumed judge. An answer's quality is normal with deviation 1, shifted
// on the new side by the case's effect. The judge sees the first answer's lead, plus
// bias, plus normal noise, and calls a tie inside the band.
type world struct {
	name              string
	bias, noise, band float64
}

func worlds() []world {
	return []world{
		{"typical", 0.35, 0.35, 0.7},
		{"decisive", 0.2, 0.2, 0.2},
		{"quiet", 0.3, 0.3, 2.0},
		{"biased", 1.2, 0.5, 0.5},
	}
}

// model is a world with the oddities that the bound has to survive.
type model struct {
	world
	// checkPasses is how often a case's check passes on either side; 0 for no check.
	checkPasses float64
	// repeats makes every case give the same two answers each time.
	repeats bool
}

// alwaysFirst returns the model with a judge that picks whichever answer it sees first.
func (m model) alwaysFirst() model {
	m.bias = math.Inf(1)
	return m
}

func (w world) judge(rng *rand.Rand, lead float64, first, second verdict.Outcome) verdict.Outcome {
	switch seen := lead + w.bias + w.noise*rng.NormFloat64(); {
	case seen > w.band:
		return first
	case seen < -w.band:
		return second
	default:
		return verdict.Tie
	}
}

// sampler returns a source of trials for one case on which an edit has this effect.
func (m model) sampler(rng *rand.Rand, effect float64) func() verdict.Trial {
	answers := func() (gain float64, pair uint64) {
		return effect + rng.NormFloat64() - rng.NormFloat64(), rng.Uint64()
	}
	gain, pair := answers()
	return func() verdict.Trial {
		if !m.repeats {
			gain, pair = answers()
		}
		var t verdict.Trial
		if m.checkPasses > 0 {
			var fails [2]int
			for side := range fails {
				if rng.Float64() > m.checkPasses {
					fails[side]++
				}
			}
			t.NewFails, t.BothFail = fails[1] > 0, fails == [2]int{1, 1}
			if outcome, decided := verdict.ByChecks(fails[0], fails[1]); decided {
				t.Outcome = outcome
				return t
			}
		}
		t.Judged, t.Pair = true, pair
		t.Outcome = verdict.Agree(m.judge(rng, gain, verdict.New, verdict.Old),
			m.judge(rng, -gain, verdict.Old, verdict.New))
		return t
	}
}
