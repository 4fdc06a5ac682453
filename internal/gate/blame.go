package gate

import (
	"fmt"
	"slices"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/experiment"
	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/verdict"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
)

// blame looks for the hunks behind a target's confirmed regression.
func (r *run) blame(i int, c *report.Comparison) {
	t := r.Plan.Targets[i]
	wholeFile := t.Status == instructions.Added && t.Text.Old.Content == "" || t.Status == instructions.Removed
	if c.Config.Policy != config.Confirm || c.Summary.Verdict != verdict.Regression || wholeFile ||
		t.Status == instructions.Unchanged || r.NoBlame {
		return
	}
	view, regressed := worstCases(c)
	sides := t.Text
	if view != "" {
		sides = t.Views[view]
	}
	search := blame{
		old:  experiment.Arm{Name: "old", Text: sides.Old, Model: r.executor.Models.Generator, Site: t.Site},
		diff: instructions.NewDiff(sides.Old, sides.New), regressed: regressed, broad: derive.Decide(c).Broad,
	}
	if mapped := r.report.Targets[i].Coverage; mapped != nil {
		search.mapped = mapped.Hunks
	}
	found := experiment.New(r.executor, search).Run()
	r.update(i, func(target *report.Target) {
		target.BlameSearch = &report.BlameSearch{Hunks: len(search.diff.Hunks), Probes: found.probes}
		for _, h := range found.hunks {
			if hunk := search.diff.Hunks[h]; hunk.Path != "" {
				target.Blame = append(target.Blame, hunk)
			}
		}
	})
}

// blame is the strategy that tries the old text against the old text with some hunks applied.
type blame struct {
	old       experiment.Arm
	diff      instructions.Diff
	regressed []suspect
	broad     bool
	mapped    []report.MappedHunk
}

// suspect is a regressed case, with what its trials showed.
type suspect struct {
	suite.Case
	record report.Case
	watch  verdict.Watch
}

// clues gathers what is known of the cases under search.
func (p *replay) clues() (c verdict.Clues) {
	tied := map[instructions.Hunk]bool{}
	for _, s := range p.cases {
		for _, t := range s.record.Trials {
			if t.Status == report.Evaluated {
				c.Trials.Add(t.Better)
			}
		}
		for _, h := range p.mapped {
			tied[h.Hunk] = tied[h.Hunk] || slices.Contains(h.Cases, s.ID)
		}
	}
	for i, h := range p.diff.Hunks {
		if tied[h] {
			c.Likely = append(c.Likely, i)
		}
	}
	return c
}

// replay is the search, run from its start on the evidence so far. Where that ends, it wants a wave.
type replay struct {
	blame
	trials []experiment.Trial
	used   int
	cases  []suspect
	// seen holds the earlier trials of each case and set of hunks, to tell copies.
	seen map[string][]verdict.Trial

	probes []report.BlameProbe
	hunks  []int
	wanted []experiment.Request
}

func (b blame) Next(e experiment.Evidence) []experiment.Request { return b.Conclude(e).wanted }

func (b blame) Conclude(e experiment.Evidence) *replay {
	p := &replay{blame: b, trials: e.Trials, seen: map[string][]verdict.Trial{}, probes: []report.BlameProbe{}}
	p.hunks = p.search()
	return p
}

// search takes the worst cases one by one, since each may have its own hunk to blame.
// Harm that is spread thin shows only over all its cases, so that is tried first.
func (p *replay) search() (found []int) {
	const mostCases = 3
	if p.cases = p.regressed; p.broad && len(p.regressed) > 1 {
		found = verdict.Isolate(len(p.diff.Hunks), p.clues(), p.probe)
	}
	if found != nil {
		return found
	}
	for i := range min(len(p.regressed), mostCases) {
		p.cases = p.regressed[i : i+1]
		if explained := len(found) == len(p.diff.Hunks) || found != nil && verdict.Harms(found, p.probe); explained {
			continue
		}
		more := verdict.Isolate(len(p.diff.Hunks), p.clues(), p.probe)
		if more == nil {
			break
		}
		found = slices.Compact(slices.Sorted(slices.Values(append(found, more...))))
	}
	return found
}

// worstCases returns the view of the case that lost most, and the regressed cases that
// share it, worst first.
func worstCases(c *report.Comparison) (view string, cases []suspect) {
	regressed := c.Regressed()
	margin := func(i int) int { return c.Cases[i].Reruns.Losses - c.Cases[i].Reruns.Wins }
	slices.SortStableFunc(regressed, func(a, b int) int { return margin(b) - margin(a) })
	for _, i := range regressed {
		if view = c.Cases[regressed[0]].View; c.Cases[i].View == view {
			s := suspect{Case: c.Suite[i], record: c.Cases[i]}
			for _, t := range s.record.Trials {
				s.watch.Add(derive.Evidence(t))
			}
			cases = append(cases, s)
		}
	}
	return view, cases
}

// probe reads the next trials, which take the cases in turn.
func (p *replay) probe(hunks []int, trials int) (tally verdict.Tally, ok bool) {
	if p.wanted != nil {
		return tally, false
	}
	if p.used+trials > len(p.trials) {
		arm := experiment.Arm{Name: "new", Text: p.diff.Apply(hunks), Model: p.old.Model, Site: p.old.Site}
		for n := p.used; n < p.used+trials; n++ {
			// The old text answers afresh: its answers in the verdict's trials were picked for winning.
			s := &p.cases[n%len(p.cases)]
			p.wanted = append(p.wanted, experiment.Request{
				Case: &s.Case, Old: &p.old, New: &arm, Number: n + 1, Series: "blame",
				Thorough: derive.NeedsThoroughness(s.record), Index: n % len(p.cases),
			})
		}
		return tally, false
	}
	for _, t := range p.trials[p.used : p.used+trials] {
		if t.Status != report.Evaluated {
			continue
		}
		key, evidence := fmt.Sprint(hunks, t.Request.Case.ID), derive.Evidence(t.Trial)
		if !evidence.IsCopy(p.seen[key]) {
			tally.Add(p.cases[t.Request.Index].watch.Read(evidence))
		}
		p.seen[key], ok = append(p.seen[key], evidence), true
	}
	p.used, p.probes = p.used+trials, append(p.probes, report.BlameProbe{Hunks: hunks, Tally: tally})
	return tally, ok
}
