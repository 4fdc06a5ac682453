package transcript

import (
	"cmp"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// decode reads JSON as far as it fits: a field of another type than was expected stays empty, as formats
// change between releases. It reports whether the text is JSON.
func decode(data []byte, into any) bool {
	return json.Unmarshal(data, into, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true),
		jsonv1.ReportErrorsWithLegacySemantics(true)) == nil || jsonv1.Valid(data)
}

// prose is text that is written as a string, or as blocks of which some have text.
type prose []string

func (p *prose) UnmarshalJSON(data []byte) error {
	var block struct {
		Text string `json:"text"`
	}
	switch jsontext.Value(data).Kind() {
	case '[':
		var parts []prose
		decode(data, &parts)
		for _, part := range parts {
			*p = append(*p, part...)
		}
	case '{':
		decode(data, &block)
	case '"':
		decode(data, &block.Text)
	}
	if block.Text != "" {
		*p = append(*p, block.Text)
	}
	return nil
}

func (p prose) String() string { return strings.Join(p, "\n") }

func parseTime(text string) time.Time {
	t, _ := time.Parse(time.RFC3339, text)
	return t
}

// kinds has the tools of all four CLIs, by their names in lower case.
var kinds = map[string]Kind{
	"bash": Shell, "powershell": Shell, "shell": Shell, "run_shell_command": Shell,
	"read": ReadFile, "read_file": ReadFile,
	"write": WriteFile, "write_file": WriteFile,
	"edit": EditFile, "replace": EditFile,
}

// actionOf returns the call of a tool in its neutral form.
func actionOf(tool string, arguments []byte) Action {
	var args map[string]prose
	decode(arguments, &args)
	arg := func(names ...string) string {
		for _, name := range names {
			if value, ok := args[name]; ok {
				return value.String()
			}
		}
		return ""
	}
	a := Action{Kind: cmp.Or(kinds[strings.ToLower(tool)], OtherTool), Tool: tool}
	switch a.Kind {
	case Shell:
		a.Command, a.Dir = arg("command"), arg("workdir", "dir_path", "directory")
		return a
	case WriteFile:
		a.Input = arg("content")
	case EditFile:
		a.Input = marked("-", arg("old_string", "oldString")) + marked("+", arg("new_string", "newString"))
	case OtherTool:
		a.Input = string(arguments)
		return a
	}
	a.Path = arg("file_path", "path", "filePath", "absolute_path")
	return a
}

func marked(mark, text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(mark + strings.TrimSuffix(line, "\n") + "\n")
	}
	return out.String()
}

// finish gives an action its result. What a tool says of a write that went well tells nothing.
func (a *Action) finish(output string, exitCode int) {
	if a.ExitCode = exitCode; exitCode != 0 || a.Kind != WriteFile && a.Kind != EditFile {
		a.Output = output
	}
}

// between returns the text after start and before end, or up to its own end.
func between(text, start, end string) (string, bool) {
	_, after, ok := strings.Cut(text, start)
	inside, _, _ := strings.Cut(after, end)
	return inside, ok
}

// without returns text less the elements with some tags.
func without(text string, tags ...string) string {
	for _, tag := range tags {
		for {
			before, rest, ok := strings.Cut(text, "<"+tag+">")
			if !ok {
				break
			}
			_, after, _ := strings.Cut(rest, "</"+tag+">")
			text = before + after
		}
	}
	return text
}

func hasPrefix(text string, prefixes ...string) bool {
	text = strings.TrimSpace(text)
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}
