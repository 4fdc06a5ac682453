package study

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/experiment"
	"github.com/ruletrial/ruletrial/internal/instructions/patch"
	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/repo"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/verdict"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
	"github.com/ruletrial/ruletrial/internal/verdict/fix"
)

// candidate is what it takes to try one of the record's. It has no tree if it was refused.
type candidate struct {
	patch patch.Patch
	diff  string
	tree  *repo.Tree
	// plan is that of the patched revision against the base.
	plan plan.Plan
	// screened says for each goal, by index, whether each trial so far had a good answer.
	screened map[int][]bool
}

// replan plans the gate on another head, for some paths or with none for all.
func (q *fixing) replan(head *repo.Tree, paths []string) (plan.Plan, error) {
	job, scope := q.change.Job, q.change.Scope
	scope.Paths, scope.Cases = paths, nil
	scope.Room = func(targets []plan.Target) int { return experiment.Room(job.Settings, targets...) }
	var err error
	job.Plan, err = plan.Build(q.change.BaseTree, head, q.change.File, scope)
	return job.ForBackend(q.ctx).Plan, err
}

// add records a candidate, or why there is none, and reports whether it is new and can be tried.
func (q *fixing) add(about report.FixCandidate, p patch.Patch, refusal error) (fix.Candidate, bool) {
	c := &candidate{patch: p, diff: p.Diff(q.Head), screened: map[int][]bool{}}
	if i := slices.IndexFunc(q.candidates, func(o *candidate) bool { return o.diff == c.diff }); i >= 0 && c.diff != "" {
		return fix.Candidate(i), false
	}
	if refusal == nil {
		c.tree = p.Revision(q.ctx, q.Tree)
		c.plan, refusal = q.replan(c.tree, nil)
	}
	if refusal == nil && about.Kind != report.Revert {
		refusal = q.refuseReach(c)
	}
	if about.Diff = c.diff; refusal != nil {
		about.Refused, about.Diff, c.tree = refusal.Error(), "", nil
	}
	q.candidates = append(q.candidates, c)
	q.update(func(f *report.Fix) { f.Candidates = append(slices.Clip(f.Candidates), about) })
	return fix.Candidate(len(q.candidates) - 1), refusal == nil
}

// in returns the indexes of the target that stands for a goal's in another plan, and of the case in it, or -1.
func (g goal) in(p plan.Plan) (target, index int) {
	same := func(c plan.Case) bool { return c.ID == g.ID && c.Input == g.Input }
	target = slices.IndexFunc(p.Targets, func(t plan.Target) bool { return t.Path == g.target.Path })
	if target < 0 {
		target = slices.IndexFunc(p.Targets, func(t plan.Target) bool {
			shared := slices.ContainsFunc(t.Names, func(name string) bool { return slices.Contains(g.target.Names, name) })
			return (shared || t.CasesPath == g.target.CasesPath) && slices.ContainsFunc(t.Cases, same)
		})
	}
	if target < 0 {
		return -1, -1
	}
	return target, slices.IndexFunc(p.Targets[target].Cases, same)
}

// texts returns what a goal is answered under without a candidate's patch, and with it.
func (q *fixing) texts(g goal, c *candidate) plan.Sides {
	planned := g.target.TextOf(g.Case)
	// A text that the candidate's plan does not have is as in the base.
	sides := plan.Sides{Old: planned.New, New: planned.Old}
	k, i := g.in(c.plan)
	if q.forCases() {
		return c.plan.Targets[k].TextOf(c.plan.Targets[k].Cases[i]) // see refuseReach
	}
	if g.View == plan.TriggerView && i < 0 {
		k = slices.IndexFunc(c.plan.Targets, func(t plan.Target) bool { return t.Views[g.View].New.Content != "" })
	}
	if k < 0 {
		return sides
	}
	if _, has := c.plan.Targets[k].Views[g.View]; has || g.View == "" {
		// Both work among the unpatched files, so what the patch makes as in the base has to be laid over those too.
		sides.New = c.plan.Targets[k].TextOf(g.Case).New
		if files := maps.Clone(planned.Old.Files); files != nil {
			maps.Copy(files, sides.New.Files)
			sides.New.Files = files
		}
	}
	return sides
}

// Screen implements [fix.Lab]. The text with no patch gives every candidate the same cached answers to beat.
func (q *fixing) Screen(number fix.Candidate, trials int) (good []int) {
	c := q.candidates[number]
	if c.tree == nil {
		return nil
	}
	// Goals that a proof has added lag behind the others.
	waves := map[int][]int{}
	for i, g := range q.goals {
		if done := len(c.screened[i]); g.screened && done < trials {
			waves[done] = append(waves[done], i)
		}
	}
	for _, done := range slices.Sorted(maps.Keys(waves)) {
		q.screen(number, waves[done], rounds{done: done, repeats: trials})
	}
	for i, g := range q.goals {
		if results := c.screened[i]; g.screened && len(results) < trials {
			return nil
		} else if g.screened {
			good = append(good, len(slices.DeleteFunc(slices.Clone(results[:trials]), func(good bool) bool { return !good })))
		}
	}
	return good
}

