package config

import (
	"fmt"
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/document"
)

// FileName is the name of the settings file.
const FileName = ".ruletrial.yml"

// File is what that file holds. Nothing in it runs a program or directs a key: a pull request can edit it.
type File struct {
	// Values has the valid text of each setting that the file sets.
	Values  map[string]string
	Exclude []string
	Targets []Target
}

// Target names further instructions, or further cases for recognised ones.
type Target struct {
	Path  string
	Cases []string
	// InputVar is the promptfoo variable that holds a case's input.
	InputVar string
}

var (
	targetKeys = []string{"path", "cases", "input-var"}
	// unsafeKeys are refused with a reason, as are their judge- twins.
	unsafeKeys = map[string]string{
		"adapter":        "run a program of its choice",
		"prompt-command": "run a program of its choice",
		"base-url":       "send your API key to a server of its choice",
		"api-key-env":    "send any secret in the environment to the provider",
	}
)

func fileKeys() (keys []string) {
	for _, row := range New().Table() {
		if row.File != NotInFile {
			keys = append(keys, row.Name)
		}
	}
	return append(keys, "exclude", "targets")
}

// Parse reads the text of a settings file. The name is for errors, each of which is
// a [*diag.Diagnostic]. Globs come back clean and relative to the repository's root.
func Parse(name, text string) (File, error) {
	root, err := document.ParseYAML(name, text)
	if err != nil {
		return File{}, err
	}
	c := File{Values: map[string]string{}}
	if fault := c.read(root); fault != nil {
		fault.Path = name
		return File{}, fault
	}
	return c, nil
}

func invalid(line int, remedy, format string, args ...any) *diag.Diagnostic {
	return &diag.Diagnostic{Line: line, Message: fmt.Sprintf(format, args...), Hint: remedy}
}

func (c *File) read(root *document.Node) *diag.Diagnostic {
	if root != nil && root.Kind() != document.Object {
		return invalid(root.Line(), `write one "key: value" a line, such as "policy: confirm"`,
			"the file holds %s, not settings", root.Kind())
	}
	for _, f := range root.Fields() {
		key := strings.ReplaceAll(strings.ToLower(f.Key), "_", "-")
		if risk, unsafe := unsafeKeys[strings.TrimPrefix(key, "judge-")]; unsafe {
			return invalid(f.Line, "give it as the flag --"+key+", or as an input of the Action",
				"%q may not be set in a file of the repository: a pull request could edit it to %s", f.Key, risk)
		}
	}
	if fault := root.CheckKeys("key", "The file", fileKeys()); fault != nil {
		return fault
	}
	for _, f := range root.Fields() {
		if fault := c.set(f); fault != nil {
			return fault
		}
	}
	return nil
}

func (c *File) set(f document.Field) (fault *diag.Diagnostic) {
	if f.Value.Kind() == document.Null {
		return nil
	}
	switch f.Key {
	case "exclude":
		c.Exclude, fault = globs(f.Key, f.Value)
	case "targets":
		c.Targets, fault = targets(f.Value)
	default:
		c.Values[f.Key], fault = New().row(f.Key).read(f)
	}
	return fault
}

// read returns a setting's text as a flag would give it. A list is checked item by item, for the line.
func (s Setting) read(f document.Field) (string, *diag.Diagnostic) {
	items := []*document.Node{f.Value}
	if s.placeholder == "LIST" || s.placeholder == pricePlaceholder {
		items = f.Value.Items()
	}
	var texts []string
	for _, item := range items {
		text, fault := word(document.Field{Key: f.Key, Line: item.Line(), Value: item})
		if fault == nil && s.placeholder != pricePlaceholder {
			fault = s.check(text, item.Line())
		}
		if fault != nil {
			return "", fault
		}
		texts = append(texts, text)
	}
	return strings.Join(texts, ", "), s.check(strings.Join(texts, ", "), f.Line)
}

func (s Setting) check(text string, line int) *diag.Diagnostic {
	err := s.set(s.Name, text)
	if s.File == InFileLocally && text == DemoModel {
		err = DemoIsNoGate(s.Name)
	}
	if err != nil {
		return invalid(line, diag.HintOf(err), "%s", err)
	}
	if s.File == InFileLocally && text != "" && !strings.Contains(text, "/") {
		return invalid(line, "write BACKEND/MODEL, such as openai/MODEL or anthropic/MODEL",
			"%s is %.40q, which names no backend", s.Name, text)
	}
	return nil
}

func word(f document.Field) (string, *diag.Diagnostic) {
	if !f.Value.IsScalar() {
		return "", invalid(f.Line, "write one value after the colon", "%s is %s, not a single value", f.Key, f.Value.Kind())
	}
	return strings.TrimSpace(f.Value.Text()), nil
}

func globs(key string, n *document.Node) ([]string, *diag.Diagnostic) {
	var list []string
	for _, item := range n.Items() {
		text := strings.TrimSpace(item.Text())
		glob := path.Clean(strings.TrimLeft(text, "/"))
		var cause string
		remedy := `write a path from the repository's root, with forward slashes, such as "prompts/**/*.md"`
		switch {
		case text == "":
			cause, remedy = "is no path", remedy+"; put one that starts with * or ! in quotes"
		case strings.HasPrefix(glob, "!"):
			cause, remedy = "starts with !, which does not negate here", "list only the paths that are meant"
		case glob == ".." || strings.HasPrefix(glob, "../"):
			cause = "leaves the repository"
		case hasBackslashSeparator(glob):
			cause = "has a backslash"
		case !doublestar.ValidatePattern(glob):
			cause = "has an unclosed [ or {"
		}
		if cause != "" {
			return nil, invalid(item.Line(), remedy, "%s: %.200q %s", key, text, cause)
		}
		list = append(list, glob)
	}
	return list, nil
}

// hasBackslashSeparator tells a Windows path, which would match nothing, from an escaped bracket.
func hasBackslashSeparator(glob string) bool {
	return strings.Contains(strings.NewReplacer(`\[`, "", `\]`, "", `\{`, "", `\}`, "").Replace(glob), `\`)
}

func targets(n *document.Node) ([]Target, *diag.Diagnostic) {
	var list []Target
	for _, item := range n.Items() {
		if fault := item.CheckKeys("key", "A target", targetKeys); fault != nil {
			return nil, fault
		}
		if !item.Get("path").IsScalar() {
			return nil, invalid(item.Line(), "write each as {path: prompts/system.md, cases: [prompts/cases.json]}",
				"a target needs one path")
		}
		paths, fault := globs("path", item.Get("path"))
		if fault != nil {
			return nil, fault
		}
		t := Target{Path: paths[0]}
		if t.Cases, fault = globs("cases", item.Get("cases")); fault != nil {
			return nil, fault
		}
		if name := item.Get("input-var"); name != nil {
			if t.InputVar, fault = word(document.Field{Key: "input-var", Line: name.Line(), Value: name}); fault != nil {
				return nil, fault
			}
		}
		list = append(list, t)
	}
	return list, nil
}
