package chat

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/config/environ"
)

// shortestKey spares placeholders such as "x" and "ollama", which local servers
// are given for a key and which answers hold by chance.
const shortestKey = 8

// Redactor takes keys out of text that a server or a program sent.
type Redactor struct{ keys []string }

// NewRedactor returns the Redactor for some keys.
func NewRedactor(keys []string) Redactor {
	keys = slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return len(key) < shortestKey })
	// Longest first, or a key that starts with another would leave its end behind.
	slices.SortFunc(keys, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return Redactor{keys}
}

// Clean returns text with every key replaced.
func (r Redactor) Clean(text string) string {
	for _, key := range r.keys {
		text = strings.ReplaceAll(text, key, "[redacted]")
	}
	return text
}

// RedactorFor returns the Redactor for the key and the environment of a model.
func RedactorFor(cfg adapters.Config) Redactor {
	return NewRedactor(slices.Concat(environ.Env(cfg.Env).Keys(), cfg.OtherKeys, []string{cfg.APIKey}))
}

// Answer returns an answer with no key in its text.
func (r Redactor) Answer(text string, metadata json.RawMessage) adapters.Answer {
	answer := adapters.Answer{Text: r.Clean(text), Metadata: metadata}
	if answer.Text != text {
		answer.Unredacted = text
	}
	return answer
}
