package study_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/gate"
	"github.com/ruletrial/ruletrial/internal/instructions/patch"
	"github.com/ruletrial/ruletrial/internal/model"
	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/study"
	"github.com/ruletrial/ruletrial/internal/study/propose"
	"github.com/ruletrial/ruletrial/internal/testkit/fakemodel"
	"github.com/ruletrial/ruletrial/internal/testkit/gittest"
	"github.com/ruletrial/ruletrial/internal/testkit/repotest"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
)

type files = gittest.Files

// harmed answers c0 badly under HARM, or under LEFT with RIGHT, unless it is told SAFE. It answers c1 badly
// under HURT, or with no instructions. It makes no map.
type harmed struct {
	fakemodel.Model
	rewrites bool
	serial   atomic.Int64
}

func (m *harmed) Generate(_ context.Context, req adapters.GenerateRequest) (adapters.Answer, error) {
	says := func(word string) bool { return strings.Contains(req.Instruction, word) }
	text := "good"
	switch {
	case says(propose.Opening) && m.rewrites:
		return adapters.Answer{Text: fakemodel.Propose(req.Context)}, nil
	case req.Input == "c0" && (says("HARM") || says("LEFT") && says("RIGHT")) && !says("SAFE"),
		req.Input == "c1" && (says("HURT") || req.Instruction == ""):
		text = "bad"
	}
	return adapters.Answer{Text: fmt.Sprint(text, m.serial.Add(1))}, nil
}

// rules returns a list with an item for each word.
func rules(words string) (text string) {
	for word := range strings.FieldsSeq(words) {
		text += "- " + word + "\n"
	}
	return text
}

func overlaid(layers ...files) files {
	all := files{}
	for _, layer := range layers {
		maps.Copy(all, layer)
	}
	maps.DeleteFunc(all, func(_, content string) bool { return content == gittest.Deleted })
	return all
}

// fixChange returns the report on a change, and what its patch does to each file.
func fixChange(t *testing.T, m *harmed, base, head files) (*report.Fix, files) {
	t.Helper()
	var source repotest.Source
	job, err := gate.NewJob(source.Tree(base), source.Tree(head), config.New(), plan.Options{}, true)
	if err != nil {
		t.Fatal(err)
	}
	opened := model.Model{Backend: m, Name: "fake", Concurrency: 4}
	job.Models = func() (model.Pair, error) { return model.Pair{Generator: opened, Judge: opened}, nil }
	r, err := study.Fix(job, nil)(t.Context(), job.Job)
	if err != nil {
		t.Fatal(err)
	}
	f, patched := r.(*report.Fix), files{}
	for _, file := range study.Fixing(f) {
		patched[file.Path] = map[patch.Form]string{patch.Plain: string(file.New), patch.Absent: gittest.Deleted,
			patch.Link: gittest.Link(string(file.New))}[file.Is]
	}
	if differences := derive.VerifyStudy(f); differences != nil {
		t.Errorf("verify: %v", differences)
	}
	return f, patched
}

