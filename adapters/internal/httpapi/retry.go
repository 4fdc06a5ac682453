package httpapi

import (
	"net/http"
	"strconv"
	"time"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/adapters/internal/chat"
)

// longestWait keeps an absurd header from overflowing a Duration.
const longestWait = 24 * time.Hour

// rejected returns the fault of an error status, with what the provider's headers say about trying again.
func rejected(call Request, resp *http.Response, body string) *adapters.Error {
	header := resp.Header
	e := chat.Rejection{Status: resp.StatusCode, Text: body, Sent: call.Sent(), RetryAfter: retryAfter(header)}.Fault()
	if e.RetryAfter == 0 && resp.StatusCode == http.StatusTooManyRequests {
		e.RetryAfter = untilRoom(limitsIn(header), len(call.Body)/chat.BytesPerToken)
	}
	retryable := e.Fault == adapters.Throttled || e.Fault == adapters.Transient
	switch advice := header.Get("X-Should-Retry"); {
	case advice == "false" && retryable:
		e.Fault = adapters.Failed
	case advice == "true" && e.Fault == adapters.Failed:
		e.Fault = adapters.Transient
	}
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
		return min(max(date.Sub(providerTime(header)), 0), longestWait)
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
