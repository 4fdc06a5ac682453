package oracle

import (
	"errors"
	"fmt"
	"testing"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/adapters/anthropic"
	"github.com/ruletrial/ruletrial/internal/testkit/providertest"
)

func TestAnthropic(t *testing.T) {
	for name, c := range map[string]struct {
		ours   adapters.Config
		theirs sdk.MessageNewParams
	}{
		"defaults": {theirs: sdk.MessageNewParams{MaxTokens: 16000, OutputConfig: sdk.OutputConfigParam{
			Format: sdk.JSONOutputFormatParam{
				Schema: schema(map[string]any{"type": "string"}, map[string]any{"type": "array"}),
			},
		}}},
		"settings": {
			adapters.Config{Reasoning: "low", MaxTokens: 99, ResponseFormat: "text"},
			sdk.MessageNewParams{MaxTokens: 99, OutputConfig: sdk.OutputConfigParam{Effort: sdk.OutputConfigEffortLow}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			agree(t, func(url string) (adapters.Model, error) {
				c.ours.Model, c.ours.BaseURL, c.ours.APIKey = "m", url, providertest.Key
				return anthropic.New(c.ours)
			}, func(t *testing.T, url string, ours providertest.Request, judging bool) reading {
				params, sent := c.theirs, decode[struct {
					System   []struct{ Text string }
					Messages []struct{ Content []struct{ Text string } }
				}](t, ours.Body)
				system := sent.System[0].Text
				if !judging {
					system, params.OutputConfig.Format = instruction, sdk.JSONOutputFormatParam{}
				}
				params.Model = "m"
				params.System = []sdk.TextBlockParam{{Text: system, CacheControl: sdk.NewCacheControlEphemeralParam()}}
				params.Messages = []sdk.MessageParam{sdk.NewUserMessage(sdk.NewTextBlock(sent.Messages[0].Content[0].Text))}
				client := sdk.NewClient(option.WithoutEnvironmentDefaults(), option.WithBaseURL(url),
					option.WithAPIKey(providertest.Key), option.WithMaxRetries(0))
				reply, err := client.Messages.New(t.Context(), params)
				return readMessage(t, reply, err)
			}, "Anthropic-Version", "X-Api-Key")
		})
	}
}

func readMessage(t *testing.T, reply *sdk.Message, err error) reading {
	if e, ok := errors.AsType[*sdk.Error](err); ok {
		return reading{code: fmt.Sprint("http_", e.StatusCode)}
	}
	if err != nil {
		t.Fatal(err)
	}
	u := reply.Usage
	got := reading{usage: adapters.Usage{
		InputTokens:  int(u.InputTokens + u.CacheCreationInputTokens + u.CacheReadInputTokens),
		CachedTokens: int(u.CacheReadInputTokens), OutputTokens: int(u.OutputTokens),
	}}
	if reply.StopReason != sdk.StopReasonEndTurn {
		got.code = map[sdk.StopReason]string{
			sdk.StopReasonMaxTokens: "reply_truncated", sdk.StopReasonRefusal: "reply_refused",
			sdk.StopReasonToolUse: "reply_tool_call",
		}[reply.StopReason]
		return got
	}
	got.model = reply.Model
	for _, block := range reply.Content {
		if text, ok := block.AsAny().(sdk.TextBlock); ok {
			got.text += text.Text
		}
	}
	return got
}
