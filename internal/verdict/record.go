package verdict

import "slices"

const (
	// maxDeclines is how many trials of a case the model may refuse or cut off.
	maxDeclines = 3
	// failingTrials is how many trials show that an added case's check fails on both sides.
	failingTrials = 5
	// A suspect is dropped when its sharp bet, halved for each undecided rerun, is under
	// dropBelow: after one win, say, or two ties. Dropping can only lower the false alarms.
	dropBelow = 0.3
)

// record is a case's trials, sorted for the confirm policy.
type record struct {
	added bool
	// done are the trials that have an outcome.
	done []Trial
	// first and reruns count those of the first round and the later ones.
	first, reruns Tally
	// fresh and freshReruns leave out copies. Only they are evidence of harm.
	fresh, freshReruns Tally

	// twin marks a case whose first pair of answers an earlier case with its input had too.
	twin bool

	failed, leftOut bool
	// starved is true when a trial found the budget spent.
	starved bool
	// retry is true when the last trial was declined and one more may settle why.
	retry bool
}

func (r Rule) record(c Case) record {
	rec := record{added: c.Added, done: completed(c.Trials)}
	if len(rec.done) < len(c.Trials) {
		rec.noteFailures(c.Trials)
	}
	for i, t := range rec.done {
		rerun := i >= r.Repeats
		if rerun {
			rec.reruns.Add(t.Outcome)
		} else {
			rec.first.Add(t.Outcome)
		}
		if t.IsCopy(rec.done[:i]) {
			continue
		}
		rec.fresh.Add(t.Outcome)
		if rerun {
			rec.freshReruns.Add(t.Outcome)
		}
	}
	return rec
}

// noteFailures tells a case that the model cannot answer under either text, which is
// left out, from one that only the new text makes it decline, which must not pass.
func (rec *record) noteFailures(trials []Trial) {
	var oldDeclined, newDeclined int
	oldBalked := false
	for _, t := range trials {
		oldBalked = oldBalked || t.OldBalked
		switch t.Failure {
		case OldDeclined:
			oldDeclined++
		case NewDeclined:
			newDeclined++
		case OutOfCalls:
			rec.starved = true
		case CallFailed:
			rec.failed = true
		}
		rec.retry = t.Failure == NewDeclined
	}
	if oldDeclined > 0 {
		rec.leftOut = len(rec.done) == 0 || oldDeclined+newDeclined >= maxDeclines
	} else if newDeclined >= maxDeclines {
		rec.leftOut, rec.failed = oldBalked, rec.failed || !oldBalked
	}
}

func (rec record) runnable() bool { return !rec.failed && !rec.leftOut }

// suspect depends on the first round alone, and the suspect's bet on later trials
// alone: the loss that raised the suspicion is not evidence for it.
func (rec record) suspect() bool {
	return rec.first.Losses > 0 && rec.first.Losses >= rec.first.Wins
}

// standing says where a suspect is, given how many losses would confirm it.
func (rec record) standing(needed int) Standing {
	copies := rec.reruns.Total() - rec.freshReruns.Total()
	promise := SharpBet(rec.reruns)
	for range rec.reruns.Others {
		promise /= 2
	}
	switch {
	case copies > 0 && rec.freshReruns.Total() == 0 && (copies >= 2 || promise < dropBelow):
		return Repeating
	case promise < dropBelow:
		return Unconfirmed
	case copies >= 2+rec.freshReruns.Losses:
		return Repeating
	case rec.reruns.Total() >= 3*needed:
		return Unconfirmed
	default:
		return Suspect
	}
}

// batch is how many reruns a suspect gets at once. An unbroken run of losses is
// doubled, which confirms a broken case in four waves of calls and not nine.
func (rec record) batch(needed int) int {
	losses := rec.freshReruns.Losses
	if losses < rec.reruns.Total() {
		return 1
	}
	return max(1, min(losses, needed-losses))
}

func (rec record) alwaysFailsOnBothSides() bool {
	for _, t := range rec.done {
		if !t.BothFail {
			return false
		}
	}
	return len(rec.done) > 0
}

// better is the side that won more trials, else the commonest other outcome.
func (rec record) better() Outcome {
	all := rec.first.plus(rec.reruns)
	switch {
	case all.Losses > all.Wins:
		return Old
	case all.Wins > all.Losses:
		return New
	case all.Losses > 0:
		return Tie
	}
	var commonest Outcome
	most := 0
	for _, o := range [...]Outcome{Tie, Unstable, Abstain} {
		n := 0
		for _, t := range rec.done {
			if t.Outcome == o {
				n++
			}
		}
		if n > most {
			commonest, most = o, n
		}
	}
	return commonest
}

// completed returns the trials that did not fail, for reading only: where none did, it makes no copy.
func completed(trials []Trial) []Trial {
	if !slices.ContainsFunc(trials, Trial.failed) {
		return trials
	}
	return slices.DeleteFunc(slices.Clone(trials), Trial.failed)
}
