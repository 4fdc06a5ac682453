// Package hint attaches a remedy to an error, so that every front end can show
// what went wrong on one line and what to do about it on the next.
package hint

import (
	"errors"
	"fmt"
)

// Hinter is an error that knows its remedy.
type Hinter interface {
	error
	Hint() string
}

type hinted struct {
	error
	remedy string
}

func (h hinted) Hint() string  { return h.remedy }
func (h hinted) Unwrap() error { return h.error }

// Add returns err with a remedy, or nil for a nil err.
func Add(err error, format string, args ...any) error {
	if err == nil {
		return nil
	}
	return hinted{err, fmt.Sprintf(format, args...)}
}

// Of returns the outermost remedy in err's chain, or "".
func Of(err error) string {
	if h, ok := errors.AsType[Hinter](err); ok {
		return h.Hint()
	}
	return ""
}
