package verdict

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"testing"
)

// draw is a trial that a harmless edit can give. Its mirror image, with the sides swapped, has the same chance.
type draw struct {
	Trial
	chance float64
}

func coin(ties float64) []draw {
	each := (1 - ties) / 2
	return []draw{{Trial{Outcome: Old}, each}, {Trial{Outcome: New}, each}, {Trial{Outcome: Tie}, ties}}
}

// copies come from a model that has two pairs of answers to give. Grades decide the second.
func copies() (all []draw) {
	for pair := range uint64(2) {
		all = append(all, draw{Trial{Outcome: Old, Judged: true, Pair: pair, Broke: pair}, 0.25},
			draw{Trial{Outcome: New, Judged: true, Pair: pair, Mended: pair}, 0.25})
	}
	return all
}

// trades come from two criteria, each of which an answer meets half the time.
func trades() (all []draw) {
	chances := map[[2]uint64]float64{}
	for fails := range uint64(16) {
		old, new := fails&3, fails>>2
		chances[[2]uint64{new &^ old, old &^ new}] += 1.0 / 16
	}
	for items, chance := range chances {
		t := Trial{Outcome: Tie, Broke: items[0], Mended: items[1]}
		if t.Broke|t.Mended != 0 {
			t.Outcome = ByItems(t.Broke, t.Mended)
		}
		all = append(all, draw{t, chance})
	}
	return all
}

// expectations are of each bet, and of their weighted sum, when the run stops.
type expectations map[string]float64

func (e expectations) add(rule Rule, cases []Case, chance float64) {
	f := rule.focused(cases, &Decision{})
	e["the sum"] += chance * f.value()
	for i, g := range f.groups {
		e["broad "+"01"[i:i+1]] += chance * g.broad
	}
	for i, h := range f.cases {
		e["focus "+"012"[i:i+1]] += chance * bet(h.all, focusLosses)
		e["reruns "+"012"[i:i+1]] += chance * SharpBet(h.later)
	}
}

func (e expectations) check(t *testing.T) {
	t.Helper()
	for name, value := range e {
		// A fair bet is worth exactly 1, so a lower value means that this test lost some sequences.
		if math.Abs(value-1) > 1e-9 {
			t.Errorf("%s has the expected value %v", name, value)
		}
	}
}

// Every sequence of outcomes is followed, with the trials that the rule asks for, until it ends or has had
// some number of them. Alpha is wide, so that many sequences end in a block before that.
func TestEachBetIsFairUnderTheRulesOwnChoices(t *testing.T) {
	for name, tc := range map[string]struct {
		draws   []draw
		cases   []Case
		horizon int
	}{
		"no focus":             {coin(0)[:2], []Case{{}, {}, {}}, 13},
		"one of two in focus":  {coin(0.6), []Case{{FocusTrials: 3}, {}}, 9},
		"an added case":        {coin(0.2), []Case{{}, {FocusTrials: 2}, {Added: true, FocusTrials: 2}}, 9},
		"answers that repeat":  {copies(), []Case{{FocusTrials: 3}, {}}, 7},
		"criteria that trade":  {trades(), []Case{{FocusTrials: 4}}, 5},
		"two cases that trade": {trades(), []Case{{FocusTrials: 2}, {}}, 4},
	} {
		t.Run(name, func(t *testing.T) {
			rule, e, blocked := gradedRule(), expectations{}, 0.0
			rule.Alpha = 0.5
			var follow func(owed []int, extra bool, left int, chance float64)
			follow = func(owed []int, extra bool, left int, chance float64) {
				if len(owed) == 0 {
					d := rule.Decide(tc.cases)
					for _, req := range d.Next {
						owed = append(slices.Clip(owed), slices.Repeat([]int{req.Case}, req.Trials)...)
					}
					extra, blocked = d.Extra, blocked+chance*oneIf(d.Verdict == Regression)
				}
				if len(owed) == 0 || left == 0 {
					e.add(rule, tc.cases, chance)
					return
				}
				c := &tc.cases[owed[0]]
				for _, d := range tc.draws {
					d.Extra, d.Pair = extra, d.Pair+uint64(2*owed[0])
					c.Trials = append(c.Trials, d.Trial)
					follow(owed[1:], extra, left-1, chance*d.chance)
					c.Trials = c.Trials[:len(c.Trials)-1]
				}
			}
			follow(nil, false, tc.horizon, 1)
			if e.check(t); blocked > rule.Alpha {
				t.Errorf("blocked with chance %v", blocked)
			}
		})
	}
}

// One case is followed for longer, past the end of the rule's patience. Sequences that the rule cannot tell
// apart are merged.
func TestTheBetsOfALongRunAreFair(t *testing.T) {
	const horizon = 22
	type run struct {
		trials []Trial
		owed   int
		extra  bool
		chance float64
	}
	for _, focus := range []int{0, FocusTrials} {
		rule, e, blocked := gradedRule(), expectations{}, 0.0
		for open := []run{{chance: 1}}; len(open) > 0; {
			next := map[string]run{}
			for _, r := range open {
				if cases := []Case{{FocusTrials: focus, Trials: r.trials}}; r.owed == 0 || len(r.trials) == horizon {
					d := rule.Decide(cases)
					if d.Next == nil || len(r.trials) == horizon {
						e.add(rule, cases, r.chance)
						blocked += r.chance * oneIf(d.Verdict == Regression)
						continue
					}
					r.owed, r.extra = d.Next[0].Trials, d.Extra
				}
				for _, d := range coin(0.5) {
					d.Extra = r.extra
					trials := append(slices.Clip(r.trials), d.Trial)
					h := rule.track(Case{Trials: trials}, nil)
					key := fmt.Sprint(h.first, h.reruns, h.sinceLoss, r.owed, r.extra)
					next[key] = run{trials, r.owed - 1, r.extra, next[key].chance + r.chance*d.chance}
				}
			}
			open = slices.Collect(maps.Values(next))
		}
		if e.check(t); blocked > rule.Alpha || blocked < rule.Alpha/20 {
			t.Errorf("with %d trials in focus, a harmless edit is blocked with chance %v", focus, blocked)
		}
	}
}
