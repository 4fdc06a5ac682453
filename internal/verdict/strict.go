package verdict

import "slices"

func (r Rule) strict(cases []Case, d *Decision) {
	for i, c := range cases {
		if missing := r.Repeats - len(c.Trials); missing > 0 {
			d.Next = append(d.Next, Request{i, missing})
		}
		d.Cases[i] = strictCase(c.Trials)
	}
	wins := d.better(New)
	switch {
	case len(d.Next) > 0 || d.anyFailed():
		d.Verdict = Incomplete
	case d.better(Old) > 0:
		d.Verdict = Regression
	case d.anyFailsChecks():
		d.Verdict = FailedChecks
	case d.better(Abstain)+d.better(Unstable) > 0 || wins == 0:
		d.Verdict = Inconclusive
	case wins >= r.MinWins:
		d.Verdict = CandidateImprovement
	default:
		d.Verdict = InsufficientData
	}
}

func strictCase(trials []Trial) (result CaseResult) {
	var outcomes []Outcome
	for _, t := range trials {
		result.FailsChecks = result.FailsChecks || t.NewFails
		if t.failed() {
			result.Failed = true
		} else if !slices.Contains(outcomes, t.Outcome) {
			outcomes = append(outcomes, t.Outcome)
		}
	}
	switch {
	case slices.Contains(outcomes, Old):
		// A loss stays visible even when another trial of the case failed.
		result.Better = Old
	case result.Failed || len(outcomes) == 0:
	case slices.Contains(outcomes, Abstain):
		result.Better = Abstain
	case len(outcomes) == 1:
		result.Better = outcomes[0]
	default:
		result.Better = Unstable
	}
	return result
}
