package suite

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ruletrial/ruletrial/internal/document"
)

// plain returns a scalar as it was written, and a list or an object as JSON.
func plain(n *document.Node) string {
	if n.Kind() == document.List || n.Kind() == document.Object {
		return jsonText(n.Value())
	}
	return n.Text()
}

// scalars returns the texts of a value or a list of values, or nil if one is empty or no text.
func scalars(n *document.Node) []string {
	var list []string
	for _, item := range n.Items() {
		if item.Text() == "" {
			return nil
		}
		list = append(list, item.Text())
	}
	return list
}

// count reads a whole number that is not negative.
func count(n *document.Node) (int, bool) {
	number, err := strconv.Atoi(strings.TrimSpace(n.Text()))
	return number, err == nil && number >= 0
}

// truth reads a flag as JSON, YAML and spreadsheets write it.
func truth(n *document.Node) (value, ok bool) {
	word := strings.ToLower(strings.TrimSpace(n.Text()))
	value = slices.Contains([]string{"true", "yes", "1"}, word)
	return value, value || slices.Contains([]string{"false", "no", "0"}, word)
}

func isWorded(n *document.Node) bool {
	return len(n.Items()) > 0 && (!n.IsScalar() || n.Kind() == document.String && !isBlank(n.Text()))
}

// sortedFields makes what is written for the judge independent of the order of keys.
func sortedFields(n *document.Node) []document.Field {
	return slices.SortedStableFunc(slices.Values(n.Fields()), func(a, b document.Field) int {
		return strings.Compare(a.Key, b.Key)
	})
}

// facts writes a map as one line for each key, and anything else as it is.
func facts(n *document.Node) string {
	if n.Kind() != document.Object {
		return plain(n)
	}
	var lines []string
	for _, f := range sortedFields(n) {
		lines = append(lines, f.Key+": "+plain(f.Value))
	}
	return strings.Join(lines, "\n")
}
