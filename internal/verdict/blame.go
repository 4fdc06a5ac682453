package verdict

import (
	"cmp"
	"math"
	"slices"
)

const (
	// baseTrials is the most trials of a search among up to eight hunks for harm that always shows.
	// Each doubling of the hunks adds trialsPerStep, and rarer harm gets more in proportion.
	baseTrials, trialsPerStep = 60, 8
	// likelyBelief is how much of the first belief lies on the hunks that are tied to the case.
	likelyBelief = 0.7
	// probeTrials are run at once, which halves the waiting for little waste.
	probeTrials = 2
	// The first hunk that is tried alone needs a bet of firstProof to be named, and each
	// further one twice the last. A harmless hunk is thus named in at most
	// 1/80 + 1/160 + ... = 2.5% of searches, whatever led the search to it.
	firstProof = 80
)

// Probe runs fresh trials of the regressed cases: the old text against the old text
// with these hunks applied. It returns the outcomes that are evidence, which leaves
// out copies, and false when no more trials can be run.
type Probe func(hunks []int, trials int) (Tally, bool)

// Clues are what a search knows beforehand. They only steer it.
type Clues struct {
	// Likely are the hunks that are said to reach the regressed cases.
	Likely []int
	// Trials are those of the regressed cases under the whole change.
	Trials Tally
}

// lossRate is how often the harmful hunk can be expected to lose. The cases were picked for losing, so it errs low.
func (c Clues) lossRate() float64 {
	return min(max(float64(c.Trials.Losses)/float64(c.Trials.Total()+1), 0.25), 0.8)
}

type search struct {
	Clues
	probe Probe
	left  int
	// alone holds the trials of each hunk that was tried by itself, and proof what its bet must reach.
	alone map[int]Tally
	proof map[int]float64
}

// Isolate returns, in order, the hunks among 0 to n-1 that were shown to do harm on
// their own. It returns none when the evidence singles out none.
func Isolate(n int, clues Clues, probe Probe) []int {
	if n == 1 {
		return []int{0}
	}
	trials := (baseTrials + trialsPerStep*max(0, math.Log2(float64(n)/8))) * 0.8 / clues.lossRate()
	s := search{Clues: clues, probe: probe, left: int(trials), alone: map[int]Tally{}, proof: map[int]float64{}}
	rest := make([]int, n)
	for i := range rest {
		rest[i] = i
	}
	var found []int
	for len(rest) > 0 && (found == nil || Harms(rest, s.try)) {
		i, ok := s.culprit(rest)
		if !ok {
			break
		}
		found = append(found, rest[i])
		rest = slices.Delete(rest, i, i+1)
	}
	slices.Sort(found)
	return found
}

// try is the probe, within the search's share of trials.
func (s *search) try(hunks []int, trials int) (Tally, bool) {
	if s.left < trials {
		return Tally{}, false
	}
	s.left -= trials
	return s.probe(slices.Clone(hunks), trials)
}

// Harms is a quick look at whether some hunks are worth a search. It proves nothing.
func Harms(hunks []int, probe Probe) bool {
	var sum Tally
	for n := probeTrials; n <= 2*probeTrials; n += probeTrials {
		t, ok := probe(hunks, probeTrials)
		if sum = sum.plus(t); !ok || sum.Losses-sum.Wins < n-1 {
			return false
		}
	}
	return true
}

// culprit is a bisection that survives wrong answers. It keeps a belief in each hunk
// being the harmful one, tries the hunks that hold half of that belief, and at last
// tries the favourite alone until its bet proves it. It returns an index into hunks.
func (s *search) culprit(hunks []int) (int, bool) {
	belief := make([]float64, len(hunks))
	for i := range belief {
		belief[i] = (1 - likelyBelief) / float64(len(hunks))
		if slices.Contains(s.Likely, hunks[i]) {
			belief[i] += likelyBelief / float64(len(s.Likely))
		}
	}
	s.update(belief, nil, Tally{})
	for {
		picked := pick(belief)
		subset := make([]int, len(picked))
		for i, p := range picked {
			subset[i] = hunks[p]
		}
		t, ok := s.try(subset, probeTrials)
		if !ok {
			return 0, false
		}
		if len(subset) == 1 && s.proves(subset[0], t) {
			return picked[0], true
		}
		s.update(belief, picked, t)
	}
}

func (s *search) proves(hunk int, t Tally) bool {
	if _, tried := s.proof[hunk]; !tried {
		s.proof[hunk] = float64(int(firstProof) << len(s.proof))
	}
	s.alone[hunk] = s.alone[hunk].plus(t)
	return SharpBet(s.alone[hunk]) >= s.proof[hunk]
}

// pick returns the likeliest hunks, as many as hold about half of the belief.
func pick(belief []float64) []int {
	order := make([]int, len(belief))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(belief[b], belief[a]) })
	n, mass := 1, belief[order[0]]
	for n < len(order)-1 && mass+belief[order[n]]/2 < 0.5 {
		mass += belief[order[n]]
		n++
	}
	return slices.Sorted(slices.Values(order[:n]))
}

// update weighs the hunks that were tried by how much likelier their outcomes are with
// a harmful hunk among them. The ratios only steer the search; they prove nothing.
func (s *search) update(belief []float64, picked []int, t Tally) {
	// Harmless hunks are taken to lose a third as often.
	rate := s.lossRate()
	others := (1 - rate) / (1 - rate/3)
	ratio := math.Pow(3, float64(t.Losses)) * math.Pow(0.1, float64(t.Wins)) * math.Pow(others, float64(t.Others))
	for _, i := range picked {
		belief[i] *= ratio
	}
	total := 0.0
	for _, b := range belief {
		total += b
	}
	for i := range belief {
		belief[i] /= total
	}
}
