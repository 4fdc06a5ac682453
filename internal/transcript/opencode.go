package transcript

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// openCode reads what OpenCode exports: the session's "info", then its messages. Version 1 wraps each
// message in an "info" and "parts" of its own.
type openCode struct {
	*conversation
	// working says that the agent's last step called for another.
	working bool
}

type openCodeMessage struct {
	Type    string         `json:"type"`
	Role    string         `json:"role"`
	Text    string         `json:"text"`
	Content []openCodePart `json:"content"`
	Finish  string         `json:"finish"`
	Outcome string         `json:"outcome"`
	Summary bool           `json:"summary"`
	Error   openCodeError  `json:"error"`
	Time    struct {
		Created int64 `json:"created"`
	} `json:"time"`
}

type openCodeError struct {
	Type    string `json:"type"`
	Name    string `json:"name"`
	Message string `json:"message"`
}

// UnmarshalJSON also takes the bare message of version 1.
func (e *openCodeError) UnmarshalJSON(data []byte) error {
	type fields openCodeError
	decode(data, (*fields)(e))
	decode(data, &e.Message)
	return nil
}

type openCodePart struct {
	Type      string `json:"type"`
	Text      string `json:"text"`
	Synthetic bool   `json:"synthetic"`
	ID        string `json:"id"`
	Name      string `json:"name"`
	Tool      string `json:"tool"`
	State     struct {
		Input    jsontext.Value `json:"input"`
		Content  prose          `json:"content"`
		Output   string         `json:"output"`
		Error    openCodeError  `json:"error"`
		Metadata struct {
			Exit int `json:"exit"`
		} `json:"metadata"`
	} `json:"state"`
}

func (c *openCode) read(record []byte) bool {
	var r struct {
		openCodeMessage
		Parts []openCodePart `json:"parts"`
		Info  struct {
			openCodeMessage
			Parent   string `json:"parentID"`
			Dir      string `json:"directory"`
			Location struct {
				Dir string `json:"directory"`
			} `json:"location"`
		} `json:"info"`
	}
	if !decode(record, &r) {
		return false
	}
	switch dir := cmp.Or(r.Info.Location.Dir, r.Info.Dir); {
	case dir != "":
		c.workIn(dir)
		c.subagent, c.working = r.Info.Parent != "", false
		// Exports may follow each other in one file.
		c.forget(len(c.turns))
	case r.Info.Role != "":
		r.Info.Type, r.Info.Content = r.Info.Role, r.Parts
		c.message(r.Info.openCodeMessage)
	default:
		c.message(r.openCodeMessage)
	}
	return true
}

func (c *openCode) message(m openCodeMessage) {
	if c.time = (time.Time{}); m.Time.Created > 0 {
		c.time = time.UnixMilli(m.Time.Created).UTC()
	}
	switch {
	case m.Type == "user":
		words := prose{m.Text}
		for _, part := range m.Content {
			if part.Type == "text" && !part.Synthetic {
				words = append(words, part.Text)
			}
		}
		if c.working {
			c.interrupt()
		}
		c.working = false
		c.ask(unquoted(strings.TrimSpace(words.String())), "")
	case m.Type == "assistant" && !m.Summary:
		for _, part := range m.Content {
			c.part(part)
		}
		if c.working = m.Finish == "tool-calls"; m.Error.Type == "aborted" || m.Error.Name == "MessageAbortedError" {
			c.interrupt()
		}
	case m.Type == "idle":
		if c.working = false; m.Outcome == "interrupted" {
			c.interrupt()
		}
	}
}

// unquoted takes off the quotes that `opencode run` puts around an argument.
func unquoted(text string) string {
	if len(text) < 2 || text[0] != '"' || text[len(text)-1] != '"' {
		return text
	}
	inside := text[1 : len(text)-1]
	if strings.Count(inside, `"`) != strings.Count(inside, `\"`) {
		return text
	}
	return strings.ReplaceAll(inside, `\"`, `"`)
}

// openCodeFraming is what OpenCode puts around and between the lines of a file.
var openCodeFraming = regexp.MustCompile(`\ARead file .*\n|\A<path>.*\n(?:<type>.*\n)?<content>\n|(?m:^\d+: )|` +
	`(?:\n\n\(End of file.*)?\n</content>(?s:.*)`)

func (c *openCode) part(part openCodePart) {
	if part.Type == "text" {
		c.say(part.Text)
	}
	if part.Type != "tool" {
		return
	}
	state := part.State
	c.act(part.ID, actionsOf(cmp.Or(part.Name, part.Tool), state.Input)...)
	switch failure, a := state.Error.Message, c.action(part.ID); {
	case hasPrefix(failure, "The user declined", "The user rejected permission"):
		_, reason, _ := strings.Cut(failure, "with the following feedback: ")
		c.refuse(part.ID, reason)
	case state.Error.Type == "permission.rejected" &&
		// A rule of the settings, or a run with nobody to ask, has the type of a refusal with a reason.
		!hasPrefix(failure, "Permission denied", "This non-interactive run"):
		c.refuse(part.ID, failure)
	case failure != "":
		c.finish(part.ID, failure, 1)
	case a != nil:
		if n := len(state.Content); n > 0 && hasPrefix(state.Content[n-1], "Exited with code") {
			state.Content = state.Content[:n-1]
		}
		output := cmp.Or(state.Output, state.Content.String())
		if a.Kind == ReadFile {
			output = openCodeFraming.ReplaceAllString(output, "")
		}
		c.finish(part.ID, output, state.Metadata.Exit)
	}
}
