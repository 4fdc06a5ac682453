package transcript

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// claude reads the lines of Claude Code.
type claude struct {
	*conversation
	seen recent
}

type claudeOrigin struct {
	Kind string `json:"kind"`
}

func (o claudeOrigin) human() bool { return o.Kind == "" || o.Kind == "human" }

type claudeLine struct {
	Type      string       `json:"type"`
	UUID      string       `json:"uuid"`
	Parent    string       `json:"parentUuid"`
	Dir       string       `json:"cwd"`
	Time      string       `json:"timestamp"`
	Sidechain bool         `json:"isSidechain"`
	Meta      bool         `json:"isMeta"`
	Summary   bool         `json:"isCompactSummary"`
	Origin    claudeOrigin `json:"origin"`
	Message   struct {
		Model   string         `json:"model"`
		Content jsontext.Value `json:"content"`
	} `json:"message"`
	Attachment struct {
		Type   string       `json:"type"`
		Mode   string       `json:"commandMode"`
		Prompt prose        `json:"prompt"`
		Meta   bool         `json:"isMeta"`
		Origin claudeOrigin `json:"origin"`
	} `json:"attachment"`
}

type claudeBlock struct {
	Type    string         `json:"type"`
	Text    string         `json:"text"`
	ID      string         `json:"id"`
	Name    string         `json:"name"`
	Input   jsontext.Value `json:"input"`
	Call    string         `json:"tool_use_id"`
	Content prose          `json:"content"`
	Failed  bool           `json:"is_error"`
}

func (c *claude) read(record []byte) bool {
	var l claudeLine
	if !decode(record, &l) {
		return false
	}
	if c.home == "" && l.Dir != "" {
		c.subagent = l.Sidechain
	}
	c.workIn(l.Dir)
	if l.Sidechain || l.UUID != "" && c.seen.again(l.UUID) {
		return true
	}
	c.time = parseTime(l.Time)
	var blocks []claudeBlock
	if l.Message.Content.Kind() == '"' {
		blocks = []claudeBlock{{Type: "text"}}
		decode(l.Message.Content, &blocks[0].Text)
	} else {
		decode(l.Message.Content, &blocks)
	}
	switch a := l.Attachment; {
	case l.Type == "user" && !l.Meta && !l.Summary && l.Origin.human():
		c.user(blocks, l.Parent)
	case l.Type == "assistant" && l.Message.Model != "<synthetic>":
		c.assistant(blocks)
	case a.Type == "queued_command" && a.Mode == "prompt" && !a.Meta && a.Origin.human():
		c.steer(claudeWords(a.Prompt.String()))
	}
	return true
}

func (c *claude) assistant(blocks []claudeBlock) {
	for _, b := range blocks {
		switch b.Type {
		case "text":
			c.say(b.Text)
		case "tool_use":
			c.act(b.ID, actionsOf(b.Name, b.Input)...)
		}
	}
}

func (c *claude) user(blocks []claudeBlock, parent string) {
	var words prose
	for _, b := range blocks {
		switch {
		case b.Type == "tool_result":
			c.result(b)
		case hasPrefix(b.Text, "[Request interrupted by user"):
			c.interrupt()
		case b.Type == "text":
			words = append(words, claudeWords(b.Text))
		}
	}
	if strings.TrimSpace(words.String()) != "" {
		// Two requests with one parent: the person went back, and the first is undone.
		c.rewind(parent)
		c.ask(words.String(), parent)
	}
}

// claudeWords returns what a person typed of a user's text.
func claudeWords(text string) string {
	text = without(text, "system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics")
	if hasPrefix(text, "<command-message>") {
		// A skill or a command of the user's own, which is a request. A built-in one starts with its name.
		name, _ := between(text, "<command-name>", "</command-name>")
		args, _ := between(text, "<command-args>", "</command-args>")
		return name + " " + args
	}
	if injected(text) || hasPrefix(text, "Caveat: The messages below", "This session is being continued from") {
		return ""
	}
	return text
}

var (
	claudeExit   = regexp.MustCompile(`^Exit code (\d+)\n?`)
	claudeNumber = regexp.MustCompile(`(?m)^ *\d+[\t→]`)
)

func (c *claude) result(b claudeBlock) {
	output := without(b.Content.String(), "system-reminder")
	if b.Failed && hasPrefix(output, "The user doesn't want to proceed with this tool use") {
		reason, _ := between(output, "the user said:\n", "\n\nNote: The user's next message")
		c.refuse(b.Call, reason)
		return
	}
	a := c.action(b.Call)
	if a == nil {
		return
	}
	code := 0
	if m := claudeExit.FindStringSubmatch(output); b.Failed && m != nil {
		code, _ = strconv.Atoi(m[1])
		output = output[len(m[0]):]
	} else if b.Failed {
		code = 1
	} else if a.Kind == ReadFile {
		output = claudeNumber.ReplaceAllString(output, "")
	}
	c.finish(b.Call, output, code)
}
