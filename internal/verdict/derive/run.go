package derive

import (
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

// Ending is what a run that nothing stopped comes to.
type Ending int

// The endings, the weightiest first.
const (
	// Unfinished is a run in which calls failed or ran out.
	Unfinished Ending = iota
	// NothingTested is one in which no answer is known to pass or to fail.
	NothingTested
	// BelowTheBar is one whose pass rate is lower than fail-under.
	BelowTheBar
	Measured
)

// RunEnding weighs a run's scores. An ungraded answer counts against the pass rate.
func RunEnding(r *report.Run) Ending {
	cases := 0
	for _, t := range r.Targets {
		cases += len(t.Cases)
	}
	switch s := r.Total; {
	case s.Errors > 0 || s.Trials < cases*r.Repeats:
		return Unfinished
	case s.Passed+s.Failed == 0:
		return NothingTested
	case float64(s.Passed)/float64(s.Trials) < r.FailUnder:
		return BelowTheBar
	}
	return Measured
}

type run struct{ *report.Run }

func (r run) derive() {
	r.Total = report.Score{}
	for k := range r.Targets {
		t := &r.Targets[k]
		t.Total = report.Score{}
		for i := range t.Cases {
			Score(&t.Cases[i], t.Suite[i])
			t.Total = t.Total.Plus(t.Cases[i].Score)
		}
		t.Notes, r.Total = ScoreNotes(t.Cases, t.Suite), r.Total.Plus(t.Total)
	}
}

func (r run) exitCode() int {
	switch RunEnding(r.Run) {
	case Measured:
		return 0
	case BelowTheBar:
		return verdict.FailedChecks.ExitCode()
	default:
		return verdict.Incomplete.ExitCode()
	}
}

func (r run) evidence(d *differences) {
	for _, t := range r.Targets {
		expect(d, t.Path+": ", "suite_sha256", t.SuiteSHA256, suite.Digest(t.Suite))
		for i := range t.Cases {
			trials := len(t.Cases[i].Evidence)
			expect(d, t.Path+": case "+t.Cases[i].ID+": ", "repeats", r.Repeats, max(r.Repeats, trials, 1))
			d.scored(t.Path+": ", &t.Cases[i], t.Suite[i])
		}
	}
}
