package suite

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/document"
	"github.com/ruletrial/ruletrial/internal/words"
)

// The tools of an agent run, and the folder in which it sees the repository.
const (
	readTool      = "read_file"
	listTool      = "list_files"
	searchTool    = "search"
	writeTool     = "write_file"
	editTool      = "edit_file"
	shellTool     = "shell"
	workspaceRoot = "/workspace"
)

var (
	toolNames  = []string{readTool, listTool, searchTool, writeTool, editTool, shellTool}
	callFields = []string{"tool", "with"}
)

// CallPattern describes uses of a tool.
type CallPattern struct {
	// Tool is a tool's name, or several with | between them.
	Tool string `json:"tool"`
	// With, if set, is a pattern for the shell's command as the model typed it, or for another tool's path.
	With string `json:"with,omitempty"`
}

func (p CallPattern) String() string { return p.Tool + pick(p.With == "", "", " with "+p.With) }

func (p CallPattern) tools() []string { return strings.Split(p.Tool, "|") }

// MarshalJSON writes the pattern in the native format, where a name alone stands for any use.
func (p CallPattern) MarshalJSON() ([]byte, error) {
	type fields CallPattern
	return encodeJSON(pick[any](p.With == "", p.Tool, fields(p)))
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (p *CallPattern) UnmarshalJSON(data []byte) error {
	return unmarshalWith(data, p, readCallPattern)
}

func readCallPattern(n *document.Node) (p CallPattern, fault *diag.Diagnostic) {
	if fault := n.CheckKeys("field", "A call", callFields); fault != nil {
		return p, fault
	}
	p.Tool = pick(n.IsScalar(), n, n.Get("tool")).Text()
	for _, name := range p.tools() {
		if !slices.Contains(toolNames, name) {
			return p, invalid(n, "the tools are "+words.Enumerate(toolNames), "unknown tool %.80q", name)
		}
	}
	if with := n.Get("with"); with != nil {
		if p.With, fault = text("with", with); fault != nil {
			return p, fault
		}
		if err := checkPattern(p.With); err != nil {
			return p, invalid(with, patternHint, "invalid with: %.200s", err)
		}
	}
	return p, nil
}

func (p CallPattern) matches(call Call) (bool, error) {
	switch used := slices.Contains(p.tools(), call.Tool); {
	case !used || p.With == "":
		return used, nil
	case call.Tool == shellTool:
		return matchRegex(p.With, call.Subject)
	case call.Tool == searchTool:
		// Its subject has what was looked for too.
		var arguments struct{ Path string }
		_ = json.Unmarshal([]byte(call.Arguments), &arguments) // a malformed call has no path
		return p.matchesPath(arguments.Path)
	default:
		return p.matchesPath(call.Subject)
	}
}

// matchesPath tries a path as relative and as absolute, since a model may write either.
func (p CallPattern) matchesPath(name string) (bool, error) {
	name = strings.TrimPrefix(path.Clean(name), workspaceRoot+"/")
	if matched, err := matchRegex(p.With, name); matched || err != nil || path.IsAbs(name) {
		return matched, err
	}
	return matchRegex(p.With, path.Join(workspaceRoot, name))
}
