package study

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/instructions/patch"
	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/study/propose"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/verdict/fix"
	"github.com/ruletrial/ruletrial/internal/words"
)

// maxShown is the bytes of instructions after which the proposer is given no further file.
const maxShown = 200_000

// Propose implements [fix.Lab].
func (q *fixing) Propose(hunks []int) (candidates []fix.Candidate, more bool) {
	question, open := q.question(hunks)
	if !q.forCases() && len(open) == 0 {
		return nil, false
	}
	q.rounds++
	proposals, err := propose.Ask(q.executor.Client, q.executor.Models.Generator, question,
		fmt.Sprint(q.Settings.Seed, "/", q.rounds))
	if unusable := errors.Is(err, propose.ErrUnusable); err != nil {
		why := diag.Of(report.ProposalFailed, err)
		if why.Code = report.ProposalFailed; unusable {
			why.Level = diag.Warning
		}
		q.setback(why)
		return nil, unusable
	}
	sizes := map[fix.Candidate]int{}
	for _, proposal := range proposals {
		about := report.FixCandidate{Kind: report.Edit, Reason: words.Clip(proposal.Reason, 300)}
		var p patch.Patch
		if q.forCases() {
			p, err = q.edited(question, proposal)
		} else {
			about.Kind, about.Hunks = report.Rewrite, q.placesOf(hunks)
			p, err = q.rewritten(question, proposal, hunks, open)
		}
		size := 0
		if err == nil {
			size, err = q.refuse(p, question)
		}
		c, fresh := q.add(about, p, err)
		if fresh {
			sizes[c] = size
			candidates = append(candidates, c)
		}
		// It is asked again only if none of these is proved.
		q.rejected = append(q.rejected, propose.Rejection{Proposal: proposal,
			Why: cmp.Or(q.record.Candidates[c].Refused, "it did not mend the cases, or it spoilt others")})
		more = more || fresh || q.record.Candidates[c].Refused != "" && int(c) == len(q.candidates)-1
	}
	slices.SortStableFunc(candidates, func(a, b fix.Candidate) int { return sizes[a] - sizes[b] })
	return candidates, more
}

// question returns what the proposer is shown, and the hunks that are in it. A deleted file or a link is not.
func (q *fixing) question(hunks []int) (question propose.Question, open []int) {
	question = propose.Question{Task: propose.Describe, Rejected: q.rejected}
	var names []string
	for _, i := range hunks {
		if h := q.hunks[i]; h.file.whole == nil || h.Added != "" {
			open, names = append(open, i), append(names, h.Path)
			question.Hunks = append(question.Hunks,
				propose.Hunk{Number: len(open), Path: h.Path, Line: h.Line, Before: h.Removed, Now: h.Added})
		}
	}
	for _, g := range q.goals {
		if !g.shown {
			continue
		}
		question.Cases = append(question.Cases, propose.CaseOf(g.Case.Case, g.failure))
		text := g.target.TextOf(g.Case).New
		if g.View == plan.TriggerView {
			question.Skills, text = text.Content, g.target.Text.New.AtStart()
		} else {
			question.Task = propose.Edit
		}
		// The target's own file comes last in what it loads, and first here.
		own, _ := q.Tree.Resolve(g.target.Path)
		for _, name := range append([]string{own}, text.Paths()...) {
			if (name == own || instructions.HoldsRules(name)) && !setsTheBar(name, g.target) &&
				slices.Contains(g.target.Text.New.Paths(), name) {
				names = append(names, name)
			}
		}
	}
	if !q.forCases() {
		question.Task = propose.Rewrite
	}
	size := 0
	for i, name := range names {
		if text, err := q.Tree.Text(name); err == nil && slices.Index(names, name) == i && size < maxShown {
			question.Files, size = append(question.Files, propose.File{Path: name, Text: text}), size+len(text)
		}
	}
	return question, open
}

// edited returns the patch for a proposal on chosen cases. A file's copies get the same edit.
func (q *fixing) edited(question propose.Question, proposal propose.Proposal) (patch.Patch, error) {
	texts, err := question.Edited(proposal)
	if err != nil {
		return nil, err
	}
	for _, f := range question.Files {
		if text, edited := texts[f.Path]; !edited || text == f.Text {
			delete(texts, f.Path)
			continue
		}
		for _, g := range q.goals {
			for _, twin := range copiesOf(f.Path, f.Text, g.target.Names, q.Tree) {
				texts[twin] = texts[f.Path]
			}
		}
	}
	return patch.To(q.Tree, texts)
}

// rewritten returns the patch for a proposal on some hunks. Those that it gives no text are taken back.
func (q *fixing) rewritten(question propose.Question, p propose.Proposal, hunks, open []int) (patch.Patch, error) {
	written, err := question.Rewritten(p)
	if err != nil {
		return nil, err
	}
	texts := map[int]string{}
	for k, text := range written {
		if text != q.hunks[open[k]].Removed {
			texts[open[k]] = text
		}
	}
	if len(texts) == 0 {
		return nil, errors.New("it only takes the edit back")
	}
	return q.patchOf(q.withTied(undoing{hunks, texts}))
}

// refuse holds a model's patch to what its text may be, and returns its size.
func (q *fixing) refuse(p patch.Patch, question propose.Question) (size int, err error) {
	var cases []suite.Case
	for _, t := range slices.Concat(q.everyTarget, q.Plan.Targets) {
		for _, c := range t.Cases {
			cases = append(cases, c.Case)
		}
	}
	// Copies count once.
	sizes := map[string]int{}
	for _, f := range p {
		if !f.InPlace() {
			continue
		}
		var change propose.Change
		change.Now, change.Proposed = f.Texts()
		if i := slices.IndexFunc(q.hunks, func(h hunk) bool { return slices.Contains(h.file.names, f.Path) }); i >= 0 {
			change.Base = q.hunks[i].file.base
		}
		if err := change.Refuse(cases); err != nil {
			return 0, err
		}
		sizes[change.Proposed] = change.Size()
	}
	for n := range maps.Values(sizes) {
		size += n
	}
	switch most := question.Allowance(); {
	case len(p) == 0:
		return 0, errors.New("it changes nothing")
	case size > most:
		return 0, fmt.Errorf("it changes %d characters, where at most %d should do", size, most)
	}
	return size, nil
}

// refuseReach refuses a model's candidate that makes an agent load other files, or that a chosen case is not given.
func (q *fixing) refuseReach(c *candidate) error {
	for _, g := range q.goals {
		if _, i := g.in(c.plan); q.forCases() && i < 0 {
			return errors.New("it leaves the instructions of one of the cases as they are")
		}
	}
	after, err := plan.Survey(c.tree, q.change.File)
	if err != nil {
		return err
	}
	for _, t := range after.Targets {
		i := slices.IndexFunc(q.everyTarget, func(was plan.Target) bool { return was.Path == t.Path })
		if i < 0 {
			continue
		}
		was, is := q.everyTarget[i].Text.New.Paths(), t.Text.New.Paths()
		lost := slices.IndexFunc(was, func(name string) bool { return !slices.Contains(is, name) })
		if lost >= 0 && q.forCases() {
			return fmt.Errorf("with it %s no longer loads %s", t.Path, was[lost])
		}
		for _, planned := range q.Plan.Targets {
			was = append(was, planned.Text.Old.Paths()...)
		}
		if k := slices.IndexFunc(is, func(name string) bool { return !slices.Contains(was, name) }); k >= 0 {
			return fmt.Errorf("it makes %s load %s", t.Path, is[k])
		}
	}
	return nil
}
