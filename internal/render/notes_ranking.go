package render

import (
	"cmp"
	"slices"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/words"
)

// weight is how far a note bears on what a reader does, the weightiest first.
type weight int

const (
	// ofVerdict is the result of a target that the headline does not speak of.
	ofVerdict weight = iota
	// ofGap says that something was not tested, or how little a pass shows.
	ofGap
	ofWarning
	ofAside
)

var gaps = []diag.Code{report.CallsFailed, report.StillSuspect, report.CasesLeftOut, report.GradingFailed,
	report.ExtraCutShort, report.AlreadyFailing, report.Abstained, report.GradesMissing, report.NoToolCalled,
	report.PassAnyway, report.Sensitivity, noCoverageMap}

func weightOf(d diag.Diagnostic) weight {
	switch {
	case slices.Contains(gaps, d.Code):
		return ofGap
	case isWarning(d):
		return ofWarning
	}
	return ofAside
}

// IsAside reports whether a note changes nothing of what a reader does.
func IsAside(d diag.Diagnostic) bool { return weightOf(d) == ofAside }

// note is one thing to tell, once for all the places that it holds for.
type note struct {
	diag.Diagnostic
	weight weight
	// places is empty for the only target. The message is that of the first, and the others' may name other cases.
	places []string
	// ofFile marks a finding. Two of one code may have nothing else in common.
	ofFile bool
}

// text follows the first place.
func (n note) text() string {
	if len(n.places) < 2 {
		return n.Message
	}
	return n.Message + " Likewise for " + names(n.places[1:]) + "."
}

// notesOn returns a gate's notes, the weightiest first: those that change what a reader does, and the rest. A view
// that lists every target with its result, and every skipped file, asks for the notes without those.
func notesOn(g *report.Gate, withResults bool) (open, folded []note) {
	const openWarnings = 3
	all, details := alike(same(collect(g, withResults)))
	slices.SortStableFunc(all, func(a, b note) int { return cmp.Compare(a.weight, b.weight) })
	warnings := 0
	for _, n := range all {
		if n.weight == ofWarning {
			warnings++
		}
		// With no target, the notes are all that there is to read.
		if n.weight < ofWarning || n.weight == ofWarning && warnings <= openWarnings || len(g.Targets) == 0 {
			open = append(open, n)
		} else {
			folded = append(folded, n)
		}
	}
	if withResults {
		folded = append(folded, details...)
	}
	return open, folded
}

func collect(g *report.Gate, withResults bool) (all []note) {
	targets := WorstFirst(g)
	for i, t := range targets {
		var places []string
		if len(targets) > 1 {
			places = []string{t.Path}
		}
		result := note{weight: ofVerdict, places: places}
		result.Code, result.Level = anotherVerdict+diag.Code(t.Verdict), diag.Warning
		if ToneOf(t.Verdict) == Good {
			result.Level = diag.Notice
		}
		if told := t.OverBudget || g.DryRun && len(t.CaseIDs) > 0 || i == 0 && Leads(g); withResults && !told &&
			(ToneOf(t.Verdict) != Good || g.Against == report.NoInstructions) {
			result.Message = TargetSummary(t)
			all = append(all, result)
		}
		for _, d := range Notes(t) {
			all = append(all, note{Diagnostic: d, weight: weightOf(d), places: places})
		}
	}
	for _, f := range g.Findings {
		// The gate's verdict does not see what a warning about a file is about.
		w := map[bool]weight{true: ofGap, false: ofAside}[isWarning(f)]
		all = append(all, note{f, w, []string{f.Place()}, true})
	}
	for _, s := range g.Skipped {
		if d := (diag.Diagnostic{Code: skippedFile, Level: diag.Notice}); withResults {
			d.Message = "Skipped: " + Label(s.Reason) + "."
			all = append(all, note{d, ofAside, []string{s.Path}, true})
		}
	}
	return all
}

// same joins the notes that have one message.
func same(all []note) (joined []note) {
	index := map[[2]string]int{}
	for _, n := range all {
		key := [2]string{string(n.Code), n.Message}
		if i, seen := index[key]; seen {
			joined[i].places = append(joined[i].places, n.places...)
		} else {
			n.places = slices.Clone(n.places)
			index[key], joined = len(joined), append(joined, n)
		}
	}
	return joined
}

// alike lets the first of three or more notes of one kind speak for them all. It returns the others as details.
func alike(all []note) (joined, details []note) {
	counts, index := map[diag.Code]int{}, map[diag.Code]int{}
	for _, n := range all {
		counts[n.Code]++
	}
	for _, n := range all {
		// The figures of a pass or a lift are each target's own.
		own := n.ofFile || !isWarning(n.Diagnostic) && n.weight != ofAside
		switch i, seen := index[n.Code]; {
		case seen && counts[n.Code] > 2 && n.Code == report.Sensitivity:
			n.weight = ofAside
			joined = append(joined, n)
		case seen && counts[n.Code] > 2 && !own:
			joined[i].places, details = append(joined[i].places, n.places...), append(details, n)
		default:
			index[n.Code], joined = len(joined), append(joined, n)
		}
	}
	return joined, details
}

// countNotes is like "1 warning and 3 notes".
func countNotes(all []note) string {
	var parts []string
	warnings := len(slices.DeleteFunc(slices.Clone(all), func(n note) bool { return !isWarning(n.Diagnostic) }))
	if warnings > 0 {
		parts = append(parts, words.Count(warnings, "warning"))
	}
	if warnings < len(all) {
		parts = append(parts, words.Count(len(all)-warnings, "note"))
	}
	return words.List(parts)
}
