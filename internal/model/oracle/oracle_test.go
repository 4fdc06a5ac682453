// Package oracle holds our API backends against the vendors' own SDKs: both make the
// same call to one provider, and the requests and the readings of the reply must agree.
// It is a module of its own, so that the product's builds never fetch or link the SDKs.
package oracle

import (
	"encoding/json"
	"errors"
	"reflect"
	"testing"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/testkit/providertest"
)

const judgment = `{"reason":"It checks.","winner":"b"}`

// reading is what a client makes of a reply.
type reading struct {
	text, model, code string
	usage             adapters.Usage
}

// sdkCall makes the vendor's client send the prompt of our request.
type sdkCall func(t *testing.T, url string, ours providertest.Request, judging bool) reading

func agree(t *testing.T, open func(url string) (adapters.Model, error), sdk sdkCall, headers ...string) {
	for name, turn := range map[string]providertest.Turn{
		"answer":     {Text: "An answer, with é and <tags>."},
		"judgment":   {Text: judgment},
		"truncation": {Text: "An ans", Stop: providertest.Truncated},
		"refusal":    {Text: "No.", Stop: providertest.Refused},
		"tool call":  {Text: "One moment.", Stop: providertest.ToolCall},
		"401":        {Status: 401},
		"429":        {Status: 429},
	} {
		t.Run(name, func(t *testing.T) {
			provider := providertest.Start(t, func(providertest.Request) providertest.Turn { return turn })
			model, err := open(provider.URL)
			if err != nil {
				t.Fatal(err)
			}
			judging := turn.Text == judgment
			got := ourReading(t, model, judging)
			if want := sdk(t, provider.URL, provider.Requests()[0], judging); got != want {
				t.Errorf("we read %+v, and the SDK %+v", got, want)
			}
			ours, theirs := provider.Requests()[0], provider.Requests()[1]
			if ours.Path != theirs.Path || !reflect.DeepEqual(decode[any](t, ours.Body), decode[any](t, theirs.Body)) {
				t.Errorf("we sent %s %s\nand the SDK %s %s", ours.Path, ours.Body, theirs.Path, theirs.Body)
			}
			for _, name := range append(headers, "Authorization", "Content-Type", "Accept") {
				if ours.Header.Get(name) != theirs.Header.Get(name) {
					t.Errorf("we sent %s: %q, and the SDK %q", name, ours.Header.Get(name), theirs.Header.Get(name))
				}
			}
		})
	}
}

const instruction = "Be brief.\n"

func ourReading(t *testing.T, model adapters.Model, judging bool) reading {
	var answer adapters.Answer
	var err error
	if judging {
		var j adapters.Judgment
		j, err = model.Judge(t.Context(), adapters.JudgeRequest{Input: "i", Criteria: "c", A: "x", B: "y"})
		answer = adapters.Answer{Text: `{"reason":"` + j.Reason + `","winner":"` + string(j.Winner) + `"}`,
			Metadata: j.Metadata}
	} else {
		answer, err = model.Generate(t.Context(), adapters.GenerateRequest{Instruction: instruction, Input: "Is it done?"})
	}
	if e, ok := errors.AsType[*adapters.Error](err); ok {
		return reading{code: e.Code, usage: e.Usage}
	}
	metadata := decode[struct {
		Model string `json:"resolved_model"`
		Usage adapters.Usage
	}](t, answer.Metadata)
	return reading{text: answer.Text, model: metadata.Model, usage: metadata.Usage}
}

func decode[T any](t *testing.T, data []byte) (v T) {
	t.Helper()
	if err := json.Unmarshal(data, &v); err != nil {
		t.Fatal(err)
	}
	return v
}

func schema(reason, grades map[string]any) map[string]any {
	oneOf := func(values ...string) map[string]any { return map[string]any{"type": "string", "enum": values} }
	object := func(properties map[string]any, required ...string) map[string]any {
		return map[string]any{"type": "object", "additionalProperties": false,
			"required": required, "properties": properties}
	}
	grade := oneOf("met", "unmet", "unknown")
	grades["items"] = object(map[string]any{"a": grade, "b": grade}, "a", "b")
	return object(map[string]any{"reason": reason, "grades": grades, "winner": oneOf("a", "b", "tie", "abstain")},
		"reason", "grades", "winner")
}
