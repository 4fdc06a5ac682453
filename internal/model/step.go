package model

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"strings"

	"github.com/ruletrial/ruletrial/adapters"
)

// TakesTools reports whether the model can be given tools. It makes no paid call, but the first time
// it runs a user's adapter to ask it. Whether the model behind an API knows tools shows at the first step.
func (m Model) TakesTools(ctx context.Context) bool {
	_, ok := adapters.StepperOf(ctx, m.Backend)
	return ok
}

// Step asks for the next step of a conversation. Equal requests get independent steps if their
// samples differ. Every model takes a request without tools: see TakesTools for the others.
func (m Model) Step(req adapters.StepRequest, sample string) Call {
	shape := foldedShape()
	if s, ok := m.Backend.(adapters.StepModel); ok {
		shape = s.StepIdentity()
	}
	// The encoder spells raw JSON as the cache does, so a step has one key whether those before it were
	// paid for or read. Only the digest is kept, since a conversation grows with every step.
	encoded, unsendable := json.Marshal(req)
	content := sha256.Sum256(append(encoded, '\n'))
	return Call{
		model: m, placed: func() {}, size: len(encoded), prefix: prefix{req.Instruction, len(req.Tools) > 0},
		identity: []string{"step", shape, sample, string(content[:])},
		send: func(ctx context.Context) (Response, error) {
			if unsendable != nil {
				return Response{}, &adapters.Error{Code: "step_invalid_request", Message: unsendable.Error()}
			}
			s, err := takeStep(ctx, m.Backend, req)
			return Response{Text: s.Text, Calls: s.Calls, Raw: s.Raw, Unredacted: s.Unredacted,
				Metadata: object(s.Metadata)}, err
		},
	}
}

// Exchange returns a step as the next request's history holds it, with what goes back to the model.
func (r Response) Exchange(results []adapters.ToolResult, user string) adapters.Exchange {
	return adapters.Exchange{Text: r.Text, Calls: r.Calls, Raw: r.Raw, Results: results, User: user}
}

// takeStep lets a backend that can only answer take a step without tools.
func takeStep(ctx context.Context, b adapters.Backend, req adapters.StepRequest) (adapters.Step, error) {
	if s, ok := adapters.StepperOf(ctx, b); ok {
		return s.Step(ctx, req)
	}
	// An adapter whose answer was cut short has not said that it takes no tools.
	if len(req.Tools) > 0 && ctx.Err() != nil {
		return adapters.Step{}, &adapters.Error{Code: string(Interrupted)}
	}
	if len(req.Tools) > 0 {
		return adapters.Step{}, &adapters.Error{Code: "tools_unsupported", Fault: adapters.Fatal,
			Message: "the backend cannot be given tools",
			Remedy:  "use an openai/ or anthropic/ model, or an adapter that takes steps; or set --tools to never"}
	}
	answer, err := b.Generate(ctx, folded(req))
	return adapters.Step{Text: answer.Text, Metadata: answer.Metadata, Unredacted: answer.Unredacted}, err
}

// folded returns a conversation as one request: its last message is the input, and the rest ends the context.
func folded(req adapters.StepRequest) adapters.GenerateRequest {
	one := adapters.GenerateRequest{Instruction: req.Instruction, Input: req.Input, Context: req.Context}
	if len(req.History) == 0 {
		return one
	}
	var parts []string
	if req.Context != "" {
		parts = append(parts, req.Context)
	}
	parts = append(parts, "The conversation so far, in which you are the assistant:")
	for _, past := range req.History {
		parts = append(parts, "<user>\n"+one.Input+"\n</user>", "<assistant>\n"+past.Text+"\n</assistant>")
		one.Input = past.User
	}
	one.Context = strings.Join(parts, "\n\n")
	return one
}

// foldedShape is a sample that changes with the wording of folded.
func foldedShape() string {
	return folded(adapters.StepRequest{Input: "i", Context: "c", History: []adapters.Exchange{{Text: "t"}}}).Context
}
