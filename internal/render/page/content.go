package page

import (
	"slices"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/render"
	"github.com/ruletrial/ruletrial/internal/report"
)

const (
	// openTargets is how many of the worst targets start unfolded, and listedTargets how many the overview shows.
	openTargets, listedTargets = 3, 8
	// A browser lays out only those of more than longList cases that are near the screen.
	longList = 200
)

// content is a report of any kind, as the templates take it.
type content struct {
	*report.Header
	Tone                                   render.Tone
	Title, GateStatus, Headline, Revisions string
	Next                                   render.Prose
	// Outcome comes before the targets and is about none of them, like the patch of a fix.
	Outcome []target
	// Targets are worst first.
	Targets []target
	// Noun is what the filter counts: cases, or an audit's rules.
	Noun    string
	Skipped []instructions.Skipped
	Usage   []string
	// AgentRuns is true if any case had tools.
	AgentRuns bool
}

// target is what was found for one file of instructions. Any part may be empty.
type target struct {
	Anchor                  anchor
	Caption, Label, Summary string
	Tone                    render.Tone
	Open                    bool
	// Counts are those of its Cases, or of the rules in its Figure.
	Counts render.Counts
	Blame  []block
	// Unreached are the changes that no case tests, and ToReach says how to get one.
	Unreached []untested
	ToReach   render.Prose
	// Patches come before the notes and the figure, and other Listings after them.
	Patches  []listing
	Figure   *figure
	Table    *table
	Listings []listing
	Diffs    []diff
	// Asides are the notes that change nothing of what a reader does. They follow the cases.
	Notes, Asides []diag.Diagnostic
	Missing       *missing
	Facts         []string
	// Legend goes before the marks of trials.
	Legend string
	Cases  []row
}

// builder holds what the parts of one page share.
type builder struct {
	anchors
	left *room
}

func newBuilder() builder { return builder{anchors{}, &room{bytes: pageRoom}} }

// setCases puts the weightiest first, counts them, and unfolds the first if it is alarming.
func (t *target) setCases(rows []row) {
	order := render.Statuses()
	slices.SortStableFunc(rows, func(a, b row) int {
		return slices.Index(order, a.Status) - slices.Index(order, b.Status)
	})
	t.Cases, t.Counts = rows, render.Counts{}
	for _, r := range rows {
		t.Counts[r.Status]++
	}
	if len(rows) > 0 && (rows[0].Status == render.NoResult || rows[0].Status.Fails()) {
		rows[0].Open = true
	}
}

// Long reports whether the target has so many cases that laying them all out would be slow.
func (t target) Long() bool { return len(t.Cases) > longList }

// Marks lists the statuses that some trial has.
func (t target) Marks() []count {
	counts := render.Counts{}
	for _, r := range t.Cases {
		for _, s := range slices.Concat(r.FirstRound, r.Reruns) {
			counts[s]++
		}
	}
	return tallied(counts).Counts
}

// HasReruns reports whether a case had trials after the first round.
func (t target) HasReruns() bool {
	return slices.ContainsFunc(t.Cases, func(r row) bool { return len(r.Reruns) > 0 })
}

// Tally is for the target's heading and its line of the overview.
func (t target) Tally() tally { return tallied(t.Counts) }

// Tally is for the filter: the sum of the targets'.
func (c content) Tally() tally {
	sum := render.Counts{}
	for _, t := range c.Targets {
		for s, n := range t.Counts {
			sum[s] += n
		}
	}
	return tallied(sum)
}

// Listed returns the targets that the overview shows, and Unlisted those that it folds.
func (c content) Listed() []target { return c.Targets[:len(c.Targets)-len(c.Unlisted())] }

// Unlisted are at least three, since folding fewer saves no room.
func (c content) Unlisted() []target {
	if len(c.Targets) < listedTargets+3 {
		return nil
	}
	return c.Targets[listedTargets:]
}

// tally is the statuses that occur, the weightiest first.
type tally struct {
	All    int
	Counts []count
}

// count is N of a Status, which follow From others on a bar.
type count struct {
	Status  render.Status
	From, N int
}

func tallied(counts render.Counts) (t tally) {
	for _, s := range slices.Concat(render.Statuses(), standings()) {
		if n := counts[s]; n > 0 {
			t.Counts, t.All = append(t.Counts, count{s, t.All, n}), t.All+n
		}
	}
	return t
}
