package plan_test

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/testkit/fakegithub"
	"github.com/ruletrial/ruletrial/internal/testkit/gittest"
)

const deployEvals = "skills/deploy/evals/"

var twoSkills = files{deployFile: deploy[deployFile], "skills/lint/SKILL.md": skill("lint", "Lints.", "x")}

// stimuli is a Vally suite with one case, after some lines of its own.
func stimuli(head, id string) string {
	return fmt.Sprintf("%s\nstimuli: [{name: %s, prompt: Do %[2]s, rubric: [Works]}]\n", head, id)
}

func findingSays(parts ...string) func(*testing.T, plan.Plan) {
	return func(t *testing.T, p plan.Plan) {
		for _, part := range parts {
			if !strings.Contains(p.Findings[0].Message, part) {
				t.Errorf("%q does not say %q", p.Findings[0].Message, part)
			}
		}
	}
}

func TestSuitesAreFoundByPlaceOrByLabel(t *testing.T) {
	found := func(name, ids string, suites files) history {
		return history{name: name, base: with(twoSkills, suites), edit: deployEdit,
			want: []string{strings.TrimSpace("modified " + deployFile + ": " + ids)}}
	}
	labelled := func(id, skill string) string {
		return fmt.Sprintf("- {description: %s, metadata: {skill: %s}, vars: {prompt: Do %[1]s}, "+
			"assert: [{type: contains, value: x}]}\n", id, skill)
	}
	const task = "{id: %s, inputs: {prompt: Do %[1]s}, expected: {output_contains: [x]}}"
	histories := []history{
		found("tags.skill", "a", files{"evals/misc/one/eval.yaml": stimuli("tags: {skill: deploy}", "a")}),
		found("environment.skills", "a",
			files{"tests/misc/eval.yaml": stimuli("environment: {skills: [../../skills/deploy]}", "a")}),
		found("a neighbour in the environment", "", files{"evals/lint/eval.yaml": stimuli(
			"environment: {skills: [../../skills/deploy, ../../skills/lint]}", "a")}),
		found("skills", "do-a", files{"evaluations/all.json": `{"skills": ["lint", "deploy"], ` +
			`"expects": [{"query": "Do a", "checks": ["Works"]}]}`}),
		found("the label before the path", "a", files{"evals/lint/eval.yaml": stimuli("tags: {skill: deploy}", "a"),
			"evals/deploy/eval.yaml": stimuli("tags: {skill: lint}", "b")}),
		found("a label that is no skill's", "a", files{"evals/deploy/eval.yaml": stimuli("tags: {skill: Old}", "a")}),
		found("a label on each case", "a", files{"evals/tests/all.yaml": labelled("a", "deploy") + labelled("b", "lint")}),
		found("a plugin with a skill's name", "", files{"evals/deploy/lint/eval.yaml": stimuli("", "a")}),
		found("Vally's settings", "a", files{"qa/specs/deploy/run.spec.yaml": stimuli("", "a"),
			"qa/specs/deploy/other.yaml": stimuli("", "b"),
			".vally.yaml":                "paths: {evals: qa/specs, evalFilenames: ['*.spec.yaml']}"}),
		found("tasks run once", "a b", files{"evals/deploy/eval.yaml": "{skill: deploy, tasks: [tasks/*.yaml]}",
			"evals/deploy/tasks/a.yaml": fmt.Sprintf(task, "a"), "evals/deploy/tasks/lint.yaml": fmt.Sprintf(task, "b")}),
		found("scenarios run once", "a", files{deployEvals + "axis.config.json": `{"scenarios": "./scenarios"}`,
			deployEvals + "scenarios/a.json": `{"name": "a", "prompt": "Do a", "judge": [{"check": "Works"}]}`}),
		found("material and results", "", files{deployEvals + "files/evals.json": evals,
			deployEvals + "iteration-1/eval-0/eval_metadata.json": evals, deployEvals + "app/tsconfig.json": "{ // x",
			deployEvals + "other/SKILL.md": "x", deployEvals + "other/evals/evals.json": evals,
			"tests/deploy/bad.json": "{"}),
		{name: "two plugins have a skill of one name", base: files{"tests/a/ship/eval.yaml": stimuli("", "a"),
			"tests/b/ship/eval.yaml": stimuli("", "b"), "plugins/a/skills/ship/SKILL.md": skill("ship", "A.", "A."),
			"plugins/b/skills/ship/SKILL.md": skill("ship", "B.", "B.")},
			edit: files{"plugins/b/skills/ship/SKILL.md": skill("ship", "B.", "New.")},
			want: []string{"modified plugins/b/skills/ship/SKILL.md: b"}},
		{name: "a suite that names its skill breaks",
			base: with(twoSkills, files{"qa/evals.json": `{"skill_name": "deploy", ` + evals[1:]}),
			edit: files{"qa/evals.json": "{"}, wantErr: "qa/evals.json:1"},
		{name: "a suite for no skill", base: twoSkills, edit: files{"evals/deplyo/eval.yaml": stimuli("", "a")},
			want: []string{"warning evals/deplyo/eval.yaml:1 suite_without_target"}},
		{name: "a name below the front matter is no skill's",
			base: with(twoSkills, files{"skills/ci/SKILL.md": "---\ndescription: CI.\n---\nWrite:\n\nname: build\n"}),
			edit: files{"evals/build/eval.yaml": stimuli("", "a")},
			want: []string{"warning evals/build/eval.yaml:1 suite_without_target"}},
	}
	for _, name := range []string{"evaluations/deploy.json", "tests/deploy/cases.json", "evals/tests/deploy/any.yaml",
		"evals/ops/deploy/any.yaml", "tests/ops/deploy/eval.yaml", "tests/ops/deploy/any.yml", "evals/deploy/smoke/a.json",
		deployEvals + "scenarios/a.json", deployEvals + "smoke/a.jsonc", "skills/deploy/tests/cases.json",
		"skills/deploy/evaluations/a.json", "evaluations/deploy-canary.json", "tests/skills/deploy.yaml",
		"evals/deploy/smoke/basic/a.json", "evals/deploy/smoke/cases.json", "tests/deploy/a/b/c.json",
		"skills/deploy/tests/cases/a.json"} {
		h := found(name, "a", files{name: cases("a"), strings.Replace(name, "deploy", "lint", 1): cases("b")})
		h.new = []string{"!It is right"}
		histories = append(histories, h)
	}
	run(t, histories)
}

