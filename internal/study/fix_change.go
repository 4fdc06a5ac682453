package study

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/instructions/patch"
	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/repo"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/verdict"
	"github.com/ruletrial/ruletrial/internal/verdict/fix"
)

// A few cases are enough to tell the proposer what is wrong, and to choose among candidates.
const mostScreened = 3

// hunk is a part of the change that can be taken back. Unlike blame's, it is one of a file and not of a loaded
// text, and it holds one rule where that can be told.
type hunk struct {
	instructions.Hunk
	file *changedFile
	// edit leads from the base's text to the head's, each with a last line end.
	edit udiff.Edit
	// blamed marks one within a hunk that blame named, and certain the only one there.
	blamed, certain bool
}

// changedFile is a file that differs from the base, with its copies.
type changedFile struct {
	names     []string
	base, now string
	// whole takes back a file that came, went or is a link.
	whole patch.Patch
}

// takeUpChange makes goals of the regressed cases, and cuts the change into hunks.
func (q *fixing) takeUpChange() error {
	check := q.record.Check
	var cases []report.FixCase
	for k, t := range check.Targets {
		if t.Verdict != verdict.Regression {
			continue
		}
		regressed := t.Comparison.Regressed()
		margin := func(i int) int { return t.Comparison.Cases[i].Reruns.Losses - t.Comparison.Cases[i].Reruns.Wins }
		slices.SortStableFunc(regressed, func(a, b int) int { return margin(b) - margin(a) })
		for n, i := range regressed {
			// Each target has its worst case screened, since each may have its own hunk to blame.
			g := goalIn(q.Plan.Targets[k], t.Comparison.Cases[i], i)
			g.screened = n == 0 || len(q.goals) < mostScreened
			g.shown = g.screened
			q.goals = append(q.goals, g)
			cases = append(cases, report.FixCase{Target: t.Path, Spec: g.Case.Case, HeldOut: !g.shown})
		}
	}
	q.update(func(f *report.Fix) { f.Cases = cases })

	all, err := q.replan(q.Tree, nil)
	if err != nil {
		return err
	}
	q.unpatched = map[string]bool{}
	for _, t := range all.Targets {
		q.unpatched[digestOf(t)] = true
	}
	for _, t := range q.Plan.Targets {
		if err := q.cut(t); err != nil {
			return err
		}
	}
	for _, t := range check.Targets {
		for _, blamed := range t.Blame {
			within := q.hunksWhere(func(h hunk) bool { return h.meets(blamed) })
			for _, i := range within {
				q.hunks[i].blamed, q.hunks[i].certain = true, q.hunks[i].certain || len(within) == 1
			}
		}
	}
	return nil
}

