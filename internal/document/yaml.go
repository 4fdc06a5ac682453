package document

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"sort"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ruletrial/ruletrial/internal/diag"
)

// YAML 1.2 allows {question: Why?}, and suites are full of questions, but the library ends
// the text at the "?". A noncharacter stands in for it while the library reads.
const questionMark = "\ufdd0"

var innerQuestionMarks = regexp.MustCompile(`[^\s\[{,:?-] *\?+`)

// ParseYAML reads one YAML document, or several as a list. A text with no value gives nil.
func ParseYAML(name, text string) (*Node, error) {
	// The library builds its whole tree before anything can be counted, at some 250 bytes a value.
	if strings.Count(text, ",")+strings.Count(text, "\n") > MaxValues {
		return nil, tooMany(name, 1)
	}
	text = innerQuestionMarks.ReplaceAllStringFunc(text, func(s string) string {
		return strings.ReplaceAll(s, "?", questionMark)
	})
	documents, err := decodeYAML(text)
	if err != nil {
		return nil, explain(yamlError(name, text, err), text)
	}
	p := yamlParser{name: name}
	var values []*Node
	for _, d := range documents {
		v, err := p.value(d, 1)
		if err != nil {
			return nil, err
		}
		if v.kind != Null {
			values = append(values, v)
		}
	}
	return join(values), nil
}

func decodeYAML(text string) ([]*yaml.Node, error) {
	var documents []*yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var d yaml.Node
		if err := decoder.Decode(&d); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		documents = append(documents, d.Content...)
	}
}

var yamlMessage = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)

// locateLimit bounds the files whose faults are located by parsing them again.
const locateLimit = 256 << 10

func yamlError(name, text string, err error) *diag.Diagnostic {
	parts := yamlMessage.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1])
	line = max(line, 1)
	if strings.Contains(parts[2], "exceeded max depth") {
		return tooDeep(name, line)
	}
	// The library names the line on which the enclosing block starts, or none. The
	// fault is on the first line at which a shortened file fails in the same way.
	if lines := strings.SplitAfter(text, "\n"); len(text) <= locateLimit && line < len(lines) {
		line += sort.Search(len(lines)-line, func(i int) bool {
			_, short := decodeYAML(strings.Join(lines[:line+i], ""))
			return short != nil && short.Error() == err.Error()
		})
	}
	return &diag.Diagnostic{Path: name, Line: line, Message: "invalid YAML: " + parts[2],
		Hint: `indent with spaces, and quote text that holds ": " or starts with one of * & @ ` + "` [ {"}
}

// yamlParser expands aliases as it goes, and counts what they expand to.
type yamlParser struct {
	name          string
	values, bytes int
	// alias is the outermost alias being expanded.
	alias *yaml.Node
}

func (p *yamlParser) value(y *yaml.Node, depth int) (*Node, error) {
	if err := p.count(y, depth); err != nil {
		return nil, err
	}
	switch y.Kind {
	case yaml.AliasNode:
		if p.alias == nil {
			p.alias = y
			defer func() { p.alias = nil }()
		}
		return p.value(y.Alias, depth)
	case yaml.MappingNode:
		return p.object(y, depth)
	case yaml.SequenceNode:
		n := &Node{kind: List, line: y.Line, items: make([]*Node, len(y.Content))}
		for i, item := range y.Content {
			var err error
			if n.items[i], err = p.value(item, depth+1); err != nil {
				return nil, err
			}
		}
		return n, nil
	default:
		return yamlScalar(y), nil
	}
}

func (p *yamlParser) count(y *yaml.Node, depth int) error {
	p.values++
	p.bytes += len(y.Value)
	switch {
	case p.values <= MaxValues && p.bytes <= MaxText && depth <= MaxDepth:
		return nil
	case p.alias != nil:
		return &diag.Diagnostic{Path: p.name, Line: p.alias.Line, Hint: "use fewer aliases, and none inside its own anchor",
			Message: fmt.Sprintf("alias *%s expands past the limit of %d values, %d MiB or %d levels",
				p.alias.Value, MaxValues, MaxText>>20, MaxDepth)}
	case depth > MaxDepth:
		return tooDeep(p.name, y.Line)
	default:
		return tooMany(p.name, y.Line)
	}
}

func (p *yamlParser) object(y *yaml.Node, depth int) (*Node, error) {
	n := &Node{kind: Object, line: y.Line}
	var merged []*Node
	for i := 0; i+1 < len(y.Content); i += 2 {
		key, err := p.value(y.Content[i], depth+1)
		if err != nil {
			return nil, err
		}
		value, err := p.value(y.Content[i+1], depth+1)
		if err != nil {
			return nil, err
		}
		if y.Content[i].Tag == "!!merge" {
			merged = append(merged, value.Items()...)
		} else {
			n.fields = append(n.fields, Field{key.text, key.line, value})
		}
	}
	n.merge(merged)
	return n, nil
}

// merge adds the fields of objects named by "<<" that n does not set itself.
func (n *Node) merge(objects []*Node) {
	if len(objects) == 0 {
		return
	}
	set := map[string]bool{}
	for _, f := range n.fields {
		set[f.Key] = true
	}
	for _, object := range objects {
		for _, f := range object.fields {
			if !set[f.Key] {
				set[f.Key] = true
				n.fields = append(n.fields, f)
			}
		}
	}
}

func yamlScalar(y *yaml.Node) *Node {
	n := &Node{kind: String, line: y.Line, text: strings.ReplaceAll(y.Value, questionMark, "?")}
	switch y.ShortTag() {
	case "!!null":
		n.kind = Null
	case "!!bool":
		n.kind, n.literal = Bool, strings.ToLower(y.Value)
	case "!!int", "!!float":
		// What JSON cannot hold, such as .inf, stays text.
		var number any
		if y.Decode(&number) == nil {
			if literal, err := json.Marshal(number); err == nil {
				n.kind, n.literal = Number, string(literal)
			}
		}
	}
	return n
}
