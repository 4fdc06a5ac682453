package draft

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/repo"
)

// subject is a target to write cases for, with all the cases that it has.
type subject struct {
	plan.Target
	// hunks are its change, and rules its own rules, each as the hunk that removes it.
	hunks, rules []instructions.Hunk
}

// survey is the instructions of a work tree.
type survey struct {
	tree *repo.Tree
	all  []plan.Target
	// owner has for each loaded file the target that answers for it.
	owner map[string]string
}

func (s survey) matches(pattern string, names ...string) bool {
	resolved, err := s.tree.Resolve(pattern)
	return slices.ContainsFunc(names, func(name string) bool {
		return instructions.Match(pattern, name) || err == nil && instructions.Match(resolved, name)
	})
}

// named returns the targets at some paths. A file that is only loaded stands for the target that answers for it.
func (s survey) named(paths []string) (chosen []plan.Target, err error) {
	wanted := map[string]bool{}
	for _, pattern := range paths {
		var found []string
		for _, t := range s.all {
			if s.matches(pattern, t.Path) || s.matches(pattern, t.Names...) {
				found = append(found, t.Path)
			}
		}
		if found == nil {
			for file, target := range s.owner {
				if s.matches(pattern, file) {
					found = append(found, target)
				}
			}
		}
		if found == nil {
			return nil, diag.Hint(fmt.Errorf("%q matches no instructions", pattern),
				"name an AGENTS.md, a CLAUDE.md, a SKILL.md, or a file that %s lists under targets", config.FileName)
		}
		for _, target := range found {
			wanted[target] = true
		}
	}
	return s.those(func(t plan.Target) bool { return wanted[t.Path] }), nil
}

func (s survey) those(keep func(plan.Target) bool) []plan.Target {
	return slices.DeleteFunc(slices.Clone(s.all), func(t plan.Target) bool { return !keep(t) })
}

// choose returns the targets at some paths. With none, it takes those whose own files changed, and not
// the nested ones that merely load those; else it takes those with no cases.
func (s survey) choose(paths []string, changes []plan.Target) ([]subject, error) {
	changed := map[string]plan.Target{}
	for _, t := range changes {
		changed[t.Path] = t
	}
	targets, err := s.named(paths)
	if len(paths) == 0 {
		targets = s.those(func(t plan.Target) bool {
			return slices.ContainsFunc(changed[t.Path].ChangedFiles, func(file string) bool {
				return file == t.Path || s.owner[file] == t.Path || t.Skill != ""
			})
		})
	}
	if len(paths)+len(targets) == 0 {
		targets = s.those(func(t plan.Target) bool { return len(t.Cases) == 0 })
	}
	if err == nil && len(targets) == 0 {
		err = diag.Hint(errors.New("nothing changed, and all instructions have cases"),
			"name a file to get more: ruletrial draft %s", s.all[0].Path)
	}
	// Of too many, a second draft thus takes the next ones.
	slices.SortStableFunc(targets, func(a, b plan.Target) int {
		return cmp.Or(len(a.Cases)-len(b.Cases), strings.Count(a.Path, "/")-strings.Count(b.Path, "/"))
	})
	var subjects []subject
	for _, t := range targets {
		subjects = append(subjects, subject{t, hunksOf(changed[t.Path]), s.rulesOf(t, paths)})
	}
	return subjects, err
}

// rulesOf cuts a target's own files into rules, or only those that the paths name in its place.
func (s survey) rulesOf(t plan.Target, paths []string) (rules []instructions.Hunk) {
	isNamed := func(names ...string) bool {
		return len(paths) == 0 || slices.ContainsFunc(paths, func(p string) bool { return s.matches(p, names...) })
	}
	whole, loaded := isNamed(t.Path) || isNamed(t.Names...), map[instructions.Origin]bool{}
	for _, o := range t.Text.New.Origins {
		loaded[o] = true
	}
	for _, file := range t.Text.New.Paths() {
		if s.owner[file] != t.Path || file != t.Path && !instructions.HoldsRules(file) || !whole && !isNamed(file) {
			continue
		}
		text, _ := s.tree.Text(file) // it has been loaded
		for _, r := range instructions.CutRules(file, text) {
			if loaded[instructions.Origin{Path: file, Line: r.Line}] {
				rules = append(rules, r.Removed(text))
			}
		}
	}
	return rules
}

// forCorrections returns the one target that cases from transcripts go to: that at a path, or else the root's.
func (s survey) forCorrections(paths []string) ([]subject, error) {
	targets, err := s.named(paths)
	if len(paths) == 0 {
		targets = s.those(func(t plan.Target) bool {
			return t.Skill == "" && (path.Dir(t.CasesPath) == instructions.CasesDir || path.Dir(t.Path) == ".")
		})
		// The root's files share their suites. One that every agent loads is the one to try them on.
		rank := func(t plan.Target) int { return slices.Index([]string{"GEMINI.md", "CLAUDE.md", "AGENTS.md"}, t.Path) }
		slices.SortStableFunc(targets, func(a, b plan.Target) int { return rank(b) - rank(a) })
	}
	switch {
	case err != nil:
		return nil, err
	case len(targets) == 0:
		return nil, diag.Hint(errors.New("the repository's root has no instructions for the cases to test"),
			"%s, or name others: ruletrial draft %s --from ...", startInstructions, s.all[0].Path)
	case len(paths) > 0 && len(targets) > 1:
		return nil, diag.Hint(fmt.Errorf("cases from transcripts go to one target, and the paths name %d", len(targets)),
			"name one: ruletrial draft %s --from ...", targets[0].Path)
	}
	return []subject{{Target: targets[0]}}, nil
}

const startInstructions = `start some at the root with "echo '# Instructions for agents' > AGENTS.md" and try again`
