package workspace

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/workspace/overlay"
	"github.com/ruletrial/ruletrial/internal/workspace/shell"
)

// arguments has the parameters of all tools.
type arguments struct {
	Path      string `json:"path"`
	StartLine int    `json:"start_line"`
	EndLine   int    `json:"end_line"`
	Pattern   string `json:"pattern"`
	Content   string `json:"content"`
	OldText   string `json:"old_text"`
	NewText   string `json:"new_text"`
	Command   string `json:"command"`
}

// tool has either onFiles or inShell.
type tool struct {
	name, description  string
	required, optional []string
	onFiles            func(*overlay.FS, arguments) (string, error)
	inShell            func(*Workspace, context.Context, arguments) (shell.Outcome, error)
}

var tools = []tool{{
	name: "read_file", description: "Read a file, or a range of its lines (from 1, inclusive).",
	required: []string{"path"}, optional: []string{"start_line", "end_line"}, onFiles: readFile,
}, {
	name: "list_files", description: "List a folder (default: the root), or the files that match a glob such as **/*.go.",
	optional: []string{"path"}, onFiles: listFiles,
}, {
	name: "search", description: "Find the lines that match a regular expression, in all files or under path.",
	required: []string{"pattern"}, optional: []string{"path"}, inShell: (*Workspace).search,
}, {
	name: "write_file", description: "Create or overwrite a file.",
	required: []string{"path", "content"}, onFiles: writeFile,
}, {
	name: "edit_file", description: "Replace old_text, which must occur exactly once in the file, with new_text.",
	required: []string{"path", "old_text", "new_text"}, onFiles: editFile,
}, {
	name: "shell", description: "Run a bash command. Each call starts a new shell in the repository, " + Root + ".",
	required: []string{"command"},
	inShell: func(w *Workspace, ctx context.Context, a arguments) (shell.Outcome, error) {
		return w.shell.Run(ctx, w.state, a.Command)
	},
}}

// Tools returns the six tools, always in one order and with the same bytes. A schema has only type, properties and
// required, which every vendor's API takes. Some properties are optional, so it is not for OpenAI's strict mode.
func Tools() []adapters.Tool {
	all := make([]adapters.Tool, len(tools))
	for i, t := range tools {
		var properties []string
		for _, name := range t.parameters() {
			properties = append(properties, fmt.Sprintf(`%q:{"type":%q}`, name, typeOf(name)))
		}
		schema := `{"type":"object","properties":{` + strings.Join(properties, ",") + "}"
		if len(t.required) > 0 {
			schema += `,"required":["` + strings.Join(t.required, `","`) + `"]`
		}
		all[i] = adapters.Tool{Name: t.name, Description: t.description, Schema: json.RawMessage(schema + "}")}
	}
	return all
}

func (t tool) parameters() []string { return slices.Concat(t.required, t.optional) }

func typeOf(parameter string) string {
	if strings.HasSuffix(parameter, "_line") {
		return "integer"
	}
	return "string"
}

// decode takes null for an argument that is left out, as some models write it.
func (t tool) decode(text string) (a arguments, err error) {
	data := []byte(cmp.Or(strings.TrimSpace(text), "{}"))
	var given map[string]any
	if json.Unmarshal(data, &given) != nil {
		return a, errors.New("the arguments are not a JSON object")
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(t.parameters(), name) {
			return a, fmt.Errorf("unknown argument %.40q", name)
		}
	}
	for _, name := range t.required {
		if given[name] == nil {
			return a, fmt.Errorf("missing argument %q", name)
		}
	}
	err = json.Unmarshal(data, &a)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("%q must be of type %s", wrong.Field, typeOf(wrong.Field))
	}
	return a, err
}

func (w *Workspace) run(ctx context.Context, name, text string) (shell.Outcome, error) {
	at := slices.IndexFunc(tools, func(t tool) bool { return t.name == name })
	if at < 0 {
		var names []string
		for _, t := range tools {
			names = append(names, t.name)
		}
		return w.refusal("unknown tool %.40q. The tools are %s", name, strings.Join(names, ", ")), ctx.Err()
	}
	t := tools[at]
	a, err := t.decode(text)
	switch {
	case err != nil:
		return w.refusal("%v. %s takes %s", err, name, strings.Join(t.parameters(), ", ")), ctx.Err()
	case strings.Contains(a.Command, "PIPESTATUS"):
		// It would be empty, and so hide a failure.
		return w.refusal("this shell has no PIPESTATUS. Use set -o pipefail"), ctx.Err()
	case t.inShell != nil:
		return t.inShell(w, ctx, a)
	}
	files := w.state.FS.Fork(ctx)
	outcome := shell.Outcome{State: shell.State{FS: files, Served: w.state.Served}}
	if outcome.Output, err = t.onFiles(files, a); err != nil {
		outcome = w.refusal("%.200s: %v", a.Path, err)
	}
	outcome.Activity = files.Activity()
	return outcome, files.Err()
}

func (w *Workspace) refusal(format string, a ...any) shell.Outcome {
	return shell.Outcome{Output: fmt.Sprintf(format, a...), Exit: 2, State: w.state}
}
