package transcript

import (
	"slices"
	"strings"
	"time"
)

const (
	// earlierTurns is how many turns come before the corrected one in an excerpt.
	earlierTurns = 2
	// recentTurns is how many are remembered, so that a person can go back some and still be followed.
	recentTurns = 8
	// Of a long turn the first actions stay, and the last.
	firstActions, mostActions = 6, 20
)

// conversation follows one transcript, whatever its format, and remembers only its last turns.
type conversation struct {
	cli  CLI
	file string
	// line and time are those of the record that is being read, and dir is where the agent then works.
	line int
	time time.Time
	dir  string
	// home is where the conversation started, and hash the digest by which Gemini CLI names that folder.
	home, hash string
	subagent   bool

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

// current returns the turn under way. What an agent does before anyone has spoken belongs to none.
func (c *conversation) current() *turn {
	if len(c.turns) == 0 {
		return &turn{}
	}
	return c.turns[len(c.turns)-1]
}

// ask starts a turn with a person's words.
func (c *conversation) ask(words, mark string) {
	if words = strings.TrimSpace(words); words == "" {
		return
	}
	c.offer(words)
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
	if a := c.action(call); a != nil {
		a.Refused, a.Output, a.ExitCode = true, "", 0
	}
	c.manner = Refused
	c.ask(reason, "")
}

func (c *conversation) say(text string) {
	if text = strings.TrimSpace(text); text != "" {
		c.current().Answer = text
	}
}

// act adds an action, or replaces the one that has the same call.
func (c *conversation) act(call string, a Action) {
	if a.Kind == Shell {
		a.Dir = resolve(c.dir, a.Dir)
	} else if a.Path != "" {
		a.Path = resolve(c.dir, a.Path)
	}
	if known := c.action(call); known != nil {
		*known = a
		return
	}
	t := c.current()
	if len(t.Actions) == mostActions {
		t.Actions = slices.Delete(t.Actions, firstActions, firstActions+1)
		t.calls = slices.Delete(t.calls, firstActions, firstActions+1)
		t.Omitted++
	}
	t.Actions, t.calls = append(t.Actions, a), append(t.calls, call)
}

// action returns the action of a call in the turn under way, or nil.
func (c *conversation) action(call string) *Action {
	t := c.current()
	if i := slices.Index(t.calls, call); i >= 0 && call != "" {
		return &t.Actions[i]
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
