// Package suite reads the cases that instructions are tried on, in every format
// that users have them in, and runs their checks on an answer.
package suite

import "encoding/json"

// Case is one recorded decision point, in the native form that every reader yields.
// Its JSON is a valid native case. A struct that embeds Case inherits its JSON methods.
type Case struct {
	ID      string
	Input   string
	Context string
	// Criteria is for the judge. A case without any is decided by its checks.
	Criteria string
	Checks   Checks
	// Source says where the case came from, such as the model that wrote it. It never reaches a model.
	Source string

	// Turns are later user messages, each sent when the agent stops.
	Turns []string
	// Commands are the programs that an agent run has, as scripts.
	Commands []Command
	// Files are the attachments. Context has them too; an agent run also has them in its workspace.
	Files []File
	// Tools makes the case an agent run where nothing else in it does.
	Tools bool

	// A suite's digest covers `"context": ""` and `"checks": {}`, so they are kept as written.
	emptyContext, emptyChecks bool
	// attached is the end of Context that shows Files.
	attached string
}

type caseJSON struct {
	ID       string    `json:"id"`
	Input    string    `json:"input"`
	Context  *string   `json:"context,omitempty"`
	Files    []File    `json:"files,omitempty"`
	Criteria string    `json:"criteria,omitempty"`
	Checks   *Checks   `json:"checks,omitempty"`
	Source   string    `json:"source,omitempty"`
	Turns    []string  `json:"turns,omitempty"`
	Commands []Command `json:"commands,omitempty"`
	Tools    bool      `json:"tools,omitempty"`
}

// MarshalJSON writes the case in the native format. An agent run has its attachments
// under "files", and any other case has them in its context.
func (c Case) MarshalJSON() ([]byte, error) {
	out := caseJSON{ID: c.ID, Input: c.Input, Criteria: c.Criteria, Source: c.Source,
		Turns: c.Turns, Commands: c.Commands, Tools: c.Tools}
	if c.NeedsTools() {
		out.Files, c.Context = c.Files, c.ownContext()
	}
	if c.Context != "" || c.emptyContext {
		out.Context = &c.Context
	}
	if !c.Checks.isZero() || c.emptyChecks {
		out.Checks = &c.Checks
	}
	return encodeJSON(out)
}

// UnmarshalJSON reads what MarshalJSON wrote. It does not validate; [Load] does.
func (c *Case) UnmarshalJSON(data []byte) error {
	var in caseJSON
	if err := json.Unmarshal(data, &in); err != nil {
		return err
	}
	*c = Case{ID: in.ID, Input: in.Input, Criteria: in.Criteria, Source: in.Source,
		Turns: in.Turns, Commands: in.Commands, Files: in.Files, Tools: in.Tools}
	if in.Context != nil {
		c.Context, c.emptyContext = *in.Context, *in.Context == ""
	}
	if in.Checks != nil {
		c.Checks, c.emptyChecks = *in.Checks, in.Checks.isZero()
	}
	c.showFiles()
	return nil
}

// isDecidable reports whether anything could tell two answers apart.
func (c Case) isDecidable() bool {
	return !isBlank(c.Criteria) || len(c.Checks.list()) > 0 || c.Checks.actionBytes() > 0
}

// size is about how many bytes the case takes.
func (c Case) size() int {
	size := len(c.Input) + len(c.Context) + len(c.Criteria) + c.Checks.actionBytes()
	for _, check := range c.Checks.list() {
		size += len(check.Kind) + len(check.Value)
	}
	for _, turn := range c.Turns {
		size += len(turn)
	}
	for _, command := range c.Commands {
		size += len(command.Match)
		for _, reply := range command.Replies {
			size += 16 + len(reply.Output)
		}
	}
	return size
}
