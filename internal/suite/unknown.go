package suite

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/document"
	"github.com/ruletrial/ruletrial/internal/words"
)

var (
	promptKey = regexp.MustCompile(`(?:^|_)(?:prompt|query|question|utterance)$|^user(?:_message|_input|_request)?$`)
	// Data of every kind has these keys, so only a sentence under one is taken for a request.
	vagueKey   = regexp.MustCompile(`^(?:input|task|request|message|instruction|ask)$`)
	promptsKey = regexp.MustCompile(`(?:^|_)(?:prompts|queries|questions|utterances|requests|triggers?)(?:_|$)`)
	// Keys under which a prompt is a tool's setting, or the record of a run.
	notCasesKey = regexp.MustCompile(`(?:^|_)(?:results?|runs|outputs|system|judges?|graders?|providers|` +
		`evaluators|defaults?|config|properties|template)(?:_|$)`)
	labelKeys = []string{"name", "title", "description", "category", "type", "tags"}
)

// countPrompts returns how many requests a value of any shape holds. The key is the one that it stands under.
func countPrompts(key string, n *document.Node) int {
	return promptsUnder(snakeCase(key), n, false, mayBeResult)
}

func hasOutput(n *document.Node) bool { return n.Has("output", "response", "completion") }

// mayBeResult is for the places where runs leave their records too, so an answer is enough to tell one.
func mayBeResult(n *document.Node) bool { return isResult(n) || hasOutput(n) }

func promptsUnder(key string, n *document.Node, listed bool, result func(*document.Node) bool) (count int) {
	if notCasesKey.MatchString(key) || result(n) {
		return 0
	}
	listed = listed || promptsKey.MatchString(key)
	if n.Kind() == document.List {
		for _, item := range n.Items() {
			if listed && isSentence(item) {
				count++
			}
			count += promptsUnder("", item, listed, result)
		}
		return count
	}
	asks := false
	for _, f := range n.Fields() {
		key := snakeCase(f.Key)
		asks = asks || vagueKey.MatchString(key) && isSentence(f.Value) ||
			promptKey.MatchString(key) && !notCasesKey.MatchString(key) && f.Value.IsScalar() && isWorded(f.Value) &&
				(key != "user" || isSentence(f.Value)) ||
			key == "role" && f.Value.Text() == "user"
		if !f.Value.IsScalar() {
			count += promptsUnder(key, f.Value, listed && !hasInput(n), result)
		}
	}
	return pick(asks, max(count, 1), count)
}

func isSentence(n *document.Node) bool { return strings.Contains(strings.TrimSpace(n.Text()), " ") }

// reportOtherPrompts counts the requests in the fields of a suite that its reader has no use for.
func (l *loader) reportOtherPrompts(rest *document.Node) {
	for _, f := range rest.Fields() {
		if count := countPrompts(f.Key, f.Value); count > 0 {
			l.leaveOutAll(place{l.name, f.Line}, f.Key, count, "that is no list of cases that is read")
		}
	}
}

// readOther names what a file lacks. One that seems to hold cases all the same gets a
// finding, since a file that is not a suite is passed over everywhere but in .ruletrial.
func (l *loader) readOther(root *document.Node, entries []*document.Node) error {
	cause, count := "no entry has an input, a prompt or a query", 0
	if !root.Has("providers") {
		count = countPrompts("", root)
	}
	if slices.ContainsFunc(entries, hasInput) {
		cause = "no entry has criteria, assertions, expected_output or should_trigger"
	} else if i := slices.IndexFunc(entries, func(n *document.Node) bool {
		return n != root && hasExpectation(n) && !isResult(n) && len(possibleInputs(n)) > 0
	}); i >= 0 {
		cause = fmt.Sprintf("%s, only %.200s", cause, words.Enumerate(possibleInputs(entries[i])))
		count = max(count, len(entries))
	} else if count > 0 {
		cause = "the file holds prompts in a shape that is not read"
	}
	if l.namedAsTriggerSet() {
		count = max(count, countPrompts("triggers", root), 1)
	}
	if count == 0 || strings.Contains("/"+l.name, "/.ruletrial/") {
		err := l.notSuite(cause)
		err.Counts = pick(count > 0, diag.Counts{CountLeftOut: count}, nil)
		return err
	}
	l.suite.Format = Unknown
	l.leaveOutAll(place{l.name, 1}, "", count, cause)
	return nil
}

// possibleInputs are the fields of an entry that may hold its input under a name that is not known here.
func possibleInputs(n *document.Node) []string {
	var keys []string
	for _, f := range n.Fields() {
		if isWorded(f.Value) && !slices.Contains(labelKeys, f.Key) && !isExpectation(f) &&
			!slices.Contains(caseFields, f.Key) {
			keys = append(keys, strconv.Quote(f.Key))
		}
	}
	return keys
}
