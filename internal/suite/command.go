package suite

import (
	"regexp"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/document"
)

// maxExit is the highest exit code that a shell tells apart.
const maxExit = 255

var (
	replyFields   = []string{"output", "exit"}
	commandFields = append([]string{"match"}, replyFields...)
)

// Command is a scripted program. The first whose pattern matches a command line answers it.
type Command struct {
	Match string
	// Replies are served in turn, and the last repeats.
	Replies []Reply
}

// Reply is what a scripted program does once.
type Reply struct {
	Output string `json:"output"`
	Exit   int    `json:"exit,omitempty"`
}

// Matches reports whether the script answers a command line.
func (c Command) Matches(line string) bool {
	matched, err := matchCommand(c.Match, line, onlyReads)
	return err == nil && matched
}

// Some commands only have another's name among their words, as `which pytest` does. A check may be
// about what the agent reads, but a script is not meant to answer a search for its name.
var (
	onlyMentions = regexp.MustCompile(`^(echo|printf|which|type|command|eval|:|(ba|z|da)?sh( -\S+)* -\w*c) `)
	onlyReads    = regexp.MustCompile(onlyMentions.String() + `|^(grep|rg|cat|ls|find|head|tail|sed|wc) `)
)

// matchCommand matches a pattern anywhere in a command line, but in such a command only from its start.
func matchCommand(pattern, line string, mentions *regexp.Regexp) (bool, error) {
	if mentions.MatchString(line) {
		pattern = "^(?:" + pattern + ")"
	}
	return matchRegex(pattern, line)
}

// MarshalJSON writes the command in the native format.
func (c Command) MarshalJSON() ([]byte, error) {
	out := struct {
		Match  string `json:"match"`
		Output any    `json:"output"`
		Exit   int    `json:"exit,omitempty"`
	}{Match: c.Match, Output: ""}
	if len(c.Replies) == 1 {
		out.Output, out.Exit = c.Replies[0].Output, c.Replies[0].Exit
	} else if len(c.Replies) > 1 {
		var inTurn []any
		for _, reply := range c.Replies {
			inTurn = append(inTurn, pick[any](reply.Exit == 0, reply.Output, reply))
		}
		out.Output = inTurn
	}
	return encodeJSON(out)
}

// UnmarshalJSON reads a command in the native format. It does not compile the pattern.
func (c *Command) UnmarshalJSON(data []byte) error {
	return unmarshalWith(data, c, readCommand)
}

// unmarshalWith lets a report's JSON be read by the code that reads suites.
func unmarshalWith[T any](data []byte, into *T, read func(*document.Node) (T, *diag.Diagnostic)) error {
	n, err := document.ParseJSON("case", string(data))
	if err != nil {
		return err
	}
	var fault *diag.Diagnostic
	if *into, fault = read(n); fault != nil {
		return fault
	}
	return nil
}

func readCommands(list *document.Node) (commands []Command, fault *diag.Diagnostic) {
	for _, n := range list.Items() {
		c, fault := readCommand(n)
		if fault != nil {
			return nil, fault
		}
		if err := checkPattern(c.Match); err != nil {
			return nil, invalid(n.Get("match"), patternHint, "invalid match: %.200s", err)
		}
		commands = append(commands, c)
	}
	return commands, nil
}

func readCommand(n *document.Node) (c Command, fault *diag.Diagnostic) {
	if fault := n.CheckKeys("field", "A command", commandFields); fault != nil {
		return c, fault
	}
	if n.Get("match") == nil {
		return c, invalid(n, `write it as {"match": "^make test", "output": "ok"}`,
			`"commands" has an entry without "match"`)
	}
	if c.Match, fault = text("match", n.Get("match")); fault != nil {
		return c, fault
	}
	for _, key := range replyFields {
		if list := n.Get(key); list != nil && len(list.Items()) == 0 {
			return c, invalid(list, "give it a value, or remove it", "%q is an empty list", key)
		}
	}
	outputs, exits := n.Get("output").Items(), n.Get("exit").Items()
	for i := range max(len(outputs), len(exits), 1) {
		reply, fault := readReply(inTurn(outputs, i), inTurn(exits, i))
		if fault != nil {
			return c, fault
		}
		c.Replies = append(c.Replies, reply)
	}
	return c, nil
}

// inTurn returns an item of a list whose last repeats, or nil if it has none.
func inTurn(items []*document.Node, i int) *document.Node {
	if len(items) == 0 {
		return nil
	}
	return items[min(i, len(items)-1)]
}

func readReply(output, exit *document.Node) (reply Reply, fault *diag.Diagnostic) {
	if output.Kind() == document.Object {
		if fault := output.CheckKeys("field", "An output", replyFields); fault != nil {
			fault.Hint += "; put JSON that the command prints in quotes"
			return reply, fault
		}
		output, exit = output.Get("output"), pick(output.Get("exit") == nil, exit, output.Get("exit"))
	}
	if output != nil {
		if reply.Output, fault = text("output", output); fault != nil {
			return reply, fault
		}
	}
	var ok bool
	if reply.Exit, ok = count(exit); exit != nil && (!ok || reply.Exit > maxExit) {
		return reply, invalid(exit, "write 0 for success, or 1 for a failure",
			`"exit" is %.40q, not a number from 0 to %d`, plain(exit), maxExit)
	}
	return reply, nil
}
