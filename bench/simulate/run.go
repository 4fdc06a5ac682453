package main

import (
	"math/rand/v2"
	"slices"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

// The effects of edits.
var (
	broken      = effect{-4, 0.05}
	halfBroken  = effect{-1.5, 0.5}
	weakened    = effect{-1, 0.7}
	littleWorse = effect{-1, 0.8}
	better      = effect{2.5, 1}
)

// edit gives its effect on case i of n.
type edit func(i, n int) effect

func harmless(int, int) effect { return effect{} }
func allWorse(int, int) effect { return littleWorse }

// first is an edit that affects the first case alone.
func first(e effect) edit {
	return func(i, _ int) effect {
		if i == 0 {
			return e
		}
		return effect{}
	}
}

func halfBetter(i, n int) effect {
	if i < n/2 {
		return better
	}
	return effect{}
}

// coverage gives the trials that a map's focus gets case i of n.
type coverage func(i, n int) int

func inFocus(named bool) int {
	if named {
		return verdict.FocusTrials
	}
	return 0
}

// The right map names the first case and two more, and the wrong one the last three. A hostile one puts
// as much of the stake as it can on one case, or names every case to get the most trials.
func rightMap(i, _ int) int  { return inFocus(i < 3) }
func wrongMap(i, n int) int  { return inFocus(i >= n-3 && i > 0) }
func noMap(_, n int) int     { return verdict.SpreadTrials(n) }
func namesOne(i, _ int) int  { return inFocus(i == 0) }
func namesAll(int, int) int  { return inFocus(true) }
func namesNone(int, int) int { return inFocus(false) }

// scenario is a pull request, to be tried many times.
type scenario struct {
	model
	edit
	coverage
	policy         config.Policy
	cases, targets int
}

// rates are shares of runs, and means of what a run spends.
type rates struct{ blocked, improved, trialsPerCase, calls float64 }

// rule has the gate's default settings.
func (s scenario) rule() verdict.Rule {
	return verdict.Rule{
		Version: verdict.LatestVersion, Policy: s.policy, Repeats: 1, MinWins: 5,
		Alpha: 0.05, Targets: s.targets, VoteTrials: 2,
	}
}

// gate runs one target to its verdict.
func (s scenario) gate(rng *rand.Rand) (d verdict.Decision, cases []verdict.Case, calls int) {
	rule := s.rule()
	cases = make([]verdict.Case, s.cases)
	samplers := make([]func() (verdict.Trial, int), s.cases)
	for i := range cases {
		// With checks, every case counts as added: only those can block by failing on both sides.
		cases[i] = verdict.Case{Added: s.checkPasses > 0, FocusTrials: s.coverage(i, s.cases)}
		samplers[i] = s.sampler(rng, s.edit(i, s.cases), rule.Graded())
	}
	calls = 1 // the map's
	d = settle(rule, cases, func(i int) verdict.Trial {
		t, n := samplers[i]()
		calls += n
		return t
	})
	return d, cases, calls
}

// settle gives the cases the trials that a rule asks for.
func settle(rule verdict.Rule, cases []verdict.Case, try func(i int) verdict.Trial) (d verdict.Decision) {
	for d = rule.Decide(cases); len(d.Next) > 0; d = rule.Decide(cases) {
		for _, req := range d.Next {
			for range req.Trials {
				t := try(req.Case)
				t.Extra = d.Extra
				cases[req.Case].Trials = append(cases[req.Case].Trials, t)
			}
		}
	}
	return d
}

func (s scenario) measure(rng *rand.Rand, runs int) (r rates) {
	share, failing := 1/float64(runs), verdict.Named(config.New().FailOn)
	for range runs {
		var blocked, improved bool
		var all []verdict.Case
		for range s.targets {
			d, cases, calls := s.gate(rng)
			blocked = blocked || slices.Contains(failing, d.Verdict)
			improved = improved || d.Verdict == verdict.CandidateImprovement
			r.trialsPerCase += share * float64(d.Total.Total()) / float64(s.cases*s.targets)
			r.calls, all = r.calls+share*float64(calls), append(all, cases...)
		}
		if _, pooled := s.rule().PooledVote(all); improved || pooled {
			r.improved += share
		}
		if blocked {
			r.blocked += share
		}
	}
	return r
}

// stated is the mean chance that harmless runs give for catching the first case, had it begun to fail half the time.
func (s scenario) stated(rng *rand.Rand, runs int) (mean float64) {
	s.edit = harmless
	for range runs {
		_, cases, _ := s.gate(rng)
		own, others := s.rule().Sensitivity(cases)
		if cases[0].FocusTrials == 0 {
			own = others
		}
		mean += own.Chance / float64(runs)
	}
	return mean
}
