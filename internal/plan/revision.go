package plan

import (
	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/repo"
)

// Revision plans a run on one revision, with no edit: its targets, and the cases of each as they would run in
// the gate. The new side of each text is the revision's, and the old side is a repository without those
// instructions. An error is bad input, or a failure to fetch a file.
func Revision(tree *repo.Tree, cfg config.File, opts Options) (Plan, error) {
	opts.CasesFrom = config.FromHead
	p := &planner{opts: opts, survey: true, forTrials: true}
	result, err := p.plan(repo.Empty(), tree, cfg)
	if err != nil {
		return Plan{}, err
	}
	result.Skipped, result.planner = nil, p
	for _, t := range result.Targets {
		for i := range t.Cases {
			t.Cases[i].Added = false
		}
	}
	return result, result.keepCases(opts.Cases)
}
