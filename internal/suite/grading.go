package suite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/document"
)

// grading says which fields of a step's expected.json are for the judge.
type grading struct {
	// prose are the fields whose wording is free.
	prose []string
	// properties defines keys that describe the answer and are no fields of it.
	properties *document.Node
}

func (l *loader) readGrading(dir string) (grading, error) {
	schema, err := l.optionalDocument("grading-schema.json", dir)
	if err != nil {
		return grading{}, err
	}
	properties, err := l.optionalDocument("assertions.json", dir)
	prose := []string{"rationale", "reason", "reasons", "drop_reason", "blockers",
		"notes", "summary", "explanation", "details", "description"}
	return grading{append(prose, scalars(schema.Get("prose_fields"))...), properties}, err
}

// apply splits what is expected into a check of the decisions and criteria for the rest.
func (g grading) apply(c *Case, expected *document.Node) {
	var criteria []string
	decisions := g.split(expected, "", &criteria)
	c.Criteria = bullets(criteria)
	if object, _ := decisions.(map[string]any); len(object) > 0 || expected.Kind() == document.List {
		c.Checks.JSON, c.Checks.JSONLoose = []byte(jsonText(decisions)), true
	}
}

// split returns n without the fields that it turns into criteria. The path leads to n.
func (g grading) split(n *document.Node, path string, criteria *[]string) any {
	switch n.Kind() {
	case document.List:
		list := []any{}
		for i, item := range n.Items() {
			list = append(list, g.split(item, fmt.Sprintf("%s[%d]", path, i), criteria))
		}
		return list
	case document.Object:
		object := map[string]any{}
		for _, f := range n.Fields() {
			at := strings.TrimPrefix(fmt.Sprintf("%s.%.80s", path, f.Key), ".")
			if criterion := g.criterion(f, at); criterion != "" {
				*criteria = append(*criteria, criterion)
			} else {
				object[f.Key] = g.split(f.Value, at, criteria)
			}
		}
		return object
	default:
		return n.Value()
	}
}

func (g grading) criterion(f document.Field, path string) string {
	switch definition := g.properties.Get(f.Key); {
	case definition != nil && path == f.Key:
		return fmt.Sprintf("The property %s is %s of the answer. It is defined as: %s",
			path, jsonText(f.Value.Value()), plain(definition))
	case strings.HasPrefix(f.Key, "has_") || strings.HasPrefix(f.Key, "mention_"):
		return fmt.Sprintf("The answer fits this description: %s is %s", path, jsonText(f.Value.Value()))
	case slices.Contains(g.prose, f.Key):
		return fmt.Sprintf("The field %s comes to the same conclusion, in any words, as: %s",
			path, jsonText(f.Value.Value()))
	default:
		return ""
	}
}
