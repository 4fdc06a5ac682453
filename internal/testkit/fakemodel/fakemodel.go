// Package fakemodel is a model for tests whose answers depend on words in the instructions.
//
// An answer is "fine". It is "bad" if the instructions say HARM and the input says fragile,
// or HURT and brittle, and else "great" if they say HELP. A serial number makes every answer differ, as sampled
// ones do. The judge ranks them in that order. In a conversation it answers likewise, unless a script is set.
package fakemodel

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/model"
	"github.com/ruletrial/ruletrial/internal/study/propose"
	"github.com/ruletrial/ruletrial/internal/testkit/mockllm"
)

const answerUsage = `{"usage":{"input_tokens":10,"cached_tokens":4,"output_tokens":2}}`

// Call is what Intercept sees of a call.
type Call struct {
	// N counts calls from 1.
	N int
	// Instruction is empty for a call to the judge.
	Instruction, Input string
	Judging            bool
	// Step counts a conversation's steps from 1, and is 0 for any other call.
	Step int
}

// Model is safe for concurrent use.
type Model struct {
	// Intercept, if set, sees each call first. An error that it returns is the call's.
	Intercept func(ctx context.Context, c Call) *adapters.Error
	// Script, if set, plays each step that has tools or a history.
	Script mockllm.Script
	// NoSteps makes it a backend that only answers and judges, as an agent CLI is.
	NoSteps bool

	calls, serial atomic.Int64
}

// Calls is the number of calls so far, failed ones included.
func (m *Model) Calls() int { return int(m.calls.Load()) }

// Opened returns the model as a run takes it.
func (m *Model) Opened() model.Model {
	return model.Model{Backend: m, Name: "fake", Identity: "fake", Concurrency: 16}
}

// Server returns the same model behind the providers' APIs.
func (m *Model) Server() *mockllm.Server {
	return &mockllm.Server{Generate: m.answer, Step: m.step, Judge: judge}
}

func (m *Model) intercept(ctx context.Context, c Call) *adapters.Error {
	c.N = int(m.calls.Add(1))
	if m.Intercept == nil {
		return nil
	}
	return m.Intercept(ctx, c)
}

// Generate implements [adapters.Backend].
func (m *Model) Generate(ctx context.Context, req adapters.GenerateRequest) (adapters.Answer, error) {
	if err := m.intercept(ctx, Call{Instruction: req.Instruction, Input: req.Input}); err != nil {
		return adapters.Answer{}, err
	}
	if strings.HasPrefix(req.Instruction, propose.Opening) {
		req.Input = req.Context
	}
	text, drafted := Draft(req.Instruction, req.Context+req.Input)
	if !drafted {
		text = m.answer(req.Instruction, req.Input)
	}
	return adapters.Answer{Text: text, Metadata: []byte(answerUsage)}, nil
}

// CanStep implements [adapters.Prober].
func (m *Model) CanStep(context.Context) bool { return !m.NoSteps }

// Step implements [adapters.Stepper]. It refuses what mockllm refuses.
func (m *Model) Step(ctx context.Context, req adapters.StepRequest) (adapters.Step, error) {
	call := Call{Instruction: req.Instruction, Input: req.Input, Step: len(req.History) + 1}
	if err := m.intercept(ctx, call); err != nil {
		return adapters.Step{}, err
	}
	step, err := mockllm.Script(m.step).Play(req)
	if err != nil {
		return adapters.Step{}, &adapters.Error{Code: "http_400", Message: err.Error()}
	}
	step.Metadata = []byte(answerUsage)
	return step, nil
}

func (m *Model) step(req adapters.StepRequest) adapters.Step {
	if m.Script != nil && len(req.Tools)+len(req.History) > 0 {
		return m.Script(req)
	}
	return adapters.Step{Text: m.answer(req.Instruction, req.Input)}
}

// Judge implements [adapters.Backend].
func (m *Model) Judge(ctx context.Context, req adapters.JudgeRequest) (adapters.Judgment, error) {
	if err := m.intercept(ctx, Call{Input: req.Input, Judging: true}); err != nil {
		return adapters.Judgment{}, err
	}
	j := judge(req)
	j.Metadata = []byte(`{"usage":{"input_tokens":7,"output_tokens":1}}`)
	return j, nil
}

func (m *Model) answer(instruction, input string) string {
	if cases, asked := Draft(instruction, input); asked {
		return cases
	}
	quality := "fine"
	switch {
	case strings.HasPrefix(instruction, propose.Opening):
		return Propose(input)
	case strings.Contains(instruction, "HARM") && strings.Contains(input, "fragile"),
		strings.Contains(instruction, "HURT") && strings.Contains(input, "brittle"):
		quality = "bad"
	case strings.Contains(instruction, "HELP"):
		quality = "great"
	}
	return fmt.Sprintf("%s answer %05d", quality, m.serial.Add(1))
}

func judge(req adapters.JudgeRequest) adapters.Judgment {
	// The three words happen to be in alphabetical order.
	winner := map[int]adapters.Winner{1: adapters.WinnerA, 0: adapters.WinnerTie,
		-1: adapters.WinnerB}[strings.Compare(req.A[:1], req.B[:1])]
	return adapters.Judgment{Winner: winner, Reason: "By its first word."}
}
