package main

import (
	"io"
	"testing"
)

func TestAuditsMeetTheirRequirements(t *testing.T) {
	s := simulation{out: io.Discard, seed: 1, runs: 100}
	s.auditGoals()
	for _, miss := range s.misses {
		t.Error("missed:", miss)
	}
}

// Where chance decides most trials, groups often seem to matter. That must not lead to a claim.
func TestNoiseIsSeldomTakenForARule(t *testing.T) {
	s := simulation{seed: 1}
	for _, w := range []world{coin(), worlds()[1]} {
		noise := file{model: model{world: w}, rules: 12, cases: 10}
		if r := noise.measure(s.rng(w.name), 100); r.wrong > 0.05 {
			t.Errorf("%s: a wrong standing in %s of audits", w.name, percent(r.wrong))
		}
	}
}

func TestNoPatchTrimsBothOfAPair(t *testing.T) {
	f := tenth(steady(), 12).with(fiveCases).with(mapped).with(func(f *file) { f.pairs = 2 })
	if r := f.measure((&simulation{seed: 1}).rng("pairs"), 200); r.broken > 0 || r.offered < 0.9 {
		t.Errorf("a patch is offered in %s of audits, and breaks a case in %s", percent(r.offered), percent(r.broken))
	}
}
