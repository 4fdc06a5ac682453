package instructions

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/internal/repo"
	"github.com/ruletrial/ruletrial/internal/testkit/gittest"
	"github.com/ruletrial/ruletrial/internal/testkit/repotest"
)

var (
	entryPaths = []string{"AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "GEMINI.md",
		"AGENTS.override.md", ".claude/rules/r.md",
		"a/AGENTS.md", "a/CLAUDE.md", "b/AGENTS.md", "skills/x/SKILL.md", "skills/y/SKILL.md", ".claude/skills/x/SKILL.md"}
	allPaths = append([]string{"docs/one.md", "skills/x/references/r.md"}, entryPaths...)
)

// mutate makes a random path a rule, a link, a stub, an importer, a copy, or nothing.
func mutate(r *rand.Rand, files gittest.Files) {
	name, other := allPaths[r.IntN(len(allPaths))], allPaths[r.IntN(len(allPaths))]
	rel, _ := filepath.Rel(path.Dir(name), other)
	rel, rule := filepath.ToSlash(rel), fmt.Sprintf("RULE-%08x\n", r.Uint32())
	choices := []string{rule, rule, rule, gittest.Link(rel), "@" + rel + "\n", rule + "@" + rel + "\n", files[other], ""}
	if files[name] = choices[r.IntN(len(choices))]; files[name] == "" {
		delete(files, name)
	}
}

// rulesIn returns the rules that the files which agents open have in their own text.
func rulesIn(tree *repo.Tree) (rules []string) {
	for _, name := range entryPaths {
		if text, _ := tree.Text(name); strings.HasPrefix(text, "RULE-") {
			rules = append(rules, text[:len("RULE-12345678")])
		}
	}
	return rules
}

// Over random histories, a rule that is new to the repository or lost to it is always in some target.
func TestNoEditGoesUnseen(t *testing.T) {
	for seed := range uint64(1000) {
		r, base := rand.New(rand.NewPCG(seed, 0)), gittest.Files{}
		for range r.IntN(14) {
			mutate(r, base)
		}
		head := maps.Clone(base)
		for range 1 + r.IntN(4) {
			mutate(r, head)
		}
		src, opts := new(repotest.Source), Options{CaseDirs: []string{".", "a", "c"}}
		before, after := src.Tree(base), src.Tree(head)
		result, err := Compare(before, after, opts)
		if again, _ := Compare(src.Tree(base), src.Tree(head), opts); err != nil || !reflect.DeepEqual(result, again) {
			t.Fatalf("seed %d: two runs differ, or fail: %v", seed, err)
		}
		var paths []string
		var oldTexts, newTexts string
		for _, c := range result.Changes {
			if slices.Contains(paths, c.Path) || len(c.ChangedFiles) == 0 ||
				c.Skill == nil && c.Old.Content == c.New.Content {
				t.Fatalf("seed %d: %s is listed twice or did not change\n%q\n%q", seed, c.Path, base, head)
			}
			paths, oldTexts, newTexts = append(paths, c.Path), oldTexts+c.Old.Content, newTexts+c.New.Content
		}
		for _, way := range []struct {
			rules        []string
			other, texts string
		}{{rulesIn(before), fmt.Sprint(head), oldTexts}, {rulesIn(after), fmt.Sprint(base), newTexts}} {
			for _, rule := range way.rules {
				if !strings.Contains(way.other, rule) && !strings.Contains(way.texts, rule) {
					t.Fatalf("seed %d: %s is in none of %q\n%q\n%q", seed, rule, paths, base, head)
				}
			}
		}
	}
}
