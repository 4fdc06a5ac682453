package experiment

import (
	"maps"
	"slices"
	"time"

	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/verdict"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
	"github.com/ruletrial/ruletrial/internal/version"
)

// comparisons is the strategy that tries each target's old text against its new one, as a rule asks.
type comparisons struct {
	all []comparison
	// places has, for each request's Index, the comparison and the case.
	places [][2]int
}

type comparison struct {
	// blank is the record before any trial.
	blank report.Comparison
	// requests has each case's trial, but for its number.
	requests []Request
}

// Comparisons prepares the comparison of each target's texts on its cases.
func (e *Executor) Comparisons(rule verdict.Rule, targets ...plan.Target) *Experiment[[]*report.Comparison] {
	return e.FreshComparisons("", rule, targets...)
}

// FreshComparisons is Comparisons on answers that no comparison of another series has seen. It proves
// a change that earlier trials had a part in choosing.
func (e *Executor) FreshComparisons(
	series string, rule verdict.Rule, targets ...plan.Target,
) *Experiment[[]*report.Comparison] {
	var s comparisons
	for k, t := range targets {
		c := e.comparison(t, rule)
		for i := range c.requests {
			c.requests[i].Index, s.places = len(s.places), append(s.places, [2]int{k, i})
			if series != "" {
				c.requests[i].Series = series + "/" + c.requests[i].Series
			}
		}
		s.all = append(s.all, c)
	}
	return New(e, s)
}

func (e *Executor) comparison(t plan.Target, rule verdict.Rule) comparison {
	generator, judge := e.Models.Generator, e.Models.Judge
	c := comparison{blank: report.Comparison{
		SchemaVersion: report.ComparisonSchema, Producer: version.String(), Compatible: report.CompatibleVersion,
		CreatedAt: time.Now().UTC().Truncate(time.Second), Seed: e.Settings.Seed,
		Config: report.Config{
			Rule: rule, Timeout: e.Settings.Timeout.Seconds(),
			Models:        report.Models{Model: generator.Name, JudgeModel: judge.Name},
			Baseline:      report.BaselineOf(e.Settings),
			AdapterSHA256: generator.CommandSHA256, JudgeAdapterSHA256: judge.CommandSHA256,
		},
		View: report.ViewOf(t.Text), Views: report.ViewsOf(t),
	}}
	c.requests = e.Alone(t)
	oldArms := map[string]*Arm{}
	for i, tc := range t.Cases {
		if oldArms[tc.View] == nil {
			oldArms[tc.View] = &Arm{"old", t.TextOf(tc).Old, e.Models.OldSide(), t.Site}
		}
		c.requests[i].Old = oldArms[tc.View]
		c.blank.Suite = append(c.blank.Suite, tc.Case)
		c.blank.Cases = append(c.blank.Cases,
			report.Case{ID: tc.ID, Added: tc.Added, View: tc.View, FocusTrials: tc.FocusTrials, Trials: []report.Trial{}})
	}
	c.blank.SuiteSHA256 = suite.Digest(c.blank.Suite)
	return c
}

func (s comparisons) records(e Evidence) []*report.Comparison {
	records := make([]*report.Comparison, len(s.all))
	for k, c := range s.all {
		c.blank.Status, c.blank.Cases = e.Status, slices.Clone(c.blank.Cases)
		records[k] = &c.blank
	}
	for _, t := range e.Trials {
		at := s.places[t.Request.Index]
		rc := &records[at[0]].Cases[at[1]]
		rc.Trials = append(rc.Trials, t.Trial)
	}
	return records
}

// Next holds back votes until no target has a question of harm open, and extra trials until every
// target has its verdict, so that each gets only the calls that are left.
func (s comparisons) Next(e Evidence) []Request {
	waves := map[int][]Request{}
	for k, r := range s.records(e) {
		d := derive.Decide(r)
		for _, more := range d.Next {
			req, rc := s.all[k].requests[more.Case], r.Cases[more.Case]
			req.Extra, req.Thorough = d.Extra, r.Config.Graded() && derive.NeedsThoroughness(rc)
			// The lift is a difference of pass rates, so it needs each answer's grades.
			req.Thorough = req.Thorough || r.Config.Against == report.NoInstructions
			for i := range more.Trials {
				req.Number = len(rc.Trials) + i + 1
				waves[d.Rank()] = append(waves[d.Rank()], req)
			}
		}
	}
	if len(waves) == 0 {
		return nil
	}
	wave := waves[slices.Min(slices.Collect(maps.Keys(waves)))]
	if wave[0].Extra {
		// If the calls run out, each case has had its turn.
		slices.SortStableFunc(wave, func(a, b Request) int { return a.Number - b.Number })
	}
	return wave
}

func (s comparisons) Conclude(e Evidence) []*report.Comparison {
	records := s.records(e)
	for _, r := range records {
		// A comparison that had its verdict is whole, whatever stopped the run.
		if r.Status == report.Interrupted && derive.Decide(r).Verdict != verdict.Incomplete {
			r.Status = report.Completed
		}
	}
	derive.Comparisons(records...)
	return records
}