func TestASkillMayBeNamedLikeMaterial(t *testing.T) {
	var histories []history
	for _, test := range []struct{ dir, suite, ids string }{
		{"skills/google-workspace", "tests/google-workspace/cases.json", " a"},
		{"skills/reports", "evals/ops/reports/any.json", " a"},
		{"plugins/workspace/skills/mail", "tests/workspace/mail/cases.json", " a"},
		{"skills/files", "tests/lint/files/cases.json", ""},
		{"skills/files", "evals/results/files/cases.json", ""},
		{"skills/files", "evals/files/outputs/cases.json", ""},
	} {
		file, name := test.dir+"/SKILL.md", path.Base(test.dir)
		histories = append(histories, history{name: test.suite, edit: files{file: skill(name, "Works.", "New.")},
			base: with(twoSkills, files{file: skill(name, "Works.", "Old."), test.suite: cases("a")}),
			want: []string{"modified " + file + ":" + test.ids}})
	}
	run(t, histories)
}

const routing = `[{"id": "d", "query": "Ship", "expected_skill": "deploy"},
	{"id": "l", "query": "Check", "expected_skill": "lint"}, {"id": "n", "query": "Sing", "expected_skill": null}]`

func TestASuiteForAllSkillsIsSharedOut(t *testing.T) {
	const router = "- {description: %s, vars: {prompt: Do %[1]s}, assert: [{type: equals, value: %s}]}\n"
	const answered = `[{"id": "d", "prompt": "Ship", "expected_skill": "deploy", "ground_truth": "x"},
		{"id": "l", "prompt": "Check", "expected_skill": "lint", "ground_truth": "x"}]`
	describe := files{deployFile: skill("deploy", "Ships all.", "Tag first.\nThen push.\nThen watch.")}
	room := plan.Options{Room: func([]plan.Target) int { return 9 }}
	once := []string{"modified " + deployFile + ": d@triggers n@triggers lint: l@triggers"}
	run(t, []history{
		{name: "expected_skill", base: with(twoSkills, files{"evals/routing.json": routing}), edit: describe, opts: room,
			want: once},
		{name: "a router", edit: describe, opts: room, want: once, base: with(twoSkills, files{
			"evals/trigger-tests.yaml": fmt.Sprintf(router, "d", "deploy") + fmt.Sprintf(router, "l", "lint") +
				fmt.Sprintf(router, "n", "none")})},
		{name: "a file that lists its skills", edit: describe, opts: room, want: once, base: with(twoSkills,
			files{"evals/all.json": `{"skills": ["deploy", "lint"], "evals": ` + routing + "}"})},
		{name: "a skill that it does not name", base: with(twoSkills, files{"evals/routing.json": routing}),
			edit: files{"skills/all/SKILL.md": skill("all", "Any.", "x")}, opts: room,
			want: []string{"added skills/all/SKILL.md: deploy: d@triggers lint: l@triggers deploy: n@triggers"}},
		{name: "an answer goes with its pick", base: with(twoSkills, files{"evals/routing.json": answered}),
			edit: deployEdit, want: []string{"modified " + deployFile + ": d"}},
		{name: "it is deleted", base: with(twoSkills, files{"evals/routing.json": routing}), edit: files{"evals": gone},
			want: []string{"warning evals/routing.json:1 cases_removed"}, check: findingSays("3 cases", "the 2 targets")},
		{name: "one skill's own", base: with(twoSkills, files{"evals/deploy/routing.json": routing}), edit: describe,
			opts: room, want: []string{"modified " + deployFile + ": d@triggers l@triggers n@triggers"}},
	})
}

