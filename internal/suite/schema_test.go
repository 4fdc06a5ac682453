package suite

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/internal/schema"
	"github.com/ruletrial/ruletrial/internal/testkit/schematest"
)

const pointer = `"$schema": "https://example.com/v1/ruletrial-suite.schema.json"`

func readAsNative(text string) error {
	name := pick(strings.HasPrefix(text, `{"`) || strings.HasPrefix(text, `[`), "s.json", "s.yaml")
	s, err := Load(files{name: text}.fs(), name, Options{})
	if err == nil && s.Format != Native {
		return fmt.Errorf("it is read as %s", s.Format)
	}
	return err
}

// each puts some texts, one at a time, in the place of %s.
func each(frame string, parts ...string) (documents []string) {
	for _, part := range parts {
		documents = append(documents, fmt.Sprintf(frame, part))
	}
	return documents
}

const (
	inSuite  = `{` + pointer + `, "cases": [%s]}`
	inCase   = `[{"id": "a", "input": "b", "criteria": "c", %s}]`
	inChecks = `[{"id": "a", "input": "b", "checks": {%s}}]`
)

func TestTheSchemaHasTheReadersFields(t *testing.T) {
	editor := schematest.Open(t, schema.Suite)
	for name, keys := range map[string][]string{"suite": suiteFields, "case": nativeFields, "checks": checkFields,
		"inlineFile": fileFields, "command": commandFields, "reply": replyFields, "callWith": callFields} {
		editor.Offers("/definitions/"+name, keys)
	}
	for _, tool := range toolNames {
		editor.Agrees(readAsNative, schematest.Good,
			each(inChecks, `"called": "`+tool+`"`, `"called": "shell|`+tool+`"`)...)
	}
}

func TestEveryCheckTakesTheSameValuesInTheSchemaAndTheReader(t *testing.T) {
	editor := schematest.Open(t, schema.Suite)
	for _, field := range checkFields {
		// "length" is a text, a pattern, a glob and a jq predicate.
		frame, taken := pick(strings.HasSuffix(field, "triggers"), inChecks, fmt.Sprintf(inCase, `"checks": {%s}`)), 0
		word := pick(field == "called" || field == "not_called" || field == "call_order", `"shell"`, `"length"`)
		for _, value := range []string{word, "[" + word + "]", "[" + word + ", " + word + "]", `""`, `[""]`, "[]", "{}",
			"null", "true", "3", "-1", "1.5", "[3]", `{"a": "b"}`, `{"a": ["b"]}`, `{"a": []}`, `{"a": ""}`} {
			text := fmt.Sprintf(frame, `"`+field+`": `+value)
			valid := readAsNative(text) == nil
			editor.Agrees(readAsNative, schematest.Answers{Reader: valid, Schema: valid}, text)
			taken += pick(valid, 1, 0)
		}
		if taken == 0 {
			t.Errorf("no value was valid for %s", field)
		}
	}
}

