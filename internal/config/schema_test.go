package config

import (
	"encoding/json"
	"fmt"
	"math"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/internal/schema"
	"github.com/ruletrial/ruletrial/internal/testkit/generated"
	"github.com/ruletrial/ruletrial/internal/testkit/schematest"
)

// formsOf returns the JSON Schemas of the ways to write a setting's value.
func formsOf(t *testing.T, row Setting) string {
	const number, amount = `(\\d+\\.?\\d*|\\.\\d+)`, `\\s*\\$?(\\d+\\.?\\d*|\\.\\d+)\\s*`
	switch row.placeholder {
	case "N":
		most := sort.Search(math.MaxInt32, func(n int) bool { return row.set(row.Name, strconv.Itoa(n+1)) != nil })
		return fmt.Sprintf(`{"type": "integer", "minimum": 1, "maximum": %d}`, most)
	case "bool":
		return `{"type": "boolean"}`
	case "SHARE":
		return `{"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1}`
	case "RATE":
		return `{"type": "number", "minimum": 0, "maximum": 1},
			{"type": "string", "pattern": "^(100|\\d?\\d(\\.\\d+)?) *%$"}`
	case "DOLLARS":
		return `{"type": "number", "exclusiveMinimum": 0, "maximum": 1000000},
			{"type": "string", "pattern": "^\\$` + number + `$"}`
	case "BACKEND/MODEL":
		return `{"type": "string", "pattern": "/"}`
	case pricePlaceholder:
		return `{"type": "string", "pattern": "^` + amount + `(,` + amount + `){1,2}$"},
			{"type": "array", "minItems": 2, "maxItems": 3,
			"items": {"type": ["number", "string"], "minimum": 0, "pattern": "^` + amount + `$"}}`
	case "LIST":
		names, one := `"`+strings.Join(canFail, `", "`)+`"`, "("+strings.Join(canFail, "|")+")"
		return `{"type": "array", "minItems": 1, "items": {"enum": [` + names + `]}},
			{"enum": ["none", ["none"]]}, {"type": "string", "pattern": "^` + one + `( *, *` + one + `)*$"}`
	}
	if !strings.Contains(row.placeholder, "|") {
		t.Fatalf("%s: the schema has no form for a %s", row.Name, row.placeholder)
	}
	return `{"enum": ["` + strings.ReplaceAll(row.placeholder, "|", `", "`) + `"]}`
}

// schemaFrame is the schema but for the settings of the table.
const schemaFrame = `{
"$schema": "http://json-schema.org/draft-07/schema#",
"title": "ruletrial settings",
"description": "What .ruletrial.yml may hold. Flags and the Action's inputs outrank it.",
"type": ["object", "null"], "additionalProperties": false,
"properties": {%s
	"exclude": {"description": "Globs of instruction files to leave alone.", "allOf": [{"$ref": "#/definitions/globs"}]},
	"targets": {"description": "Further instructions, or further cases for those that are found anyway.", "anyOf": [
		{"type": "array", "items": {"$ref": "#/definitions/target"}}, {"$ref": "#/definitions/target"}, {"type": "null"}]}},
"definitions": {
	"glob": {"type": "string", "pattern": "^[^!]"},
	"globs": {"anyOf": [
		{"type": "array", "items": {"$ref": "#/definitions/glob"}}, {"$ref": "#/definitions/glob"}, {"type": "null"}]},
	"target": {"type": "object", "required": ["path"], "additionalProperties": false, "properties": {
		"path": {"description": "A glob of instruction files, from the repository's root.",
			"allOf": [{"$ref": "#/definitions/glob"}]},
		"cases": {"description": "Globs of their suites.", "allOf": [{"$ref": "#/definitions/globs"}]},
		"input-var": {"description": "The variable that holds the input in promptfoo tests.", "type": ["string", "null"]}}}}
}`

func TestTheGeneratedSchemaIsCurrent(t *testing.T) {
	var properties string
	for _, row := range New().Table() {
		text := describe(row)
		if row.File == InFileLocally {
			text += " Only local commands read it here; the workflow names its own."
		}
		if row.File != NotInFile {
			properties += fmt.Sprintf(`%q: {"description": %q, "anyOf": [%s, {"type": "null"}]},`,
				row.Name, text, formsOf(t, row))
		}
	}
	want, err := json.MarshalIndent(json.RawMessage(fmt.Sprintf(schemaFrame, properties)), "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	generated.File(t, "../schema/"+path.Base(schema.Settings.Path()), string(want)+"\n")
}

func readSettings(text string) error {
	_, err := Parse(FileName, text)
	return err
}

func TestTheSchemaAndTheReaderAgree(t *testing.T) {
	editor := schematest.Open(t, schema.Settings)
	editor.Offers("", fileKeys())
	editor.Offers("/definitions/target", targetKeys)

	pages, _ := filepath.Glob("../../docs/*.md")
	hasKey := regexp.MustCompile(`(?m)^(?:` + strings.Join(fileKeys(), "|") + `):`)
	shown := slices.DeleteFunc(schematest.Examples(t, append(pages, "../../README.md")...),
		func(text string) bool { return !hasKey.MatchString(text) })
	if len(shown) == 0 {
		t.Error("the manual shows no settings")
	}
	editor.Agrees(readSettings, schematest.Good, shown...)
	editor.Agrees(readSettings, schematest.Good, schematest.Examples(t, "../../"+FileName, "testdata/v1.yml")...)
	for _, row := range New().Table() {
		if row.File == NotInFile {
			editor.Agrees(readSettings, schematest.Bad, row.Name+": 1")
			continue
		}
		editor.Agrees(readSettings, schematest.Good, row.Name+":", row.Name+": "+row.Default)
		editor.Agrees(readSettings, schematest.Bad, row.Name+": {a: b}", row.Name+": nonsense", row.Name+": -1")
	}
	editor.Agrees(readSettings, schematest.Good, "", "model: a/b", "repeats: 1000", "max-calls: 2147483647",
		"fail-on: none", "fail-on: [none]", "fail-on: regression, incomplete", "fail-on: [not_evaluated]",
		"fail-under: 1", "fail-under: 92.5%", "max-cost: 2.50", "max-cost: $2", "price: 3,15", "price: $3, $15, $0.30",
		"judge-price: [3, 15, 0.3]", "exclude: docs/**", "exclude: []", "targets: {path: a, cases: b}",
		"targets: [{path: a, cases: [b], input-var: q}]")
	editor.Agrees(readSettings, schematest.Bad, "[a]", "min_wins: 2", "repeats: 0", "repeats: 1001", "repeats: 1.5",
		"alpha: 0", "alpha: 1", "alpha: 5%", "fail-on: []", "fail-on: [none, regression]", "fail-on: no_changes",
		"fail-under: 90", "fail-under: 101%", "max-cost: 0", "price: 3", "price: [1, 2, 0, 0]", "exclude: ['!a']",
		"exclude: ['']", "targets: [a.md]", "targets: [{cases: b}]", "targets: [{path: a, case: b}]")
	editor.Agrees(readSettings, schematest.Loose, "policy: Confirm", "repeats: '2'")
	editor.Agrees(readSettings, schematest.Subtle, "exclude: ['a[']", "exclude: [../a]", "price: 1,2,3")
}
