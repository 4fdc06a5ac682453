package verdict

import "math"

// A bet starts with 1 and stakes part of it on each trial being a loss, at even odds.
// When losses and wins are equally likely its expected value stays 1, so the chance
// that it ever reaches 1/alpha is at most alpha (Ville's inequality). That holds for
// any stake, and however the next trial is chosen. The stakes set only the power.

// sharpShare is the share of losses that a bet on one broken case expects.
const sharpShare = 0.95

// bet returns the value of a bet that expects this share of decided trials to be losses.
func bet(t Tally, share float64) float64 {
	return math.Exp(float64(t.Losses)*math.Log(2*share) + float64(t.Wins)*math.Log(2*(1-share)))
}

// SharpBet is the evidence that these trials come from something plainly broken.
func SharpBet(t Tally) float64 { return bet(t, sharpShare) }

// broadBet is the evidence that the new text is somewhat worse all over.
func broadBet(t Tally) float64 { return (bet(t, 0.7) + bet(t, 0.8) + bet(t, 0.9)) / 3 }

// lossesToReach is how many losses in a row take a sharp bet to a value.
func lossesToReach(value float64) int {
	return int(math.Ceil(math.Log(value) / math.Log(2*sharpShare)))
}
