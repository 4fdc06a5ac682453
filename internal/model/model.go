// Package model makes a run's calls: a choice of model and requests go in, and responses come
// out. One Client serves the whole run, so all calls share its pool, its budget and its cache.
package model

import (
	"time"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/config/environ"
	"github.com/ruletrial/ruletrial/internal/model/script"
)

// Model is an opened backend and what a run needs to know about it.
type Model struct {
	adapters.Backend
	// Name is safe to show and store: "openai/MODEL", or "adapter" for a command.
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
	// Price is nil if the user has given none.
	Price *config.Price
	// timeout is the model's own limit on a call, within the run's, or 0.
	timeout time.Duration
	// keys are those of the whole run.
	keys []string
}

// Redact takes the run's keys out of a text from elsewhere, before the model or a report gets it.
func (m Model) Redact(text string) string { return environ.Redact(text, m.keys) }

func (m Model) isScript() bool { return m.Name == script.Name }

// Pair is the two roles of a run.
type Pair struct {
	Generator, Judge Model
	// Old, if set, answers as the old side in the generator's place.
	Old *Model
}

// HasScript reports whether the demo's script plays any role.
func (m Pair) HasScript() bool {
	return m.Generator.isScript() || m.Judge.isScript() || m.OldSide().isScript()
}

// String says where calls go, for a log. An inherited base URL would otherwise decide that unseen.
func (m Pair) String() string {
	at := func(model Model) string {
		if model.Endpoint == "" {
			return model.Name
		}
		return model.Name + " at " + model.Endpoint
	}
	text := at(m.Generator)
	if m.Old != nil {
		text += ", against " + at(*m.Old)
	}
	if at(m.Judge) != text {
		text += ", judged by " + at(m.Judge)
	}
	return text
}
