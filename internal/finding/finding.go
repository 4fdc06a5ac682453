// Package finding describes a problem that was seen without a model, at a place
// in a repository.
package finding

// Level is how much attention a finding asks for. No finding fails the gate.
type Level string

// The levels, named as GitHub names its annotations.
const (
	Notice  Level = "notice"
	Warning Level = "warning"
)

// Code names a kind of finding in reports. The package that raises a code declares it.
type Code string

// Finding is one problem. Message holds text from the repository, so it is untrusted.
type Finding struct {
	Path    string `json:"path"`
	Line    int    `json:"line"`
	Level   Level  `json:"level"`
	Code    Code   `json:"code"`
	Message string `json:"message"`
}
