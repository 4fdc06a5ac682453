package derive

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

// differences collects one line for each stored value that the evidence does not give.
type differences []string

func expect[T comparable](d *differences, where, field string, stored, derived T) {
	if stored != derived {
		d.add(where,
			fmt.Sprintf("%s is stored as %s, and the evidence gives %s", field, asStored(stored), asStored(derived)))
	}
}

// asStored spells a value as the report does. These types cannot fail to encode.
func asStored[T comparable](value T) []byte {
	text, _ := json.Marshal(value)
	return text
}

func (d *differences) add(where, problem string) { *d = append(*d, where+problem) }

// Verify returns the verdict that a report's evidence gives, and what differs from the stored
// values. No stored conclusion is used on the way. It leaves the derived values in the report.
func Verify(f report.File) (verdict.Verdict, []string) {
	var d differences
	if f.Gate != nil {
		d.gate(f.Gate)
		return f.Gate.Verdict, d
	}
	d.comparison("", f.Comparison)
	return f.Comparison.Summary.Verdict, d
}

func (d *differences) gate(g *report.Gate) {
	stored := *g
	stored.Targets = slices.Clone(g.Targets)
	tried := slices.DeleteFunc(slices.Clone(g.Targets), func(t report.Target) bool {
		return t.Comparison == nil || len(t.Drafted) > 0
	})
	for _, t := range g.Targets {
		if t.Comparison != nil {
			d.comparison(t.Path+": ", t.Comparison)
		}
	}
	for _, t := range tried {
		expect(d, t.Path+": ", "digest", t.Digest, report.Digest(t.Path, t.Comparison.Instructions, t.Comparison.Views))
		expect(d, t.Path+": ", "size", t.Size,
			report.Sides[int]{Old: len(t.Comparison.Instructions.Old), New: len(t.Comparison.Instructions.New)})
		if !slices.EqualFunc(t.CaseIDs, t.Comparison.Suite, func(id string, c suite.Case) bool { return id == c.ID }) {
			d.add(t.Path+": ", "case_ids are not the ids of its suite")
		}
		if rule := t.Comparison.Config.Rule; rule.Policy == config.Confirm {
			expect(d, t.Path+": ", "config.targets", rule.Targets, len(tried))
		}
	}
	g.DryRun = g.DryRun && len(tried) == 0
	expect(d, "", "dry_run", stored.DryRun, g.DryRun)
	Gate(g)
	for i, t := range stored.Targets {
		expect(d, t.Path+": ", "verdict", t.Verdict, g.Targets[i].Verdict)
	}
	expect(d, "", "verdict", stored.Verdict, g.Verdict)
	expect(d, "", "passed", stored.Passed, g.Passed)
}

func (d *differences) comparison(where string, c *report.Comparison) {
	expect(d, where, "instruction_hashes", c.Hashes, report.Hashes(c.Instructions))
	for _, name := range slices.Sorted(maps.Keys(c.Views)) {
		expect(d, where, "instruction_hashes of view "+name, c.Views[name].Hashes,
			report.Hashes(c.Views[name].Instructions))
	}
	expect(d, where, "suite_sha256", c.SuiteSHA256, suite.Digest(c.Suite))
	for i, rc := range c.Cases {
		expect(d, where, fmt.Sprintf("the id of case %d", i+1), rc.ID, c.Suite[i].ID)
		for n := range rc.Trials {
			at := fmt.Sprintf("%scase %s, trial %d: ", where, rc.ID, n+1)
			expect(d, at, "its number", rc.Trials[n].Number, n+1)
			d.trial(at, &rc.Trials[n], c.Config.Policy, c.Suite[i])
		}
	}

	cases, summary := slices.Clone(c.Cases), c.Summary
	Comparison(c)
	// What volna-skillcheck counts for a case with a failed call is not part of its format.
	if c.Producer == "" && c.Summary.Verdict == verdict.Incomplete {
		expect(d, where, "summary.verdict", summary.Verdict, c.Summary.Verdict)
		return
	}
	for i, stored := range cases {
		at, derived := fmt.Sprintf("%scase %s: ", where, stored.ID), c.Cases[i]
		expect(d, at, "status", stored.Status, derived.Status)
		expect(d, at, "better", stored.Better, derived.Better)
		expect(d, at, "standing", stored.Standing, derived.Standing)
		expect(d, at, "reruns", stored.Reruns, derived.Reruns)
		// The first release counted such a case as an error alone.
		if c.Config.Version == 0 && derived.LostBeforeFailing() {
			summary.Old++
		}
	}
	expect(d, where, "summary", summary, c.Summary)
}

func (d *differences) trial(where string, t *report.Trial, policy config.Policy, c suite.Case) {
	if t.Status != report.Evaluated {
		return
	}
	stored := *t
	t.Checks = map[report.Side][]suite.CheckResult{}
	for _, side := range []report.Side{report.Old, report.New} {
		if t.Answers[side] == "" {
			d.add(where, "the "+string(side)+" answer is missing")
			t.Status = report.Failed
		}
		t.Checks[side] = c.Checks.Run(t.Answers[side])
		// volna-skillcheck lists its two kinds of check in the suite's order.
		for _, checks := range [][]suite.CheckResult{stored.Checks[side], t.Checks[side]} {
			slices.SortStableFunc(checks, func(a, b suite.CheckResult) int { return cmp.Compare(a.Kind, b.Kind) })
		}
		expect(d, where, "the number of checks of the "+string(side)+" answer",
			len(stored.Checks[side]), len(t.Checks[side]))
		for i := range min(len(stored.Checks[side]), len(t.Checks[side])) {
			expect(d, where, fmt.Sprintf("check %d of the %s answer", i+1, side), stored.Checks[side][i], t.Checks[side][i])
		}
	}
	if t.Better, t.JudgeSkipped = WithoutJudge(*t, policy, c); t.JudgeSkipped != "" {
		expect(d, where, "the number of judgments", len(t.Judgments), 0)
		t.Judgments = nil
	} else if d.judgments(where, t.Judgments) {
		t.Better = WithJudge(*t)
	} else {
		t.Status = report.Failed
	}
	expect(d, where, "judge_skipped", stored.JudgeSkipped, t.JudgeSkipped)
	expect(d, where, "better", stored.Better, t.Better)
}

// judgments derives the side that each one chose, and reports whether they are a valid pair.
func (d *differences) judgments(where string, judgments []report.Judgment) bool {
	if len(judgments) != 2 || Outcome(judgments[0]) == "" || Outcome(judgments[1]) == "" ||
		slices.Equal(judgments[0].PresentationOrder, judgments[1].PresentationOrder) {
		d.add(where, "it does not have one valid judgment in each order")
		return false
	}
	for i, j := range judgments {
		expect(d, where, fmt.Sprintf("better of judgment %d", i+1), j.Better, Outcome(j))
		judgments[i].Better = Outcome(j)
	}
	return true
}
