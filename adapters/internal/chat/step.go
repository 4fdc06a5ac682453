package chat

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/adapters"
)

type stepper struct {
	*model
	// steps is the model as the metadata of a step describes it.
	steps        model
	stepIdentity string
}

// NewStepper is New for a backend whose complete also takes the prompts of steps, through the API of this name.
func NewStepper(source Source, api string, cfg adapters.Config, complete Complete) adapters.StepModel {
	m := newModel(source, cfg, complete)
	s := &stepper{model: m, steps: *m}
	s.steps.about.API = api
	shape := JSON([]string{m.identity, api, withTools, noOutput, errorMark})
	s.stepIdentity = fmt.Sprintf("%s:%x", source.Backend, sha256.Sum256(shape))
	return s
}

func (s *stepper) StepIdentity() string { return s.stepIdentity }

func (s *stepper) Step(ctx context.Context, req adapters.StepRequest) (adapters.Step, error) {
	p, err := stepPrompt(req)
	if err != nil {
		return adapters.Step{}, err
	}
	reply, err := s.ask(ctx, p)
	if err != nil {
		return adapters.Step{}, err
	}
	step := adapters.Step{Calls: reply.Calls, Raw: JSON(append([]json.RawMessage{}, reply.Raw...)),
		Metadata: s.steps.metadata(reply)}
	if text, ok := Answer(reply.Text); ok {
		step.Text = text
	}
	if err := CheckStep(req, step, reply.Usage); err != nil {
		return adapters.Step{}, err
	}
	return s.redactor.Step(step), nil
}

// CheckStep refuses a step that is no reply to the request. A model that has
// done its work may stop without a word, but it may not leave a user unanswered.
func CheckStep(req adapters.StepRequest, step adapters.Step, used adapters.Usage) error {
	worked := len(req.History) > 0 && len(req.History[len(req.History)-1].Results) > 0
	switch {
	case len(step.Calls) > 0 && len(req.Tools) == 0:
		return ToolCall(used)
	case len(step.Calls) == 0 && !worked && strings.TrimSpace(step.Text) == "":
		return NoAnswer(used)
	}
	return nil
}

// Exchange is an earlier step, ready to be sent.
type Exchange struct {
	// Raw is as in [Reply].
	Raw []json.RawMessage
	// Results have no blank text.
	Results []adapters.ToolResult
	// User is empty or not blank.
	User string
}

const (
	withTools = "[You have tools here. Keep to any format that is asked for, and do not mention this note.]\n\n"
	// noOutput stands for a blank result, which some APIs refuse.
	noOutput  = "(no output)"
	errorMark = "Error: "
)

// Marked returns a result's text for an API that has no field to say that it is an error.
func Marked(r adapters.ToolResult) string {
	if r.IsError {
		return errorMark + r.Text
	}
	return r.Text
}

func stepPrompt(req adapters.StepRequest) (Prompt, error) {
	note := adapters.NoToolsNote
	if len(req.Tools) > 0 {
		note = withTools
	}
	p := Prompt{System: req.Instruction, User: opening(note, req.Context, req.Input), Stepping: true, Tools: req.Tools}
	for _, tool := range req.Tools {
		if !IsObject(tool.Schema) {
			return Prompt{}, BadStepRequest("a tool's schema is not a JSON object")
		}
	}
	for _, past := range req.History {
		e, err := readExchange(past)
		if err != nil {
			return Prompt{}, err
		}
		p.History = append(p.History, e)
	}
	return p, nil
}

func readExchange(past adapters.Exchange) (Exchange, error) {
	e := Exchange{Results: slices.Clone(past.Results)}
	if strings.TrimSpace(past.User) != "" {
		e.User = past.User
	}
	answers := func(c adapters.ToolCall, r adapters.ToolResult) bool { return c.ID == r.CallID }
	switch {
	case json.Unmarshal(past.Raw, &e.Raw) != nil:
		return e, BadStepRequest("an earlier step lacks the raw reply that this backend gave")
	case !slices.EqualFunc(past.Calls, past.Results, answers):
		return e, BadStepRequest("an earlier step's results are not one for each call, in order")
	case len(e.Results) == 0 && e.User == "":
		return e, BadStepRequest("neither a result nor a user's text follows an earlier step")
	}
	for i, r := range e.Results {
		if strings.TrimSpace(r.Text) == "" {
			e.Results[i].Text = noOutput
		}
	}
	return e, nil
}
