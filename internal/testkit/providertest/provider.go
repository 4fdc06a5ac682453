// Package providertest plays a model provider for the backends' own tests. One
// scripted turn goes in, and comes out in whichever API the request is for: Chat
// Completions, Responses, Messages or Gemini's, streamed if that was asked for.
package providertest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ruletrial/ruletrial/adapters"
)

// Key is the only key that the provider accepts.
const Key = "made-up-key-4f7a"

// The tokens that every reply reports. The input includes the cached, and the output the reasoning.
const (
	inputTokens, cachedTokens     = 100, 40
	outputTokens, reasoningTokens = 20, 5
	// cacheWrite is part of the input too, in the APIs that count it.
	cacheWrite = 10
)

// Usage is what a backend should make of those figures.
func Usage() adapters.Usage {
	return adapters.Usage{InputTokens: inputTokens, CachedTokens: cachedTokens, OutputTokens: outputTokens}
}

// Stop is how a turn ends.
type Stop int

// The ends of a turn.
const (
	Finished Stop = iota
	Truncated
	Refused
	ToolCall
	// Hang sends nothing until the client goes away.
	Hang
)

// Turn is what the model does. Its text always follows some thinking.
type Turn struct {
	Text string
	Stop Stop
	// Call, if it has a name, is the call that a turn which stops for one makes.
	Call adapters.ToolCall
	// Status, if set, makes it an HTTP error that echoes the key.
	Status int
}

const thinking = "private thoughts"

// Request is what the provider received.
type Request struct {
	Path   string
	Header http.Header
	Body   []byte
	// Strings are the body's JSON strings, decoded, names included.
	Strings []string
}

// Holds reports whether some string of the request contains text.
func (r Request) Holds(text string) bool {
	return slices.ContainsFunc(r.Strings, func(s string) bool { return strings.Contains(s, text) })
}

// Provider is a running server.
type Provider struct {
	// URL has no path.
	URL string

	script   func(Request) Turn
	mu       sync.Mutex
	requests []Request
}

// Start serves until the test ends.
func Start(t testing.TB, script func(Request) Turn) *Provider {
	p := &Provider{script: script}
	server := httptest.NewServer(http.HandlerFunc(p.serve))
	t.Cleanup(server.Close)
	p.URL = server.URL
	return p
}

// Requests returns the calls to a model so far.
func (p *Provider) Requests() []Request {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.requests)
}

func (p *Provider) serve(w http.ResponseWriter, r *http.Request) {
	reply := apiAt(r.URL.Path)
	body, _ := io.ReadAll(r.Body)
	var options struct{ Stream bool }
	if r.Method != http.MethodPost || reply == nil || json.Unmarshal(body, &options) != nil {
		http.NotFound(w, r)
		return
	}
	req := Request{Path: r.URL.Path, Header: r.Header, Body: body, Strings: stringsOf(body)}
	p.mu.Lock()
	p.requests = append(p.requests, req)
	p.mu.Unlock()
	turn := Turn{Status: http.StatusUnauthorized}
	if r.Header.Get("Authorization") == "Bearer "+Key || r.Header.Get("X-Api-Key") == Key ||
		r.Header.Get("X-Goog-Api-Key") == Key {
		turn = p.script(req)
	}
	w.Header().Set("Content-Type", "application/json")
	switch {
	case turn.Status != 0:
		w.WriteHeader(turn.Status)
		_, _ = fmt.Fprintf(w, `{"type":"error","error":{"code":%d,"message":"%s for %s"}}`,
			turn.Status, http.StatusText(turn.Status), Key)
	case turn.Stop == Hang:
		<-r.Context().Done()
	default:
		reply(w, turn, options.Stream)
	}
}

func stringsOf(body []byte) []string {
	var found []string
	for decoder := json.NewDecoder(bytes.NewReader(body)); ; {
		token, err := decoder.Token()
		if err != nil {
			return found
		}
		if s, ok := token.(string); ok {
			found = append(found, s)
		}
	}
}
