// Package transcript finds the moments at which a person corrected a coding agent. A file or a folder
// of transcripts of Claude Code, Codex, OpenCode or Gemini CLI goes in. A few short excerpts come out,
// in one form for all four and free of secrets, with counts of what was read and left.
package transcript

import "time"

// CLI is the program that wrote a transcript, by the name that people know it by.
type CLI string

// The programs whose transcripts are read.
const (
	ClaudeCode CLI = "Claude Code"
	Codex      CLI = "Codex"
	OpenCode   CLI = "OpenCode"
	GeminiCLI  CLI = "Gemini CLI"
)

// Reading is what a path held.
type Reading struct {
	// Excerpts are the clearest corrections, and of equally clear ones the newest, in that order.
	Excerpts []Excerpt
	Counts   Counts
}

// Counts say what was read and what was not.
type Counts struct {
	// Conversations is the number that were read.
	Conversations int
	// Elsewhere counts a folder's conversations that took place outside the repository, or do not say where.
	Elsewhere int
	// Subagents counts the conversations between two agents, in which no person speaks.
	Subagents int
	// Skipped counts a folder's files that are no transcripts or cannot be read.
	Skipped int
	// BrokenLines counts the lines of conversations that are torn or no JSON.
	BrokenLines int
	// FollowUps counts what people said in reply to an agent, and Corrections those that may be corrections.
	FollowUps, Corrections int
	// Left counts the corrections that have no excerpt, since there were more than Options.Most.
	Left int
}

// Excerpt is a turn that a person may have corrected: a filter chose it by its words, and a reader may
// well find that it is no correction. Its texts are clipped and hold no secret. They are still untrusted.
type Excerpt struct {
	CLI CLI
	// File is the transcript, relative to the folder that was read, or its base name. It may spell out a
	// home folder, so show it only to the user. Line is the line of the correction in it.
	File string
	Line int
	// Time is when the person made the correction, or zero.
	Time time.Time
	// Earlier are the turns just before, oldest first, without their actions.
	Earlier []Turn
	// Turn is what was asked and done.
	Turn Turn
	// Correction is what the person then said, and Manner how they came to say it.
	Correction string
	Manner     Manner
}

// Manner is how a person got a word in.
type Manner string

// The manners.
const (
	// Replied is the next turn, after the agent had finished.
	Replied Manner = "replied"
	// Interrupted is after stopping the agent, or while it worked.
	Interrupted Manner = "interrupted"
	// Refused is with or after the refusal of an action.
	Refused Manner = "refused"
)

// Turn is a person's request and what the agent made of it.
type Turn struct {
	Request string
	// Actions are in order. Omitted counts those that are left out of a long turn.
	Actions []Action
	Omitted int
	// Answer is the last thing that the agent said, or "".
	Answer string
}

// Kind is what an action does, whatever a CLI calls the tool.
type Kind string

// The kinds of action, with the fields that they use.
const (
	// Shell has Command, Dir, Output and ExitCode.
	Shell Kind = "shell"
	// ReadFile has Path, and the file's text as Output.
	ReadFile Kind = "read"
	// WriteFile has Path, and the file's new text as Input.
	WriteFile Kind = "write"
	// EditFile has Path, and the lines that were taken out and put in as Input, after "-" and "+".
	EditFile Kind = "edit"
	// OtherTool has Tool, its arguments as Input, and Output.
	OtherTool Kind = "other"
)

// Action is one call of a tool, with its result.
type Action struct {
	Kind Kind
	// Tool is the CLI's name for the tool.
	Tool    string
	Command string
	// Path and Dir are slash-separated, and relative to the repository's root where they are inside it.
	// Dir is where a command ran, and "" at the root.
	Path, Dir     string
	Input, Output string
	// ExitCode is a command's. For any action that failed without one it is 1, and Output says why.
	ExitCode int
	// Refused says that the person did not let the action run.
	Refused bool
}

// texts returns every text of an excerpt that came from the transcript.
func (e *Excerpt) texts() []*string {
	texts := append(e.Turn.texts(), &e.Correction)
	for i := range e.Earlier {
		texts = append(texts, e.Earlier[i].texts()...)
	}
	return texts
}

func (t *Turn) texts() []*string {
	texts := []*string{&t.Request, &t.Answer}
	for i := range t.Actions {
		texts = append(texts, t.Actions[i].texts()...)
	}
	return texts
}

func (a *Action) texts() []*string {
	return []*string{&a.Tool, &a.Command, &a.Path, &a.Dir, &a.Input, &a.Output}
}
