package chat

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/config/environ"
)

// Redactor takes keys out of text that a server or a program sent.
type Redactor struct{ keys []string }

// Clean returns text with every key replaced.
func (r Redactor) Clean(text string) string { return environ.Redact(text, r.keys) }

// RedactorFor returns the Redactor for the key and the environment of a model.
func RedactorFor(cfg adapters.Config) Redactor {
	keys := slices.Concat(environ.Env(cfg.Env).Keys(), cfg.OtherKeys, []string{cfg.APIKey})
	return Redactor{slices.DeleteFunc(keys, func(key string) bool { return key == "" })}
}

// Answer returns an answer with no key in its text.
func (r Redactor) Answer(text string, metadata json.RawMessage) adapters.Answer {
	answer := adapters.Answer{Text: r.Clean(text), Metadata: metadata}
	if answer.Text != text {
		answer.Unredacted = text
	}
	return answer
}

// Step returns a step with no key in its text, its calls or its raw form.
func (r Redactor) Step(step adapters.Step) adapters.Step {
	if len(r.keys) == 0 {
		return step
	}
	answer := r.Answer(step.Text, nil)
	step.Text, step.Unredacted = answer.Text, answer.Unredacted
	for i, c := range step.Calls {
		step.Calls[i] = adapters.ToolCall{ID: r.Clean(c.ID), Name: r.Clean(c.Name),
			Arguments: r.cleanStrings(r.Clean(c.Arguments), 1)}
	}
	// Arguments are JSON within a string of the raw form, and so are escaped twice.
	step.Raw = json.RawMessage(r.cleanStrings(string(step.Raw), 2))
	return step
}

// cleanStrings takes keys out of the JSON strings in text, however they are escaped, down to strings
// nested depth deep. A string without a key keeps its bytes, since a signature may cover them.
func (r Redactor) cleanStrings(text string, depth int) string {
	if depth == 0 {
		return text
	}
	var out strings.Builder
	for {
		before, literal, after := cutString(text)
		out.WriteString(before)
		if literal == "" {
			return out.String()
		}
		var value string
		if json.Unmarshal([]byte(literal), &value) == nil {
			if clean := r.cleanStrings(r.Clean(value), depth-1); clean != value {
				literal = string(JSON(clean))
			}
		}
		out.WriteString(literal)
		text = after
	}
}

// cutString cuts text around its first JSON string, which keeps its quotes.
func cutString(text string) (before, literal, after string) {
	start := strings.IndexByte(text, '"')
	for i := start + 1; start >= 0 && i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return text[:start], text[start : i+1], text[i+1:]
		}
	}
	return text, "", ""
}
