package main

import (
	"fmt"
	"hash/fnv"
	"io"
	"math/rand/v2"
	"strings"

	"github.com/ruletrial/ruletrial/internal/config"
)

// simulation prints Markdown tables and collects the figures that miss their requirement.
type simulation struct {
	out    io.Writer
	seed   uint64
	runs   int
	misses []string
}

// rng gives each cell its own stream, so that a figure does not depend on the others.
func (s *simulation) rng(cell ...string) *rand.Rand {
	h := fnv.New64a()
	h.Write([]byte(strings.Join(cell, "\n")))
	return rand.New(rand.NewPCG(s.seed, h.Sum64()))
}

func (s *simulation) row(cells ...string) { fmt.Fprintf(s.out, "| %s |\n", strings.Join(cells, " | ")) }

func (s *simulation) header(title string, cells ...string) {
	fmt.Fprintf(s.out, "\n%s\n\n", title)
	s.row(cells...)
	fmt.Fprintf(s.out, "|%s\n", strings.Repeat(" --- |", len(cells)))
}

func (s *simulation) require(holds bool, what ...string) {
	if !holds {
		s.misses = append(s.misses, strings.Join(what, ", "))
	}
}

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

// goal is a row of the main table, with what the typical world must reach.
type goal struct {
	name            string
	edit            edit
	cases           int
	figure          func(rates) float64
	format          func(float64) string
	atLeast, atMost float64
}

func goals() []goal {
	blocked := func(r rates) float64 { return r.blocked }
	improved := func(r rates) float64 { return r.improved }
	trials := func(r rates) float64 { return r.trialsPerCase }
	number := func(v float64) string { return fmt.Sprintf("%.2f", v) }
	return []goal{
		{"harmless: blocked", harmless, 20, blocked, percent, 0, 0.02},
		{"one case broken: blocked", oneBroken, 20, blocked, percent, 0.96, 0},
		{"all a little worse: blocked", allWorse, 20, blocked, percent, 0.92, 0},
		{"half the cases better: called an improvement", halfBetter, 20, improved, percent, 0.75, 0},
		{"harmless: called an improvement", harmless, 20, improved, percent, 0, 0.05},
		{"harmless: trials per case", harmless, 20, trials, number, 0, 1.8},
		{"one of only 3 cases broken: blocked", oneBroken, 3, blocked, percent, 0.95, 0},
	}
}

func (s *simulation) power(w world) {
	s.header("The "+w.name+" world, 20 cases", "Edit", "strict", "confirm", "Required in the typical world")
	for _, g := range goals() {
		figure := func(policy config.Policy) float64 {
			return g.figure(scenario{model{world: w}, g.edit, policy, g.cases, 1}.measure(s.rng(w.name, g.name), s.runs))
		}
		got := figure(config.Confirm)
		required, holds := "at least "+g.format(g.atLeast), got >= g.atLeast
		if g.atMost > 0 {
			required, holds = "at most "+g.format(g.atMost), got <= g.atMost
		}
		s.row(g.name, g.format(figure(config.Strict)), g.format(got), required)
		s.require(holds || w.name != "typical", g.name, g.format(got))
	}
}

// condition is a harmless pull request under some oddity.
type condition struct {
	name           string
	model          func(world) model
	cases, targets int
}

func conditions() (all []condition) {
	for _, odd := range []condition{
		{name: "plain", model: func(w world) model { return model{world: w} }},
		{name: "checks pass 90% of the time", model: func(w world) model { return model{world: w, checkPasses: 0.9} }},
		{name: "the model repeats itself", model: func(w world) model { return model{world: w, repeats: true} }},
		{name: "the judge picks the first", model: func(w world) model { return model{world: w}.alwaysFirst() }},
	} {
		for _, size := range [][2]int{{1, 1}, {3, 1}, {5, 1}, {20, 1}, {200, 1}, {20, 20}} {
			odd.cases, odd.targets = size[0], size[1]
			all = append(all, odd)
		}
	}
	return all
}

func (s *simulation) bound() {
	columns := []string{"Condition", "Targets x cases"}
	for _, w := range worlds() {
		columns = append(columns, w.name)
	}
	s.header("A harmless edit under confirm: blocked / called an improvement. Each must be at most 5%", columns...)
	for _, c := range conditions() {
		cells := []string{c.name, fmt.Sprintf("%d x %d", c.targets, c.cases)}
		for _, w := range worlds() {
			r := scenario{c.model(w), harmless, config.Confirm, c.cases,
				c.targets}.measure(s.rng(w.name, c.name, cells[1]), s.runs)
			cells = append(cells, percent(r.blocked)+" / "+percent(r.improved))
			s.require(r.blocked <= 0.05 && r.improved <= 0.05, w.name, c.name, cells[1], cells[len(cells)-1])
		}
		s.row(cells...)
	}
}

func (s *simulation) blame() {
	s.header("Blame among 8 hunks", "World", "Harmful hunks", "All named", "Some named",
		"A wrong one named", "Not isolated", "Mean calls")
	for _, w := range worlds() {
		for _, c := range []struct {
			name string
			culprits
		}{{"one", culprits{1, false}}, {"two", culprits{2, false}}, {"two, only together", culprits{2, true}}} {
			r := c.measure(s.rng(w.name, c.name), w, s.runs)
			s.row(w.name, c.name, percent(r.all), percent(r.some), percent(r.wrong),
				percent(max(0, 1-r.all-r.some-r.wrong)), fmt.Sprintf("%.0f", r.calls))
			s.require(r.wrong <= 0.03, "wrong blame", w.name, c.name, percent(r.wrong))
			if w.name == "typical" && c.harmful == 1 {
				s.require(r.all >= 0.9 && r.calls <= 150, "blame of one hunk", percent(r.all),
					fmt.Sprintf("%.0f calls", r.calls))
			}
		}
	}
}