func TestAFileAmongSuitesIsNamed(t *testing.T) {
	const pair = `[{"prompt": "Ship it", "output": "Tags"}]`
	var histories []history
	for name, text := range map[string]string{deployEvals + "a.json": pair, deployEvals + "cases/a.json": pair,
		"evals/deploy/a.json": pair, deployEvals + "a.eval.ts": "run()", ".ruletrial/a.txt": "Ship it\n"} {
		histories = append(histories, history{name: name, base: with(project, twoSkills), edit: files{name: text},
			want: []string{"warning " + name + ":1 case_left_out"}})
	}
	run(t, append(histories, history{name: "what is no suite", base: twoSkills, edit: files{
		deployEvals + "cases.json": `[{"id": "a", "input": "x", "criteria": "y", "files": ["log.md", "rows.json"]}]`,
		deployEvals + "log.md":     "It broke.\n", deployEvals + "rows.json": pair, deployEvals + "README.md": "Run it.\n",
		deployEvals + "results.json": pair, deployEvals + "run_evals.py": `prompt = "Grade this one"`,
		deployEvals + "app/rows.json": pair, "evals/training.json": pair, "evals/app.eval.ts": "run()",
		"tests/deploy/rows.json": pair, "evals/deploy/app/web/tsconfig.json": "{ // x"}}))
}

func TestCasesThatTheSettingsDropAreNamed(t *testing.T) {
	naming := func(path, cases string) files {
		return files{settingsFile: fmt.Sprintf("targets: [{path: %q, cases: [%s]}]", path, cases)}
	}
	base := with(naming("P.md", "qa/*.json"), files{"P.md": "x\n", "qa/a.json": cases("a"), "qa/b.json": cases("b")})
	a, b := "warning qa/a.json:1 cases_removed", "warning qa/b.json:1 cases_removed"
	const pending = "notice " + settingsFile + ":1 settings_apply_after_merge"
	var histories []history
	for _, h := range []history{
		{name: "the settings go", edit: files{settingsFile: gone}, want: []string{a, b}},
		{name: "the entry and the files go", edit: files{settingsFile: "targets: []", "qa": gone}, want: []string{a, b}},
		{name: "the glob narrows", edit: naming("P.md", "qa/a.json"), want: []string{b}},
		{name: "the glob is spelt out", edit: naming("P.md", "qa/a.json, qa/b.json")},
		{name: "the suite moves", edit: with(naming("P.md", "all.json"), files{"qa": gone, "all.json": cases("a", "b")})},
	} {
		h.base, h.opts = base, fromHead
		histories = append(histories, h)
		h.name, h.opts, h.want = h.name+", by the base's", plan.Options{}, append([]string{pending}, h.want...)
		histories = append(histories, h)
	}
	const rows = "q,__expected,__description\nOne,x,a\n"
	run(t, append(histories, history{name: "a row of a table elsewhere", edit: files{"data/rows.csv": rows},
		base: with(twoSkills, files{"data/rows.csv": rows + "Two,x,b\n",
			deployEvals + "promptfooconfig.yaml": "tests: file://../../../data/rows.csv"}),
		want: []string{"warning " + deployEvals + "promptfooconfig.yaml:1 cases_removed"}, check: findingSays(`"b"`)}))
}

func TestASurveyCountsPicksOfNoSkill(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	head := repo.Commit(with(twoSkills,
		files{"evals/routing.json": `[{"id": "g", "query": "Go", "expected_skill": "gone"},` + routing[1:]}))
	p, err := plan.Survey(localTrees(t, repo, head, "").head, config.File{})
	if want := (plan.Tally{Run: 3, LeftOut: 1}); err != nil || p.Tally != want {
		t.Fatalf("got %+v and %v from %+v", p.Tally, err, p.Findings)
	}
	findingSays(`no skill is called "gone"`)(t, p)
}

