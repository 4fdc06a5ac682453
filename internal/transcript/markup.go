package transcript

import (
	"regexp"
	"strings"
)

// between returns the text after start and before end, or up to its own end.
func between(text, start, end string) (string, bool) {
	_, after, ok := strings.Cut(text, start)
	inside, _, _ := strings.Cut(after, end)
	return inside, ok
}

// without returns text less the elements with some tags.
func without(text string, tags ...string) string {
	for _, tag := range tags {
		for {
			before, rest, ok := strings.Cut(text, "<"+tag+">")
			if !ok {
				break
			}
			_, after, closed := strings.Cut(rest, "</"+tag+">")
			if !closed {
				break
			}
			text = before + after
		}
	}
	return text
}

func hasPrefix(text string, prefixes ...string) bool {
	text = strings.TrimSpace(text)
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}

// wrapped starts a text that a CLI has put in the user's mouth. No tag of HTML has a dash or an underscore.
var wrapped = regexp.MustCompile(`^\s*<[a-z]+(?:[-_][a-z]+)+[ >]`)

// injected reports whether a text is wholly the markup in which CLIs tell the model of their own doings.
func injected(text string) bool {
	return wrapped.MatchString(text) && strings.HasSuffix(strings.TrimSpace(text), ">")
}
