package adapters

import "time"

// Fault says what a caller can do about a failed call.
type Fault int

// The faults.
const (
	// Failed is final for this call, as a program's non-zero exit is.
	Failed Fault = iota
	// Throttled means that the provider turned the call away unbilled and asks for less load.
	Throttled
	// Transient is a server error or a broken connection. The call may have been billed.
	Transient
	// TimedOut means that the context's deadline passed. The call may have been billed.
	TimedOut
	// Invalid is a billed reply that is not in the form asked for.
	Invalid
	// Declined is a billed reply that is no answer: cut off, refused, or a tool call.
	Declined
	// Fatal will happen to every call: a bad key, an unknown model, no credit, an unsupported setting.
	Fatal
)

// Error is a failed call. None of its fields holds a key, a program's stderr or
// the body of an HTTP error, so all of them may be shown and stored.
type Error struct {
	// Code is a short stable name such as "adapter_timeout" or "http_429".
	Code  string
	Fault Fault
	// Message says what happened in a sentence. It may be empty.
	Message string
	// Remedy says what the user can change. It may be empty.
	Remedy string
	// RetryAfter is how long the provider asked to wait, or 0.
	RetryAfter time.Duration
	// Usage is what the failed call was billed for, where that is known.
	Usage Usage
}

func (e *Error) Error() string {
	if e.Message == "" {
		return e.Code
	}
	return e.Message + " (" + e.Code + ")"
}

// Hint returns the remedy.
func (e *Error) Hint() string { return e.Remedy }