func TestAnApplicationsDataSetIsNoSuite(t *testing.T) {
	const dataSet = "cases: [{name: d, inputs: {prompt: Plan the week}, evaluators: [{LLMJudge: Has dates}]}]"
	data := files{"evals/weeks.yaml": dataSet, "app/evals/datasets/weeks.yaml": dataSet,
		"app/evals/questions.json": `[{"question": "What is due?"}]`}
	run(t, []history{
		{name: "it is added", base: with(project, deploy), edit: data},
		{name: "a skill changes", base: with(deploy, data), edit: deployEdit,
			want: []string{"modified " + deployFile + ": e"}},
		{name: "the settings name it", edit: spaces, want: []string{"modified AGENTS.md: a d"},
			base: with(project, data, files{settingsFile: "targets: [{path: AGENTS.md, cases: [evals/*.yaml]}]"})},
		{name: "it lies in a skill", base: deploy, edit: files{deployEvals + "weeks.yaml": dataSet},
			want: []string{"warning " + deployEvals + "weeks.yaml:1 case_left_out"}},
	})
}

func TestDeletedCasesAreNamed(t *testing.T) {
	two := with(project, files{suiteFile: cases("a", "b")})
	apart := with(twoSkills, files{"evals/deploy/eval.yaml": "{skill: deploy, tasks: [tasks/*.yaml]}",
		"evals/deploy/tasks/a.yaml": "{id: a, inputs: {prompt: Do a}, expected: {output_contains: [x]}}",
		"evals/deploy/tasks/b.yaml": "{id: b, inputs: {prompt: Do b}, expected: {output_contains: [x]}}"})
	const numbered = `{"id": %d, "prompt": %q, "expected_output": "x"}`
	run(t, []history{
		{name: "the whole folder", base: two, edit: files{".ruletrial": gone}, want: []string{casesRemoved},
			check: findingSays(`"a" and "b"`, "AGENTS.md now has none")},
		{name: "one case", base: two, edit: project, opts: fromHead, want: []string{casesRemoved},
			check: findingSays(`1 case: "b"`, "has 1 left")},
		{name: "the link to them", base: files{"AGENTS.md": "x\n", "qa/cases.json": cases("a"), ".ruletrial": link("qa")},
			edit: files{".ruletrial": gone}, want: []string{"warning qa/cases.json:1 cases_removed"}},
		{name: "a task of a suite kept apart", base: apart, edit: files{"evals/deploy/tasks/b.yaml": gone},
			want: []string{"warning evals/deploy/eval.yaml:1 cases_removed"}, check: findingSays(`"b"`, deployFile)},
		{name: "the rest are numbered anew",
			base: with(project, files{suiteFile: fmt.Sprintf("["+numbered+","+numbered+"]", 1, "One", 2, "Two")}),
			edit: files{suiteFile: fmt.Sprintf("["+numbered+"]", 1, "Two")}, want: []string{casesRemoved},
			check: findingSays(`1 case: "1"`)},
		{name: "a suite moves where nothing finds it", base: two,
			edit: files{suiteFile: gone, "docs/cases.json": two[suiteFile]}, want: []string{casesRemoved}},
		{name: "a suite is renamed", base: two, edit: files{suiteFile: gone, ".ruletrial/all.yaml": two[suiteFile]}},
		{name: "a suite moves out of its skill", base: deploy,
			edit: files{deployEvals + "evals.json": gone, "evaluations/deploy.json": evals}},
		{name: "a case is renamed and edited", base: project,
			edit: files{suiteFile: `[{"id": "z", "input": "Question a", "criteria": "New."}]`}},
		{name: "a case is reworded", base: project, edit: files{suiteFile: cases("a= in other words")}},
		{name: "a copy goes", base: with(project, files{".ruletrial/copy.json": cases("a")}),
			edit: files{".ruletrial/copy.json": gone}},
		{name: "a skill goes with its suite", base: apart, edit: files{"skills/deploy": gone, "evals": gone},
			want: []string{"removed " + deployFile + ": a b edited [] removed [a b]"}},
	})
}

