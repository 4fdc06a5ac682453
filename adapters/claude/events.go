package claude

import (
	"strings"

	"github.com/ruletrial/ruletrial/adapters/internal/agent"
	"github.com/ruletrial/ruletrial/adapters/internal/chat"
	"github.com/ruletrial/ruletrial/adapters/internal/messages"
)

type event struct {
	Type    string           `json:"type"`
	Message messages.Message `json:"message"`
	// Stream is one of the API's own events.
	Stream struct {
		Delta messages.Message `json:"delta"`
		Usage messages.Usage   `json:"usage"`
	} `json:"event"`

	IsError bool           `json:"is_error"`
	Status  int            `json:"api_error_status"`
	Result  string         `json:"result"`
	Turns   int            `json:"num_turns"`
	Usage   messages.Usage `json:"usage"`
	// Cost is the program's own estimate, from the prices that it knows.
	Cost chat.Figure `json:"total_cost_usd"`
}

type listener struct {
	program  agent.Program
	prompt   chat.Prompt
	reply    chat.Reply
	finished bool
}

// Event looks at every turn, because the program goes on after a cut-off or a tool call and then reports success.
func (l *listener) Event(e event) error {
	switch e.Type {
	case "assistant":
		l.reply.Model, l.reply.Usage = e.Message.Model, e.Message.Usage.Value.Total()
		for _, block := range e.Message.Content {
			if strings.HasSuffix(block.Type, "tool_use") {
				return chat.ToolCall(l.reply.Usage)
			}
		}
	case "stream_event":
		if reason := e.Stream.Delta.StopReason; reason != "" {
			l.reply.Usage.OutputTokens = int(e.Stream.Usage.Output)
			return messages.Fault(l.prompt, reason, l.reply.Usage)
		}
	case "result":
		l.reply.Text, l.reply.Usage, l.finished = e.Result, e.Usage.Total(), e.Turns > 0
		l.reply.Usage.CostUSD = float64(e.Cost)
		if e.IsError {
			return chat.Billed(l.program.Failure(e.Status, e.Result), l.reply.Usage)
		}
	}
	return nil
}

func (l *listener) Finish(exit agent.Exit) (chat.Reply, error) {
	return exit.Accept(l.reply, l.finished)
}
