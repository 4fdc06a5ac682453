package opencode

import (
	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/adapters/internal/agent"
	"github.com/ruletrial/ruletrial/adapters/internal/chat"
)

type event struct {
	Type string
	Part struct {
		Text, Reason string
		Cost         chat.Figure
		Tokens       struct {
			Input, Output, Reasoning int
			Cache                    struct{ Read, Write int }
		}
	}
	Error struct {
		Type, Message string
		Status        int
	}
}

type listener struct {
	program  agent.Program
	prompt   chat.Prompt
	reply    chat.Reply
	steps    int
	finished bool
}

func (l *listener) Event(e event) error {
	switch e.Type {
	case "step_start":
		// The program retries a 429 or a server error ten times, in silence but for this.
		if l.steps++; l.steps > 1 {
			return &adapters.Error{Code: "agent_retrying", Fault: adapters.Transient,
				Message: "opencode's provider is failing or limiting requests",
				Remedy:  "lower --concurrency, or try again later"}
		}
	case "text":
		l.reply.Text += e.Part.Text
	case "tool_use":
		return chat.ToolCall(l.reply.Usage)
	case "error":
		if e.Error.Type == "provider.content-filter" {
			return chat.Refused(l.reply.Usage)
		}
		return chat.Billed(l.program.Failure(e.Error.Status, e.Error.Type+" "+e.Error.Message), l.reply.Usage)
	case "step_finish":
		n := e.Part.Tokens
		l.reply.Usage = adapters.Usage{InputTokens: n.Input + n.Cache.Read + n.Cache.Write,
			OutputTokens: n.Output + n.Reasoning,
			CachedTokens: n.Cache.Read, CacheWriteTokens: n.Cache.Write, CostUSD: float64(e.Part.Cost)}
		return l.finish(e.Part.Reason)
	}
	return nil
}

func (l *listener) finish(reason string) error {
	switch reason {
	case "stop":
		l.finished = true
		return nil
	case "length":
		return chat.Truncated(l.prompt, l.reply.Usage)
	case "content-filter":
		// An error event says so too, and either may come first.
		return chat.Refused(l.reply.Usage)
	case "tool-calls":
		return chat.ToolCall(l.reply.Usage)
	}
	return chat.Unfinished(l.reply.Usage)
}

func (l *listener) Finish(exit agent.Exit) (chat.Reply, error) {
	return exit.Accept(l.reply, l.finished)
}
