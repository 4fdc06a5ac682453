package plan

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/document"
	"github.com/ruletrial/ruletrial/internal/instructions"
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

// Named returns the plan without the targets that merely load what its paths name, such as the files
// below the root's. They stay if some path names no target with cases, since only they can then test it.
func (p Plan) Named() Plan {
	if p.planner == nil {
		return p
	}
	for _, pattern := range p.planner.opts.Paths {
		if !slices.ContainsFunc(p.Targets, func(t Target) bool {
			return len(t.Cases) > 0 && p.planner.takesIn(pattern, []string{t.Path})
		}) {
			return p
		}
	}
	p.Targets = slices.DeleteFunc(slices.Clone(p.Targets), func(t Target) bool { return !p.planner.wanted(t.Path) })
	return p
}

// TextOf returns the text that a case of the target is answered under.
func (t Target) TextOf(c Case) Sides {
	if c.View == "" {
		return t.Text
	}
	return t.Views[c.View]
}

// HasCases reports whether there is anything to run.
func (p Plan) HasCases() bool {
	return slices.ContainsFunc(p.Targets, func(t Target) bool { return len(t.Cases) > 0 })
}

// checkPaths refuses a path that takes in no instructions.
func (p *planner) checkPaths(changes []instructions.Change) error {
	var targets, files []string
	for _, c := range changes {
		targets, files = append(targets, c.Path), slices.Concat(files, c.Names, c.ChangedFiles)
	}
	for _, pattern := range p.opts.Paths {
		if p.takesIn(pattern, files) {
			continue
		}
		remedy := "this revision has no instructions, such as AGENTS.md, CLAUDE.md or a SKILL.md"
		if nearest := nearestPath(pattern, targets); nearest != "" {
			remedy = fmt.Sprintf("did you mean %q?", nearest)
		} else if len(targets) > 0 {
			remedy = "the instructions are in " + document.Some(targets, 5)
		}
		return diag.Hint(fmt.Errorf("%q matches no instructions", pattern), "%s", remedy)
	}
	return nil
}

// nearestPath returns the target, or the directory of one, that a mistyped path is most like, or "".
func nearestPath(typed string, targets []string) string {
	var names []string
	for _, name := range targets {
		for ; name != "."; name = path.Dir(name) {
			names = append(names, name)
		}
	}
	sameName := slices.IndexFunc(names, func(name string) bool {
		return strings.EqualFold(path.Base(name), path.Base(typed))
	})
	if sameName < 0 {
		return document.Nearest(typed, names)
	}
	return cmp.Or(document.Nearest(typed, names), names[sameName])
}

// keepCases keeps the cases whose ids match one of some globs, if there are any, and the targets that have such.
func (p *Plan) keepCases(globs []string) error {
	if len(globs) == 0 {
		return nil
	}
	var ids []string
	for _, t := range p.Targets {
		for _, c := range t.Cases {
			ids = append(ids, c.ID)
		}
	}
	chosen := map[string]bool{}
	for _, glob := range globs {
		pattern := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(strings.ToValidUTF8(glob, "?")))
		matches, found := regexp.MustCompile("(?s)^"+pattern+"$").MatchString, false
		for _, id := range ids {
			if matches(id) {
				chosen[id], found = true, true
			}
		}
		if !found {
			return unknownCase(glob, ids)
		}
	}
	for i := range p.Targets {
		t := &p.Targets[i]
		t.Cases, t.NoCases = slices.DeleteFunc(t.Cases, func(c Case) bool { return !chosen[c.ID] }), nil
	}
	p.Targets = slices.DeleteFunc(p.Targets, func(t Target) bool { return len(t.Cases) == 0 })
	return nil
}

func unknownCase(glob string, ids []string) error {
	remedy := "there are no cases yet: write some, or have `ruletrial draft` write them"
	if near := document.Nearest(glob, ids); near != "" {
		remedy = fmt.Sprintf("did you mean %q?", near)
	} else if len(ids) > 0 {
		remedy = "the cases are " + document.Some(ids, 8)
	}
	return diag.Hint(fmt.Errorf("%q matches no case", glob), "%s", remedy)
}
