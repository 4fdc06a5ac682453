// Package mockllm is a strict stand-in for a Chat Completions server, for tests and
// benchmarks. Callbacks play the model, and a request that OpenAI would refuse gets a 400.
package mockllm

import (
	"encoding/json"
	"errors"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"

	"github.com/ruletrial/ruletrial/adapters"
)

// Server is an http.Handler. Its base URL is the server's address, with or without /v1.
// Set the fields before the first request. The callbacks run concurrently.
type Server struct {
	// Generate returns the answer. The user message holds a fixed note and the context, and ends with the input.
	Generate func(system, user string) string
	// Judge gets the fields of ruletrial's judge prompt.
	Judge func(adapters.JudgeRequest) adapters.Judgment
	// Key, if set, is the only bearer token that is accepted.
	Key string
	// Intercept, if set, sees each valid request first. If it returns true it has
	// replied itself, perhaps with Reject or Reply.
	Intercept func(w http.ResponseWriter, r *http.Request, call Call) bool

	calls atomic.Int64
}

// Call is one valid request.
type Call struct {
	// N counts requests from 1.
	N                   int
	Model, System, User string
	// Judging says whether it is a judge's prompt.
	Judging bool
}

// Calls returns the number of requests so far, refused and intercepted ones included.
func (s *Server) Calls() int { return int(s.calls.Load()) }

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	n := s.calls.Add(1)
	if r.Method != http.MethodPost || strings.TrimPrefix(r.URL.Path, "/v1") != "/chat/completions" {
		Reject(w, http.StatusNotFound, "unknown_url")
		return
	}
	if s.Key != "" && r.Header.Get("Authorization") != "Bearer "+s.Key {
		Reject(w, http.StatusUnauthorized, "invalid_api_key")
		return
	}
	call, err := readCall(r)
	if err != nil {
		Reject(w, http.StatusBadRequest, err.Error())
		return
	}
	judged, judging := ReadJudgePrompt(call.User)
	call.N, call.Judging = int(n), judging
	switch {
	case s.Intercept != nil && s.Intercept(w, r, call):
	case judging && s.Judge != nil:
		text, _ := json.Marshal(s.Judge(judged))
		Reply(w, call, string(text), "stop")
	case !judging && s.Generate != nil:
		Reply(w, call, s.Generate(call.System, call.User), "stop")
	default:
		Reject(w, http.StatusBadRequest, "unexpected_call")
	}
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

type request struct {
	Model               string    `json:"model"`
	Messages            []message `json:"messages"`
	Stream              bool      `json:"stream"`
	Temperature         float64   `json:"temperature"`
	ReasoningEffort     string    `json:"reasoning_effort"`
	MaxTokens           int       `json:"max_tokens"`
	MaxCompletionTokens int       `json:"max_completion_tokens"`
	ResponseFormat      struct {
		Type   string          `json:"type"`
		Schema json.RawMessage `json:"json_schema"`
	} `json:"response_format"`
}

func readCall(r *http.Request) (Call, error) {
	var req request
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&req); err != nil {
		return Call{}, err
	}
	call := Call{Model: req.Model}
	if len(req.Messages) == 2 && req.Messages[0].Role == "system" {
		call.System, req.Messages = req.Messages[0].Content, req.Messages[1:]
	}
	if req.Model == "" || req.Stream || len(req.Messages) != 1 || req.Messages[0].Role != "user" {
		return Call{}, errors.New("expected a model, at most one system message, one user message and no streaming")
	}
	call.User = req.Messages[0].Content
	switch format := req.ResponseFormat; {
	case (format.Type == "json_schema") != (format.Schema != nil):
		return Call{}, errors.New("response_format: json_schema and its type go together")
	case format.Type == "json_object" && !strings.Contains(strings.ToLower(call.System+call.User), "json"):
		return Call{}, errors.New("response_format: json_object needs the word JSON in a message")
	}
	return call, nil
}

var markLine = regexp.MustCompile(`^The mark is ([0-9a-f]+)\.\n`)

// ReadJudgePrompt recovers the request from the user message of ruletrial's judge prompt.
func ReadJudgePrompt(user string) (req adapters.JudgeRequest, ok bool) {
	match := markLine.FindStringSubmatch(user)
	if match == nil {
		return req, false
	}
	fields := []*string{&req.Input, &req.Context, &req.Criteria, &req.A, &req.B}
	for i, name := range []string{"input", "context", "criteria", "answer_a", "answer_b"} {
		tag := name + " " + match[1] + ">"
		_, user, _ = strings.Cut(user, "<"+tag+"\n")
		if *fields[i], user, ok = strings.Cut(user, "\n</"+tag); !ok {
			break
		}
	}
	return req, ok
}