func TestAChangeHearsOnlyOfTheGapsThatItBrings(t *testing.T) {
	withTools := func(ids ...string) string {
		text := "stimuli:\n"
		for _, id := range ids {
			text += fmt.Sprintf("- {name: %s, prompt: Do it, rubric: [Works], graders: [{type: tool-calls}]}\n", id)
		}
		return text
	}
	const file = deployEvals + "eval.yaml"
	inPart := []string{"modified " + deployFile + ": a b", "notice " + deployFile + ":1 suites_run_in_part"}
	base := with(twoSkills, files{file: withTools("a", "b")})
	unread := files{deployEvals + "odd.json": `{"rounds": [{"turn": {"prompt": "Ship it"}}, {"prompt": "Again"}]}`,
		deployEvals + "latin.json": "[\"caf\xe9\"]", deployEvals + "more.md": "## Prompt\nShip it.\n"}
	run(t, []history{
		{name: "old gaps are one notice", base: with(base, unread), edit: deployEdit, want: inPart,
			check: findingSays("3 cases", "odd.json", "more.md", "latin.json", "tool-calls")},
		{name: "new gaps are one finding", base: base, edit: files{file: withTools("a", "b", "c", "d")},
			want: []string{"warning " + file + ":4 check_not_run"}, check: func(t *testing.T, p plan.Plan) {
				if f := p.Findings[0]; !slices.Equal(f.Cases, []string{"c", "d"}) || f.Counts[suite.CountChecks] != 2 {
					t.Errorf("got %+v", f)
				}
			}},
		{name: "a case gets another id", base: base, edit: files{file: withTools("a", "z")}},
		{name: "the suite moves", base: base, edit: files{file: gone, "evals/deploy/eval.yaml": base[file]}},
		{name: "files that cannot be used are added", base: base, edit: unread,
			want: []string{"warning " + deployEvals + "latin.json:1 invalid_suite",
				"warning " + deployEvals + "more.md:1 case_left_out", "warning " + deployEvals + "odd.json:1 case_left_out"}},
		{name: "an attachment is part of the change", edit: files{"skills/deploy/references/a.md": "New.\n"},
			base: with(twoSkills, files{"skills/deploy/references/a.md": "Old.\n", deployEvals +
				"cases.json": `[{"id": "a", "input": "x", "criteria": "y", "files": ["references/a.md"]}]`}),
			want: []string{"modified " + deployFile + " [skills/deploy/references/a.md]: a",
				"warning " + deployEvals + "cases.json:1 skipped_attachment"}},
	})
}

func TestASurveyRunsOrCountsEveryCase(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	head := repo.Commit(with(project, deploy, twoSkills, files{"CLAUDE.md": "Other.\n",
		".ruletrial/triggers.json":   triggers,
		".ruletrial/odd.json":        `{"rounds": [{"prompt": "One"}, {"prompt": "Two"}]}`,
		deployEvals + "bare.json":    `{"evals": [{"prompt": "One"}], "later": [{"prompt": "Two"}, {"prompt": "Three"}]}`,
		"evals/gone/eval.yaml":       stimuli("", "a"),
		"evaluations/for-both.jsonc": `{"skills": ["lint", "deploy"], "evals": [{"prompt": "p", "assertions": ["a"]}]}`}))
	p, err := plan.Survey(localTrees(t, repo, head, "").head, config.File{})
	counted := 0
	for _, f := range p.Findings {
		counted += f.Counts[suite.CountLeftOut]
	}
	if want := (plan.Tally{Run: 4, LeftOut: 7}); err != nil || p.Tally != want || counted != want.LeftOut {
		t.Errorf("got %+v and %v from %+v", p.Tally, err, p.Findings)
	}
}

func TestSuitesKeptApartAreFetchedInBatches(t *testing.T) {
	t.Parallel()
	all := files{".vally.yaml": "paths: {evals: evals}"}
	for i := range 150 {
		name := fmt.Sprintf("skill-%03d", i)
		all = with(all, numberedSkill(i, "Old.", "Old."), files{"evals/ops/" + name + "/eval.yaml": stimuli("", name)})
	}
	repo := gittest.New(t)
	base := repo.Commit(all)
	requests := func(edit files, targets int) int {
		repo.Switch(base)
		head := repo.Commit(edit)
		server := fakegithub.New(t, repo)
		p, err := remoteTrees(t, server, base, head).plan(plan.Options{})
		if err != nil || len(p.Targets) != targets || targets > 0 && len(p.Targets[0].Cases) != 1 {
			t.Fatalf("got %q and %v", summarise(p), err)
		}
		return len(server.Requests())
	}
	source := requests(files{"main.go": "x"}, 0)
	data := requests(files{"package.json": "{}", "compose.yaml": "a: 1", "tests/parser/cases.json": "[]",
		"evals/app/data/2024/rows.json": "[]"}, 0)
	readme := requests(files{"README.md": "New.\n"}, 0)
	body := requests(numberedSkill(7, "Old.", "New."), 1)
	t.Logf("API requests: %d for a source file, %d for data, %d for a README, %d for a skill", source, data, readme, body)
	if data != source || readme > 10 || body > 10 {
		t.Error("too many requests")
	}
}
