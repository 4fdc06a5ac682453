package config

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/document/textfile"
)

func TestVersion1StillLoads(t *testing.T) {
	text, err := textfile.Read("testdata/v1.yml")
	if err != nil {
		t.Fatal(err)
	}
	want := New()
	want.Generator.Model, want.Judge.Model, want.Policy, want.Alpha = "openai/small", "anthropic/large", Strict, 0.01
	want.Repeats, want.MinWins, want.MaxCalls = 3, 4, 500
	want.FailOn = []VerdictName{"regression", "not_evaluated"}
	wantFile(t, text, want, File{Exclude: []string{"examples/**"}, Targets: []Target{
		{Path: "prompts/*.md", Cases: []string{"prompts/tests.yaml", "prompts/more/*.json"}, InputVar: "ticket"},
	}})
}

// wantFile requires the settings that a text gives a local command, and the rest of what it holds.
func wantFile(t *testing.T, text string, want *Settings, rest File) {
	t.Helper()
	file, err := Parse(FileName, text)
	got := New()
	got.Apply(file, true)
	if file.Values = nil; err != nil || !reflect.DeepEqual(got, want) || !reflect.DeepEqual(file, rest) {
		t.Errorf("%q: got %+v and %+v, %v", text, got, file, err)
	}
}

func TestFormsThatPeopleWrite(t *testing.T) {
	for text, change := range map[string]func(*Settings){
		"policy: Confirm\nrepeats: '2'":   func(s *Settings) { s.Repeats = 2 },
		"fail-on: Regression, incomplete": func(s *Settings) { s.FailOn = []VerdictName{"regression", "incomplete"} },
		"fail-on: none":                   func(s *Settings) { s.FailOn = []VerdictName{} },
	} {
		want := New()
		change(want)
		wantFile(t, text, want, File{})
	}
	for text, want := range map[string]File{
		"":                                  {},
		"# Nothing yet.\n":                  {},
		"---\nexclude:\ntargets:\n":         {},
		"exclude: [./docs/, /old/**]":       {Exclude: []string{"docs", "old/**"}},
		`exclude: app/\[id\]/*`:             {Exclude: []string{`app/\[id\]/*`}},
		"targets: {path: a b.md, cases: c}": {Targets: []Target{{Path: "a b.md", Cases: []string{"c"}}}},
	} {
		wantFile(t, text, New(), want)
	}
}

func TestFaultsNameLineCauseAndRemedy(t *testing.T) {
	for _, test := range [][3]string{
		{"min_wins: 2", `unknown key "min_wins"`, `did you mean "min-wins"?`},
		{"targets: [{path: a, case: [b]}]", `unknown key "case"`, `did you mean "cases"?`},
		{"model: b", `"model" is already set on line 1`, ""},
		{"adapter: ./run.sh", "a pull request could edit it to run a program", "--adapter"},
		{"judge-prompt-command: llm", "run a program", "--judge-prompt-command"},
		{"base_url: https://example.com", "send your API key", "--base-url"},
		{"judge-api-key-env: KEY", "any secret", "--judge-api-key-env"},
		{"policy: lax", `unknown policy "lax"`, "confirm and strict"},
		{"alpha: 5%", `alpha is "5%"`, "0.05"},
		{"judge-model: gpt-4", "names no backend", "openai/MODEL"},
		{"judge-model: demo", "no gate may use it", "--model demo"},
		{"alpha: 0", "between 0 and 1", ""},
		{"alpha: NaN", "between 0 and 1", ""},
		{"repeats: 0", "from 1 to 1000", ""},
		{"repeats: 1001", "from 1 to 1000", ""},
		{"max-calls: 2,000", `max-calls is "2,000"`, "digits only"},
		{"judge-model: [a]", "not a single value", ""},
		{"fail-on: [regresion]", `"regresion" is not a verdict`, "regression"},
		{"fail-on: candidate_improvement", "not a verdict that can fail", ""},
		{"fail-on: [none, regression]", "either none or", ""},
		{"fail-on: []", "either none or", "fail-on: none"},
		{"exclude: ['a[']", "unclosed", ""},
		{"exclude: ['!a']", "does not negate", ""},
		{"exclude: [../a]", "leaves the repository", ""},
		{`exclude: [docs\old]`, "backslash", "forward slashes"},
		{"exclude: [**/old]", "invalid YAML", "quote"},
		{"targets: [a.md]", "a target needs one path", ""},
	} {
		_, err := Parse(FileName, "model: a/b\n"+test[0])
		if err == nil || !strings.HasPrefix(err.Error(), FileName+":2: ") || !strings.Contains(err.Error(), test[1]) ||
			diag.HintOf(err) == "" || !strings.Contains(diag.HintOf(err), test[2]) {
			t.Errorf("%s: got %v (%s)", test[0], err, diag.HintOf(err))
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("policy: strict\nalpha: 0.1\nrepeats: 2\nfail-on: [regression]\nexclude: ['a/{b,c}']\n" +
		"targets: [{path: a, cases: [b], input-var: q}]")
	f.Fuzz(func(t *testing.T, text string) {
		c, err := Parse(FileName, text)
		if fault, ok := errors.AsType[*diag.Diagnostic](err); err != nil &&
			(!ok || fault.Path != FileName || fault.Line < 1 || fault.Hint == "") {
			t.Fatalf("error without a place or a remedy: %v", err)
		}
		s := New()
		if s.Apply(c, true); s.Alpha <= 0 || s.Alpha >= 1 || min(s.Repeats, s.MinWins, s.MaxCalls) < 1 {
			t.Fatalf("accepted %+v", c)
		}
	})
}

func TestTheManualsExampleLoadsAndItNamesEveryKey(t *testing.T) {
	page, err := textfile.Read("../../docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	_, example, _ := strings.Cut(page, "```yaml\n")
	example, _, _ = strings.Cut(example, "```")
	if c, err := Parse(FileName, example); err != nil || len(c.Targets) == 0 {
		t.Errorf("got %+v, %v", c, err)
	}
	for _, key := range append(fileKeys(), targetKeys...) {
		if !strings.Contains(page, "| `"+key+"` |") {
			t.Errorf("the manual has no row for %s", key)
		}
	}
}
