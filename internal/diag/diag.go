// Package diag is the one shape of everything that the program has to tell: a finding in a
// file, a note beside a verdict, what stopped a run, an error. Facts go in, and a
// Diagnostic comes out that every view can show.
package diag

import (
	"errors"
	"fmt"
)

// Level is how much attention a diagnostic asks for.
type Level string

// The levels, named as GitHub names its annotations.
const (
	Notice  Level = "notice"
	Warning Level = "warning"
	Error   Level = "error"
)

// Code names a kind of diagnostic. The package that raises a code declares it.
type Code string

// Counts are the numbers behind a diagnostic, by their names in a report.
type Counts map[string]int

// Diagnostic is one thing to tell. A pointer to one is an error. Its texts may come from
// a repository or a model, so they are untrusted.
type Diagnostic struct {
	Path  string `json:"path,omitempty"`
	Line  int    `json:"line,omitempty"`
	Level Level  `json:"level,omitempty"`
	Code  Code   `json:"code,omitempty"`
	// Message says what is wrong, and Hint what to do about it. A diagnostic about bad input has
	// them from its reader. One about a run has only Cases and Counts, until render words it.
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
	// Cases are the ids of the cases that it is about.
	Cases  []string `json:"cases,omitempty"`
	Counts Counts   `json:"counts,omitempty"`
	// Err is the cause, where callers may want to test for it.
	Err error `json:"-"`
}

func (d *Diagnostic) Error() string {
	if d.Path == "" {
		return d.Message
	}
	return d.Place() + ": " + d.Message
}

func (d *Diagnostic) Unwrap() error { return d.Err }

// Place names the file and the line.
func (d Diagnostic) Place() string { return fmt.Sprintf("%s:%d", d.Path, max(d.Line, 1)) }

// Hint returns err with a remedy, or nil for a nil err.
func Hint(err error, format string, args ...any) error {
	if err == nil {
		return nil
	}
	return &Diagnostic{Message: err.Error(), Hint: fmt.Sprintf(format, args...), Err: err}
}

// HintOf returns the outermost remedy in err's chain, or "". A backend's error has its own as a method.
func HintOf(err error) string {
	if d, ok := errors.AsType[*Diagnostic](err); ok {
		return d.Hint
	}
	var hinter interface{ Hint() string }
	if errors.As(err, &hinter) {
		return hinter.Hint()
	}
	return ""
}

// Of returns an error as a diagnostic with this code. One that has a place of its own keeps it.
func Of(code Code, err error) Diagnostic {
	d := Diagnostic{Level: Error, Code: code, Message: err.Error(), Hint: HintOf(err)}
	if placed, ok := errors.AsType[*Diagnostic](err); ok && placed.Path != "" {
		d.Path, d.Line, d.Message = placed.Path, placed.Line, placed.Message
	}
	return d
}
