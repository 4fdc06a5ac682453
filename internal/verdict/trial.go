package verdict

// Outcome is the side that a trial or a case favours.
type Outcome string

// The outcomes. Old is a loss for the change, and New a win.
const (
	Old      Outcome = "old"
	New      Outcome = "new"
	Tie      Outcome = "tie"
	Abstain  Outcome = "abstain"
	Unstable Outcome = "unstable"
)

// Agree returns the outcome of the two judgments of one pair of answers.
func Agree(first, second Outcome) Outcome {
	switch {
	case first == Abstain || second == Abstain:
		return Abstain
	case first != second:
		return Unstable
	default:
		return first
	}
}

// Failure is why a trial has no outcome.
type Failure uint8

// The failures, from the least grave.
const (
	NoFailure Failure = iota
	// NewDeclined means that the model kept refusing or truncating under the new text alone.
	NewDeclined
	// OldDeclined means that it did so under the old text.
	OldDeclined
	// OutOfCalls means that the budget had no room for a call.
	OutOfCalls
	// CallFailed is any other failure.
	CallFailed
)

// Trial is what the rules need to know of one trial.
type Trial struct {
	Outcome Outcome
	Failure Failure
	// Judged is true when the judge was asked.
	Judged bool
	// Pair identifies the input and the two answers of a judged trial, whichever side gave which.
	// It is unordered so that passing over a repeat favours neither side.
	Pair uint64
	// OldBalked is true when the old text had a reply declined, even if it then answered.
	OldBalked bool
	// NewFails and BothFail say whether some check fails on the new answer, and on both.
	NewFails, BothFail bool

	// The rest is for rule 2.

	// Broke and Mended have a bit for each check and criterion that the new answer alone fails, and alone passes.
	Broke, Mended uint64
	// NeitherPasses is true when each answer fails a check or a criterion.
	NeitherPasses bool
	// Ungraded is true when the judge was asked, and neither answer is known to pass.
	Ungraded bool
	// Extra marks a trial that was only for sensitivity.
	Extra bool
	// Old and New count each side's replies.
	Old, New Replies
}

// Replies counts how often a model answered, and how often it refused or was cut off.
type Replies struct{ Answered, Declined int }

func (t Trial) failed() bool { return t.Failure != NoFailure }

// Case is the trials of one case so far, in the order of their numbers.
type Case struct {
	// Added is true for a case that the change itself brings.
	Added bool
	// FocusTrials is how many trials a case in focus gets, and 0 for any other. It is fixed before the first call.
	FocusTrials int
	Trials      []Trial
}

// Tally counts the outcomes of some trials.
type Tally struct {
	Losses int `json:"losses"`
	Wins   int `json:"wins"`
	// Others are ties, abstentions and unstable trials.
	Others int `json:"others"`
}

// Add counts one outcome.
func (t *Tally) Add(o Outcome) {
	switch o {
	case Old:
		t.Losses++
	case New:
		t.Wins++
	default:
		t.Others++
	}
}

// Total is the number of trials counted.
func (t Tally) Total() int { return t.Losses + t.Wins + t.Others }

func (t Tally) plus(u Tally) Tally {
	return Tally{t.Losses + u.Losses, t.Wins + u.Wins, t.Others + u.Others}
}

// IsCopy reports whether the judge has already seen t's pair of answers in one of
// the earlier trials. A copy is no new evidence: a chance loss would confirm itself.
func (t Trial) IsCopy(earlier []Trial) bool {
	for _, e := range earlier {
		if t.Judged && e.Judged && e.Pair == t.Pair {
			return true
		}
	}
	return false
}

// ByChecks returns the outcome of a trial that its checks decide under the confirm
// policy: the side that fails more of them loses.
func ByChecks(oldFails, newFails int) (Outcome, bool) {
	switch {
	case newFails > oldFails:
		return Old, true
	case oldFails > newFails:
		return New, true
	default:
		return "", false
	}
}
