package page

import (
	"cmp"
	"slices"

	"github.com/ruletrial/ruletrial/internal/render"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

// showRecoveries gives each fixed case the trials that its target's table counts, in place of the gate's.
func showRecoveries(s *render.Section, f *report.Fix) {
	for i, row := range s.Cases {
		if row.Status != render.Fixed {
			continue
		}
		for _, r := range f.LastProof().Recoveries {
			at := slices.IndexFunc(r.Comparison.Cases, func(c report.Case) bool { return c.ID == row.Case.ID })
			if r.Target != s.Path || at < 0 {
				continue
			}
			s.Cases[i].Trials = nil
			for _, t := range r.Comparison.Cases[at].Trials {
				s.Cases[i].Trials = append(s.Cases[i].Trials, mirrored(t))
			}
		}
	}
}

// mirrored swaps the sides in what the page shows of a trial. A proof stores the patched text as the
// old side, where a reader takes it for the new one.
func mirrored(t report.Trial) report.Trial {
	outcomes := map[verdict.Outcome]verdict.Outcome{verdict.Old: verdict.New, verdict.New: verdict.Old}
	stages := map[report.Stage]report.Stage{report.GenerateOld: report.GenerateNew,
		report.GenerateNew: report.GenerateOld}
	t.Answers, t.Checks, t.Runs = swapped(t.Answers), swapped(t.Checks), swapped(t.Runs)
	t.Better, t.Stage = cmp.Or(outcomes[t.Better], t.Better), cmp.Or(stages[t.Stage], t.Stage)
	t.Judgments = slices.Clone(t.Judgments)
	for i := range t.Judgments {
		j := &t.Judgments[i]
		j.Better, j.PresentationOrder = cmp.Or(outcomes[j.Better], j.Better), slices.Clone(j.PresentationOrder)
		slices.Reverse(j.PresentationOrder)
	}
	return t
}

func swapped[T any](bySide map[report.Side]T) map[report.Side]T {
	other := map[report.Side]T{}
	for side, value := range bySide {
		other[report.Sides[report.Side]{Old: report.New, New: report.Old}.Of(side)] = value
	}
	return other
}
