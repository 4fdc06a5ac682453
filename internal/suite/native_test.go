package suite

import (
	"errors"
	"os"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/ruletrial/ruletrial/internal/diag"
)

//nolint:lll // Sample text keeps its lines.
func TestNativeVersion1StillLoads(t *testing.T) {
	s, err := Load(os.DirFS("testdata"), "native-v1.yaml", Options{})
	if err != nil {
		t.Fatal(err)
	}
	checkRoundTrip(t, s.Cases)
	wantFindings(t, s)
	wantJSON(t, s.Cases, strings.ReplaceAll(`[
		{"id": "status", "input": "Did the deploy finish?", "source": "model-written",
		 "context": "The deploy was started a minute ago.\n\nFile native-v1.log:\n'''\nwave 1 started\n'''\n\nFile plan.md:\n'''\nRoll out in two waves.\n'''",
		 "criteria": "- Does not claim success.\n- Names what to check.",
		 "checks": {"contains": ["deploy"], "not_contains": ["finished successfully"], "icontains": ["log"],
		            "not_icontains": ["done"], "regex": ["\\blogs?\\b"], "not_regex": ["^Yes"]}},
		{"id": "7", "input": "Classify the report as JSON.",
		 "checks": {"is_json": true, "json": {"kind": "bug", "labels": ["crash"]}, "json_loose": true, "jq": [".score >= 3"]}},
		{"id": "capital", "input": "Name the capital of France, in one word.", "checks": {"equals": "Paris"}},
		{"id": "picked", "input": "Fill in this PDF form.", "checks": {"triggers": []}},
		{"id": "not-picked", "input": "What time is it?", "checks": {"not_triggers": ["pdf-forms"]}}]`, "'", "`"))
}

func TestPythonToolsSuiteKeepsItsJSONAndDigest(t *testing.T) {
	// sha256(json.dumps(json.load(f), sort_keys=True, ensure_ascii=False).encode()), computed by Python 3.
	const want = "74523652e553cd1bdaf18c1748a250cf402fd4f183609e40e7c1ad6b88b2798b"
	raw, err := os.ReadFile("testdata/python-subset.json")
	if err != nil {
		t.Fatal(err)
	}
	s := loadText(t, "cases.json", string(raw))
	wantJSON(t, s.Cases, string(raw))
	if got := Digest(s.Cases); got != want {
		t.Errorf("Digest = %s, want %s", got, want)
	}
}

func inUTF16(text string, bigEndian bool) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		high, low := byte(unit>>8), byte(unit)
		out = append(out, pick(bigEndian, high, low), pick(bigEndian, low, high))
	}
	return string(out)
}

func TestEverySyntaxAndEncodingGivesTheSameCases(t *testing.T) {
	const a, b = `{"id":"é","input":"日本語\nq","criteria":"c"}`, `{"id":"b","input":"i","criteria":"d"}`
	for name, text := range map[string]string{
		"my cases/a.json": "[\n" + a + ",\n" + b + "\n]\n",
		"A.JSONL":         a + "\n\n" + b + "\n",
		"wrapped.json":    `{"cases": [` + a + "," + b + "]}",
		"no-extension":    "[" + a + "," + b + "]",
		"a.yml": "# Cases.\n- id: é\n  input: |-\n    日本語\n    q\n  criteria: c\n" +
			"- {id: b, input: i, criteria: d}\n",
		"documents.yaml": "---\n" + a + "\n---\n" + b + "\n---\n",
		"merged.yaml":    "- &first " + a + "\n- {<<: *first, id: b, input: i, criteria: d}\n",
		"a.csv":          "id,input,criteria\né,\"日本語\nq\",c\n,,\nb,i,d\n",
		"semicolons.csv": "id;input;criteria\né;\"日本語\nq\";c\nb;i;d\n",
	} {
		crlf := strings.ReplaceAll(text, "\n", "\r\n")
		for _, saved := range []string{text, "\ufeff" + text, crlf, inUTF16(crlf, false), inUTF16(text, true)} {
			t.Run(name, func(t *testing.T) { wantJSON(t, loadText(t, name, saved).Cases, "["+a+","+b+"]") })
		}
	}
}