// screen runs some rounds of a candidate on the goals with these indexes.
func (q *fixing) screen(number fix.Candidate, goals []int, s rounds) {
	c, about, model := q.candidates[number], q.record.Candidates[number], q.executor.Models.Generator
	for k, i := range goals {
		g, texts := q.goals[i], q.texts(q.goals[i], c)
		s.requests = append(s.requests, experiment.Request{
			Case: &g.Case.Case, Series: "screen/" + g.ID, Index: k,
			Old: &experiment.Arm{Name: "old", Text: texts.Old, Model: model, Site: g.target.Site},
			New: &experiment.Arm{Name: "new", Text: texts.New, Model: model, Site: g.target.Site},
			// A chosen case has to pass as a whole, which a win by its checks alone does not show.
			Thorough: q.forCases(),
		})
	}
	for k, trials := range experiment.New(q.executor, s).Run() {
		i := goals[k]
		for _, t := range trials {
			if t.Status != report.Evaluated && !t.Declined {
				q.setback(diag.Diagnostic{Code: report.ScreeningFailed, Level: diag.Error,
					Message: cmp.Or(t.Message, t.Error), Hint: t.Hint})
			}
			if derive.Result(t, q.goals[i].Case.Case) == report.NotReached {
				break
			}
			good := derive.Passing(t, q.goals[i].Case.Case) || !q.forCases() && t.Better == verdict.New
			if c.screened[i], about.Screened = append(c.screened[i], good), about.Screened+1; good {
				about.Good++
			}
		}
	}
	q.update(func(f *report.Fix) {
		f.Candidates = slices.Clone(f.Candidates)
		f.Candidates[number] = about
	})
}

// Prove implements [fix.Lab].
func (q *fixing) Prove(number fix.Candidate) fix.Outcome {
	c, series := q.candidates[number], fmt.Sprintf("fix %s %d", q.nonce, len(q.record.Proofs)+1)
	p := report.FixProof{Candidate: int(number), Patch: c.patch, Files: report.FilesOf(c.patch, q.Head),
		Recoveries: []report.Recovery{}}
	if c.tree != nil {
		p.Recoveries = q.recoveries(c, series+" recovery")
	}
	if derive.Recovered(&q.record, p) == fix.Proved {
		p.Gate = q.freshGate(c, series+" gate")
		q.watch(p.Gate)
	}
	if derive.ProofOutcome(&q.record, p) == fix.Proved {
		p.Recheck = q.recheck(c)
		q.watch(p.Recheck)
	}
	q.update(func(f *report.Fix) { f.Proofs = append(slices.Clip(f.Proofs), p) })
	return derive.ProofOutcome(&q.record, p)
}

// focusOf returns how many trials a proof gives a goal at least.
func (q *fixing) focusOf(g goal) int {
	if g.screened || q.forCases() {
		return fix.ProofTrials
	}
	return verdict.SpreadTrials(len(q.goals))
}

// recoveries puts the goals of each target to the gate's rule, as if the patched text were the old one.
func (q *fixing) recoveries(c *candidate, series string) (all []report.Recovery) {
	var targets []plan.Target
	for _, g := range q.goals {
		if g.late {
			continue
		}
		if len(targets) == 0 || targets[len(targets)-1].Path != g.target.Path {
			targets = append(targets, plan.Target{Path: g.target.Path, Site: g.target.Site, Views: map[string]plan.Sides{}})
		}
		t, texts := &targets[len(targets)-1], q.texts(g, c)
		if swapped := (plan.Sides{Old: texts.New, New: texts.Old}); g.View == "" {
			t.Text = swapped
		} else {
			t.Views[g.View] = swapped
		}
		t.Cases = append(t.Cases, plan.Case{Case: g.Case.Case, View: g.View, FocusTrials: q.focusOf(g)})
	}
	for k, tried := range q.executor.FreshComparisons(series, fix.RecoveryRule(q.record.Alpha), targets...).Run() {
		all = append(all, report.Recovery{Target: targets[k].Path, Comparison: tried})
	}
	return all
}

// freshGate tries each target that a patch changes against the base, with the goals in focus.
func (q *fixing) freshGate(c *candidate, series string) *report.Gate {
	job := q.change
	job.Series, job.NoBlame, job.Plan = series, true, plan.Plan{}
	for _, t := range c.plan.Targets {
		if t.Cases = slices.Clone(t.Cases); !q.unpatched[digestOf(t)] {
			job.Plan.Targets = append(job.Plan.Targets, t)
		}
	}
	for _, g := range q.goals {
		if k, i := g.in(job.Plan); i >= 0 {
			job.Plan.Targets[k].Cases[i].FocusTrials = q.focusOf(g)
		}
	}
	return q.runGate(job)
}

// recheck runs check on the patched text as the user will, who then gets its answers from the cache. Without it
// a chance loss to the base's cached answers could block a patch that was proved. It is nil if check will sample anew.
func (q *fixing) recheck(c *candidate) *report.Gate {
	if q.forCases() || q.record.Strict || !q.executor.Caches(q.executor.Models.Generator) {
		return nil
	}
	job := q.change
	var err error
	if job.Plan, err = q.replan(c.tree, q.Scope.Paths); err != nil {
		return nil // the patch deletes all that a path names
	}
	job.NoBlame = true
	return q.runGate(job)
}

// watch has the cases screened that a gate found broken. The check may have stopped before it came to them.
func (q *fixing) watch(g *report.Gate) {
	for k := 0; g != nil && !q.forCases() && k < len(g.Targets); k++ {
		c := g.Targets[k].Comparison
		if c == nil {
			continue
		}
		regressed := c.Regressed()
		for _, i := range regressed[:min(len(regressed), mostScreened)] {
			broken := goal{Case: plan.Case{Case: c.Suite[i]}, target: plan.Target{Path: g.Targets[k].Path}}
			known := slices.IndexFunc(q.goals, func(o goal) bool {
				return o.ID == broken.ID && o.target.Path == broken.target.Path
			})
			if target, index := broken.in(q.Plan); known >= 0 {
				q.goals[known].screened = true
			} else if index >= 0 {
				broken = goalIn(q.Plan.Targets[target], c.Cases[i], index)
				broken.screened, broken.late = true, true
				q.goals = append(q.goals, broken)
			}
		}
	}
}
