package gate

import (
	"fmt"
	"slices"

	"github.com/ruletrial/ruletrial/internal/blame"
	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/trial"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

// blame looks for the hunks behind a target's confirmed regression.
func (r *run) blame(i int) {
	t, c := r.Plan.Targets[i], r.comparisons[i].Report()
	wholeFile := t.Status == instructions.Added && t.Text.Old.Content == "" || t.Status == instructions.Removed
	if c.Config.Policy != verdict.Confirm || c.Summary.Verdict != verdict.Regression || wholeFile {
		return
	}
	view, regressed := worstCases(c)
	sides := t.Text
	if view != "" {
		sides = t.Views[view]
	}
	diff := blame.NewDiff(sides.Old, sides.New)
	p := prober{runner: r.runner, diff: diff, old: sides.Old.Content, seen: map[string][]verdict.Trial{}}
	found := p.search(regressed, c.Decide().Broad)
	r.update(i, func(target *report.Target) {
		target.BlameSearch = &report.BlameSearch{Hunks: len(diff.Hunks), Probes: append([]report.BlameProbe{}, p.log...)}
		for _, h := range found {
			if diff.Hunks[h].Path != "" {
				target.Blame = append(target.Blame, diff.Hunks[h])
			}
		}
	})
}

// search takes the worst cases one by one, since each may have its own hunk to blame.
// Harm that is spread thin shows only over all its cases, so that is tried first.
func (p *prober) search(regressed []suite.Case, broad bool) (found []int) {
	const mostCases = 3
	if p.cases = regressed; broad && len(regressed) > 1 {
		found = blame.Isolate(len(p.diff.Hunks), p.probe)
	}
	if found != nil {
		return found
	}
	for i := range min(len(regressed), mostCases) {
		p.cases = regressed[i : i+1]
		if explained := len(found) == len(p.diff.Hunks) || found != nil && blame.Harms(found, p.probe); explained {
			continue
		}
		more := blame.Isolate(len(p.diff.Hunks), p.probe)
		if more == nil {
			break
		}
		found = slices.Compact(slices.Sorted(slices.Values(append(found, more...))))
	}
	return found
}

// worstCases returns the view of the case that lost most, and the regressed cases that
// share it, worst first.
func worstCases(c *report.Comparison) (view string, cases []suite.Case) {
	regressed := c.Regressed()
	margin := func(i int) int { return c.Cases[i].Reruns.Losses - c.Cases[i].Reruns.Wins }
	slices.SortStableFunc(regressed, func(a, b int) int { return margin(b) - margin(a) })
	for _, i := range regressed {
		if view = c.Cases[regressed[0]].View; c.Cases[i].View == view {
			cases = append(cases, c.Suite[i])
		}
	}
	return view, cases
}

// prober runs the trials that a search for blame asks for, on its cases in turn.
type prober struct {
	runner *trial.Runner
	diff   blame.Diff
	old    string
	cases  []suite.Case
	trials int
	// seen holds the earlier trials of each case and set of hunks, to tell copies.
	seen map[string][]verdict.Trial
	log  []report.BlameProbe
}

func (p *prober) probe(hunks []int, trials int) (tally verdict.Tally, ok bool) {
	texts := report.Sides[string]{Old: p.old, New: p.diff.Apply(hunks)}
	specs, results := make([]trial.Spec, trials), make([]report.Trial, trials)
	for i := range specs {
		// The old text answers afresh: its answers in the verdict's trials were picked for winning.
		specs[i] = trial.Spec{Case: p.cases[p.trials%len(p.cases)], Instructions: texts, Number: p.trials + 1, Series: "blame"}
		p.trials++
	}
	p.runner.RunAll(specs, func(i int, t report.Trial) { results[i] = t })
	for i, t := range results {
		if t.Status != report.Evaluated {
			continue
		}
		key, evidence := fmt.Sprint(hunks, specs[i].Case.ID), t.Evidence()
		if !evidence.IsCopy(p.seen[key]) {
			tally.Add(evidence.Outcome)
		}
		p.seen[key], ok = append(p.seen[key], evidence), true
	}
	p.log = append(p.log, report.BlameProbe{Hunks: hunks, Tally: tally})
	return tally, ok
}