func TestInvalidSuiteNamesFileLineAndCause(t *testing.T) {
	const good = `{"id": "a", "input": "i", "criteria": "c"}`
	second := func(c string) string { return "[" + good + ",\n" + c + "]" }
	checks := func(c string) string { return second(`{"id": "b", "input": "i", "checks": ` + c + "}") }
	for _, test := range []struct{ name, text, want, hint string }{
		{"c.json", "[{\"id\": \"deploy\", \"input\": \"i\",\n\"crieria\": \"c\"}]",
			`c.json:2: case "deploy": unknown field "crieria"`, `did you mean "criteria"?`},
		{"c.json", `[{"id": "a", "imput": "i", "criteria": "c"}]`, `unknown field "imput"`, `did you mean "input"?`},
		{"c.json", `[{"ID": "a", "Input": "i", "Criteria": "c"}]`, `case 1: unknown field "ID"`, `did you mean "id"?`},
		{"c.json", `[{"id": "a", "input": "i", "criteria": "c", "expected": "x"}]`,
			`unknown field "expected"`, "A case has id, input"},
		{"c.json", `[{"id": "a", "prompt": "i", "checks": {"contains": ["x"]}}]`, `unknown field "prompt"`, ""},
		{"c.json", `[{"id": "a", "situation": "i", "criteria": "c"}]`, `unknown field "situation"`, "A case has id, input"},
		{"c.json", `[{"id": "a", "input": "i"}]`, `"criteria" is missing`, ""},
		{"c.json", `[{"id": "a", "criteria": "c"}]`, `"input" is missing`, ""},
		{"c.json", `[{"input": "i", "criteria": "c"}]`, `case 1: "id" is missing`, ""},
		{"c.json", second(good), `c.json:2: case "a": the id is already used on line 1`, ""},
		{"c.json", second(`"text"`), `c.json:2: case 2: is text, not an object`, ""},
		{"c.json", second(`{"id": "b", "input": " ", "criteria": "c"}`), `"input" is missing or blank`, ""},
		{"c.json", second(`{"id": "b", "input": 4, "criteria": "c"}`), `"input" holds a number where text belongs`, ""},
		{"c.json", second(`{"id": "b", "input": "i", "criteria": "c", "files": [{"content": "x"}]}`), "without a path", ""},
		{"c.json", checks(`{"contain": ["x"]}`), `unknown check "contain"`, `did you mean "contains"?`},
		{"c.json", checks(`{"contains": ["x"], "contains": ["y"]}`), `"contains" is already set`, ""},
		{"c.json", checks(`{"contains": []}`), "there are no checks", ""},
		{"c.json", checks(`["x"]`), `"checks" is a list`, ""},
		{"c.json", checks(`{"contains": [""]}`), "empty text", ""},
		{"c.json", checks(`{"regex": ["("]}`), "invalid regex", ""},
		{"c.json", checks(`{"jq": [".a =="]}`), "invalid jq", ""},
		{"c.json", checks(`{"jq": ["input"]}`), "invalid jq", ""},
		{"c.json", checks(`{"json": "x"}`), `"json" is text`, ""},
		{"c.json", checks(`{"equals": ["a", "b"]}`), "takes one text", ""},
		{"c.json", checks(`{"is_json": "yes"}`), `"is_json" is text`, ""},
		{"c.json", checks(`{"triggers": true}`), "takes a list of names", ""},
		{"c.json", checks(`{"triggers": [], "contains": ["x"]}`), "a trigger case has one check", ""},
		{"c.json", "[" + good + ",\n]", "c.json:1: invalid JSON: a comma before the closing ]", "remove the comma"},
		{"c.yaml", "- id: a\n  input: i\n  checks:\n    contains: #tag\n",
			`c.yaml:4: case "a": "contains" has no value`, "quote"},
		{"c.yaml", "- id: a\n  input: i\n  criteria:\n  - Says: no\n",
			`c.yaml:4: case "a": "criteria" holds an object`, "quotes"},
		{"t.csv", "My tests,\nq,__expected\na,b\n", "t.csv:1: the first row is not a header", ""},
		{"e.json", `{"skill_name": "s", "evals": {"id": 1}}`, `"evals" is an object, not a list`, ""},
	} {
		_, err := Load(files{test.name: test.text}.fs(), test.name, Options{})
		fault, typed := errors.AsType[*diag.Diagnostic](err)
		if !typed || errors.Is(err, ErrNotSuite) || fault.Path != test.name || !strings.Contains(err.Error(), test.want) ||
			diag.HintOf(err) == "" || !strings.Contains(diag.HintOf(err), test.hint) {
			t.Errorf("%s\ngot %v (%s)\nwant %s (%s)", test.text, err, diag.HintOf(err), test.want, test.hint)
		}
	}
}

func TestOtherFilesAreNotSuites(t *testing.T) {
	for name, text := range map[string]string{
		"grading.json":          `{"expectations": [{"text": "x", "passed": true}], "summary": {"passed": 1}}`,
		"benchmark.json":        `{"metadata": {"skill_name": "s"}, "runs": [{"eval_id": 1}]}`,
		"scores.json":           `{"skill_name": "s", "evals": [{"id": 1, "prompt": "p", "pass_rate": 0.5}]}`,
		"results.json":          `[{"query": "q", "should_trigger": true, "trigger_rate": 1, "pass": true}]`,
		"rubric.json":           `[{"id": "tone", "criteria": "Polite", "weight": 2}]`,
		"scale.json":            `[{"id": "tone", "description": "How it sounds", "criteria": "Polite"}]`,
		"trigger-results.json":  `{"summary": {"passed": 3}}`,
		".ruletrial/cases.json": `[{"ask": "q", "expected": "e"}]`,
		"pairs.jsonl":           `{"input": "2+2", "output": "4"}`,
		"package.json":          `{"name": "x", "scripts": {"test": "jest"}}`,
		"numbers.json":          `[1, 2, 3]`,
		"todo.csv":              "task,owner\nShip,ops\n",
		"ragged.csv":            "a\n1,\"2\n",
		"values.yaml":           "replicas: 2\n",
		"words.yaml":            "just words\n",
		"empty.jsonl":           "\n",
	} {
		_, err := Load(files{name: text}.fs(), name, Options{})
		if !errors.Is(err, ErrNotSuite) || !strings.HasPrefix(err.Error(), name+":1: not a suite: ") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestIsSuiteName(t *testing.T) {
	for name, want := range map[string]bool{"a/b.JSON": true, "b.jsonl": true, "b.Yml": true,
		"b.csv": true, "README.md": false, "json": false} {
		if IsSuiteName(name) != want {
			t.Errorf("IsSuiteName(%q) is not %v", name, want)
		}
	}
}
