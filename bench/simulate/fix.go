package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/verdict"
	"github.com/ruletrial/ruletrial/internal/verdict/fix"
)

const repairCases = 20

// repair is a search for a patch, to be run many times. Only the first case feels any of it.
type repair struct {
	world
	// hunks is how many a blocked change has, or 0 for a case that was chosen. One of them has the effect harm.
	hunks int
	harm  effect
	// blamed is how many adjacent ones blame has named, with the harmful one among them.
	blamed int
	// proposals is how many a model writes. The last has the effect best, and the others leave the harm as it is.
	proposals int
	best      effect
	// unscreened lets every candidate through to a proof, which is the worst for the bound.
	unscreened bool
}

// simulatedPatch is a candidate, with the truth about it.
type simulatedPatch struct {
	effect
	hunks    []int
	proposed bool
	screened []bool
}

// repairing is one run's fix.ChangeLab.
type repairing struct {
	repair
	rng     *rand.Rand
	harmful int
	patches []*simulatedPatch
	offered *simulatedPatch
	calls   int
}

func (r *repairing) Suspects() (s fix.Suspects) {
	for i := range r.hunks {
		if s.All = append(s.All, i); r.blamed > 0 && i/r.blamed == r.harmful/r.blamed {
			s.Blamed = append(s.Blamed, i)
		}
	}
	if r.blamed == 1 {
		s.Certain = s.Blamed
	}
	return s
}

func (r *repairing) add(p simulatedPatch) fix.Candidate {
	if r.hunks > 0 && !slices.Contains(p.hunks, r.harmful) {
		p.effect = r.harm
	}
	r.patches = append(r.patches, &p)
	return fix.Candidate(len(r.patches) - 1)
}

func (r *repairing) Revert(hunks []int) fix.Candidate {
	same := func(p *simulatedPatch) bool { return !p.proposed && slices.Equal(p.hunks, hunks) }
	if i := slices.IndexFunc(r.patches, same); i >= 0 {
		return fix.Candidate(i)
	}
	return r.add(simulatedPatch{hunks: hunks})
}

func (r *repairing) Propose(hunks []int) (all []fix.Candidate, more bool) {
	for i := range r.proposals {
		p := simulatedPatch{effect: r.harm, hunks: hunks, proposed: true}
		if i == r.proposals-1 {
			p.effect = r.best
		}
		all = append(all, r.add(p))
	}
	r.calls++
	return all, false
}

func (r *repairing) Affords(int) bool { return true }

// between returns a source of trials of two texts, each given by its effect.
func (r *repairing) between(old, new effect) func() verdict.Trial {
	m := model{world: r.world}
	if m.passes > 0 {
		m.passes, new.passes = cmp.Or(old.passes, m.passes), cmp.Or(new.passes, m.passes)
	}
	new.shift -= old.shift
	next := m.sampler(r.rng, new, true)
	return func() verdict.Trial {
		t, calls := next()
		r.calls += calls
		return t
	}
}

// good is whether the new answer passes, or where there are no grades, wins.
func (r *repairing) good(t verdict.Trial) bool {
	return t.Outcome == verdict.New || r.passes > 0 && t.Outcome == verdict.Tie && !t.NeitherPasses
}

func (r *repairing) Screen(c fix.Candidate, trials int) []int {
	p, good := r.patches[c], 0
	for next := r.between(r.harm, p.effect); len(p.screened) < trials; {
		p.screened = append(p.screened, r.unscreened || r.good(next()))
	}
	for _, is := range p.screened[:trials] {
		if is {
			good++
		}
	}
	return []int{good}
}

// decide runs a rule on some cases, of which the first is between two texts and has so many trials at least.
func (r *repairing) decide(rule verdict.Rule, n, focus int, old, new effect) (verdict.Decision, []verdict.Trial) {
	cases, first, other := make([]verdict.Case, n), r.between(old, new), r.between(effect{}, effect{})
	for i := range cases {
		cases[i].FocusTrials = rightMap(i, n)
	}
	cases[0].FocusTrials = focus
	d := settle(rule, cases, func(i int) verdict.Trial {
		if i == 0 {
			return first()
		}
		return other()
	})
	return d, cases[0].Trials
}

// Prove has the steps of derive.ProofOutcome.
func (r *repairing) Prove(c fix.Candidate) fix.Outcome {
	p, rule, base := r.patches[c], scenario{policy: config.Confirm, targets: 1}.rule(), effect{}
	d, _ := r.decide(fix.RecoveryRule(rule.Alpha), 1, fix.ProofTrials, p.effect, r.harm)
	if d.Verdict != verdict.Regression {
		return fix.Unconfirmed
	}
	if r.hunks == 0 {
		base = r.harm
	}
	d, trials := r.decide(rule, repairCases, fix.ProofTrials, base, p.effect)
	if d.Verdict == verdict.Regression || slices.ContainsFunc(d.Cases, fix.InDoubt) {
		return fix.Blocked
	}
	if r.hunks == 0 {
		good := slices.DeleteFunc(slices.Clone(trials), func(t verdict.Trial) bool { return !r.good(t) })
		if !fix.Passes(len(good), len(trials)) {
			return fix.StillFails
		}
	} else if d, _ = r.decide(rule, repairCases, verdict.FocusTrials, base, p.effect); d.Verdict == verdict.Regression {
		return fix.Blocked
	}
	r.offered = p
	return fix.Proved
}

