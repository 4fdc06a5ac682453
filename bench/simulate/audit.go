package main

import (
	"math/rand/v2"
	"slices"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/verdict"
	"github.com/ruletrial/ruletrial/internal/verdict/audit"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
)

// file is instructions to audit. Each rule that matters does so for one case, which is drawn at random.
type file struct {
	model
	rules, cases int
	// needed rules break a case when they go, and harmful ones while they stay. Of a pair, either is enough.
	needed, harmful, pairs int
	// breaks is what that does to the case.
	breaks effect
	// checked cases need no judge.
	checked bool
	// mapped gives a map that names each rule's case, if it has one, and ties every rule to a case at random.
	mapped bool
	// maxCalls is 0 for no limit.
	maxCalls int
}

// draw is one such file, and the calls that its audit has made.
type draw struct {
	file
	rng *rand.Rand
	// needs and suffers list for each case the groups of which it needs a rule, and the rules that harm it.
	needs   [][]audit.Set
	suffers []audit.Set
	plan    audit.Plan
	all     audit.Set
	calls   int
}

func (f file) draw(rng *rand.Rand) *draw {
	d := &draw{file: f, rng: rng, needs: make([][]audit.Set, f.cases), suffers: make([]audit.Set, f.cases)}
	for rule := range f.rules {
		d.all = append(d.all, rule+1)
	}
	d.plan = audit.Plan{Alpha: 0.05, Width: audit.MostWidth, Cases: make([]audit.Case, f.cases)}
	tie := func(i int, rules ...int) {
		if f.mapped {
			d.plan.Cases[i].Mapped = d.plan.Cases[i].Mapped.With(rules...)
		}
	}
	order := rng.Perm(f.rules)
	take := func() (rule int) { rule, order = order[0]+1, order[1:]; return rule }
	for k := range f.needed + f.pairs + f.harmful {
		i, rules := rng.IntN(f.cases), audit.Set{take()}
		if k >= f.needed && k < f.needed+f.pairs {
			rules = rules.With(take())
		}
		if tie(i, rules...); k < f.needed+f.pairs {
			d.needs[i] = append(d.needs[i], rules)
		} else {
			d.suffers[i] = d.suffers[i].With(rules...)
		}
	}
	for _, rule := range d.all {
		tie(rng.IntN(f.cases), rule)
	}
	for i := range d.plan.Cases {
		if d.plan.Cases[i].Rules = d.all; f.checked {
			d.plan.Cases[i].Checks = 1
		}
	}
	return d
}

// faults counts what is wrong with a case when some rules are removed.
func (d *draw) faults(i int, removed audit.Set) int {
	n := len(d.suffers[i].Without(removed))
	for _, group := range d.needs[i] {
		if removed.Holds(group) {
			n++
		}
	}
	return n
}

// trial runs one. In a world of grades any fault breaks the case, and in one of preference faults add up.
func (d *draw) trial(p audit.Probe) (r audit.Result) {
	old, new := d.faults(p.Case, p.Against), d.faults(p.Case, p.Removed)
	passes := func(faults int) float64 {
		if faults > 0 {
			return d.breaks.passes
		}
		return d.passes
	}
	m, calls := d.model, 2
	switch {
	case p.Paired && m.passes > 0:
		m.passes = passes(old)
		r.Trial, calls = m.sampler(d.rng, effect{passes: passes(new)}, true)()
	case p.Paired:
		r.Trial, calls = m.sampler(d.rng, effect{shift: d.breaks.shift * float64(new-old)}, true)()
	case m.passes == 0:
		r.Ungraded = true
	default:
		r.Fails = m.answers(d.rng, effect{passes: passes(new)}).newFails
		r.Passes = (1<<max(m.criteria, 1) - 1) &^ r.Fails
	}
	if d.checked {
		if r.Judged, calls = false, 1; p.Paired {
			calls = 2
		}
	}
	if d.maxCalls > 0 && d.calls+calls > d.maxCalls {
		return audit.Result{Trial: verdict.Trial{Failure: verdict.OutOfCalls}}
	}
	d.calls += calls
	return r
}

// gate reports whether the text without some rules passes. No smaller patch follows one that does not.
func (d *draw) gate(trim audit.Set) bool {
	rule := scenario{policy: config.Confirm, targets: 1}.rule()
	rule.VoteTrials = rule.Repeats
	cases := make([]verdict.Case, d.cases)
	for i, c := range d.plan.Cases {
		if cases[i].FocusTrials = inFocus(len(c.Mapped.Within(trim)) > 0); !d.mapped {
			cases[i].FocusTrials = verdict.SpreadTrials(d.cases)
		}
	}
	return derive.PassesGate(settle(rule, cases, func(i int) verdict.Trial {
		return d.trial(audit.Probe{Case: i, Removed: trim, Paired: true}).Trial
	}).Verdict)
}

// auditRates are shares of the needed rules, of the harmful ones and of audits, and the calls of an audit.
type auditRates struct {
	needed, harmful float64
	// wrong audits call some rule needed or harmful that is not, and broken ones offer a patch that breaks a case.
	wrong, offered, broken float64
	// search is the mean calls before the patch is tried, calls the mean of all, and mostCalls their highest.
	search, calls float64
	mostCalls     int
}

func (f file) measure(rng *rand.Rand, runs int) (r auditRates) {
	share := 1 / float64(runs)
	for range runs {
		d := f.draw(rng)
		// The search leaves the gate two rounds of four calls a case.
		d.maxCalls = max(f.maxCalls-8*f.cases, 0)
		found := d.plan.Search(func(wave []audit.Probe) (results []audit.Result) {
			for _, p := range wave {
				results = append(results, d.trial(p))
			}
			return results
		})
		d.maxCalls = f.maxCalls
		wrong := false
		for _, rule := range d.all {
			needed := slices.ContainsFunc(slices.Concat(d.needs...), audit.Set{rule}.Holds)
			harmful := slices.Contains(slices.Concat(d.suffers...), rule)
			switch standing := found.Assess(rule).Standing; {
			case standing == audit.Needed && needed:
				r.needed += share / float64(f.needed)
			case standing == audit.Harmful && harmful:
				r.harmful += share / float64(f.harmful)
			case standing == audit.Needed || standing == audit.Harmful:
				wrong = true
			}
		}
		if r.search += share * float64(d.calls); wrong {
			r.wrong += share
		}
		if trim := found.Trim(d.all); len(trim) > 0 && d.gate(trim) {
			if r.offered += share; slices.ContainsFunc(slices.Concat(d.needs...), trim.Holds) {
				r.broken += share
			}
		}
		r.calls, r.mostCalls = r.calls+share*float64(d.calls), max(r.mostCalls, d.calls)
	}
	return r
}