func TestTheSchemaAndTheReaderAgreeOnCases(t *testing.T) {
	editor := schematest.Open(t, schema.Suite)
	const plain = `{"id": "a", "input": "b", "criteria": "c"}`
	editor.Agrees(readAsNative, schematest.Good, plain, "["+plain+"]", `{"cases": [`+plain+`]}`,
		`{"$schema": "renamed.json", "cases": [`+plain+`]}`, schema.Suite.Modeline("s.yaml")+"\n- "+plain)
	editor.Agrees(readAsNative, schematest.Good, each(inSuite, "", plain,
		`{"id": "a", "input": "b", "criteria": ["c"]}`)...)
	editor.Agrees(readAsNative, schematest.Good, each(inCase, `"context": ""`, `"context": null`, `"checks": {}`,
		`"source": "x"`, `"tools": true`, `"turns": "go on"`, `"turns": []`, `"files": "a.txt"`,
		`"files": ["a", {"path": "b"}, {"path": "c", "content": "d"}]`, `"commands": {"match": "x"}`,
		`"commands": [{"match": "x", "output": ["a", {"output": "b", "exit": 255}], "exit": [0, 1]}]`,
		`"checks": {"called": [{"tool": "shell", "with": "make"}]}`)...)

	editor.Agrees(readAsNative, schematest.Bad, `{`+pointer+`}`, `{`+pointer+`, "cases": `+plain+`}`,
		`{`+pointer+`, "case": [`+plain+`]}`, `{`+pointer+`, "cases": [], "name": "x"}`)
	editor.Agrees(readAsNative, schematest.Bad, each(inSuite, `"a"`, `{}`, `{"input": "b", "criteria": "c"}`,
		`{"id": 1, "input": "b", "criteria": "c"}`, `{"id": "a", "input": " ", "criteria": "c"}`,
		`{"id": "a", "input": "b"}`,
		`{"id": "a", "input": "b", "criteria": " "}`, `{"id": "a", "input": "b", "criteria": []}`,
		`{"id": "a", "input": "b", "checks": {}}`, `{"id": "a", "prompt": "b", "assertions": ["c"]}`)...)
	editor.Agrees(readAsNative, schematest.Bad, each(inCase, `"criterion": "x"`, `"context": ["x"]`, `"checks": []`,
		`"checks": {"contain": "x"}`, `"tools": "maybe"`, `"turns": [" "]`, `"files": [{"content": "x"}]`,
		`"files": [{"path": "a", "text": "x"}]`, `"commands": ["make"]`, `"commands": [{"match": ""}]`,
		`"commands": [{"match": "x", "exit": 256}]`, `"commands": [{"match": "x", "output": []}]`,
		`"commands": [{"match": "x", "output": {"stdout": "a"}}]`, `"checks": {"called": "bash"}`,
		`"checks": {"called": {"with": "x"}}`)...)

	editor.Agrees(readAsNative, schematest.Loose, "- {id: 1, input: b, checks: {contains: 404}}",
		fmt.Sprintf(inCase, `"tools": "yes"`))
	editor.Agrees(readAsNative, schematest.Subtle, fmt.Sprintf(inSuite, plain+", "+plain),
		fmt.Sprintf(inChecks, `"regex": "("`), fmt.Sprintf(inChecks, `"wrote": "../a"`),
		fmt.Sprintf(inCase, `"checks": {"triggers": []}`))
}

// looksNative finds an example by its text, so that one which the reader refuses is tried too.
var looksNative = regexp.MustCompile(`(?s)\bid"?: .*\binput"?: `)

func TestTheProjectsSuitesAndExamplesMeetTheSchema(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	texts := schematest.Examples(t, append(pages, "../../README.md", "../../skills/ruletrial/SKILL.md")...)
	texts = slices.DeleteFunc(texts, func(text string) bool { return !looksNative.MatchString(text) })
	if len(texts) < 5 {
		t.Errorf("the manual has only %d native suites", len(texts))
	}
	texts = append(texts, schematest.Examples(t, "../../examples/repository/.ruletrial/cases.json",
		"../../skills/ruletrial/evals/cases.json")...)
	schematest.Open(t, schema.Suite).Agrees(readAsNative, schematest.Good, texts...)
}

func TestAnEncodedSuitePointsToTheSchemaAndLoadsAsItWas(t *testing.T) {
	cases := []Case{{ID: "a", Input: "<b> & c", Checks: Checks{Contains: []string{"d"}}}}
	for _, name := range []string{"cases.json", ".ruletrial/cases.json", "skills/pdf/evals/cases.json"} {
		data, err := Encode(name, cases)
		if err != nil {
			t.Fatal(err)
		}
		wantJSON(t, loadText(t, name, string(data)).Cases, jsonText(cases))
		way := strings.Split(string(data), `"`)[3]
		if path.Join(path.Dir(name), way) != schema.Suite.Path() || !strings.Contains(string(data), "<b> & c") {
			t.Errorf("%s:\n%s", name, data)
		}
	}
}

func TestAnotherToolsSchemaLeavesItsFileAsItWasRead(t *testing.T) {
	const cases = `"cases": [{"id": 1, "input": "b", "criteria": "c", "tags": ["d"]}]`
	s := loadText(t, "s.json", `{"$schema": "evals.schema.json", `+cases+`}`)
	if s.Format != SkillEvals || len(s.Cases) != 1 {
		t.Errorf("got %+v", s)
	}
}