// repairRates are the shares of runs that offer any patch, the best proposal, the revert of the harmful hunk
// alone, and a patch that does not help; and the mean calls.
type repairRates struct{ offered, best, narrowest, useless, calls float64 }

func (c repair) measure(rng *rand.Rand, runs int) (rates repairRates) {
	share := 1 / float64(runs)
	for range runs {
		r := &repairing{repair: c, rng: rng, harmful: rng.IntN(max(c.hunks, 1))}
		if c.hunks == 0 {
			fix.Mend(r)
		} else {
			fix.Unblock(r)
		}
		if rates.calls += share * float64(r.calls); r.offered == nil {
			continue
		}
		switch rates.offered += share; {
		case r.offered.effect == c.harm:
			rates.useless += share
		case r.offered.proposed:
			rates.best += share
		case len(r.offered.hunks) == 1:
			rates.narrowest += share
		}
	}
	return rates
}

// falseFixes holds to the bound the searches in which no candidate changes anything.
func (s *simulation) falseFixes(runs int, in ...world) {
	s.header(fmt.Sprintf("A fix is claimed where nothing helps, %d runs a figure", runs),
		"World", "Search", "1 candidate", "3", "10", "30")
	for _, w := range in {
		for _, search := range []struct {
			name string
			repair
		}{
			{"a block by chance", repair{hunks: 3, blamed: 1}},
			{"and the screening lets all through", repair{hunks: 3, blamed: 1, unscreened: true}},
			{"a case that passes 70% of the time", repair{harm: weakened, best: weakened}},
			{"and the screening lets all through", repair{harm: weakened, best: weakened, unscreened: true}},
		} {
			cells := []string{w.name, search.name}
			for _, search.proposals = range []int{1, 3, 10, 30} {
				search.world = w
				cell := fmt.Sprint(search)
				claimed := search.measure(s.rng("fix", cell), runs).offered
				s.require(claimed <= 0.05, "a false fix", cell, percent(claimed))
				cells = append(cells, percent(claimed))
			}
			s.row(cells...)
		}
	}
}

// coin is a world in which chance decides half of the trials.
func coin() world { return world{name: "coin", passes: 0.5} }

// fixes says how often a patch that helps is found. The steady world has a requirement.
func (s *simulation) fixes(runs int, in ...world) {
	s.header(fmt.Sprintf("Searches in which a patch helps, %d runs a row", runs), "World", "Search",
		"A patch is offered", "The best proposal", "The revert of that rule alone", "One that does not help", "Mean calls")
	for _, w := range in {
		for _, search := range []struct {
			name string
			repair
		}{
			{"one of 3 hunks breaks a case, and the last of 3 rewrites mends it", repair{hunks: 3, blamed: 1, harm: broken}},
			{"and none does", repair{hunks: 3, blamed: 1, harm: broken, best: broken}},
			{"and one half mends it", repair{hunks: 3, blamed: 1, harm: broken, best: halfBroken}},
			{"one of 8 adjacent rules breaks it, and no rewrite helps",
				repair{hunks: 8, blamed: 8, harm: broken, best: broken}},
			{"one of 30 hunks, and no blame", repair{hunks: 30, harm: broken, best: broken}},
			{"one of 3 hunks makes it fall to 50%", repair{hunks: 3, blamed: 1, harm: halfBroken, best: halfBroken}},
			{"one of 8 adjacent rules does", repair{hunks: 8, blamed: 8, harm: halfBroken, best: halfBroken}},
			{"a chosen case fails, and the last of 3 edits mends it", repair{harm: broken}},
			{"and one half mends it", repair{harm: broken, best: halfBroken}},
			{"it passes half the time, and one mends it", repair{harm: halfBroken}},
		} {
			search.world, search.proposals = w, 3
			r := search.measure(s.rng("fix", fmt.Sprint(search)), runs)
			s.row(w.name, search.name, percent(r.offered), percent(r.best), percent(r.narrowest), percent(r.useless),
				fmt.Sprintf("%.0f", r.calls))
			s.require(r.useless <= 0.05, "a patch that does not help", w.name, search.name, percent(r.useless))
			if w == steady() && search.harm == broken && (search.hunks > 0 || search.best == effect{}) {
				s.require(r.offered >= 0.9, "a fix", search.name, percent(r.offered))
			}
		}
	}
}
