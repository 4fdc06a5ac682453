// Package config reads .ruletrial.yml, the optional settings at a repository's root.
package config

// FileName is the name of the settings file.
const FileName = ".ruletrial.yml"

// Config is the file's content. Zero values mean that a key is absent. Nothing here
// runs a program or directs a key: a pull request can edit this file.
type Config struct {
	// Model and JudgeModel serve local commands only.
	Model      string `yaml:"model"`
	JudgeModel string `yaml:"judge-model"`

	Policy   string  `yaml:"policy"`
	Alpha    float64 `yaml:"alpha"`
	Repeats  int     `yaml:"repeats"`
	MinWins  int     `yaml:"min-wins"`
	MaxCalls int     `yaml:"max-calls"`
	// FailOn is a list of verdicts, or the one word "none".
	FailOn []string `yaml:"fail-on"`

	Exclude []string `yaml:"exclude"`
	Targets []Target `yaml:"targets"`
}

// Target names further instructions, or further cases for recognised ones.
type Target struct {
	Path  string   `yaml:"path"`
	Cases []string `yaml:"cases"`
	// InputVar is the promptfoo variable that holds a case's input.
	InputVar string `yaml:"input-var"`
}
