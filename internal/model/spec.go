// Package model turns a user's choice of model into a ready [adapters.Backend].
package model

import "github.com/ruletrial/ruletrial/adapters"

// Spec is one model as flags or inputs name it. Empty fields mean the default.
type Spec struct {
	// Model (BACKEND/MODEL), Adapter and PromptCommand exclude each other.
	Model         string
	Adapter       string
	PromptCommand string

	BaseURL   string
	APIKeyEnv string
	// APIKey is the key itself, as the Action receives it. It outranks APIKeyEnv.
	APIKey string

	Temperature    *float64
	Reasoning      string
	MaxTokens      int
	MaxTokensField string
	ResponseFormat string
}

// Model is an opened backend and what a run needs to know about it.
type Model struct {
	adapters.Backend
	// Name is safe to show and store: "openai/gpt-5", or "adapter" for a command.
	Name string
	// Endpoint is the base URL in use, or "" for a program.
	Endpoint string
	// Identity covers everything but the request that shapes a reply: backend,
	// endpoint, model, settings, our prompts, a program's version. It holds no key.
	Identity string
	// CommandSHA256 is the hex digest of the command string, or of Model's for a built-in backend.
	CommandSHA256 string
	// External is true for a user's own command, whose behaviour Identity cannot cover.
	External bool
	// Concurrency is the default number of calls in flight.
	Concurrency int
}
