package transcript

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// kinds has the tools of all four CLIs, by their names in lower case.
var kinds = map[string]Kind{
	"bash": Shell, "powershell": Shell, "shell": Shell, "run_shell_command": Shell,
	"exec_command": Shell, "shell_command": Shell,
	"read": ReadFile, "read_file": ReadFile,
	"write": WriteFile, "write_file": WriteFile,
	"edit": EditFile, "replace": EditFile,
}

// bookkeeping are the tools with which an agent plans, waits and talks to other agents.
var bookkeeping = []string{
	"todowrite", "todoread", "write_todos", "update_plan", "update_topic", "taskcreate", "taskupdate", "tasklist",
	"toolsearch", "wait", "write_stdin",
	"agent", "task", "subagent", "invoke_agent", "spawn_agent", "wait_agent", "send_input", "sendmessage", "taskoutput",
}

// actionsOf returns the call of a tool in its neutral form.
func actionsOf(tool string, arguments []byte) []Action {
	if slices.Contains(bookkeeping, strings.ToLower(tool)) {
		return nil
	}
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
	if patch := patchActions(tool, arg("patchText", "input")); patch != nil {
		return patch
	}
	a := Action{Kind: cmp.Or(kinds[strings.ToLower(tool)], OtherTool), Tool: tool}
	switch a.Kind {
	case Shell:
		a.Command, a.Dir = cmp.Or(script(args["command"]), arg("cmd")), arg("workdir", "dir_path", "directory")
		return []Action{a}
	case WriteFile:
		a.Input = arg("content")
	case EditFile:
		a.Input = marked("-", arg("old_string", "oldString")) + marked("+", arg("new_string", "newString"))
	case OtherTool:
		a.Input = string(arguments)
		return []Action{a}
	}
	a.Path = arg("file_path", "path", "filePath", "absolute_path")
	return []Action{a}
}

// script returns a command line, without the shell that was to run it.
func script(argv []string) string {
	if n := len(argv); n >= 3 && slices.Contains([]string{"-c", "-lc", "-Command"}, argv[n-2]) &&
		strings.HasSuffix(strings.TrimSuffix(strings.TrimSuffix(argv[0], ".exe"), "ell"), "sh") {
		return argv[n-1]
	}
	return strings.Join(argv, " ")
}

var patchedFile = regexp.MustCompile(`(?m)^\*\*\* (Add|Update|Delete) File: (.+)\n?`)

// patchActions returns an action for each file of a patch in the format of OpenAI's models.
func patchActions(tool, patch string) (actions []Action) {
	if !hasPrefix(patch, "*** Begin Patch") {
		return nil
	}
	bodies := patchedFile.Split(patch, -1)
	for i, header := range patchedFile.FindAllStringSubmatch(patch, len(bodies)-1) {
		a := Action{Kind: EditFile, Tool: tool, Path: strings.TrimSpace(header[2]), Input: changed(bodies[i+1])}
		if header[1] == "Add" {
			a.Kind, a.Input = WriteFile, strings.ReplaceAll("\n"+a.Input, "\n+", "\n")[1:]
		}
		actions = append(actions, a)
	}
	return actions
}

// changed returns the lines that a diff takes out and puts in.
func changed(diff string) string {
	var out strings.Builder
	for line := range strings.Lines(diff) {
		if line[0] == '-' || line[0] == '+' {
			out.WriteString(line)
		}
	}
	return out.String()
}

func marked(mark, text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(mark + strings.TrimSuffix(line, "\n") + "\n")
	}
	return out.String()
}
