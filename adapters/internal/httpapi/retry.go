package httpapi

import (
	"net/http"
	"strconv"
	"time"

	"github.com/ruletrial/ruletrial/adapters"
)

// longestWait keeps an absurd header from overflowing a Duration.
const longestWait = 24 * time.Hour

// advised applies what the provider's headers say about trying again.
func advised(e *adapters.Error, header http.Header) *adapters.Error {
	retryable := e.Fault == adapters.Throttled || e.Fault == adapters.Transient
	switch advice := header.Get("X-Should-Retry"); {
	case advice == "false" && retryable:
		e.Fault = adapters.Failed
	case advice == "true" && e.Fault == adapters.Failed:
		e.Fault = adapters.Transient
	}
	e.RetryAfter = retryAfter(header)
	return e
}

func retryAfter(header http.Header) time.Duration {
	if wait, ok := duration(header.Get("Retry-After-Ms"), time.Millisecond); ok {
		return wait
	}
	if wait, ok := duration(header.Get("Retry-After"), time.Second); ok {
		return wait
	}
	if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return min(max(time.Until(date), 0), longestWait)
	}
	return 0
}

func duration(number string, unit time.Duration) (time.Duration, bool) {
	n, err := strconv.ParseFloat(number, 64)
	if err == nil && n >= 0 {
		// A wait of 0 is advice too, and must not read as none.
		return max(time.Millisecond, time.Duration(min(n*float64(unit), float64(longestWait)))), true
	}
	return 0, false
}
