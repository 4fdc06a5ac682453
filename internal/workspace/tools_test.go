package workspace_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/internal/testkit/gittest"
	"github.com/ruletrial/ruletrial/internal/workspace"
	"github.com/ruletrial/ruletrial/internal/workspace/limit"
)

func TestEachToolTakesWhatItsSchemaSays(t *testing.T) {
	var names []string
	for _, tool := range workspace.Tools() {
		var schema struct {
			Type       string
			Properties map[string]struct{ Type string }
		}
		if err := json.Unmarshal(tool.Schema, &schema); err != nil || schema.Type != "object" {
			t.Fatalf("%s: %s: %v", tool.Name, tool.Schema, err)
		}
		arguments := map[string]any{}
		for name, property := range schema.Properties {
			arguments[name] = map[string]any{"string": "true", "integer": 1}[property.Type]
		}
		data, _ := json.Marshal(arguments)
		w := open(gittest.Files{"true": "true"}, workspace.Setup{})
		if result := call(t, w, tool.Name, string(data)); result.Failed {
			t.Errorf("%s %s: %s", tool.Name, data, result.Output)
		}
		names = append(names, tool.Name)
	}
	if got := strings.Join(names, " "); got != "read_file list_files search write_file edit_file shell" {
		t.Errorf("tools: %s", got)
	}
}

func TestFileTools(t *testing.T) {
	w := open(project(), workspace.Setup{})
	for _, row := range [][3]string{
		{"read_file", `{"path": "/workspace/docs/guide.md", "start_line": 2, "end_line": 3}`, "two\nthree\n"},
		{"read_file", `{"path": "README.md", "start_line": null}`, "# Demo\n\nSay hello.\n"},
		{"list_files", ``, ".gitignore\nREADME.md\ndocs/\nsrc/\nwords.txt\n"},
		{"list_files", `{"path": "src"}`, "src/main.go\nsrc/util/\n"},
		{"list_files", `{"path": "**/*.go"}`, "src/main.go\nsrc/util/util.go\n"},
		{"list_files", `{"path": "docs/*.txt"}`, "[no files]"},
		{"search", `{"pattern": "^(bin|fig)"}`, ".gitignore:1:bin/\nwords.txt:4:fig 100\n"},
		{"search", `{"pattern": "package", "path": "src/util"}`, "src/util/util.go:1:package util\n"},
		{"search", `{"pattern": "(?i)say", "path": "*.md"}`, "README.md:3:Say hello.\n"},
		{"search", `{"pattern": "-x"}`, "[no matches]"},
		{"write_file", `{"path": "new/dir/f", "content": "a b"}`, "Wrote new/dir/f"},
		{"edit_file", `{"path": "new/dir/f", "old_text": "a ", "new_text": ""}`, "Edited new/dir/f"},
		{"shell", `{"command": "cat new/dir/f; printf '\\xff\\0'"}`, "b??"},
	} {
		if got := call(t, w, row[0], row[1]); got != (workspace.Result{Output: row[2]}) {
			t.Errorf("%s %s\n got %+v\nwant %q", row[0], row[1], got, row[2])
		}
	}
}

func TestABadCallTellsTheModelWhatIsWrong(t *testing.T) {
	w := open(project(), workspace.Setup{})
	for _, row := range [][3]string{
		{"bash", `{}`, `unknown tool "bash". The tools are read_file, `},
		{"shell", `{"command": "ls"`, "not a JSON object. shell takes command"},
		{"shell", `{"cmd": "ls"}`, `unknown argument "cmd"`},
		{"shell", `{"command": ["ls"]}`, `"command" must be of type string`},
		{"shell", `{"command": "echo 'a"}`, "closing quote"},
		{"write_file", `{"path": "README.md"}`, `missing argument "content"`},
		{"write_file", `{"path": "src", "content": ""}`, "src: Is a directory"},
		{"read_file", `{"path": "README.md", "start_line": 9}`, "only 3 lines"},
		{"read_file", `{"path": "nothing"}`, "nothing: No such file"},
		{"edit_file", `{"path": "words.txt", "old_text": "pear", "new_text": ""}`, "occurs 2 times"},
		{"edit_file", `{"path": "words.txt", "old_text": "plum", "new_text": ""}`, "not in the file"},
		{"search", `{"pattern": "("}`, "missing closing )"},
		{"list_files", `{"path": "[*"}`, "glob is invalid"},
	} {
		if got := call(t, w, row[0], row[1]); !got.Failed || !strings.Contains(got.Output, row[2]) {
			t.Errorf("%s %s\n got %+v\nwant %q", row[0], row[1], got, row[2])
		}
	}
	if got := changes(t, w); len(got) > 0 {
		t.Errorf("failed calls changed %+v", got)
	}
}

func TestLongResultsSayWhatIsLeftOut(t *testing.T) {
	files := gittest.Files{"long": strings.Repeat("é23456789\n", 9000) + "end\n", "wide": strings.Repeat("é", 50_000)}
	for i := range 1500 {
		files[fmt.Sprintf("many/a-file-with-a-long-name-%d", i)] = ""
	}
	w := open(files, workspace.Setup{})
	for _, row := range [][3]string{
		{"read_file", `{"path": "long"}`, "read on with start_line 2956]"},
		{"read_file", `{"path": "wide"}`, "[line 1 is cut short"},
		{"list_files", `{"path": "many"}`, " more]"},
		{"search", `{"pattern": "."}`, " bytes left out]"},
		{"shell", `{"command": "cat long; echo after"}`, "end\nafter\n"},
	} {
		if got := call(t, w, row[0], row[1]).Output; len(got) > limit.OutputBytes || !strings.Contains(got, row[2]) {
			t.Errorf("%s %s: %d bytes, without %q", row[0], row[1], len(got), row[2])
		}
	}
}
