package main

import (
	"fmt"
	"hash/fnv"
	"io"
	"math"
	"math/rand/v2"
	"strings"
	"sync"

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

// figure is something to read from rates.
type figure struct {
	of     func(r rates, cases int) float64
	format func(float64) string
}

var (
	number        = func(v float64) string { return fmt.Sprintf("%.2f", v) }
	blocked       = figure{func(r rates, _ int) float64 { return r.blocked }, percent}
	improved      = figure{func(r rates, _ int) float64 { return r.improved }, percent}
	trialsPerCase = figure{func(r rates, _ int) float64 { return r.trialsPerCase }, number}
	callsPerCase  = figure{func(r rates, cases int) float64 { return r.calls / float64(cases) }, number}
	calls         = figure{func(r rates, _ int) float64 { return r.calls }, number}
)

// goal is a row of a table, with what it must reach.
type goal struct {
	name string
	edit
	coverage
	cases int
	figure
	atLeast, atMost float64
}

func steadyGoals() []goal {
	return []goal{
		{"harmless: blocked", harmless, rightMap, 20, blocked, 0, 0.01},
		{"harmless: calls per case", harmless, rightMap, 20, callsPerCase, 0, 9.5},
		{"a case in focus falls to 5%: blocked", first(broken), rightMap, 20, blocked, 0.99, 0},
		{"a case in focus falls to 50%: blocked", first(halfBroken), rightMap, 20, blocked, 0.9, 0},
		{"a case in focus falls to 70%: blocked", first(weakened), rightMap, 20, blocked, 0.5, 0},
		{"a case outside the focus falls to 5%: blocked", first(broken), wrongMap, 20, blocked, 0.88, 0},
		{"four cases, no map, harmless: blocked", harmless, noMap, 4, blocked, 0, 0.01},
		{"four cases, no map, harmless: calls", harmless, noMap, 4, calls, 0, 110},
		{"four cases, no map, one falls to 50%: blocked", first(halfBroken), noMap, 4, blocked, 0.9, 0},
	}
}

func typicalGoals() []goal {
	return []goal{
		{"harmless: blocked", harmless, rightMap, 20, blocked, 0, 0.02},
		{"harmless: trials per case", harmless, rightMap, 20, trialsPerCase, 0, 3.2},
		{"a case in focus broken: blocked", first(broken), rightMap, 20, blocked, 0.98, 0},
		{"a case outside the focus broken: blocked", first(broken), wrongMap, 20, blocked, 0.96, 0},
		{"no map, one case broken: blocked", first(broken), noMap, 20, blocked, 0.96, 0},
		{"no map, one of 3 cases broken: blocked", first(broken), noMap, 3, blocked, 0.95, 0},
		{"all a little worse: blocked", allWorse, rightMap, 20, blocked, 0.97, 0},
		{"half the cases better: called an improvement", halfBetter, rightMap, 20, improved, 0.75, 0},
		{"harmless: called an improvement", harmless, rightMap, 20, improved, 0, 0.05},
	}
}

// power prints goals for some worlds. The requirements, and the strict policy, are those of the first.
func (s *simulation) power(goals []goal, in ...world) {
	columns := []string{"Edit", "`strict`, " + in[0].name, "Required there"}
	for _, w := range in {
		columns = append(columns, w.name)
	}
	s.header("With 20 cases, three of them in focus", columns...)
	for _, g := range goals {
		measure := func(w world, policy config.Policy) float64 {
			pull := scenario{model{world: w}, g.edit, g.coverage, policy, g.cases, 1}
			return g.of(pull.measure(s.rng(w.name, g.name), s.runs), g.cases)
		}
		got := measure(in[0], config.Confirm)
		required, holds := "at least "+g.format(g.atLeast), got >= g.atLeast
		if g.atMost > 0 {
			required, holds = "at most "+g.format(g.atMost), got <= g.atMost
		}
		s.require(holds, in[0].name, g.name, g.format(got))
		cells := []string{g.name, g.format(measure(in[0], config.Strict)), required, g.format(got)}
		for _, w := range in[1:] {
			cells = append(cells, g.format(measure(w, config.Confirm)))
		}
		s.row(cells...)
	}
}

// honesty holds what a pass says that it would have caught to what is caught.
func (s *simulation) honesty(w world) {
	s.header("A case falls to 50% in the "+w.name+" world", "Where", "A pass says", "Blocked")
	for _, c := range []struct {
		name string
		coverage
		cases int
	}{
		{"in focus", rightMap, 20}, {"outside the focus", wrongMap, 20},
		{"no map", noMap, 20}, {"four cases, no map", noMap, 4},
	} {
		pull := scenario{model{world: w}, first(halfBroken), c.coverage, config.Confirm, c.cases, 1}
		said, got := pull.stated(s.rng(c.name), s.runs/25), pull.measure(s.rng(c.name), s.runs).blocked
		s.row(c.name, percent(said), percent(got))
		s.require(math.Abs(said-got) <= 0.1, "stated sensitivity", c.name, percent(said), percent(got))
	}
}

// condition is a harmless pull request under some oddity.
type condition struct {
	name  string
	model func(world) model
	coverage
}

// With a harmless edit, a right map and a wrong one differ only in which cases they name.
func conditions() []condition {
	plain := func(w world) model { return model{world: w} }
	return []condition{
		{"a right map", plain, rightMap},
		{"a wrong map", plain, wrongMap},
		{"no map", plain, noMap},
		{"a hostile map names one case", plain, namesOne},
		{"a hostile map names every case", plain, namesAll},
		{"a hostile map names none", plain, namesNone},
		{"checks pass 90% of the time", func(w world) model { return model{world: w, checkPasses: 0.9} }, rightMap},
		{"eight graded criteria", func(w world) model { return model{world: w, criteria: 8} }, rightMap},
		{"the model repeats itself", func(w world) model { return model{world: w, repeats: true} }, rightMap},
		{"the judge picks the first", func(w world) model { return model{world: w}.alwaysFirst() }, rightMap},
	}
}

// sizes are pairs of cases and targets.
func sizes() [][2]int { return [][2]int{{1, 1}, {3, 1}, {5, 1}, {20, 1}, {200, 1}, {3, 5}, {20, 20}} }

func (s *simulation) bound() {
	columns := []string{"Condition"}
	for _, w := range worlds() {
		columns = append(columns, w.name)
	}
	s.header("A harmless edit, blocked / called an improvement: the highest over all sizes. At most 5%", columns...)
	for _, c := range conditions() {
		cells := []string{c.name}
		for _, w := range worlds() {
			var worst rates
			results := make([]rates, len(sizes()))
			var wg sync.WaitGroup
			for i, size := range sizes() {
				// The largest sizes get a fifth of the runs, since each is as long as ten of the others.
				runs := s.runs / (1 + 4*min(size[0]*size[1]/200, 1))
				pull := scenario{c.model(w), harmless, c.coverage, config.Confirm, size[0], size[1]}
				wg.Go(func() { results[i] = pull.measure(s.rng(w.name, c.name, fmt.Sprint(size)), runs) })
			}
			wg.Wait()
			for _, r := range results {
				worst = rates{blocked: max(worst.blocked, r.blocked), improved: max(worst.improved, r.improved)}
			}
			cells = append(cells, percent(worst.blocked)+" / "+percent(worst.improved))
			s.require(worst.blocked <= 0.05 && worst.improved <= 0.05, w.name, c.name, cells[len(cells)-1])
		}
		s.row(cells...)
	}
}

func (s *simulation) blame() {
	s.header("Blame, with no map", "World", "Harmful hunks", "All named", "Some named",
		"A wrong one named", "Not isolated", "Mean calls")
	for _, w := range worlds() {
		for _, c := range []culprits{
			{"one of 8", 8, 1, broken, false}, {"one of 100", 100, 1, broken, false},
			{"one of 8, half the time", 8, 1, halfBroken, false},
			{"two of 8", 8, 2, broken, false}, {"two of 8, only together", 8, 2, broken, true},
		} {
			r := c.measure(s.rng(w.name, c.name), w, s.runs)
			s.row(w.name, c.name, percent(r.all), percent(r.some), percent(r.wrong),
				percent(max(0, 1-r.all-r.some-r.wrong)), fmt.Sprintf("%.0f", r.calls))
			s.require(r.wrong <= 0.03, "wrong blame", w.name, c.name, percent(r.wrong))
			if (w.name == "typical" || w.name == "steady") && c.harmful == 1 && c.effect == broken {
				s.require(r.all >= 0.9 && (r.calls <= 150 || c.hunks > 8), "blame", w.name, c.name, percent(r.all))
			}
		}
	}
}
