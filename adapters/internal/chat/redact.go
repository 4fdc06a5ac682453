package chat

import (
	"cmp"
	"slices"
	"strings"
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
