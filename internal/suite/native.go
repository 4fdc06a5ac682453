package suite

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/document"
)

var (
	caseFields = []string{"id", "input", "context", "criteria", "checks", "files", "source"}
	// Data sets have fields named like those of a run too, so these do not tell that a file is native.
	nativeFields = slices.Concat(caseFields, []string{"turns", "commands", "tools"})
	checkFields  = append([]string{"contains", "not_contains", "icontains", "not_icontains", "equals", "regex",
		"not_regex", "is_json", "json", "json_loose", "jq", "triggers", "not_triggers"}, actionFields...)
	fileFields = []string{"path", "content"}
)

func (l *loader) readNative(entries []*document.Node) error {
	l.suite.Format = Native
	lines := make(map[string]int, len(entries))
	for i, n := range entries {
		c, fault := nativeCase(n, isTable(l.name))
		if line, taken := lines[c.ID]; taken && fault == nil {
			fault = invalid(n.Get("id"), "give each case an id of its own", "the id is already used on line %d", line)
		}
		if fault != nil {
			label := fmt.Sprintf("case %d", i+1)
			if id := n.Get("id").Text(); !isBlank(id) {
				label = fmt.Sprintf("case %.80q", id)
			}
			// JSON in a cell counts its lines from the cell's start.
			line := pick(isTable(l.name), n.Line(), fault.Line)
			return l.fail(place{l.name, line}, fault.Hint, "%s: %s", label, fault.Message)
		}
		lines[c.ID] = n.Get("id").Line()
		if err := l.attach(&c, n.Get("files")); err != nil {
			return err
		}
		if err := l.add(l.at(n), c); err != nil {
			return err
		}
	}
	return nil
}

// invalid is a fault in a case, to which readNative adds the file and the case's name.
func invalid(n *document.Node, remedy, format string, args ...any) *diag.Diagnostic {
	return &diag.Diagnostic{Line: n.Line(), Message: fmt.Sprintf(format, args...), Hint: remedy}
}

func nativeCase(n *document.Node, isRow bool) (c Case, fault *diag.Diagnostic) {
	if n.Kind() != document.Object {
		return c, invalid(n, "write it as {id, input, criteria}", "is %s, not an object", n.Kind())
	}
	if fault := n.CheckKeys("field", "A case", nativeFields); fault != nil {
		return c, fault
	}
	for _, f := range n.Fields() {
		if isRow {
			if f.Value, fault = cellValue(f); fault != nil {
				return c, fault
			}
		}
		if fault := c.set(f); fault != nil {
			return c, fault
		}
	}
	switch {
	case isBlank(c.ID):
		fault = invalid(n, "give each case a short name of its own", `"id" is missing or blank`)
	case isBlank(c.Input):
		fault = invalid(n, "write what the user says to the agent", `"input" is missing or blank`)
	case !c.isDecidable():
		fault = invalid(n, "say what a good answer does, or add a check",
			`"criteria" is missing or blank, and there are no checks`)
	case c.IsTrigger() && (c.Criteria != "" || len(c.Checks.list()) > 1):
		fault = invalid(n, "its answer is only a skill's name; move the rest to another case",
			"a trigger case has one check and no criteria")
	case c.IsTrigger() && (c.NeedsTools() || len(c.Turns) > 0):
		fault = invalid(n, "its answer is only a skill's name; move the rest to another case",
			"a trigger case has no action checks, commands, tools or turns")
	case c.NeedsTools():
		fault = checkAgentRun(n)
	}
	return c, fault
}

var listOfTexts = regexp.MustCompile(`^\[\s*["\]]`)

// cellValue reads the JSON in a cell whose field holds more than a text. A blank one has no value.
func cellValue(f document.Field) (*document.Node, *diag.Diagnostic) {
	cell := strings.TrimSpace(f.Value.Text())
	isJSON := f.Key == "checks" || f.Key == "commands" || f.Key == "turns" && listOfTexts.MatchString(cell)
	if cell == "" && (isJSON || f.Key == "turns" || f.Key == "tools") {
		return nil, nil
	} else if !isJSON {
		return f.Value, nil
	}
	n, err := document.ParseJSON(f.Key, cell)
	if err != nil {
		return nil, invalid(f.Value, "write the cell as the field is written in a JSON suite", "%q is not JSON", f.Key)
	}
	return n, nil
}

