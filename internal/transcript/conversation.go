package transcript

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/ruletrial/ruletrial/internal/secret"
)

const (
	// earlierTurns is how many turns come before the corrected one in an excerpt.
	earlierTurns = 2
	// recentTurns is how many are remembered, so that a person can go back some and still be followed.
	recentTurns = 8
	// Of a long turn the first actions stay, and the last.
	firstActions, mostActions = 6, 20
	// held is the most bytes of a text that are remembered. Far fewer are left once it is clean.
	held = 12 << 10
	// mostLabelled bounds the secrets that are remembered from outside the excerpts.
	mostLabelled = 1000
)

// conversation follows one transcript, whatever its format, and remembers only its last turns.
type conversation struct {
	cli  CLI
	file string
	// line and time are those of the record that is being read, and dir is where the agent then works.
	line int
	time time.Time
	dir  string
	// home is where the conversation started.
	home     string
	subagent bool
	// labelled has the values that were called secrets anywhere in it, since an excerpt may hold one bare.
	labelled map[string]bool

	turns []*turn
	// manner is how the person's next words come.
	manner Manner
	// followUp gets each reply of the person to the agent. The excerpt is not yet clean.
	followUp func(Excerpt)
}

type turn struct {
	Turn
	// mark is how the transcript names the place before the turn, and calls how it names the actions.
	mark  string
	calls []string
}

func (c *conversation) workIn(dir string) {
	if dir == "" {
		return
	}
	if c.dir = dir; c.home == "" {
		c.home = dir
	}
}

// escapeCode is a terminal's control sequence, its command such as a title or a link, or its choice of characters.
var escapeCode = regexp.MustCompile(`\x1b(?:\[[0-9;?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()][0-9A-Z])`)

// hold returns as much of a text as is remembered, without the colours that could split a secret.
func (c *conversation) hold(text string) string {
	if strings.Contains(text, "\x1b") {
		text = escapeCode.ReplaceAllString(text, "")
	}
	for _, value := range secret.Labelled(text) {
		if len(c.labelled) < mostLabelled {
			c.labelled[strings.Clone(value)] = true
		}
	}
	// A part of a text would keep all of it in memory.
	return strings.Clone(clip(text, held))
}

// current returns the turn under way. What an agent does before anyone has spoken belongs to none.
func (c *conversation) current() *turn {
	if len(c.turns) == 0 {
		return &turn{}
	}
	return c.turns[len(c.turns)-1]
}

// ask takes a person's words, which as a rule start a turn.
func (c *conversation) ask(words, mark string) {
	if words = c.hold(strings.TrimSpace(words)); words == "" {
		return
	}
	// After "go ahead" the agent still works on the same request, which is the one that a case needs.
	if c.offer(words); assents(words) && len(c.turns) > 0 {
		return
	}
	c.turns = append(c.turns, &turn{Turn: Turn{Request: words}, mark: mark})
	if len(c.turns) > recentTurns {
		c.turns = slices.Delete(c.turns, 0, 1)
	}
}

// offer hands on the turn under way with what the person said to it, if the agent has done anything.
func (c *conversation) offer(words string) {
	t, manner := c.current(), c.manner
	c.manner = Replied
	if t.Answer == "" && len(t.Actions) == 0 {
		return
	}
	e := Excerpt{CLI: c.cli, File: c.file, Line: c.line, Time: c.time, Turn: t.Turn, Correction: words, Manner: manner}
	e.Turn.Actions = slices.Clone(t.Actions)
	before := c.turns[:len(c.turns)-1]
	for _, t := range before[max(len(before)-earlierTurns, 0):] {
		e.Earlier = append(e.Earlier, Turn{Request: t.Request, Answer: t.Answer})
	}
	c.followUp(e)
}

// steer takes words that a person typed while the agent worked.
func (c *conversation) steer(words string) {
	if strings.TrimSpace(words) != "" {
		c.interrupt()
		c.ask(words, "")
	}
}

func (c *conversation) interrupt() {
	if c.manner != Refused {
		c.manner = Interrupted
	}
}

// refuse marks an action as refused. The person's reason may be empty, and then comes with their next turn.
func (c *conversation) refuse(call, reason string) {
	for a := range c.actions(call) {
		a.Refused, a.Output, a.ExitCode = true, "", 0
	}
	c.manner = Refused
	c.ask(reason, "")
}

func (c *conversation) say(text string) {
	if text = strings.TrimSpace(text); text != "" {
		c.current().Answer = c.hold(text)
	}
}

// act adds the actions of a call, in place of those that it had.
func (c *conversation) act(call string, actions ...Action) {
	t := c.current()
	for i := len(t.calls) - 1; i >= 0 && call != ""; i-- {
		if t.calls[i] == call {
			t.drop(i)
		}
	}
	for _, a := range actions {
		if a.Kind == Shell {
			a.Dir = resolve(c.dir, a.Dir)
		} else if a.Path != "" {
			a.Path = resolve(c.dir, a.Path)
		}
		for _, text := range a.texts() {
			*text = c.hold(*text)
		}
		if len(t.Actions) == mostActions {
			t.drop(firstActions)
			t.Omitted++
		}
		t.Actions, t.calls = append(t.Actions, a), append(t.calls, call)
	}
}

func (t *turn) drop(i int) {
	t.Actions, t.calls = slices.Delete(t.Actions, i, i+1), slices.Delete(t.calls, i, i+1)
}

// finish gives a call its result. What a tool says of a write that went well tells nothing.
func (c *conversation) finish(call, output string, exitCode int) {
	output = c.hold(output)
	for a := range c.actions(call) {
		if a.ExitCode = exitCode; exitCode != 0 || a.Kind != WriteFile && a.Kind != EditFile {
			a.Output = output
		}
	}
}

// actions returns those of a call in the turn under way. A patch has one for each file.
func (c *conversation) actions(call string) iter.Seq[*Action] {
	return func(yield func(*Action) bool) {
		t := c.current()
		for i := range t.calls {
			if t.calls[i] == call && !yield(&t.Actions[i]) {
				return
			}
		}
	}
}

// action returns the first action of a call in the turn under way, or nil.
func (c *conversation) action(call string) *Action {
	for a := range c.actions(call) {
		return a
	}
	return nil
}

// rewind forgets the turn that has a mark and those after it, and reports whether one has it.
func (c *conversation) rewind(mark string) bool {
	i := slices.IndexFunc(c.turns, func(t *turn) bool { return t.mark == mark })
	if i < 0 || mark == "" {
		return false
	}
	c.forget(len(c.turns) - i)
	return true
}

// forget takes back the last turns.
func (c *conversation) forget(turns int) {
	c.turns, c.manner = c.turns[:len(c.turns)-min(max(turns, 0), len(c.turns))], Replied
}
