// Package compare tries two texts on one suite: texts, cases and a rule go in, trials
// are run for as long as the rule asks for them, and a comparison comes out.
package compare

import (
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/trial"
	"github.com/ruletrial/ruletrial/internal/verdict"
	"github.com/ruletrial/ruletrial/internal/version"
)

// Input is what to compare.
type Input struct {
	Instructions report.Sides[string]
	// Views are the texts that some cases get in place of Instructions.
	Views map[string]report.Sides[string]
	Cases []Case
	Rule  verdict.Rule
}

// Case is a case as it will run.
type Case struct {
	suite.Case
	Added bool
	View  string
}

// Comparison is a comparison under way.
type Comparison struct {
	runner *trial.Runner
	// specs has each case's trial, but for its number.
	specs []trial.Spec

	mu       sync.Mutex
	evidence report.Comparison
}

// New prepares a comparison. It makes no call.
func New(runner *trial.Runner, in Input) *Comparison {
	c := &Comparison{runner: runner, evidence: report.Comparison{
		SchemaVersion: report.ComparisonSchema, Producer: version.String(), Compatible: report.CompatibleVersion,
		CreatedAt: time.Now().UTC().Truncate(time.Second), Status: report.Running, Seed: runner.Seed,
		Config: report.Config{
			Rule: in.Rule, Timeout: runner.Timeout.Seconds(), Models: runner.Names(),
			AdapterSHA256: runner.Generator.CommandSHA256, JudgeAdapterSHA256: runner.Judge.CommandSHA256,
		},
		Instructions: in.Instructions, InstructionHashes: report.Hashes(in.Instructions), Views: map[string]report.View{},
	}}
	for name, texts := range in.Views {
		c.evidence.Views[name] = report.View{Instructions: texts, Hashes: report.Hashes(texts)}
	}
	twins := map[[3]string]int{}
	for _, ic := range in.Cases {
		request := [3]string{ic.View, ic.Input, ic.Context}
		twins[request]++
		spec := trial.Spec{Case: ic.Case, Instructions: in.Instructions, Series: strconv.Itoa(twins[request])}
		if ic.View != "" {
			spec.Instructions = in.Views[ic.View]
		}
		c.specs = append(c.specs, spec)
		c.evidence.Suite = append(c.evidence.Suite, ic.Case)
		c.evidence.Cases = append(c.evidence.Cases, report.Case{ID: ic.ID, Added: ic.Added, View: ic.View, Trials: []report.Trial{}})
	}
	c.evidence.SuiteSHA256 = suite.Digest(c.evidence.Suite)
	return c
}

// Run runs waves of trials until the rule wants no more or the runner stops. The rule
// is asked only between waves, so what it asks for does not depend on timing.
func (c *Comparison) Run() {
	for {
		d := c.evidence.Decide()
		switch {
		case d.Verdict == verdict.Incomplete && c.runner.Stopped() != nil:
			c.end(report.Interrupted)
			return
		case len(d.Next) == 0:
			c.end(report.Completed)
			return
		}
		c.wave(d.Next)
	}
}

func (c *Comparison) wave(requests []verdict.Request) {
	var specs []trial.Spec
	var cases []*report.Case
	for _, req := range requests {
		for i := range req.Trials {
			spec := c.specs[req.Case]
			spec.Number = len(c.evidence.Cases[req.Case].Trials) + i + 1
			specs, cases = append(specs, spec), append(cases, &c.evidence.Cases[req.Case])
		}
	}
	c.runner.RunAll(specs, func(i int, t report.Trial) {
		c.mu.Lock()
		defer c.mu.Unlock()
		if t.Status == report.Running {
			cases[i].Trials = append(cases[i].Trials, t)
		} else {
			cases[i].Trials[t.Number-1] = t
		}
	})
}

func (c *Comparison) end(status report.Status) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.evidence.Status = status
}

// Report returns the evidence so far, settled. It may be called while Run runs.
func (c *Comparison) Report() *report.Comparison {
	c.mu.Lock()
	snapshot := c.evidence
	snapshot.Cases = slices.Clone(snapshot.Cases)
	for i := range snapshot.Cases {
		snapshot.Cases[i].Trials = slices.Clone(snapshot.Cases[i].Trials)
	}
	c.mu.Unlock()
	snapshot.Settle()
	return &snapshot
}
