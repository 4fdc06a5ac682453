package suite

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/ruletrial/ruletrial/internal/document"
	"github.com/ruletrial/ruletrial/internal/schema"
)

// suiteFields are those of a native suite that is an object, so that it can point to its schema.
var suiteFields = []string{"$schema", "cases"}

// Encode returns cases as a native JSON suite that points to the repository's copy of the schema.
// The name is the path that the suite is to have, from the repository's root.
func Encode(name string, cases []Case) ([]byte, error) {
	compact, err := encodeJSON(struct {
		Schema string `json:"$schema"`
		Cases  []Case `json:"cases"`
	}{schema.Suite.From(name), cases})
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = json.Indent(&out, append(compact, '\n'), "", "  ")
	return out.Bytes(), err
}

// pointsToNative reports whether a file's "$schema" says that it is native. Other tools' files have that
// field too, so where the schema has another name, every case must be a valid native one.
func pointsToNative(root *document.Node) bool {
	if schema.Suite.IsAt(root.Get("$schema").Text()) {
		return true
	}
	return root.Has("$schema") && root.Has("cases") && len(root.Fields()) == len(suiteFields) &&
		!slices.ContainsFunc(root.Get("cases").Items(), func(n *document.Node) bool {
			_, fault := nativeCase(n, false)
			return fault != nil
		})
}

// readPointing reads a suite for which [pointsToNative] holds.
func (l *loader) readPointing(root *document.Node) error {
	if fault := root.CheckKeys("field", "A suite", suiteFields); fault != nil {
		return l.fail(place{l.name, fault.Line}, fault.Hint, "%s", fault.Message)
	}
	switch cases := root.Get("cases"); {
	case cases.Kind() != document.List:
		return l.fail(l.at(root), `write it as {"$schema": "...", "cases": [...]}`, `"cases" is missing, or not a list`)
	case len(cases.Items()) > MaxCases:
		return l.tooManyCases(l.at(cases.Items()[MaxCases]))
	default:
		return l.readNative(cases.Items())
	}
}
