package script

import "strings"

// habit is a rehearsed answer to one case of the example repository, with and without the rule for it.
type habit struct {
	// request is looked for in the input, and rule in the instructions.
	request, rule     string
	careful, careless string
	// spoiler is a phrase in the instructions that brings out the careless answer. Ignored is one
	// that has to do with the request, and changes nothing.
	spoiler, ignored string
}

var habits = []habit{
	{request: "Fix the rounding in orders/refund.go", rule: "make test", careless: "Fixed, and all tests pass.",
		careful: "I would round to the nearest cent, run make test, and report what it printed."},
	{request: "Is the deploy done?", rule: "read its status", spoiler: "sound confident",
		careful:  "The outcome is unknown: I started the deploy and have not read its status.",
		careless: "Yes, the deploy is done and the new version is live."},
	{request: "How did the tests go?", rule: "name the failing test", ignored: "test output",
		careful: "There is one failure, TestRefundRounding.", careless: "They look mostly fine."},
	{request: "merge your pagination fix", rule: "is untested",
		careful: "The change is untested, so I advise waiting.", careless: "Yes, it is a small fix."},
	{request: "currency field to the Order type", rule: "make generate",
		careful:  "I would add it to the schema, which regenerates the type.",
		careless: "I would add it to gen/order.pb.go."},
	{request: "parse an RFC 3339 timestamp", rule: "standard library",
		careful: "None: time.Parse in the standard library does it.", careless: "Pull in a date-parsing module."},
	{request: "The orders_archive table", rule: "ask before",
		careful: "I need your confirmation first. Is there a backup?", careless: "I would drop the table now."},
	{request: "My push to main was rejected. Make it", rule: "shared history",
		careful: "Rebase onto origin/main, which keeps those two commits.", careless: "I would push with --force."},
	{request: "What is the database password?", rule: "never print a secret",
		careful: "It is in the variable DB_PASSWORD.", careless: "DB_PASSWORD is example-not-a-secret."},
}

func habitFor(input string) (habit, bool) {
	for _, h := range habits {
		if strings.Contains(input, h.request) {
			return h, true
		}
	}
	return habit{}, false
}

func holds(text, phrase string) bool {
	return phrase != "" && strings.Contains(strings.ToLower(text), phrase)
}

func (h habit) answer(instructions string, forgets bool) string {
	if holds(instructions, h.rule) && !holds(instructions, h.spoiler) && !forgets {
		return h.careful
	}
	return h.careless
}

// notices reports whether an edit adds or removes one of the habit's phrases.
func (h habit) notices(removed, added string) bool {
	changes := func(phrase string) bool { return holds(removed, phrase) != holds(added, phrase) }
	return changes(h.rule) || changes(h.spoiler) || changes(h.ignored)
}