func (c *Case) set(f document.Field) (fault *diag.Diagnostic) {
	if f.Value.Kind() == document.Null {
		return nil
	}
	switch f.Key {
	case "id":
		c.ID, fault = text(f.Key, f.Value)
	case "input":
		c.Input, fault = text(f.Key, f.Value)
	case "source":
		c.Source, fault = text(f.Key, f.Value)
	case "context":
		c.Context, fault = text(f.Key, f.Value)
		c.emptyContext = c.Context == ""
	case "criteria":
		var items []string
		if items, fault = texts(f); !isBlank(strings.Join(items, "")) {
			c.Criteria = bullets(items)
		}
	case "checks":
		fault = c.Checks.read(f.Value)
		c.emptyChecks = c.Checks.isZero()
	case "files":
		fault = checkFiles(f.Value)
	case "turns":
		c.Turns, fault = readTurns(f)
	case "commands":
		c.Commands, fault = readCommands(f.Value)
	case "tools":
		var stated bool
		if c.Tools, stated = truth(f.Value); !stated {
			fault = invalid(f.Value, "write true; a run has all six tools", `"tools" is %.40q`, plain(f.Value))
		}
	}
	return fault
}

func text(key string, n *document.Node) (string, *diag.Diagnostic) {
	if !n.IsText() {
		return "", invalid(n, "put the text in quotes", "%q holds %s where text belongs", key, n.Kind())
	}
	return n.Text(), nil
}

func texts(f document.Field) ([]string, *diag.Diagnostic) {
	list := []string{}
	for _, item := range f.Value.Items() {
		value, fault := text(f.Key, item)
		if fault != nil {
			return nil, fault
		}
		list = append(list, value)
	}
	return list, nil
}

func checkFiles(files *document.Node) *diag.Diagnostic {
	for _, file := range files.Items() {
		if fault := file.CheckKeys("field", "A file", fileFields); fault != nil {
			return fault
		}
		if file.Kind() != document.String && file.Get("path").Kind() != document.String {
			return invalid(file, "write a path, or {path, content}", `"files" has an entry without a path`)
		}
	}
	return nil
}

func (c *Checks) read(n *document.Node) *diag.Diagnostic {
	if n.Kind() != document.Object {
		return invalid(n, `write it as {"contains": ["text"]}`, `"checks" is %s, not an object`, n.Kind())
	}
	if fault := n.CheckKeys("check", `"checks"`, checkFields); fault != nil {
		return fault
	}
	for _, f := range n.Fields() {
		if fault := c.set(f); fault != nil {
			return fault
		}
	}
	return nil
}

func (c *Checks) set(f document.Field) *diag.Diagnostic {
	kind, value := CheckKind(f.Key), f.Value
	switch {
	case value.Kind() == document.Null:
		return invalid(value, "give it a value, or remove it; in YAML, quote text that starts with #",
			"%q has no value", f.Key)
	case slices.Contains(actionFields, f.Key):
		return c.setAction(f)
	case c.values(kind) != nil:
		return c.setList(f)
	case kind == Equals:
		if len(value.Items()) != 1 {
			return invalid(value, "to allow several answers, use a regex", `"equals" takes one text`)
		}
		want, fault := text(f.Key, value.Items()[0])
		c.Equals = &want
		return fault
	case kind == JSON:
		if value.IsScalar() {
			return invalid(value, `write the fields that the answer must hold, as {"status": "ok"}`,
				`"json" is %s, not an object`, value.Kind())
		}
		c.JSON = []byte(jsonText(value.Value()))
	case value.Kind() != document.Bool:
		return invalid(value, "write true or false, without quotes", "%q is %s", f.Key, value.Kind())
	case kind == IsJSON:
		c.IsJSON = new(value.Value() == true)
	default:
		c.JSONLoose = value.Value() == true
	}
	return nil
}

func (c *Checks) setList(f document.Field) *diag.Diagnostic {
	kind := CheckKind(f.Key)
	if (kind == Triggers || kind == NotTriggers) && f.Value.Kind() == document.Bool {
		return invalid(f.Value, `write "triggers": [] or "not_triggers": [] for the skill that the suite belongs to`,
			"%q takes a list of names", f.Key)
	}
	values, fault := texts(f)
	if fault != nil {
		return fault
	}
	*c.values(kind) = make([]string, 0, len(values))
	for i, value := range values {
		if value == "" {
			return invalid(f.Value.Items()[i], "fill it in or remove it",
				"%s has an empty text, which gives every answer the same result", kind)
		}
		if err := c.add(kind, value); err != nil {
			return invalid(f.Value.Items()[i], "correct the expression; to match plain text, use contains",
				"invalid %s: %.200s", kind, err)
		}
	}
	return nil
}
