package page

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ruletrial/ruletrial/internal/render"
	"github.com/ruletrial/ruletrial/internal/render/words"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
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
	Fields            []field
	// FirstRound and Reruns are the chart's marks, in the order of the trials.
	FirstRound, Reruns []render.Status
	// Example is the trial that shows the case's result best, and Others the rest.
	Example *trial
	Others  []trial
}

type field struct{ Name, Text string }

// row returns a case with no trials yet.
func (b builder) row(parent anchor, spec suite.Case, status render.Status) row {
	r := row{Anchor: b.under(parent, spec.ID), ID: spec.ID, Status: status, Fields: fields(spec)}
	if spec.NeedsTools() {
		r.Tags = []string{"agent run"}
	}
	return r
}

// untried is a drafted case with no trial to show its checks.
func (b builder) untried(parent anchor, spec suite.Case, status render.Status) row {
	r := b.row(parent, spec, status)
	r.Detail = "was not run"
	for _, check := range spec.Check("", nil) {
		if check.Kind != suite.Finished {
			r.Fields = append(r.Fields, field{"Check", fmt.Sprintf("%s: %s", check.Kind, check.Value)})
		}
	}
	return r
}

// addTrials shows the example's runs in full, and those of the other trials if the case is of concern.
func (b builder) addTrials(r *row, spec suite.Case, trials []report.Trial, example int, concerning bool) {
	for i, t := range trials {
		// Half of the room is kept for the examples of later cases.
		shown := newTrial(t, spec, b.left, i == example && b.left.bytes > 0 || concerning && b.left.bytes > pageRoom/2)
		shown.Anchor = b.under(r.Anchor, strconv.Itoa(t.Number))
		if r.FirstRound = append(r.FirstRound, shown.Status); i == example {
			r.Example = &shown
		} else {
			r.Others = append(r.Others, shown)
		}
	}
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

func clip(text string) string {
	if short := words.Clip(text, maxText); len(short) != len(text) {
		return short + cutHere
	}
	return text
}
