package gemini

import (
	"slices"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/adapters/internal/agent"
	"github.com/ruletrial/ruletrial/adapters/internal/chat"
)

type event struct {
	Type, Role, Content, Model, Status string

	Error struct{ Message string }
	Stats struct {
		Input  int `json:"input_tokens"`
		Cached int `json:"cached"`
		Output int `json:"output_tokens"`
		Total  int `json:"total_tokens"`
	}
}

type listener struct {
	program  agent.Program
	prompt   chat.Prompt
	reply    chat.Reply
	finished bool
	failure  string
}

func (l *listener) Event(e event) error {
	switch e.Type {
	case "init":
		l.reply.Model = e.Model
	case "message":
		if e.Role == "assistant" {
			l.reply.Text += e.Content
		}
	case "tool_use":
		return chat.ToolCall(adapters.Usage{})
	case "result":
		// Thinking is counted in the total alone.
		l.reply.Usage = adapters.Usage{InputTokens: e.Stats.Input, CachedTokens: e.Stats.Cached,
			OutputTokens: max(e.Stats.Output, e.Stats.Total-e.Stats.Input)}
		l.finished, l.failure = e.Status == "success", e.Error.Message
	}
	return nil
}

func (l *listener) Finish(exit agent.Exit) (chat.Reply, error) {
	// Only the local telemetry file tells a reply that was cut off or blocked from a whole one.
	type record struct {
		Attributes struct {
			Reasons []string `json:"finish_reasons"`
		}
	}
	for _, r := range agent.Records[record](exit.Dir, telemetryFile) {
		switch {
		case slices.Contains(r.Attributes.Reasons, "length"):
			return chat.Reply{}, chat.Truncated(l.prompt, l.reply.Usage)
		case slices.Contains(r.Attributes.Reasons, "content_filter"):
			return chat.Reply{}, chat.Refused(l.reply.Usage)
		}
	}
	if l.failure != "" {
		err := l.program.Failure(agent.StatusIn(string(exit.Stderr)), l.failure)
		return chat.Reply{}, chat.Billed(err, l.reply.Usage)
	}
	return exit.Accept(l.reply, l.finished)
}
