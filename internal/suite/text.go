package suite

import (
	"bytes"
	"encoding/json"
	"strings"
)

func isBlank(s string) bool { return strings.TrimSpace(s) == "" }

func pick[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

// bullets writes several criteria as a list, and one as it is.
func bullets(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return "- " + strings.Join(items, "\n- ")
}

// paragraphs joins the parts that are not empty.
func paragraphs(parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, "\n\n")
}

// encodeJSON leaves < and > readable, which json.Marshal does not.
func encodeJSON(v any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return bytes.TrimSpace(out.Bytes()), err
}

// jsonText encodes a value that came from a document, which cannot fail.
func jsonText(v any) string {
	text, _ := encodeJSON(v)
	return string(text)
}

func oneLine(s string) string { return strings.Join(strings.Fields(s), " ") }

func snakeCase(s string) string { return strings.ToLower(wordBreak.ReplaceAllString(s, "${1}_${2}")) }
