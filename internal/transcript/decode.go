package transcript

import (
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