func (q *fixing) hunksWhere(match func(hunk) bool) (indexes []int) {
	for i, h := range q.hunks {
		if match(h) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// goalIn returns the goal for a case of a target, given the trials that it lost.
func goalIn(t plan.Target, tried report.Case, index int) goal {
	lost := slices.IndexFunc(tried.Trials, func(t report.Trial) bool { return t.Better == verdict.Old })
	return goal{Case: t.Cases[index], target: t, failure: tried.Trials[max(lost, 0)]}
}

func digestOf(t plan.Target) string {
	return report.Digest(t.Path, report.ViewOf(t.Text).Instructions, report.ViewsOf(t))
}

// meets reports whether the hunk has lines of one of blame's. That of an import holds the file which comes with it.
func (h hunk) meets(blamed instructions.Hunk) bool {
	own := slices.Contains(h.file.names, blamed.Path)
	switch removed := strings.TrimSpace(h.Removed); {
	case h.file.whole != nil:
		return own || h.file.now != "" && strings.Contains(blamed.Added, strings.TrimSpace(h.file.now))
	case h.Added == "":
		// A deletion stands at the line before it or after it.
		return own && blamed.Line <= h.Line && h.Line-1 <= blamed.EndLine &&
			(strings.Contains(blamed.Removed, removed) || strings.Contains(removed, strings.TrimSpace(blamed.Removed)))
	}
	return own && blamed.Line <= h.EndLine && h.Line <= blamed.EndLine
}

// setsTheBar reports whether a file is one that no fix may touch.
func setsTheBar(name string, t plan.Target) bool {
	return name == config.FileName || name == t.CasesPath ||
		slices.Contains(strings.Split(name, "/"), instructions.CasesDir)
}

// cut adds the hunks of a target's changed files. A file that has moved stays where it is.
func (q *fixing) cut(t plan.Target) error {
	moves, base := q.moves(t), q.change.BaseTree
	for _, name := range t.ChangedFiles {
		known := slices.ContainsFunc(q.hunks, func(h hunk) bool { return slices.Contains(h.file.names, name) })
		earlier, moved := moves[name]
		if known || setsTheBar(name, t) || moved && earlier == "" {
			continue
		}
		earlier = cmp.Or(earlier, name)
		was, inBase := base.Lookup(earlier)
		is, inHead := q.Tree.Lookup(name)
		f := &changedFile{names: []string{name}}
		var errBase, errHead error
		if inBase && was.Kind != repo.Link {
			f.base, errBase = base.Text(earlier)
		}
		if inHead && is.Kind != repo.Link {
			f.now, errHead = q.Tree.Text(name)
		}
		if cmp.Or(errBase, errHead) != nil {
			continue // no model reads what is no text
		}
		if !inBase || !inHead || was.Kind == repo.Link || is.Kind == repo.Link {
			restored, err := patch.Restore(q.ctx, q.Tree, base, name)
			if err != nil {
				return err
			} else if restored.Was == restored.Is && slices.Equal(restored.Old, restored.New) {
				continue
			}
			f.whole = patch.Patch{restored}
		}
		q.addHunks(f, t)
	}
	return cmp.Or(base.Err(), q.Tree.Err())
}

// moves maps each new path of a renamed target to its old one, and the old one to "".
func (q *fixing) moves(t plan.Target) map[string]string {
	moves := map[string]string{}
	for _, name := range t.ChangedFiles {
		earlier := t.OldPath
		if rest, inside := strings.CutPrefix(name, path.Dir(t.Path)+"/"); inside && t.Skill != "" {
			earlier = path.Join(path.Dir(t.OldPath), rest)
		} else if name != t.Path {
			continue
		}
		was, inBase := q.change.BaseTree.Lookup(earlier)
		is, inHead := q.Tree.Lookup(name)
		_, stayed := q.Tree.Lookup(earlier)
		if t.OldPath != "" && inBase && inHead && was.Kind != repo.Link && is.Kind != repo.Link {
			if moves[name] = earlier; !stayed {
				moves[earlier] = ""
			}
		}
	}
	return moves
}

func (q *fixing) addHunks(f *changedFile, t plan.Target) {
	for _, h := range q.hunks {
		twin := h.file
		sameForm := len(twin.whole) > 0 == (f.whole != nil)
		if f.base+f.now != "" && twin.base == f.base && twin.now == f.now && sameForm &&
			slices.Contains(t.ChangedFiles, twin.names[0]) {
			twin.names, twin.whole = append(twin.names, f.names...), append(twin.whole, f.whole...)
			return
		}
	}
	base, now := instructions.Terminated(f.base), instructions.Terminated(f.now)
	edits := instructions.Edits(base, now)
	switch added := f.whole != nil && f.whole[0].Was != patch.Link && f.whole[0].Is == patch.Absent; {
	case instructions.HoldsRules(f.names[0]) && (f.whole == nil || added && now != ""):
		edits = instructions.RuleEdits(f.names[0], base, now)
	case f.whole != nil:
		edits = []udiff.Edit{{End: len(base), New: now}}
	}
	line, offset := 1, 0
	for _, e := range edits {
		line, offset = line+strings.Count(base[offset:e.Start], "\n"), e.End
		place := instructions.Hunk{Path: f.names[0], Line: line, Removed: base[e.Start:e.End], Added: e.New,
			EndLine: line + strings.Count(strings.TrimSuffix(e.New, "\n"), "\n")}
		q.hunks, line = append(q.hunks, hunk{Hunk: place, file: f, edit: e}), line+strings.Count(e.New, "\n")
	}
}

// Suspects implements [fix.ChangeLab].
func (q *fixing) Suspects() fix.Suspects {
	reaches := func(name string) bool {
		return slices.ContainsFunc(q.goals, func(g goal) bool { return slices.Contains(g.target.ChangedFiles, name) })
	}
	return fix.Suspects{
		All:     q.hunksWhere(func(h hunk) bool { return h.blamed || slices.ContainsFunc(h.file.names, reaches) }),
		Blamed:  q.hunksWhere(func(h hunk) bool { return h.blamed }),
		Certain: q.hunksWhere(func(h hunk) bool { return h.certain }),
	}
}
