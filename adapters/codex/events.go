package codex

import (
	"strings"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/adapters/internal/agent"
	"github.com/ruletrial/ruletrial/adapters/internal/chat"
)

type event struct {
	Type  string                      `json:"type"`
	Item  struct{ Type, Text string } `json:"item"`
	Error struct{ Message string }    `json:"error"`
	Usage struct {
		Input   int `json:"input_tokens"`
		Cached  int `json:"cached_input_tokens"`
		Written int `json:"cache_write_input_tokens"`
		Output  int `json:"output_tokens"`
	} `json:"usage"`
}

type listener struct {
	program  agent.Program
	prompt   chat.Prompt
	reply    chat.Reply
	finished bool
}

func (l *listener) Event(e event) error {
	switch e.Type {
	case "item.started", "item.completed":
		switch e.Item.Type {
		case "agent_message":
			l.reply.Text = e.Item.Text
		case "reasoning", "error": // an item of type error is a warning
		default:
			return chat.ToolCall(adapters.Usage{})
		}
	case "turn.failed":
		return l.failure(e.Error.Message)
	case "turn.completed":
		l.reply.Usage = adapters.Usage{InputTokens: e.Usage.Input, CachedTokens: e.Usage.Cached,
			CacheWriteTokens: e.Usage.Written, OutputTokens: e.Usage.Output}
		l.finished = true
	}
	return nil
}

func (l *listener) failure(message string) error {
	switch {
	case chat.Mentions(message, "max_output_tokens"):
		return chat.Truncated(l.prompt, adapters.Usage{})
	case chat.Mentions(message, "content_filter"):
		return chat.Refused(adapters.Usage{})
	}
	return l.program.Failure(0, message)
}

// Finish reads the session's log, the only place where a tool call that the sandbox refused shows.
func (l *listener) Finish(exit agent.Exit) (chat.Reply, error) {
	type record struct {
		Type    string
		Payload struct{ Type string }
	}
	for _, r := range agent.Records[record](exit.Dir, "codex/sessions/*/*/*/*.jsonl") {
		if r.Type == "response_item" && strings.HasSuffix(r.Payload.Type, "_call") {
			return chat.Reply{}, chat.ToolCall(l.reply.Usage)
		}
	}
	return exit.Accept(l.reply, l.finished)
}
