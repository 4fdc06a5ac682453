package verdict

import (
	"math"
	"slices"
)

// Rule 2 spreads a stake of 1 over fair bets. The shares are fixed before a bet's first trial, so the
// sum is a fair bet too.
const (
	// addedShare goes to the cases that a change adds, if the base has cases too.
	// However many they are, they get no more.
	addedShare = 0.2
	// Within each of those two groups, these are the shares of the bets on all trials, on each case in
	// focus, and on each case's reruns. With no case in focus, the other two are scaled up.
	broadShare, focusShare, rerunShare = 0.15, 0.6, 0.25
	// Of the share for reruns, this much is for cases that did not lose the first round, if any did.
	unsuspectedShare = 0.15

	// focusLosses is the share of losses that a bet on a case in focus expects.
	focusLosses = 0.9
)

// group is the base's cases, or those that the change adds.
type group struct {
	cases []*track
	// share scales the shares of its bets, and broad is the value of the bet on all its trials.
	share, broad float64
	// quiet is true when most trials would tie if the edit were harmless, so that a loss says much.
	quiet bool
}

func newGroups(all []track) []*group {
	groups := []*group{{}, {}}
	for i := range all {
		g := groups[0]
		if all[i].Added {
			g = groups[1]
		}
		g.cases = append(g.cases, &all[i])
	}
	if groups = slices.DeleteFunc(groups, func(g *group) bool { return g.cases == nil }); len(groups) == 2 {
		groups[0].stake(1 - addedShare)
		groups[1].stake(addedShare)
	} else if len(groups) == 1 {
		groups[0].stake(1)
	}
	return groups
}

func (g *group) stake(share float64) {
	var all Tally
	var inFocus, suspects, muddled float64
	for _, h := range g.cases {
		all = all.plus(h.all)
		inFocus, suspects = inFocus+oneIf(h.FocusTrials > 0), suspects+oneIf(h.lostFirstRound)
		for _, t := range h.done {
			muddled += oneIf(t.Outcome == Unstable || t.Outcome == Abstain)
		}
	}
	if inFocus == 0 {
		share /= broadShare + rerunShare
	}
	g.share = share
	for _, h := range g.cases {
		h.focusShare = share * focusShare * oneIf(h.FocusTrials > 0) / max(inFocus, 1)
		h.rerunShare = g.rerunShare(h.lostFirstRound, suspects)
	}
	g.broad = (bet(all, 0.6) + bet(all, 0.7) + bet(all, 0.8) + bet(all, 0.9)) / 4
	// Chance gives as many wins as losses, so the rarer of the two shows it apart from the edit's effect.
	g.quiet = 2*(2*float64(min(all.Losses, all.Wins))+muddled) < float64(all.Total())
}

func (g *group) rerunShare(suspect bool, suspects float64) float64 {
	even := 1 / float64(len(g.cases))
	if suspects == 0 {
		return g.share * rerunShare * even
	}
	return g.share * rerunShare * (unsuspectedShare*even + (1-unsuspectedShare)*oneIf(suspect)/suspects)
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

// value is what a case's two bets are worth, with their shares.
func (h *track) value() float64 {
	return h.focusShare*bet(h.all, focusLosses) + h.rerunShare*SharpBet(h.later)
}

// lossesToGo is how many losses in a row would take one of the case's bets to a value.
func (h *track) lossesToGo(value float64) int {
	reruns := math.Log(value/h.rerunShare/SharpBet(h.later)) / math.Log(2*sharpShare)
	focus := math.Log(value/h.focusShare/bet(h.all, focusLosses)) / math.Log(2*focusLosses)
	return max(1, int(math.Ceil(min(reruns, focus))))
}
