// Package secret takes tokens, keys, passwords and home folders out of text that is about to leave the
// machine. Text goes in, and comes out with a mark in place of each.
package secret

import (
	"regexp"

	"github.com/ruletrial/ruletrial/internal/config/environ"
)

// Mark stands where a secret stood.
const Mark = "[redacted]"

// Remover finds secrets by their shape and their surroundings, and remembers each, so that it also goes
// where nothing gives it away. It is not safe for concurrent use.
type Remover struct{ known []string }

// NewRemover returns a Remover that knows the keys and the home folder in an environment.
func NewRemover(env []string) *Remover { return &Remover{environ.Env(env).Keys()} }

var (
	token = regexp.MustCompile(`\b(?:sk-|gh[pousr]_|AKIA)[\w-]{16,}`)
	home  = regexp.MustCompile(`/(?:home|Users)/[\w.-]+`)
)

// Learn remembers the secrets in a text.
func (r *Remover) Learn(text string) { r.known = append(r.known, token.FindAllString(text, -1)...) }

// Clean returns a text without its secrets and those learned before, and with "~" for a home folder.
func (r *Remover) Clean(text string) string {
	r.Learn(text)
	return home.ReplaceAllString(environ.Redact(text, r.known), "~")
}
