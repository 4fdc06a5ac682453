package transcript

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// gemini reads the chats of Gemini CLI: lines, or the one document of its older releases.
type gemini struct {
	*conversation
	seen recent
	// hash is the digest by which the chat names its folder, and folders are those that it may well be.
	hash    string
	folders []string
}

type geminiRecord struct {
	Hash    string `json:"projectHash"`
	Kind    string `json:"kind"`
	Rewind  string `json:"$rewindTo"`
	ID      string `json:"id"`
	Type    string `json:"type"`
	Time    string `json:"timestamp"`
	Content prose  `json:"content"`
	// Typed is a request before the files that it mentions were put in.
	Typed prose        `json:"displayContent"`
	Calls []geminiCall `json:"toolCalls"`
}

type geminiCall struct {
	ID        string         `json:"id"`
	Name      string         `json:"name"`
	Arguments jsontext.Value `json:"args"`
	Result    []struct {
		Function struct {
			Response struct {
				Output string `json:"output"`
				Error  string `json:"error"`
			} `json:"response"`
		} `json:"functionResponse"`
	} `json:"result"`
}

func (c *gemini) read(record []byte) bool {
	var r geminiRecord
	if !decode(record, &r) {
		return false
	}
	c.time = parseTime(r.Time)
	switch {
	case r.Hash != "":
		c.hash, c.subagent = r.Hash, r.Kind == "subagent"
		c.locate(c.folders...)
	// Gemini CLI also takes back what a person has cancelled, which is just what they go on to correct.
	case r.Rewind != "" && c.manner == Replied:
		c.rewind(r.Rewind)
	case r.Type == "user":
		c.user(r)
	case r.Type == "gemini":
		c.say(r.Content.String())
		for _, call := range r.Calls {
			c.call(call)
		}
	case r.Type == "info" && hasPrefix(r.Content.String(), "Request cancelled", "User cancelled"):
		c.interrupt()
	}
	return true
}

// locate finds which of some folders the chat took place in.
func (c *gemini) locate(folders ...string) {
	for _, folder := range folders {
		if fmt.Sprintf("%x", sha256.Sum256([]byte(folder))) == c.hash {
			c.workIn(folder)
		}
	}
}

func (c *gemini) user(r geminiRecord) {
	if r.Typed != nil {
		r.Content = r.Typed
	}
	text, _, _ := strings.Cut(r.Content.String(), "--- Content from referenced files ---")
	switch text = strings.TrimSpace(without(text, "hook_context")); {
	case hasPrefix(text, "<session_context>"):
		list, _ := between(text, "Workspace Directories:**\n", "\n- ")
		for line := range strings.Lines(list) {
			c.locate(strings.TrimPrefix(strings.TrimSpace(line), "- "))
		}
	case hasPrefix(text, "User steering update:"):
		words, _ := between(text, "<user_input>", "</user_input>")
		c.steer(words)
	case text == "" || injected(text) || strings.Contains(text, "<state_snapshot>"):
	case hasPrefix(text, "I ran the following shell command:", "System: ", "Here is the user's editor context",
		"Here is a summary of changes in the user's editor context"):
	default:
		// A message that comes again starts a new copy of the history.
		if r.ID != "" && c.seen.again(r.ID) && !c.rewind(r.ID) {
			c.forget(len(c.turns))
		}
		c.ask(text, r.ID)
	}
}

var (
	geminiShell = regexp.MustCompile(`\A(?:Command: (?s:.*?)\nDirectory: .*\n)?Output: (?:\(empty\))?|` +
		`(?m:\n(?:Error: \(none\)|(?:Exit Code|Signal|Background PIDs|Process Group PGID): .*)$)`)
	geminiExit = regexp.MustCompile(`\nExit Code: (\d+)`)
)

func (c *gemini) call(call geminiCall) {
	c.act(call.ID, actionsOf(call.Name, call.Arguments)...)
	a := c.action(call.ID)
	if len(call.Result) == 0 {
		return
	}
	response := call.Result[0].Function.Response
	output := response.Output
	if hasPrefix(output, "<untrusted_context>") {
		output = strings.TrimSuffix(strings.TrimPrefix(output, "<untrusted_context>\n"), "\n</untrusted_context>")
	}
	switch {
	case hasPrefix(response.Error, "[Operation Cancelled] Reason: User denied"):
		c.refuse(call.ID, "")
	case hasPrefix(response.Error, "[Operation Cancelled]"):
		c.interrupt()
	case hasPrefix(output, "Plan rejected."):
		// A call is written again whenever its message grows.
		if reason, _ := between(output, "User feedback:", "\n\nThe plan is stored at"); !c.seen.again(call.ID) {
			c.refuse(call.ID, reason)
		}
	case response.Error != "":
		c.finish(call.ID, response.Error, 1)
	case a != nil && a.Kind == Shell:
		code := 0
		if m := geminiExit.FindAllStringSubmatch(output, -1); m != nil {
			code, _ = strconv.Atoi(m[len(m)-1][1])
		}
		c.finish(call.ID, geminiShell.ReplaceAllString(output, ""), code)
	default:
		c.finish(call.ID, output, 0)
	}
}
