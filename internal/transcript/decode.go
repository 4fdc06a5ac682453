package transcript

import (
	"regexp"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/ruletrial/ruletrial/internal/transcript/records"
)

// decode reads JSON as far as it fits: a field of another type than was expected stays empty, as formats
// change between releases. It reports whether the text is JSON.
func decode(data []byte, into any) bool {
	return json.Unmarshal(data, into, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true),
		jsonv1.ReportErrorsWithLegacySemantics(true)) == nil || jsonv1.Valid(data)
}

// nested returns the JSON that a string holds, which the gap in a long one would break.
func nested(text string) []byte {
	return []byte(strings.ReplaceAll(text, records.Gap, strings.ReplaceAll(records.Gap, "\n", `\n`)))
}

// prose is text that is written as a string, or as blocks of which some have text.
type prose []string

func (p *prose) UnmarshalJSON(data []byte) error {
	var block struct {
		Text string `json:"text"`
	}
	switch jsontext.Value(data).Kind() {
	case '[':
		var parts []prose
		decode(data, &parts)
		for _, part := range parts {
			*p = append(*p, part...)
		}
	case '{':
		decode(data, &block)
	case '"':
		decode(data, &block.Text)
	}
	if block.Text != "" {
		*p = append(*p, block.Text)
	}
	return nil
}

func (p prose) String() string { return strings.Join(p, "\n") }

func parseTime(text string) time.Time {
	t, _ := time.Parse(time.RFC3339, text)
	return t
}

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
