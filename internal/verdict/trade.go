package verdict

import "math/bits"

// A trade is a trial in which one check or criterion newly fails and another newly passes. It is a
// loss, and with the sides swapped it would be a loss too, so a bet on it would not be fair. Once a case
// has had a trade, its bets therefore watch one item, chosen from its earlier trials: a trial is a loss
// if that item newly fails, and a win if it newly passes.

func (t Trial) trades() bool { return t.Broke != 0 && t.Mended != 0 }

// ByItems returns the outcome of a trial in which these items newly fail and newly pass, or "" if none does.
func ByItems(broke, mended uint64) Outcome {
	switch {
	case broke != 0:
		return Old
	case mended != 0:
		return New
	}
	return ""
}

// Watch follows a case's trials, to read the next one fairly.
type Watch struct {
	traded bool
	// worse counts for each item the trials that broke it, less those that mended it.
	worse [64]int16
}

// Add takes in a trial.
func (w *Watch) Add(t Trial) {
	w.traded = w.traded || t.trades()
	for items := t.Broke | t.Mended; items != 0; items &= items - 1 {
		i := bits.TrailingZeros64(items)
		w.worse[i] += int16(t.Broke>>i&1) - int16(t.Mended>>i&1)
	}
}

// Read returns the outcome of a further trial, such that swapping its sides swaps loss and win.
func (w *Watch) Read(t Trial) Outcome {
	if !w.traded && !t.trades() {
		return t.Outcome
	}
	item := 0
	for i, n := range w.worse {
		if n > w.worse[item] {
			item = i
		}
	}
	switch broke, mended := t.Broke>>item&1 == 1, t.Mended>>item&1 == 1; {
	case !w.traded || broke == mended:
		return Tie
	case broke:
		return Old
	}
	return New
}
