package study

import (
	"context"
	"fmt"
	"slices"

	"github.com/ruletrial/ruletrial/internal/instructions/patch"
	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/verdict/audit"
)

// keepLoaders marks the rules without which a file would no longer be loaded, though they do not spell its name:
// they reach it through a link, a directory or the sentence above their list. It halves the rules until it has them.
func (q *auditing) keepLoaders(ctx context.Context, all []plan.Target) error {
	var free, loaders, removable audit.Set
	for _, r := range q.record.Rules() {
		if r.Stays == "" {
			free = append(free, r.Number)
		}
	}
	for groups := []audit.Set{free}; len(free) > 0 && len(groups) > 0; {
		group := groups[0]
		groups = groups[1:]
		switch lost, err := q.unloads(ctx, removable.With(group...), all); {
		case err != nil:
			return err
		case !lost:
			removable = removable.With(group...)
		case len(group) == 1:
			loaders = loaders.With(group...)
		default:
			groups = slices.Insert(groups, 0, group[:len(group)/2], group[len(group)/2:])
		}
	}
	for _, t := range q.record.Targets {
		for i, r := range t.Rules {
			if loaders.Has(r.Number) {
				t.Rules[i].Stays = audit.LoadsFile
			}
		}
	}
	return nil
}

// unloads reports whether any target loads a file no longer once some rules are gone.
func (q *auditing) unloads(ctx context.Context, rules audit.Set, all []plan.Target) (bool, error) {
	files, _ := q.book.filesWithout(rules)
	for name := range files {
		// A file that is left empty would seem not to be loaded, and two that are left alike would be one target.
		files[name] += fmt.Sprintf("\n\n%x\n", name)
	}
	p, err := patch.To(q.Tree, files)
	if err != nil {
		return false, err
	}
	after, err := plan.Survey(p.Revision(ctx, q.Tree), q.file)
	if err != nil {
		return false, err
	}
	return slices.ContainsFunc(all, func(was plan.Target) bool {
		i := slices.IndexFunc(after.Targets, func(t plan.Target) bool { return t.Path == was.Path })
		if i < 0 {
			return false
		}
		loaded := after.Targets[i].Text.New.Paths()
		return slices.ContainsFunc(was.Text.New.Paths(), func(name string) bool { return !slices.Contains(loaded, name) })
	}), nil
}
