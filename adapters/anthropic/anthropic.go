// Package anthropic is the backend for Anthropic's Messages API.
package anthropic

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/adapters/internal/chat"
	"github.com/ruletrial/ruletrial/adapters/internal/httpapi"
	"github.com/ruletrial/ruletrial/adapters/internal/messages"
	"github.com/ruletrial/ruletrial/internal/config/endpoint"
)

const (
	apiVersion = "2026-10-21"
	// defaultMaxTokens leaves room for thinking, and is within what the API serves without streaming.
	defaultMaxTokens = 16000
)

type client struct {
	cfg  adapters.Config
	http *httpapi.Client
}

// New returns the model that cfg names. This version of the API has no temperature.
func New(cfg adapters.Config) (adapters.Model, error) {
	cfg.ResponseFormat = cmp.Or(cfg.ResponseFormat, chat.FormatSchema)
	cfg.MaxTokens = cmp.Or(cfg.MaxTokens, defaultMaxTokens)
	base, err := endpoint.Clean(cmp.Or(cfg.BaseURL, endpoint.Anthropic))
	if err := cmp.Or(err,
		chat.Check("anthropic", cfg, chat.BaseURL, chat.Reasoning, chat.MaxTokens, chat.ResponseFormat),
		chat.OneOf(chat.ResponseFormat, cfg.ResponseFormat, chat.FormatSchema, chat.FormatText),
	); err != nil {
		return nil, err
	}
	// The vendor's base URLs have no /v1, but people who know OpenAI's write one.
	cfg.BaseURL = strings.TrimSuffix(base, "/v1")
	header := http.Header{"Anthropic-Version": {apiVersion}}
	if cfg.APIKey != "" {
		header.Set("Authorization", "Bearer "+cfg.APIKey)
	}
	c := client{cfg: cfg, http: httpapi.New(cfg.BaseURL+"/v1/messages", header)}
	return chat.New(chat.Source{Backend: "anthropic", Variant: apiVersion}, cfg, c.complete), nil
}

type block struct {
	Type         string          `json:"type"`
	Text         string          `json:"text"`
	CacheControl json.RawMessage `json:"cache_control,omitempty"`
}

type message struct {
	Role    string  `json:"role"`
	Content []block `json:"content"`
}

type request struct {
	Model     string    `json:"model"`
	MaxTokens int       `json:"max_tokens"`
	System    []block   `json:"system,omitempty"`
	Messages  []message `json:"messages"`
	Output    struct {
		Effort string          `json:"effort,omitempty"`
		Format json.RawMessage `json:"format,omitempty"`
	} `json:"output_config,omitzero"`
}

func (c client) complete(ctx context.Context, p chat.Prompt) (chat.Reply, error) {
	req := request{Model: c.cfg.Model, MaxTokens: c.cfg.MaxTokens,
		Messages: []message{{"user", []block{{Type: "text", Text: p.User}}}}}
	// The API refuses a blank block. The cache mark goes here, on the part that every case shares.
	if strings.TrimSpace(p.System) != "" {
		req.System = []block{{Type: "text", Text: p.System, CacheControl: json.RawMessage(`{"type":"ephemeral"}`)}}
	}
	req.Output.Effort = c.cfg.Reasoning
	if p.Judging && c.cfg.ResponseFormat == chat.FormatSchema {
		req.Output.Format = json.RawMessage(`{"type":"json_schema","schema":` + chat.JudgeSchema + `}`)
	}
	body, err := c.http.Post(ctx, chat.JSON(req), func() []chat.Field { return req.fields(p) })
	if err != nil {
		return chat.Reply{}, err
	}
	return readReply(p, body)
}

// fields lists the parts of the request that a setting controls, each with the way to change it.
func (r request) fields(p chat.Prompt) []chat.Field {
	fields := []chat.Field{{Names: []string{"max_tokens"}, Remedy: "lower " + p.Flag(chat.MaxTokens)}}
	if r.Output.Effort != "" {
		fields = append(fields,
			chat.Field{Names: []string{"effort"}, Remedy: "change or leave out " + p.Flag(chat.Reasoning)})
	}
	if r.Output.Format != nil {
		fields = append(fields, chat.Field{Names: []string{"output format", "output_config", "structured output", "schema"},
			Remedy: "set " + p.Flag(chat.ResponseFormat) + " to text"})
	}
	return fields
}

func readReply(p chat.Prompt, body []byte) (chat.Reply, error) {
	var msg messages.Message
	if err := json.Unmarshal(body, &msg); err != nil || msg.Type != "message" {
		fault := chat.Malformed("adapter_invalid_json", "the endpoint's reply is not a message")
		fault.Remedy = "check the base URL"
		return chat.Reply{}, fault
	}
	reply := chat.Reply{Model: msg.Model, Usage: msg.Usage.Total()}
	if err := messages.Fault(p, msg.StopReason, reply.Usage); err != nil {
		return chat.Reply{}, err
	}
	for _, b := range msg.Content {
		if strings.HasSuffix(b.Type, "tool_use") {
			return chat.Reply{}, chat.ToolCall(reply.Usage)
		}
		if b.Type == "text" {
			reply.Text += b.Text
		}
	}
	return reply, nil
}
