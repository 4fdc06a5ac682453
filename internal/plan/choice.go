package plan

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/document"
	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/words"
)

// A user may choose among the targets by path, and among their cases by id.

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
			remedy = "the instructions are in " + words.Some(targets, 5)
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
			return diag.Hint(fmt.Errorf("%q matches no case", glob), "%s", p.remedyFor(glob, ids, matches))
		}
	}
	for i := range p.Targets {
		t := &p.Targets[i]
		t.Cases, t.NoCases = slices.DeleteFunc(t.Cases, func(c Case) bool { return !chosen[c.ID] }), nil
	}
	p.Targets = slices.DeleteFunc(p.Targets, func(t Target) bool { return len(t.Cases) == 0 })
	return nil
}

// remedyFor says what to do about a glob that matches none of the ids that run.
func (p *Plan) remedyFor(glob string, ids []string, matches func(string) bool) string {
	for _, f := range p.Findings {
		if slices.ContainsFunc(f.Cases, matches) || len(ids) == 0 && f.Code == SuiteWithoutTarget {
			return f.Place() + ": " + f.Message
		}
	}
	switch near := document.Nearest(glob, ids); {
	case near != "":
		return fmt.Sprintf("did you mean %q?", near)
	case len(ids) > 0:
		return "the cases are " + words.Some(ids, 8)
	case len(p.planner.opts.Paths) > 0:
		return "these paths have no cases: leave them out, or have `ruletrial draft` write some"
	}
	return "there are no cases yet: write some, or have `ruletrial draft` write them"
}

// narrow keeps what Options.Paths asks for.
func (p *planner) narrow(compared *instructions.Result) {
	if len(p.opts.Paths) == 0 {
		return
	}
	var files []string
	compared.Changes = slices.DeleteFunc(compared.Changes, func(c instructions.Change) bool {
		names := slices.Concat(c.Names, c.ChangedFiles)
		if !p.wanted(names...) {
			return true
		}
		files = append(files, names...)
		return false
	})
	compared.Skipped = slices.DeleteFunc(compared.Skipped, func(s instructions.Skipped) bool { return !p.wanted(s.Path) })
	compared.Findings = slices.DeleteFunc(compared.Findings, func(f diag.Diagnostic) bool {
		return !p.wanted(f.Path) && !slices.Contains(files, f.Path)
	})
}

// wanted reports whether Options.Paths takes in one of the names, directly or through a link.
func (p *planner) wanted(names ...string) bool {
	return len(p.opts.Paths) == 0 ||
		slices.ContainsFunc(p.opts.Paths, func(pattern string) bool { return p.takesIn(pattern, names) })
}

func (p *planner) takesIn(pattern string, names []string) bool {
	resolved, err := p.head.tree.Resolve(pattern)
	return covers(pattern, names) || err == nil && covers(resolved, names)
}

// keepsToPaths reports whether faults outside Options.Paths are no concern of this plan: no edit brings them.
func (p *planner) keepsToPaths() bool { return p.forTrials && len(p.opts.Paths) > 0 }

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
