// This program is what a user of the first release could write. It must keep compiling.
package main

import (
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"time"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/adapters/anthropic"
	"github.com/ruletrial/ruletrial/adapters/claude"
	"github.com/ruletrial/ruletrial/adapters/codex"
	"github.com/ruletrial/ruletrial/adapters/command"
	"github.com/ruletrial/ruletrial/adapters/gemini"
	"github.com/ruletrial/ruletrial/adapters/openai"
	"github.com/ruletrial/ruletrial/adapters/opencode"
	"github.com/ruletrial/ruletrial/examples"
)

type echo struct{}

func (echo) Generate(_ context.Context, req adapters.GenerateRequest) (adapters.Answer, error) {
	return adapters.Answer{Text: req.Instruction + req.Context + req.Input, Metadata: json.RawMessage("{}")}, nil
}

func (echo) Judge(_ context.Context, req adapters.JudgeRequest) (adapters.Judgment, error) {
	reason := req.Input + req.Context + req.Criteria + req.A + req.B
	return adapters.Judgment{Winner: adapters.WinnerTie, Reason: reason, Metadata: nil}, nil
}

type cached struct{ echo }

func (cached) Identity() string { return "echo" }

var (
	_ adapters.Model = cached{}

	// Users may key maps with these.
	_ map[adapters.GenerateRequest]adapters.Answer
	_ map[adapters.JudgeRequest]adapters.Judgment
	_ map[adapters.Usage]bool

	_ = []func(adapters.Config) (adapters.Model, error){openai.New, anthropic.New}
	_ = []func(context.Context, adapters.Config) (adapters.Model, error){claude.New, codex.New, gemini.New, opencode.New}
	_ = []func([]string, adapters.Config) (adapters.Model, error){command.NewAdapter, command.NewPrompt}

	_ = adapters.Config{
		Model: "", BaseURL: "", APIKey: "", Temperature: new(float64), Reasoning: "", MaxTokens: 0,
		MaxTokensField: "", ResponseFormat: "", Env: []string{},
	}

	_ embed.FS = examples.Repository
	_ string   = examples.Workflow
)

func main() {
	var backend adapters.Backend = echo{}
	answer, _ := backend.Generate(context.Background(), adapters.GenerateRequest{Instruction: "a", Context: "b", Input: "c"})
	fault := &adapters.Error{
		Code: "code", Fault: adapters.Fatal, Message: "message", Remedy: "remedy", RetryAfter: time.Second,
		Usage: adapters.Usage{InputTokens: 1, CachedTokens: 1, OutputTokens: 1},
	}
	fmt.Println(answer.Text, fault.Error(), fault.Hint(),
		[]adapters.Winner{adapters.WinnerA, adapters.WinnerB, adapters.WinnerTie, adapters.WinnerAbstain},
		[]adapters.Fault{
			adapters.Failed, adapters.Throttled, adapters.Transient, adapters.TimedOut,
			adapters.Invalid, adapters.Declined, adapters.Fatal,
		})
}
