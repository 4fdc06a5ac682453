package draft

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/document/loose"
	"github.com/ruletrial/ruletrial/internal/suite"
)

// object is a JSON object that a model wrote. Any value may have any shape: the suite's reader is the judge of that.
type object map[string]any

// reply is what the prompts ask for.
type reply struct {
	Cases    []object `json:"cases"`
	Triggers []object `json:"triggers,omitempty"`
}

var errNotJSON = errors.New("the model's reply is not the JSON that was asked for")

// parse finds the reply in a fence or among sentences, and mends slips. A bare list or a bare case will do.
func parse(text string) (reply, error) {
	repaired, _ := loose.Repair(text)
	candidates := [][]byte{suite.JSONIn(text), repaired}
	// A slip leaves the parts whole, so the whole is looked for in both before a part is taken.
	for _, whole := range []bool{true, false} {
		for _, data := range candidates {
			var value any
			if json.Unmarshal(data, &value) != nil {
				continue
			}
			cases := objects(value)
			if len(cases) == 1 {
				// A list of anything but cases does not say that there are none.
				if listed, ok := cases[0]["cases"]; ok && (objects(listed) != nil || len(items(listed)) == 0) {
					return reply{objects(listed), objects(cases[0]["triggers"])}, nil
				}
			}
			if !whole && slices.ContainsFunc(cases, func(o object) bool { return o["criteria"] != nil }) {
				return reply{Cases: cases}, nil
			}
		}
	}
	return reply{}, errNotJSON
}

// items takes a lone value for a list of one.
func items(value any) []any {
	if list, ok := value.([]any); ok || value == nil {
		return list
	}
	return []any{value}
}

// objects returns those of a list, with their keys in lower case.
func objects(value any) (all []object) {
	for _, item := range items(value) {
		if fields, ok := item.(map[string]any); ok {
			o := object{}
			for key, v := range fields {
				o[strings.ToLower(key)] = v
			}
			all = append(all, o)
		}
	}
	return all
}

// text returns a field that is a text, or "".
func (o object) text(key string) string {
	if text, ok := o[key].(string); ok && !unfilled(text) {
		return strings.TrimSpace(text)
	}
	return ""
}

// unfilled reports whether a value holds nothing, or only the dots of the prompt's examples.
func unfilled(value any) bool {
	switch v := value.(type) {
	case string:
		return strings.Trim(strings.TrimSpace(v), ".…") == ""
	case []any:
		return !slices.ContainsFunc(v, func(item any) bool { return !unfilled(item) })
	case map[string]any:
		for key, item := range v {
			if key != "exit" && !unfilled(item) {
				return false
			}
		}
		return true
	}
	return value == nil
}

// rewritten returns a value with a function applied to each text in it.
func rewritten(value any, change func(string) string) any {
	switch v := value.(type) {
	case string:
		return change(v)
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = rewritten(item, change)
		}
		return list
	case map[string]any:
		fields := map[string]any{}
		for key, item := range v {
			fields[change(key)] = rewritten(item, change)
		}
		return fields
	}
	return value
}

// known returns kind in lower case if it is one of kinds, else "".
func known(kind string, kinds ...string) string {
	if kind = strings.ToLower(kind); slices.Contains(kinds, kind) {
		return kind
	}
	return ""
}
