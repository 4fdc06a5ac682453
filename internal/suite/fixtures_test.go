package suite

import (
	"errors"
	"reflect"
	"strings"
	"testing"
)

func fixtureRepository() files {
	const one, two = "evals/triage/step-1/fixtures/", "evals/triage/step-2/fixtures/"
	return files{
		one + "step-config.json": `{"skill_md": "./skills/triage/SKILL.md", ` +
			`"step_heading": "## Step 1", "also_include": ["docs/rules.md"]}`,
		one + "output-spec.md":          "Reply as JSON.\n",
		one + "user-prompt-template.md": "{corpus}|{roster}|{{report}} {{{report}}}",
		one + "grading-schema.json":     `{"prose_fields": ["advice"]}`,
		one + "corpus.json":             `[{"number": 4, "title": "Crash", "body": "On start."}]`,
		one + "reporter-roster.json":    `{"4": "a@example.com"}`,
		one + "case-1/report.md":        "It says {{roster}}",
		one + "case-1/expected.json": `{"verdict": "Not Valid", "matches": [{"id": 4, ` +
			`"reason": "same crash"}], "advice": "close it", "has_link": true}`,
		one + "case-2/report.md": "Unfinished.",

		two + "step-config.json":          `{"skill_md": "skills/triage/SKILL.md", "step_heading": "## Step 2"}`,
		two + "case-1/report.md":          "Thank them.\n",
		two + "case-1/trusted-context.md": "A first-time reporter.",
		two + "case-1/expected.json":      `{"mention_handles": ["a"]}`,

		"evals/triage/step-3/fixtures/system-prompt.md": "A copy.",
		"evals/triage/step-3/fixtures/case-1/report.md": "x",
	}
}

//nolint:lll // Sample text keeps its lines.
func TestFixtureDirectory(t *testing.T) {
	s := mustLoad(t, fixtureRepository(), "evals/triage", Options{})
	wantJSON(t, s.Cases, `[
		{"id": "step-1/case-1", "input": "#4 | \"Crash\"\nBody: On start.|#4: a@example.com|{report} {It says {{roster}}}",
		 "criteria": "- The field matches[0].reason comes to the same conclusion, in any words, as: \"same crash\"\n- The field advice comes to the same conclusion, in any words, as: \"close it\"\n- The answer fits this description: has_link is true",
		 "checks": {"json": {"verdict": "Not Valid", "matches": [{"id": 4}]}, "json_loose": true}},
		{"id": "step-2/case-1", "input": "Thank them.\n\nReply with JSON only.", "context": "A first-time reporter.",
		 "criteria": "The answer fits this description: mention_handles is [\"a\"]"}]`)
	wantFindings(t, s, "case_left_out no expected.json", "unsupported_step only system-prompt.md")
	want := Step{Name: "step-1", Dir: "evals/triage/step-1/fixtures", SkillMD: "skills/triage/SKILL.md",
		Heading:     "## Step 1",
		AlsoInclude: []string{"docs/rules.md"}, OutputSpec: "Reply as JSON.\n", CaseIDs: []string{"step-1/case-1"}}
	if len(s.Steps) != 2 || !reflect.DeepEqual(s.Steps[0], want) {
		t.Errorf("steps = %+v", s.Steps)
	}
}

func TestFixturesLoadFromAnyLevel(t *testing.T) {
	for dir, want := range map[string]string{"evals": "triage/step-1/case-1", "evals/triage/step-2": "step-2/case-1",
		"evals/triage/step-2/fixtures": "step-2/case-1", "evals/triage/step-2/fixtures/case-1": "step-2/case-1"} {
		if got := mustLoad(t, fixtureRepository(), dir, Options{}).Cases[0].ID; got != want {
			t.Errorf("%s: first id = %q, want %q", dir, got, want)
		}
	}
	if _, err := Load(files{"evals/fixtures/app/report.md": "x"}.fs(), "evals", Options{}); !errors.Is(err, ErrNotSuite) {
		t.Errorf("an ordinary fixture: got %v", err)
	}
}

func TestBrokenFixtures(t *testing.T) {
	for _, test := range [][3]string{
		{"step-config.json", `{"skill_md": "../x.md", "step_heading": "## A"}`,
			`step-config.json:1: "skill_md" is not a path in the repository`},
		{"step-config.json", `{"skill_md": "x.md"}`, `"step_heading" is missing`},
		{"case-1/expected.json", "{\n\"a\": }", "expected.json:2: invalid JSON"},
	} {
		repo := fixtureRepository()
		repo["evals/triage/step-2/fixtures/"+test[0]] = test[1]
		if _, err := Load(repo.fs(), "evals", Options{}); err == nil || !strings.Contains(err.Error(), test[2]) {
			t.Errorf("got %v, want %s", err, test[2])
		}
	}
}
