package fix

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

// erratic is a lab in which everything is chance, and in which each failed proof changes the suspects.
type erratic struct {
	*rand.Rand
	numbers  map[string]Candidate
	hunks    []int
	outcomes []Outcome
}

func (l *erratic) number(name string) Candidate {
	if _, known := l.numbers[name]; !known {
		l.numbers[name] = Candidate(len(l.numbers))
	}
	return l.numbers[name]
}

func (l *erratic) Propose([]int) (all []Candidate, more bool) {
	for range l.IntN(30) {
		all = append(all, l.number(fmt.Sprint(len(l.numbers))))
	}
	return all, true
}

func (l *erratic) Screen(c Candidate, trials int) []int {
	return []int{trials * min((int(c)+len(l.outcomes))%3, 1)}
}

func (l *erratic) Prove(Candidate) Outcome {
	l.hunks = append(l.hunks, len(l.hunks))[:len(l.hunks)+l.IntN(2)]
	l.outcomes = append(l.outcomes, []Outcome{Unconfirmed, Unconfirmed, Blocked, Blocked, StillFails, Proved}[l.IntN(6)])
	return l.outcomes[len(l.outcomes)-1]
}

func (l *erratic) Affords(int) bool { return l.IntN(9) > 0 }

func (l *erratic) Suspects() Suspects { return Suspects{All: l.hunks, Blamed: l.hunks[:2]} }

func (l *erratic) Revert(hunks []int) Candidate { return l.number(fmt.Sprint(hunks)) }

// The bound on false fixes rests on the number of proofs.
func TestASearchEndsWithItsFirstProvedPatchOrItsLastProof(t *testing.T) {
	for seed := range uint64(2000) {
		l := &erratic{Rand: rand.New(rand.NewPCG(seed, 0)), numbers: map[string]Candidate{}, hunks: []int{0, 1, 2, 3}}
		if seed%2 == 0 {
			Mend(l)
		} else if Unblock(l); len(l.outcomes) == 0 {
			t.Fatalf("seed %d: not even a revert was tried", seed)
		}
		for i, outcome := range l.outcomes {
			if i >= MostProofs || outcome == Proved && i < len(l.outcomes)-1 {
				t.Fatalf("seed %d: the proofs ended %v", seed, l.outcomes)
			}
		}
	}
}

// noisy is a lab of three cases and three hunks. The cases pass 85% of the time without hunk 1, and else 15%.
type noisy struct {
	*rand.Rand
	good   map[Candidate]*[3][]int
	proved Candidate
}

func (l *noisy) Propose([]int) ([]Candidate, bool) { return nil, false }

func (l *noisy) Screen(c Candidate, trials int) (good []int) {
	if l.good[c] == nil {
		l.good[c] = &[3][]int{{0}, {0}, {0}}
	}
	for i, sums := range l.good[c] {
		for len(sums) <= trials {
			sums = append(sums, sums[len(sums)-1])
			if (l.Float64() < 0.85) == (c&(1<<1) != 0) {
				sums[len(sums)-1]++
			}
		}
		l.good[c][i], good = sums, append(good, sums[trials])
	}
	return good
}

func (l *noisy) Prove(c Candidate) Outcome { l.proved = c; return Proved }

func (l *noisy) Affords(int) bool { return true }

func (l *noisy) Suspects() Suspects {
	return Suspects{All: []int{0, 1, 2}, Blamed: []int{1}, Certain: []int{1}}
}

func (l *noisy) Revert(hunks []int) (c Candidate) {
	for _, h := range hunks {
		c |= 1 << h
	}
	return c
}

func TestNoiseSeldomCostsAHarmlessHunk(t *testing.T) {
	const runs = 2000
	wide := 0
	for seed := range uint64(runs) {
		l := &noisy{Rand: rand.New(rand.NewPCG(seed, 0)), good: map[Candidate]*[3][]int{}}
		if Unblock(l); l.proved != l.Revert([]int{1}) {
			wide++
		}
	}
	if t.Logf("%d of %d runs took back more than the harmful hunk", wide, runs); wide > runs/12 {
		t.Fail()
	}
}
