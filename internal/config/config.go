// Package config reads .ruletrial.yml, the optional settings at a repository's root.
package config

// FileName is the name of the settings file.
const FileName = ".ruletrial.yml"

// Config is the file's content. Zero values mean that a key is absent. Nothing here
// runs a program or directs a key: a pull request can edit this file.
type Config struct {
	// Model and JudgeModel serve local commands only.
	Model      string
	JudgeModel string

	Policy   string
	Alpha    float64
	Repeats  int
	MinWins  int
	MaxCalls int
	// FailOn is a list of verdicts, or the one word "none".
	FailOn []string

	Exclude []string
	Targets []Target
}

// Target names further instructions, or further cases for recognised ones.
type Target struct {
	Path  string
	Cases []string
	// InputVar is the promptfoo variable that holds a case's input.
	InputVar string
}
