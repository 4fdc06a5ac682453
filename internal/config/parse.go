package config

import (
	"fmt"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/document"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

const maxRepeats = 1000

var (
	keys       = []string{"model", "judge-model", "policy", "alpha", "repeats", "min-wins", "max-calls", "fail-on", "exclude", "targets"}
	targetKeys = []string{"path", "cases", "input-var"}
	// unsafeKeys are refused with a reason, as are their judge- twins.
	unsafeKeys = map[string]string{
		"adapter":        "run a program of its choice",
		"prompt-command": "run a program of its choice",
		"base-url":       "send your API key to a server of its choice",
		"api-key-env":    "send any secret in the environment to the provider",
	}
)

// Parse reads the text of a settings file. The name is for errors, each of which is
// a [*diag.Diagnostic]. Globs come back clean and relative to the repository's root.
func Parse(name, text string) (Config, error) {
	root, err := document.ParseYAML(name, text)
	if err != nil {
		return Config{}, err
	}
	var c Config
	if fault := c.read(root); fault != nil {
		fault.Path = name
		return Config{}, fault
	}
	return c, nil
}

func invalid(line int, remedy, format string, args ...any) *diag.Diagnostic {
	return &diag.Diagnostic{Line: line, Message: fmt.Sprintf(format, args...), Hint: remedy}
}

func (c *Config) read(root *document.Node) *diag.Diagnostic {
	if root != nil && root.Kind() != document.Object {
		return invalid(root.Line(), `write one "key: value" a line, such as "policy: confirm"`, "the file holds %s, not settings", root.Kind())
	}
	for _, f := range root.Fields() {
		key := strings.ReplaceAll(strings.ToLower(f.Key), "_", "-")
		if risk, unsafe := unsafeKeys[strings.TrimPrefix(key, "judge-")]; unsafe {
			return invalid(f.Line, "give it as the flag --"+key+", or as an input of the Action",
				"%q may not be set in a file of the repository: a pull request could edit it to %s", f.Key, risk)
		}
	}
	if fault := root.CheckKeys("key", "The file", keys); fault != nil {
		return fault
	}
	for _, f := range root.Fields() {
		if fault := c.set(f); fault != nil {
			return fault
		}
	}
	return nil
}

func (c *Config) set(f document.Field) (fault *diag.Diagnostic) {
	if f.Value.Kind() == document.Null {
		return nil
	}
	switch f.Key {
	case "model":
		c.Model, fault = model(f)
	case "judge-model":
		c.JudgeModel, fault = model(f)
	case "policy":
		c.Policy, fault = policy(f)
	case "alpha":
		c.Alpha, fault = alpha(f)
	case "repeats":
		c.Repeats, fault = count(f, maxRepeats)
	case "min-wins":
		c.MinWins, fault = count(f, math.MaxInt32)
	case "max-calls":
		c.MaxCalls, fault = count(f, math.MaxInt32)
	case "fail-on":
		c.FailOn, fault = failOn(f)
	case "exclude":
		c.Exclude, fault = globs(f.Key, f.Value)
	case "targets":
		c.Targets, fault = targets(f.Value)
	}
	return fault
}

func word(f document.Field) (string, *diag.Diagnostic) {
	if !f.Value.IsScalar() {
		return "", invalid(f.Line, "write one value after the colon", "%s is %s, not a single value", f.Key, f.Value.Kind())
	}
	return strings.TrimSpace(f.Value.Text()), nil
}

func model(f document.Field) (string, *diag.Diagnostic) {
	name, fault := word(f)
	if name != "" && !strings.Contains(name, "/") {
		fault = invalid(f.Line, "write BACKEND/MODEL, such as openai/MODEL or anthropic/MODEL", "%s is %.40q, which names no backend", f.Key, name)
	}
	return name, fault
}

func policy(f document.Field) (string, *diag.Diagnostic) {
	name, fault := word(f)
	if fault != nil {
		return "", fault
	}
	p, err := verdict.ParsePolicy(name)
	if err != nil {
		return "", invalid(f.Line, diag.HintOf(err), "%s", err)
	}
	return string(p), nil
}

func alpha(f document.Field) (float64, *diag.Diagnostic) {
	text, fault := word(f)
	value, err := strconv.ParseFloat(text, 64)
	if inRange := value >= 1e-9 && value < 1; fault == nil && (err != nil || !inRange) {
		fault = invalid(f.Line, "write 0.05 for a 5% chance of blocking a harmless edit", "alpha is %.40q, not a number between 0 and 1", text)
	}
	return value, fault
}

func count(f document.Field, limit int) (int, *diag.Diagnostic) {
	text, fault := word(f)
	value, err := strconv.Atoi(text)
	if fault == nil && (err != nil || value < 1 || value > limit) {
		fault = invalid(f.Line, "write digits only, or remove the key to get the default", "%s is %.40q, not a whole number from 1 to %d", f.Key, text, limit)
	}
	return value, fault
}

func failOn(f document.Field) ([]string, *diag.Diagnostic) {
	var words []string
	for _, item := range f.Value.Items() {
		text, fault := word(document.Field{Key: "an entry of fail-on", Line: item.Line(), Value: item})
		if fault != nil {
			return nil, fault
		}
		if _, err := verdict.ParseFailOn(text); err != nil {
			return nil, invalid(item.Line(), diag.HintOf(err), "%s", err)
		}
		words = append(words, strings.Split(strings.ToLower(strings.Join(strings.Fields(text), "")), ",")...)
	}
	if len(words) == 0 || len(words) > 1 && slices.Contains(words, "none") {
		return nil, invalid(f.Line, `write "fail-on: none" for a gate that never fails`, "fail-on is either none or a list of verdicts")
	}
	return words, nil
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
			return nil, invalid(item.Line(), "write each as {path: prompts/system.md, cases: [prompts/cases.json]}", "a target needs one path")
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
