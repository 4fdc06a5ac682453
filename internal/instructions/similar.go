package instructions

import (
	"cmp"
	"slices"
	"strings"
)

type pair[T any] struct{ from, to T }

// pairSimilar matches what went with what came, the closest first, where the two have
// at least half of their lines in common, as git does. It also returns what is left.
func pairSimilar[T any](
	gone, come []T, text func(T) string, allowed func(from, to T) bool,
) (pairs []pair[T], goneLeft, comeLeft []T) {
	if len(gone) == 0 || len(come) == 0 {
		return nil, gone, come
	}
	holders, sizes := map[string][]int{}, make([]int, len(come))
	for j, item := range come {
		lines := distinctLines(text(item))
		sizes[j] = len(lines)
		for _, line := range lines {
			holders[line] = append(holders[line], j)
		}
	}
	type candidate struct {
		i, j  int
		score float64
	}
	var candidates []candidate
	for i, item := range gone {
		lines, shared := distinctLines(text(item)), make([]int, len(come))
		for _, line := range lines {
			for _, j := range holders[line] {
				shared[j]++
			}
		}
		for j, n := range shared {
			if score := float64(n) / float64(max(len(lines), sizes[j], 1)); score >= 0.5 && allowed(item, come[j]) {
				candidates = append(candidates, candidate{i, j, score})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	usedGone, usedCome := make([]bool, len(gone)), make([]bool, len(come))
	for _, c := range candidates {
		if !usedGone[c.i] && !usedCome[c.j] {
			usedGone[c.i], usedCome[c.j] = true, true
			pairs = append(pairs, pair[T]{gone[c.i], come[c.j]})
		}
	}
	return pairs, unused(gone, usedGone), unused(come, usedCome)
}

func distinctLines(text string) []string {
	return sortedSet(strings.FieldsFunc(text, func(r rune) bool { return r == '\n' }))
}

func unused[T any](items []T, used []bool) []T {
	var left []T
	for i, item := range items {
		if !used[i] {
			left = append(left, item)
		}
	}
	return left
}
