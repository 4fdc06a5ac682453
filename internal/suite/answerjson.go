package suite

import (
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
)

var fencedBlock = regexp.MustCompile("(?s)```([^\n`]*)\n(.*?)\n[ \t]*```")

// JSONIn returns the JSON that a reply holds, found as the json check finds it, or nil.
func JSONIn(reply string) json.RawMessage {
	value, ok := answerJSON(reply)
	if data, err := json.Marshal(value); ok && err == nil {
		return data
	}
	return nil
}

// answerJSON finds the JSON in an answer: all of it, else a fenced block, else its
// largest object or list.
func answerJSON(answer string) (any, bool) {
	if value, ok := decodeJSON(answer); ok {
		return value, true
	}
	blocks := fencedBlock.FindAllStringSubmatch(answer, -1)
	for _, label := range []string{"json", ""} {
		for _, block := range blocks {
			if !strings.EqualFold(strings.TrimSpace(block[1]), label) {
				continue
			}
			if value, ok := decodeJSON(block[2]); ok {
				return value, true
			}
		}
	}
	return decodeJSON(largestValue(answer))
}

func decodeJSON(text string) (value any, ok bool) {
	if !json.Valid([]byte(text)) {
		return nil, false
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	err := decoder.Decode(&value)
	return value, err == nil
}

func largestValue(text string) string {
	largest := ""
	// Each false start is read until it fails, so a budget keeps "[[[[..." from taking quadratic time.
	for budget := 1<<20 + 8*len(text); budget > 0; {
		start := strings.IndexAny(text, "{[")
		if start < 0 {
			break
		}
		text = text[start:]
		var raw json.RawMessage
		err := json.NewDecoder(strings.NewReader(text)).Decode(&raw)
		if len(raw) > len(largest) {
			largest = text[:len(raw)]
		}
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			budget -= int(syntax.Offset)
		} else if err != nil {
			budget -= len(text)
		}
		text = text[max(len(raw), 1):]
	}
	return largest
}

// holds reports whether got has every field of want, at any depth. Lists match item by item.
func holds(got, want any, loose bool) bool {
	switch want := want.(type) {
	case map[string]any:
		object, ok := got.(map[string]any)
		for key, w := range want {
			if g, present := object[key]; !present || !holds(g, w, loose) {
				return false
			}
		}
		return ok
	case []any:
		list, ok := got.([]any)
		return ok && slices.EqualFunc(list, want, func(g, w any) bool { return holds(g, w, loose) })
	case json.Number:
		number, ok := got.(json.Number)
		return ok && sameNumber(number, want)
	case string:
		text, ok := got.(string)
		return ok && (text == want || loose && oneLine(fold(text)) == oneLine(fold(want)))
	default:
		return got == want
	}
}

// sameNumber takes 1.0 for 1, and keeps apart whole numbers that a float cannot.
func sameNumber(a, b json.Number) bool {
	if a == b || !strings.ContainsAny(string(a+b), ".eE") {
		return a == b
	}
	x, errA := a.Float64()
	y, errB := b.Float64()
	return errA == nil && errB == nil && x == y
}
