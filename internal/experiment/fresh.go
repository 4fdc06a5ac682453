package experiment

import (
	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

// FreshComparisons is Comparisons on answers that no comparison of another series has seen. It proves
// a change that earlier trials had a part in choosing. With no series it is Comparisons.
func (e *Executor) FreshComparisons(
	series string, rule verdict.Rule, targets ...plan.Target,
) *Experiment[[]*report.Comparison] {
	x := e.Comparisons(rule, targets...)
	if series == "" {
		return x
	}
	for _, c := range x.strategy.(comparisons).all {
		for i := range c.requests {
			c.requests[i].Series = series + "/" + c.requests[i].Series
		}
	}
	return x
}
