package action

import (
	"testing"

	"github.com/ruletrial/ruletrial/internal/testkit/gittest"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

func TestPricesAndMaxCostAsInputs(t *testing.T) {
	files := usualFiles()
	files[".ruletrial.yml"] = "repeats: 1\n"
	w := newWorld(t, files)
	// A pull request sets neither its own price nor its own limit.
	p := w.propose(gittest.Files{"AGENTS.md": reworded, ".ruletrial.yml": "price: 0,0\nmax-cost: 1000\n"})
	for want, with := range map[string]vars{
		"set price to":       {"max-cost": "5"},
		"set judge-price to": {"max-cost": "5", "price": "3,15", "judge-model": "openai/other"},
		"input price":        {"price": "3"},
		"input max-cost":     {"price": "3,15", "max-cost": "1,50"},
	} {
		wantText(t, w.run(w.pullEvent(p, "opened"), with).want(verdict.Incomplete, 1).wantNoCalls().log, want)
	}
	w.run(w.pullEvent(p, "opened"), vars{"price": "3, 15", "max-cost": "0.0001"}).want(verdict.Incomplete, 1)
	wantText(t, w.comment(p), "Raise max-cost")
	w.run(w.pullEvent(p, "opened"), vars{"price": "$3,$15", "max-cost": "$5"}).want(verdict.NoRegressionFound, 0)
	wantText(t, w.comment(p), "Cost: ")
}

func TestTheJobThatPlansForAForkNeedsNoPrice(t *testing.T) {
	files := usualFiles()
	files[".ruletrial.yml"] = "max-cost: 5\n"
	w := newWorld(t, files)
	p := w.fork(gittest.Files{"AGENTS.md": reworded})
	priced := workflowRun{inputs: map[string]vars{"trial": {"price": "3,15"}}}
	w.runForks(w.targetEvent(p), p, priced).wantCheck(t, "success", 1)
	w.runForks(w.targetEvent(p), p, workflowRun{}).wantCheck(t, "failure", 1).steps["trial"].wantNoCalls()
}
