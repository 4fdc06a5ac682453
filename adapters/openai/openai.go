// Package openai is the backend for Chat Completions, as OpenAI, Azure, Gemini,
// OpenRouter, Ollama, vLLM and llama.cpp serve it.
package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/adapters/internal/chat"
	"github.com/ruletrial/ruletrial/adapters/internal/httpapi"
	"github.com/ruletrial/ruletrial/internal/config/endpoint"
)

const (
	limitField       = "max_completion_tokens"
	legacyLimitField = "max_tokens"
)

type client struct {
	cfg  adapters.Config
	http *httpapi.Client
}

// New returns the model that cfg names. It honours every setting, and sends none that is not set.
func New(cfg adapters.Config) (adapters.Model, error) {
	cfg.ResponseFormat = cmp.Or(cfg.ResponseFormat, chat.FormatSchema)
	base, err := endpoint.Clean(cmp.Or(cfg.BaseURL, endpoint.OpenAI))
	if err := cmp.Or(err,
		chat.Check("openai", cfg, chat.BaseURL, chat.Temperature, chat.Reasoning,
			chat.MaxTokens, chat.MaxTokensField, chat.ResponseFormat),
		chat.OneOf(chat.ResponseFormat, cfg.ResponseFormat, chat.FormatSchema, chat.FormatObject, chat.FormatText),
		chat.OneOf(chat.MaxTokensField, cmp.Or(cfg.MaxTokensField, limitField), limitField, legacyLimitField),
	); err != nil {
		return nil, err
	}
	cfg.BaseURL = strings.TrimSuffix(base, "/chat/completions")
	header := http.Header{}
	if cfg.APIKey != "" {
		header.Set("Authorization", "Bearer "+cfg.APIKey)
	}
	c := client{cfg: cfg, http: httpapi.New(cfg.BaseURL+"/chat/completions", header)}
	return chat.New(chat.Source{Backend: "openai", Variant: string(responseFormat(cfg, 1))}, cfg, c.complete), nil
}

// responseFormat returns the judge's response_format, or nil.
func responseFormat(cfg adapters.Config, criteria int) json.RawMessage {
	switch cfg.ResponseFormat {
	case chat.FormatText:
		return nil
	case chat.FormatObject:
		return json.RawMessage(`{"type":"json_object"}`)
	}
	schema := chat.JudgeSchema
	// A small local model leaves the reason blank, or never ends it or the grades, unless the grammar
	// bounds it. Some hosted strict modes refuse these keywords, and their models need none.
	if endpoint.Loopback(cfg.BaseURL) {
		schema = strings.Replace(schema, `"reason":{`, `"reason":{"minLength":1,"maxLength":600,`, 1)
		bounded := fmt.Sprintf(`"grades":{"minItems":%d,"maxItems":%[1]d,`, criteria)
		schema = strings.Replace(schema, `"grades":{`, bounded, 1)
	}
	return json.RawMessage(`{"type":"json_schema","json_schema":{"name":"judgment","strict":true,"schema":` +
		schema + `}}`)
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// request has few fields, because some compatible servers refuse any that they do not know.
type request struct {
	Model               string          `json:"model"`
	Messages            []message       `json:"messages"`
	Temperature         *float64        `json:"temperature,omitempty"`
	ReasoningEffort     string          `json:"reasoning_effort,omitempty"`
	MaxCompletionTokens int             `json:"max_completion_tokens,omitempty"`
	MaxTokens           int             `json:"max_tokens,omitempty"`
	ResponseFormat      json.RawMessage `json:"response_format,omitempty"`
}

func (c client) complete(ctx context.Context, p chat.Prompt) (chat.Reply, error) {
	req := request{Model: c.cfg.Model, Temperature: c.cfg.Temperature, ReasoningEffort: c.cfg.Reasoning}
	if p.System != "" {
		req.Messages = append(req.Messages, message{"system", p.System})
	}
	req.Messages = append(req.Messages, message{"user", p.User})
	if c.cfg.MaxTokensField == legacyLimitField {
		req.MaxTokens = c.cfg.MaxTokens
	} else {
		req.MaxCompletionTokens = c.cfg.MaxTokens
	}
	if p.Judging {
		req.ResponseFormat = responseFormat(c.cfg, p.Criteria)
	}
	body, err := c.http.Post(ctx, chat.JSON(req), func() []chat.Field { return req.fields(p) })
	if err != nil {
		return chat.Reply{}, err
	}
	return readReply(p, body)
}

// fields lists the optional parts of the request, each with the way to change it.
func (r request) fields(p chat.Prompt) []chat.Field {
	var fields []chat.Field
	add := func(sent bool, remedy string, names ...string) {
		if sent {
			fields = append(fields, chat.Field{Names: names, Remedy: remedy})
		}
	}
	limit := "lower " + p.Flag(chat.MaxTokens) + ", or set " + p.Flag(chat.MaxTokensField) + " to "
	add(r.Temperature != nil, "leave out "+p.Flag(chat.Temperature), "temperature")
	add(r.MaxCompletionTokens > 0, limit+legacyLimitField, limitField, legacyLimitField)
	add(r.MaxTokens > 0, limit+limitField, legacyLimitField)
	add(r.ResponseFormat != nil,
		"set "+p.Flag(chat.ResponseFormat)+" to one that it supports: json_schema, json_object or text",
		"response_format", "response format", "schema", "json_object", "json mode", "structured output")
	add(r.ReasoningEffort != "", "change or leave out "+p.Flag(chat.Reasoning),
		"reasoning_effort", "reasoning", "thinking")
	return fields
}
