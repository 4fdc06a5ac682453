package derive

import (
	"slices"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

type drafted struct{ *report.Draft }

func (d drafted) derive() {
	for _, t := range d.Targets {
		for i := range t.Cases {
			Tried(&t.Cases[i], d.Repeats)
		}
	}
}

// Tried derives a drafted case's scores and result from its trials. One failed answer fails it, as in a run.
func Tried(c *report.DraftedCase, repeats int) {
	Score(&c.Today, c.Spec)
	Score(&c.Without, c.Spec)
	switch {
	case c.Today.Failed > 0:
		c.Result = report.FailsToday
	case c.Today.Passed == 0:
		c.Result = report.NotTried
	case c.Without.Passed == repeats:
		c.Result = report.PassesAnyway
	default:
		c.Result = report.PassesToday
	}
}

// exitCode does not depend on the trials: a case that fails today is what a draft looks for.
func (d drafted) exitCode() int {
	failed := slices.ContainsFunc(d.Targets, func(t report.DraftTarget) bool {
		return slices.ContainsFunc(t.Notes, func(n diag.Diagnostic) bool { return n.Level == diag.Error })
	})
	if failed || d.Written() == 0 && (d.Transcripts == nil || d.Transcripts.Known == 0) {
		return verdict.Incomplete.ExitCode()
	}
	return 0
}

func (d drafted) evidence(diffs *differences) {
	for _, t := range d.Targets {
		for i := range t.Cases {
			c := &t.Cases[i]
			diffs.scored(t.Path+": ", &c.Today, c.Spec)
			diffs.scored(t.Path+": without instructions: ", &c.Without, c.Spec)
		}
	}
}
