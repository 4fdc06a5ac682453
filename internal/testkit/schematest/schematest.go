// Package schematest stands in for an editor: a schema and a document go in, and what the editor
// would underline comes out.
package schematest

import (
	"regexp"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/ruletrial/ruletrial/internal/document"
	"github.com/ruletrial/ruletrial/internal/document/textfile"
	"github.com/ruletrial/ruletrial/internal/schema"
)

// Editor has one schema.
type Editor struct {
	t        *testing.T
	compiler *jsonschema.Compiler
}

const address = "urn:ruletrial:schema"

// Open loads a schema.
func Open(t *testing.T, s schema.Schema) Editor {
	t.Helper()
	e := Editor{t, jsonschema.NewCompiler()}
	parsed, err := jsonschema.UnmarshalJSON(strings.NewReader(s.Text()))
	if err == nil {
		err = e.compiler.AddResource(address, parsed)
	}
	if err != nil {
		t.Fatal(err)
	}
	return e
}

// part fails the test if the schema is not valid by its own draft.
func (e Editor) part(pointer string) *jsonschema.Schema {
	e.t.Helper()
	s, err := e.compiler.Compile(address + "#" + pointer)
	if err != nil {
		e.t.Fatal(err)
	}
	return s
}

// Check validates a document in YAML, of which JSON is a part.
func (e Editor) Check(text string) error {
	e.t.Helper()
	root, err := document.ParseYAML("document", text)
	if err != nil {
		e.t.Fatal(err)
	}
	return e.part("").Validate(root.Value())
}

// Offers requires that the object at a JSON pointer has just these keys, each with a description.
func (e Editor) Offers(pointer string, keys []string) {
	e.t.Helper()
	object := e.part(pointer)
	if object.AdditionalProperties != false || len(object.Properties) != len(keys) {
		e.t.Errorf("%s allows other keys than %q", pointer, keys)
	}
	for _, key := range keys {
		if field := object.Properties[key]; field == nil || field.Description == "" {
			e.t.Errorf("%s does not describe %s", pointer, key)
		}
	}
}

// Answers are those of a reader and of its schema to one document.
type Answers struct{ Reader, Schema bool }

// The answers that a table expects.
var (
	Good = Answers{true, true}
	Bad  = Answers{false, false}
	// Loose is a spelling that the reader forgives, and Subtle a fault that a schema cannot see.
	Loose  = Answers{Reader: true}
	Subtle = Answers{Schema: true}
)

// Agrees requires these answers to each of some documents.
func (e Editor) Agrees(read func(text string) error, want Answers, documents ...string) {
	e.t.Helper()
	for _, text := range documents {
		readErr, schemaErr := read(text), e.Check(text)
		if (Answers{readErr == nil, schemaErr == nil}) != want {
			e.t.Errorf("%s\nwant %+v\nreader: %v\nschema: %v", text, want, readErr, schemaErr)
		}
	}
}

// example is a block of JSON or YAML, or such a file as a shell block writes.
var example = regexp.MustCompile("(?s)```(?:json|ya?ml)\n(.*?)```|\\.(?:json|ya?ml) <<'END'\n(.*?)END\n")

// Examples returns the documents that some files are, or that Markdown files show.
func Examples(t *testing.T, names ...string) (documents []string) {
	t.Helper()
	for _, name := range names {
		text, err := textfile.Read(name)
		if err != nil {
			t.Fatal(err)
		} else if !strings.HasSuffix(name, ".md") {
			documents = append(documents, text)
			continue
		}
		for _, m := range example.FindAllStringSubmatch(text, -1) {
			documents = append(documents, m[1]+m[2])
		}
	}
	return documents
}
