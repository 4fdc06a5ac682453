package verdict

import (
	"slices"
	"testing"
)

func TestIsolate(t *testing.T) {
	for name, tc := range map[string]struct {
		harms func([]int) bool
		want  []int
	}{
		"one":           {func(h []int) bool { return slices.Contains(h, 5) }, []int{5}},
		"either of two": {func(h []int) bool { return slices.Contains(h, 1) || slices.Contains(h, 6) }, []int{1, 6}},
		"two together":  {func(h []int) bool { return slices.Contains(h, 2) && slices.Contains(h, 3) }, nil},
		"none":          {func([]int) bool { return false }, nil},
	} {
		spent := 0
		got := Isolate(8, Clues{Trials: Tally{Losses: 9}}, func(hunks []int, trials int) (Tally, bool) {
			spent += trials
			if tc.harms(hunks) {
				return Tally{Losses: trials}, true
			}
			return Tally{Others: trials}, true
		})
		if !slices.Equal(got, tc.want) || spent > baseTrials {
			t.Errorf("%s: got %v after %d trials, want %v", name, got, spent, tc.want)
		}
	}
}
