// Package fix is the search for a patch: a Lab that makes and tries candidates goes in, and is asked to screen
// many and prove few. It does no I/O, so a real run and the simulation call the same code.
// docs/fix.md has the argument.
package fix

import (
	"slices"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

const (
	// Version is that of the rules by which a proof stands.
	Version = 1
	// MostProofs is how many proofs a run may start. Each has an equal share of alpha, used or not.
	MostProofs = 5
	// ProofTrials is what each case gets, at least, in the gate that tries a patch for it.
	ProofTrials = 10
	// FirstLook is how many answers tell whether a case fails at all.
	FirstLook = 5
	// MostRounds is how often a model is asked for proposals on one problem.
	MostRounds = 3
	// mostNarrowings is how many reverts are screened in the search for the narrowest.
	mostNarrowings = 40
)

// RecoveryRule is the gate's rule with one proof's share of alpha. Its old side is the patched text, so that
// the verdict Regression confirms that the cases do worse without the patch.
func RecoveryRule(alpha float64) verdict.Rule {
	return verdict.Rule{Version: 2, Policy: config.Confirm, Repeats: 1, VoteTrials: 1, MinWins: 1,
		Alpha: alpha / MostProofs, Targets: 1}
}

// Passes reports whether a case with so many good answers counts as passing.
func Passes(good, trials int) bool { return trials >= ProofTrials && 5*good >= 4*trials }

// InDoubt reports whether a gate has left it open that a case is worse.
func InDoubt(r verdict.CaseResult) bool {
	return r.Balks || r.Standing == verdict.Repeating || r.Standing == verdict.Suspect
}

// Outcome is how a proof ended.
type Outcome string

// The outcomes.
const (
	Proved Outcome = "proved"
	// Unconfirmed means that the cases were not confirmed better with the patch than without.
	Unconfirmed Outcome = "unconfirmed"
	// StillFails means that a case which was to pass does so too seldom.
	StillFails Outcome = "still_fails"
	// Blocked means that the gate does not pass the patched text.
	Blocked Outcome = "blocked"
	// Incomplete means that a call failed, or that the budget or the run ended.
	Incomplete Outcome = "incomplete"
)

// Candidate is a Lab's number for a patch. Equal patches have one number.
type Candidate int

// Lab makes candidates and tries them.
type Lab interface {
	// Propose has a model write candidates that it has not written before, the smallest first. They replace
	// these hunks, if there are any. It reports false if there is no use in asking again.
	Propose(hunks []int) ([]Candidate, bool)
	// Screen counts for each of a few cases the good answers among a candidate's first trials. Those
	// are the same each time. It returns nil if they cannot be run.
	Screen(c Candidate, trials int) []int
	// Prove tries a candidate on trials that nothing has seen.
	Prove(Candidate) Outcome
	// Affords reports whether the budget is likely to hold so many proofs.
	Affords(proofs int) bool
}

// ChangeLab is a Lab for a change that the gate blocks.
type ChangeLab interface {
	Lab
	// Suspects numbers the hunks. A proof that finds another case broken adds to them, and to the cases
	// that are screened.
	Suspects() Suspects
	// Revert returns the candidate that takes back these hunks.
	Revert(hunks []int) Candidate
}

// Suspects are the hunks of a change, in order. A hunk is as small as a rule here, so blame may name several at once.
type Suspects struct {
	// All could do harm. Blamed are those within what was shown to, and Certain those that were shown to alone.
	All, Blamed, Certain []int
}

type search struct {
	Lab
	// tries counts the proofs of each candidate, and proofs those of all.
	tries  map[Candidate]int
	proofs int
}

func (s *search) prove(c Candidate) Outcome {
	s.tries[c]++
	s.proofs++
	return s.Prove(c)
}

// Mend looks for an edit that makes some failing cases pass.
func Mend(lab Lab) {
	s := &search{Lab: lab, tries: map[Candidate]int{}}
	s.tryProposals(nil, nil, 0, func() bool { return true })
}

// Unblock looks for a rewrite of the harmful hunks, and else for the narrowest revert that helps.
func Unblock(lab ChangeLab) {
	s := &search{Lab: lab, tries: map[Candidate]int{}}
	// Rewrites leave two proofs for reverts, and a narrow revert leaves one for the widest.
	var rewritten []int
	for s.proofs < MostProofs-1 {
		found := s.harmful(lab)
		if len(found.narrow) == 0 {
			return
		}
		stands := func() bool { return slices.Equal(s.harmful(lab).narrow, found.narrow) }
		if !slices.Equal(found.narrow, rewritten) {
			if rewritten = found.narrow; s.tryProposals(found.narrow, &found.whole, 2, stands) {
				return
			}
			continue
		}
		// The screening can miss harm that shows only at times, and then all that was blamed has to go.
		revert, wide := lab.Revert(found.narrow), lab.Revert(found.wide)
		if s.tries[revert] > 0 {
			revert = wide
		}
		outcome := s.prove(revert)
		if outcome == Proved || outcome == Incomplete {
			return
		}
		// Such harm can also slip through one proof, which is no reason to take back more.
		again := revert != wide || outcome == Unconfirmed && s.tries[revert] < 2
		if !again && stands() {
			break
		}
	}
	if whole := lab.Revert(lab.Suspects().All); s.tries[whole] == 0 {
		s.prove(whole)
	}
}

// tryProposals proves those that do as well as a bar, while that leaves some proofs spare and the
// problem stands as it was put. It reports whether one was proved.
func (s *search) tryProposals(hunks []int, bar *Candidate, spare int, stands func() bool) bool {
	open := func() bool { return s.proofs+spare < MostProofs && (spare == 0 || s.Affords(2)) && stands() }
	for round := 0; round < MostRounds && open(); round++ {
		proposed, more := s.Propose(hunks)
		for _, c := range proposed {
			if open() && s.meets(c, bar) && s.prove(c) == Proved {
				return true
			}
		}
		if !more {
			break
		}
	}
	return false
}

// meets screens a candidate against another, or with none against answers that are all good.
// It looks further only while that is in doubt, and proves nothing.
func (s *search) meets(c Candidate, bar *Candidate) bool {
	// A shortfall in any case of reject or more is too much. One of accept or less in all is none.
	stages := []struct{ trials, accept, reject int }{{3, -1, 3}, {6, 0, 4}, {12, 2, 5}, {24, 4, 5}}
	for _, stage := range stages {
		good := s.Screen(c, stage.trials)
		want := slices.Repeat([]int{stage.trials}, len(good))
		if bar != nil {
			want = s.Screen(*bar, stage.trials)
		}
		if good == nil || want == nil {
			return false
		}
		short := 0
		for i := range good {
			// Where the bar itself often misses, chance alone makes wider gaps.
			short = max(short, want[i]-good[i]-(stage.trials-want[i])/3)
		}
		if short >= stage.reject || short <= stage.accept {
			return short <= stage.accept
		} else if stage.trials == 12 && len(good) == 1 {
			// Only several cases get the last stage: the widest of their gaps is often chance.
			break
		}
	}
	return false
}

// harm is where the screening places it.
type harm struct {
	// Without the narrow hunks the cases do as well as without all. The wide ones hold them, and all that were blamed.
	narrow, wide []int
	// whole is the revert of all.
	whole Candidate
}

// harmful takes all hunks back, and puts them in again by halves for as long as that does no harm.
func (s *search) harmful(lab ChangeLab) harm {
	suspects, screened := lab.Suspects(), 0
	whole := lab.Revert(suspects.All)
	var putIn func(hunks, group []int) []int
	putIn = func(hunks, group []int) []int {
		if len(group) == 0 || screened >= mostNarrowings {
			return hunks
		}
		if fewer := without(hunks, group); len(fewer) > 0 {
			if screened++; s.meets(lab.Revert(fewer), &whole) {
				return fewer
			}
		}
		if half := len(group) / 2; half > 0 {
			return putIn(putIn(hunks, group[:half]), group[half:])
		}
		return hunks
	}
	wide := putIn(suspects.All, without(suspects.All, suspects.Blamed))
	return harm{putIn(wide, without(suspects.Blamed, suspects.Certain)), wide, whole}
}

func without(hunks, some []int) []int {
	return slices.DeleteFunc(slices.Clone(hunks), func(h int) bool { return slices.Contains(some, h) })
}
