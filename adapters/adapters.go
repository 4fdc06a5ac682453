// Package adapters is the contract between ruletrial and a model: a request to
// answer, to judge or to take a step goes in, and a validated reply or an [*Error]
// comes out. Each sub-package is one backend.
package adapters

import (
	"context"
	"encoding/json"
)

// Backend is a model that can answer a case and judge two answers.
//
// A call makes one attempt and never retries, because the caller counts and paces
// what is paid for. It returns promptly once ctx ends. Every error is an [*Error].
// Calls may run concurrently.
type Backend interface {
	Generate(ctx context.Context, req GenerateRequest) (Answer, error)
	Judge(ctx context.Context, req JudgeRequest) (Judgment, error)
}

// GenerateRequest asks for an answer under one revision's instructions.
type GenerateRequest struct {
	// Instruction is empty on the side where the instructions do not exist.
	Instruction string `json:"instruction"`
	Input       string `json:"input"`
	Context     string `json:"context"`
}

// NoToolsNote is what the built-in backends put before the context and the input of a [GenerateRequest].
const NoToolsNote = "[You have no tools here. Where an action is needed, say what you would do. " +
	"Keep to any format that is asked for, and do not mention this note.]\n\n"

// JudgeRequest asks which of two answers meets the criteria better. It holds
// nothing that says which revision gave which.
type JudgeRequest struct {
	Input    string `json:"input"`
	Context  string `json:"context"`
	Criteria string `json:"criteria"`
	A        string `json:"a"`
	B        string `json:"b"`
	// Runs is true if the authors had tools. A and B are then records of what each did, which end with its answer.
	Runs bool `json:"runs,omitempty"`
}

// Answer is a complete, non-blank reply. It is checked and judged as it is, so a backend leaves thinking out.
type Answer struct {
	Text string `json:"text"`
	// Metadata is a JSON object, or empty. Its "usage" member, if any, is a [Usage].
	Metadata json.RawMessage `json:"metadata,omitempty"`
	// Unredacted is the reply as it came, where a key was taken out of Text. It is for checks alone,
	// and must not be shown, stored or sent on.
	Unredacted string `json:"-"`
}

// Winner is a judge's choice.
type Winner string

// The choices that a judge has.
const (
	WinnerA       Winner = "a"
	WinnerB       Winner = "b"
	WinnerTie     Winner = "tie"
	WinnerAbstain Winner = "abstain"
)

// Judgment is a valid choice with a non-blank reason.
type Judgment struct {
	Winner Winner `json:"winner"`
	Reason string `json:"reason"`
	// Grades is empty, or has an element for each of the request's criteria: see [SplitCriteria].
	Grades []Grades `json:"grades,omitempty"`
	// Metadata is as in [Answer].
	Metadata json.RawMessage `json:"metadata,omitempty"`
}

// Usage is what a call was billed for.
type Usage struct {
	// InputTokens includes CachedTokens and CacheWriteTokens.
	InputTokens int `json:"input_tokens"`
	// CachedTokens were read from the provider's prompt cache.
	CachedTokens int `json:"cached_tokens"`
	// OutputTokens includes reasoning.
	OutputTokens int `json:"output_tokens"`
	// CacheWriteTokens were written to the provider's prompt cache, which costs more than plain input.
	CacheWriteTokens int `json:"cache_write_tokens,omitempty"`
	// CostUSD is the cost that the provider or the program stated, or 0 if it stated none.
	CostUSD float64 `json:"cost_usd,omitempty"`
}
