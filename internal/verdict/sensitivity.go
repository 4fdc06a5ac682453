package verdict

import "math/rand/v2"

// Sensitivity is how likely some cases were to be caught had one of them begun to fail half the time.
type Sensitivity struct {
	Cases  int
	Chance float64
}

// Sensitivity estimates that for the cases in focus and for the others, leaving out those in which
// harm would hardly show. It plays the rule's reruns on one case, whose trials are half as this run's
// are by chance and half losses, as far as the judge is steady enough to see them.
func (r Rule) Sensitivity(cases []Case) (inFocus, others Sensitivity) {
	f := r.focused(cases, &Decision{})
	for _, g := range f.groups {
		type kind struct {
			trials int
			focus  bool
		}
		known := map[kind]float64{}
		for _, h := range g.cases {
			if h.blind() {
				continue
			}
			k := kind{max(h.FocusTrials, r.Repeats), h.FocusTrials > 0}
			if _, ok := known[k]; !ok {
				known[k] = f.chanceToCatch(g, k.trials, h.focusShare)
			}
			sum := &others
			if k.focus {
				sum = &inFocus
			}
			sum.Cases++
			sum.Chance += (known[k] - sum.Chance) / float64(sum.Cases)
		}
	}
	return inFocus, others
}

func (f *focused) chanceToCatch(g *group, trials int, focusShare float64) float64 {
	const plays, oldPasses = 1000, 0.95
	var all Tally
	suspects, muddled := 0.0, 0.0
	for _, h := range g.cases {
		all, suspects = all.plus(h.all), suspects+oneIf(h.lostFirstRound)
		for _, t := range h.done {
			muddled += oneIf(t.Outcome == Abstain)
		}
	}
	// A few trials seldom show the slips that every model has.
	slips := max(float64(min(all.Losses, all.Wins))/float64(all.Total()), 1-oldPasses)
	win := slips / 2
	loss := win + oldPasses/2*max(0, 1-muddled/float64(all.Total()))

	rng, caught := rand.New(rand.NewPCG(1, 2)), 0.0
	for range plays {
		h := track{focusShare: focusShare}
		for n := 1; n <= trials || g.promising(&h) && h.sinceLoss < g.patience() && n <= mostTrials; n++ {
			outcome := Tie
			switch draw := rng.Float64(); {
			case draw < loss:
				outcome, h.lead, h.sinceLoss = Old, h.lead+1, -1
			case draw < loss+win:
				outcome, h.lead = New, h.lead-1
			}
			h.sinceLoss++
			if h.all.Add(outcome); n > f.Repeats {
				h.later.Add(outcome)
			} else {
				h.rerunShare = g.rerunShare(h.lead > 0, suspects+oneIf(h.lead > 0))
			}
			if h.value() >= f.limit() {
				caught++
				break
			}
		}
	}
	return caught / plays
}
