package oracle

import (
	"errors"
	"fmt"
	"testing"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/shared"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/adapters/openai"
	"github.com/ruletrial/ruletrial/internal/testkit/providertest"
)

//nolint:lll // Sample text keeps its lines.
func TestOpenAI(t *testing.T) {
	type format = sdk.ChatCompletionNewParamsResponseFormatUnion
	bounded := schema(map[string]any{"type": "string", "minLength": 1, "maxLength": 600},
		map[string]any{"type": "array", "minItems": 1, "maxItems": 1})
	for name, c := range map[string]struct {
		ours   adapters.Config
		theirs sdk.ChatCompletionNewParams
	}{
		"defaults": {theirs: sdk.ChatCompletionNewParams{ResponseFormat: format{OfJSONSchema: &shared.ResponseFormatJSONSchemaParam{
			JSONSchema: shared.ResponseFormatJSONSchemaJSONSchemaParam{Name: "judgment",
				Strict: sdk.Bool(true), Schema: bounded},
		}}}},
		"settings": {
			adapters.Config{Temperature: new(0.0), Reasoning: "low", MaxTokens: 99, ResponseFormat: "json_object"},
			sdk.ChatCompletionNewParams{
				Temperature: sdk.Float(0), ReasoningEffort: shared.ReasoningEffortLow, MaxCompletionTokens: sdk.Int(99),
				ResponseFormat: format{OfJSONObject: &shared.ResponseFormatJSONObjectParam{}},
			},
		},
		"older server": {
			adapters.Config{MaxTokens: 99, MaxTokensField: "max_tokens", ResponseFormat: "text"},
			sdk.ChatCompletionNewParams{MaxTokens: sdk.Int(99)},
		},
	} {
		t.Run(name, func(t *testing.T) {
			agree(t, func(url string) (adapters.Model, error) {
				c.ours.Model, c.ours.BaseURL, c.ours.APIKey = "m", url+"/v1", providertest.Key
				return openai.New(c.ours)
			}, func(t *testing.T, url string, ours providertest.Request, judging bool) reading {
				params, sent := c.theirs, decode[struct{ Messages []struct{ Content string } }](t, ours.Body).Messages
				system := sent[0].Content
				if !judging {
					system, params.ResponseFormat = instruction, format{}
				}
				params.Model, params.Messages = "m",
					[]sdk.ChatCompletionMessageParamUnion{sdk.SystemMessage(system), sdk.UserMessage(sent[1].Content)}
				// A bare service, unlike a client, reads nothing from the environment.
				service := sdk.NewChatCompletionService(option.WithBaseURL(url+"/v1/"),
					option.WithAPIKey(providertest.Key), option.WithMaxRetries(0))
				reply, err := service.New(t.Context(), params)
				return readCompletion(t, reply, err)
			})
		})
	}
}

func readCompletion(t *testing.T, reply *sdk.ChatCompletion, err error) reading {
	if e, ok := errors.AsType[*sdk.Error](err); ok {
		return reading{code: fmt.Sprint("http_", e.StatusCode)}
	}
	if err != nil {
		t.Fatal(err)
	}
	u, choice := reply.Usage, reply.Choices[0]
	usage := adapters.Usage{InputTokens: int(u.PromptTokens),
		CachedTokens: int(u.PromptTokensDetails.CachedTokens), OutputTokens: int(u.CompletionTokens)}
	if choice.FinishReason != "stop" {
		codes := map[string]string{"length": "reply_truncated", "content_filter": "reply_refused",
			"tool_calls": "reply_tool_call"}
		return reading{code: codes[choice.FinishReason], usage: usage}
	}
	return reading{text: choice.Message.Content, model: reply.Model, usage: usage}
}
