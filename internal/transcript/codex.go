package transcript

import (
	"cmp"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// codex reads the rollouts of Codex. Words come from its events, since what it sent to the model mixes
// them with AGENTS.md, the environment and summaries.
type codex struct {
	*conversation
	// working says that a request is under way.
	working bool
}

type codexLine struct {
	Type    string `json:"type"`
	Time    string `json:"timestamp"`
	Payload struct {
		Type   string `json:"type"`
		Dir    string `json:"cwd"`
		Parent string `json:"parent_thread_id"`
		Source struct {
			Subagent jsontext.Value `json:"subagent"`
		} `json:"source"`
		Item      codexItem `json:"item"`
		Message   string    `json:"message"`
		Last      string    `json:"last_agent_message"`
		Reason    string    `json:"reason"`
		Turns     int       `json:"num_turns"`
		Call      string    `json:"call_id"`
		Name      string    `json:"name"`
		Arguments string    `json:"arguments"`
		Input     string    `json:"input"`
		Output    prose     `json:"output"`
	} `json:"payload"`
}

type codexItem struct {
	Type     string   `json:"type"`
	ID       string   `json:"id"`
	Content  prose    `json:"content"`
	Status   string   `json:"status"`
	Source   string   `json:"source"`
	Command  []string `json:"command"`
	Dir      string   `json:"cwd"`
	Output   string   `json:"aggregated_output"`
	Error    string   `json:"stderr"`
	ExitCode int      `json:"exit_code"`
	Changes  map[string]struct {
		Type    string `json:"type"`
		Content string `json:"content"`
		Diff    string `json:"unified_diff"`
	} `json:"changes"`
}

func (c *codex) read(record []byte) bool {
	var l codexLine
	if !decode(record, &l) {
		return false
	}
	c.time = parseTime(l.Time)
	switch p := l.Payload; cmp.Or(p.Type, l.Type) {
	case "session_meta":
		c.subagent = c.subagent || p.Parent != "" || p.Source.Subagent != nil
		c.workIn(p.Dir)
		c.forget(len(c.turns))
	case "turn_context":
		c.workIn(p.Dir)
	case "item_completed":
		c.item(p.Item)
	case "user_message":
		c.user(p.Message)
	case "agent_message":
		c.say(p.Message)
	case "task_started", "task_complete":
		c.working = false
		c.say(p.Last)
	case "turn_aborted":
		if c.working = false; p.Reason == "interrupted" {
			c.interrupt()
		}
	case "thread_rolled_back":
		c.forget(p.Turns)
	case "function_call":
		c.act(p.Call, actionsOf(p.Name, nested(p.Arguments))...)
	case "custom_tool_call":
		// The script of an "exec" call is left out: what it runs has events of its own.
		c.act(p.Call, patchActions(p.Name, p.Input)...)
	case "function_call_output", "custom_tool_call_output":
		c.result(p.Call, p.Output.String())
	}
	return true
}

func (c *codex) user(text string) {
	if _, request, ok := strings.Cut(text, "## My request for Codex:"); ok {
		text = request
	}
	if injected(text) {
		return
	}
	c.ask(text, "")
}

func (c *codex) item(item codexItem) {
	switch item.Type {
	case "UserMessage":
		if c.working {
			c.interrupt()
		}
		c.working = true
		c.user(item.Content.String())
	case "AgentMessage":
		c.say(item.Content.String())
	case "CommandExecution":
		if item.Source == "user_shell" {
			return
		}
		c.act(item.ID, Action{Kind: Shell, Tool: "exec_command", Command: script(item.Command), Dir: pathOf(item.Dir)})
		c.finish(item.ID, item.Output, item.ExitCode)
	case "FileChange":
		var actions []Action
		for _, name := range slices.Sorted(maps.Keys(item.Changes)) {
			change := item.Changes[name]
			a := Action{Kind: EditFile, Tool: "apply_patch", Path: name, Input: changed(change.Diff)}
			switch change.Type {
			case "add":
				a.Kind, a.Input = WriteFile, change.Content
			case "delete":
				a.Input = marked("-", change.Content)
			}
			actions = append(actions, a)
		}
		if c.act(item.ID, actions...); item.Status == "failed" {
			c.finish(item.ID, item.Error, 1)
		}
	}
	if item.Status == "declined" {
		c.refuse(item.ID, "")
	}
}

// pathOf returns the path that a file URL names, and anything else as it is.
func pathOf(place string) string {
	u, err := url.Parse(place)
	if err != nil || u.Scheme != "file" {
		return place
	}
	if name := strings.TrimPrefix(u.Path, "/"); drive.MatchString(name) {
		return name
	}
	return u.Path
}

var (
	codexExit    = regexp.MustCompile(`(?m)^(?:Exit code:|Process exited with code) (\d+)$`)
	codexRefusal = regexp.MustCompile(`^(?:exec command|patch) rejected by user$`)
)

// result takes what the model was told of a call, where no event has told more. Older rollouts have no such events.
func (c *codex) result(call, output string) {
	if a := c.action(call); a == nil || a.Refused || a.Output != "" || a.ExitCode != 0 {
		return
	}
	if codexRefusal.MatchString(output) {
		c.refuse(call, "")
		return
	}
	var old struct {
		Output   string `json:"output"`
		Metadata struct {
			ExitCode *int `json:"exit_code"`
		} `json:"metadata"`
	}
	code := 0
	if decode(nested(output), &old); old.Metadata.ExitCode != nil {
		output, code = old.Output, *old.Metadata.ExitCode
	} else if head, rest, ok := strings.Cut(output, "\nOutput:\n"); ok && strings.Contains(head, "Wall time") {
		if output = rest; codexExit.MatchString(head) {
			code, _ = strconv.Atoi(codexExit.FindStringSubmatch(head)[1])
		}
	}
	c.finish(call, output, code)
}
