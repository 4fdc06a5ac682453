package page

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ruletrial/ruletrial/internal/render"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
	"github.com/ruletrial/ruletrial/internal/words"
)

// maxText is the most characters shown of one text. A reply may have millions.
const maxText = 20_000

const cutHere = "\n[Cut here. The report's JSON has all of it.]"

// row is a case: a line of the chart, which unfolds into its evidence.
type row struct {
	Anchor anchor
	ID     string
	Status render.Status
	// Detail follows the status: "5 of 6 reruns".
	Detail, PassRates string
	Tags              []string
	Open              bool
	// FirstRound and Reruns are the chart's marks, in the order of the trials.
	FirstRound, Reruns []render.Status
	// Evidence is called as the case is written, so that a page never holds that of thousands at once.
	Evidence func() evidence
}

type evidence struct {
	Fields []field
	// Example is the trial that shows the case's result best, and Others the rest.
	Example *trial
	Others  []trial
}

type field struct{ Name, Text string }

// row returns a case with no trials yet.
func (b builder) row(parent anchor, spec suite.Case, status render.Status) row {
	r := row{Anchor: b.under(parent, spec.ID), ID: spec.ID, Status: status}
	if spec.NeedsTools() {
		r.Tags = []string{"agent run"}
	}
	return r
}

// addTrials shows the example's runs in full, and those of the other trials if the case is of concern.
func (b builder) addTrials(r *row, spec suite.Case, trials []report.Trial, example int, concerning bool) {
	for _, t := range trials {
		r.FirstRound = append(r.FirstRound, trialStatus(t, spec))
	}
	parent := r.Anchor
	r.Evidence = func() evidence {
		e, taken := evidence{Fields: fields(spec)}, anchors{}
		if len(trials) == 0 {
			e.Fields = append(e.Fields, checks(spec)...)
		}
		for i, t := range trials {
			// Half of the room is kept for the examples of later cases.
			shown := newTrial(t, spec, b.left, i == example && b.left.bytes > 0 || concerning && b.left.bytes > pageRoom/2)
			if shown.Anchor = taken.under(parent, strconv.Itoa(t.Number)); i == example {
				e.Example = &shown
			} else {
				e.Others = append(e.Others, shown)
			}
		}
		return e
	}
}

// typical returns the index of the first trial with two answers that ended as its case did, or 0.
func typical(trials []report.Trial, status render.Status) int {
	return max(0, slices.IndexFunc(trials, func(t report.Trial) bool {
		switch status {
		case render.Unconfirmed, render.Drafted, render.Fell:
			return render.TrialStatus(t) == render.Lost
		case render.Fixed:
			return render.TrialStatus(t) == render.Won
		case render.FailsCheck:
			return derive.AnswerFails(t, report.New)
		default:
			return render.TrialStatus(t) == status
		}
	}))
}

func fields(spec suite.Case) []field {
	var scripted []string
	for _, c := range spec.Commands {
		scripted = append(scripted, c.Match)
	}
	all := []field{{"Input", clip(spec.Input)}, {"Context", clip(spec.Context)},
		{"Turns", clip(strings.Join(spec.Turns, "\n"))}, {"Scripted", clip(strings.Join(scripted, "\n"))},
		{"Criteria", clip(spec.Criteria)}, {"Source", clip(spec.Source)}}
	return slices.DeleteFunc(all, func(f field) bool { return f.Text == "" })
}

// checks is for a case with no trial to show them.
func checks(spec suite.Case) (all []field) {
	for _, check := range spec.Check("", nil) {
		if check.Kind != suite.Finished {
			all = append(all, field{"Check", clip(fmt.Sprintf("%s: %s", check.Kind, check.Value))})
		}
	}
	return all
}

func clip(text string) string {
	if short := words.Clip(text, maxText); len(short) != len(text) {
		return short + cutHere
	}
	return text
}