func TestFixTakesBackOnlyWhatDoesHarm(t *testing.T) {
	const (
		root, api, more, gone = "AGENTS.md", "api/AGENTS.md", "docs/more.md", gittest.Deleted
		suite                 = "- {id: c0, input: c0, checks: {contains: [good]}}\n" +
			"- {id: c1, input: c1, checks: {contains: [good]}}\n"
		skill = "---\nname: ship\ndescription: Ships.\n---\n\n"
	)
	old, three, two := rules("a b c d"), rules("a x b HARM c y d"), rules("a x b c y d")
	// Each row's base has the old root and its suite. A row with a rewrite is also tried with a proposer that works.
	for name, c := range map[string]struct{ base, edit, revert, rewrite files }{
		"one of some adjacent rules": {edit: files{root: old + rules("x HARM y")}, revert: files{root: old + rules("x y")},
			rewrite: files{root: old + rules("x care y")}},
		"no last line end": {base: files{root: "- a"}, edit: files{root: "- a\n- x\n- HARM"},
			revert: files{root: "- a\n- x"}, rewrite: files{root: "- a\n- x\n- care"}},
		"either of two": {edit: files{root: rules("a HARM b x c HARM. d")},
			revert: files{root: rules("a b x c d")}},
		"two together, and no blame": {edit: files{root: rules("a LEFT b x c RIGHT d")},
			revert: files{root: rules("a LEFT b x c d")}},
		"a deleted rule": {base: files{root: rules("HARM a SAFE b c")}, edit: files{root: rules("HARM c x")},
			revert: files{root: rules("HARM SAFE c x")}},
		"an import": {base: files{root: "@" + more + "\n", more: old},
			edit: files{root: "@" + more + "\n\n- z\n", more: three}, revert: files{more: two}},
		"a new import": {edit: files{root: two + "\n@" + more + "\n", more: "- HARM\n"},
			revert: files{root: two, more: gone}, rewrite: files{more: "- care\n"}},
		"one rule of a new import": {edit: files{root: old + "\n@" + more + "\n", more: rules("x HARM")},
			revert: files{more: "- x\n"}},
		"a new import of an old file": {base: files{more: "- HARM\n"}, edit: files{root: two + "\n@" + more + "\n"},
			revert: files{root: two}},
		"a deleted import": {base: files{root: "- HARM\n- a\n\n@" + more + "\n", more: "- SAFE\n"},
			edit:   files{root: "- x\n- HARM\n- a\n", more: gone},
			revert: files{root: "- x\n- HARM\n- a\n\n@" + more + "\n", more: "- SAFE\n"}},
		"two targets": {base: files{api: rules("e f"), "api/.ruletrial/cases.yml": suite},
			edit: files{root: three, api: rules("z e HURT f")}, revert: files{root: two, api: rules("z e f")}},
		"a nested target that loads the root": {edit: files{root: three}, revert: files{root: two},
			base: files{api: "- e\n", "api/.ruletrial/cases.yml": suite, ".ruletrial/cases.yml": gone}},
		"a new file": {edit: files{api: "# Api\n\nOne.\n\nHARM.\n", "api/.ruletrial/cases.yml": suite},
			revert: files{api: "# Api\n\nOne.\n"}},
		"a new skill": {edit: files{"s/ship/SKILL.md": skill + rules("x HARM"), "s/ship/evals/cases.yml": suite},
			revert: files{"s/ship/SKILL.md": skill + "- x\n"}},
		"a new skill's front matter": {revert: files{"s/ship/SKILL.md": gone},
			edit: files{"s/ship/SKILL.md": strings.Replace(skill, "Ships", "HARM", 1) + rules("x y"),
				"s/ship/evals/cases.yml": suite}},
		"a renamed file": {edit: files{root: gone, "CLAUDE.md": three}, revert: files{"CLAUDE.md": two}},
		"a moved skill": {base: files{"s/ship/SKILL.md": skill + old, "s/ship/evals/cases.yml": suite},
			edit: files{"s/ship/SKILL.md": gone, "s/ship/evals/cases.yml": gone, "t/ship/SKILL.md": skill + three,
				"t/ship/evals/cases.yml": suite}, revert: files{"t/ship/SKILL.md": skill + two}},
		"a deleted file": {edit: files{root: gone}, revert: files{root: old}},
		"copies": {base: files{"CLAUDE.md": old}, edit: files{root: three, "CLAUDE.md": three},
			revert: files{root: two, "CLAUDE.md": two}},
		"behind a link": {base: files{root: gittest.Link(more), more: old}, edit: files{more: three},
			revert: files{more: two}},
		"a link that leads elsewhere": {base: files{root: gittest.Link(more), more: old, "docs/b.md": "- HARM\n"},
			edit: files{root: gittest.Link("docs/b.md")}, revert: files{root: gittest.Link(more)}},
		"an edit to the suite too": {edit: files{root: three, ".ruletrial/cases.yml": suite + "# HARM\n"},
			revert: files{root: two}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			base := overlaid(files{root: old, ".ruletrial/cases.yml": suite}, c.base)
			for kind, want := range map[report.CandidateKind]files{report.Revert: c.revert, report.Rewrite: c.rewrite} {
				if want == nil {
					continue
				}
				f, got := fixChange(t, &harmed{rewrites: kind == report.Rewrite}, base, overlaid(base, c.edit))
				if !maps.Equal(got, want) || f.Patch.Kind != kind {
					t.Errorf("%s: the patch gives %q, want the %s %q", f.Result, got, kind, want)
				}
			}
		})
	}
}

func TestNarrowingGrowsWithTheLogarithmOfTheChange(t *testing.T) {
	var words []string
	for i := range 200 {
		words = append(words, fmt.Sprint("r", i))
	}
	base := files{"AGENTS.md": "- a\n", ".ruletrial/cases.yml": "- {id: c0, input: c0, checks: {contains: [good]}}\n"}
	edit := rules("a " + strings.Join(slices.Insert(slices.Clone(words), 123, "HARM"), " "))
	f, got := fixChange(t, &harmed{}, base, overlaid(base, files{"AGENTS.md": edit}))
	if got["AGENTS.md"] != rules("a "+strings.Join(words, " ")) || len(f.Candidates) > 20 {
		t.Errorf("after %d candidates the patch gives %q", len(f.Candidates), got)
	}
}
