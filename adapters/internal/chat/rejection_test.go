package chat

import (
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/adapters"
)

func TestRejection(t *testing.T) {
	for _, c := range []struct {
		status  int
		text    string
		fault   adapters.Fault
		message string
	}{
		{429, `{"error":{"code":"insufficient_quota"}}`, adapters.Fatal, "no credit"},
		{429, `{"error":{"details":{"error_code":"enforced_spend_limit_reached"}}}`, adapters.Fatal, "no credit"},
		{429, `[{"error":{"code":429,"message":"You exceeded your current quota"}}]`, adapters.Throttled, "limiting"},
		{402, ``, adapters.Fatal, "no credit"},
		{400, `Your credit balance is too low`, adapters.Fatal, "no credit"},
		{529, `overloaded_error`, adapters.Throttled, "limiting"},
		{408, ``, adapters.Transient, "error"},
		{502, `<html>invalid api key upstream</html>`, adapters.Transient, "error"},
		{307, ``, adapters.Fatal, "redirects"},
		{403, ``, adapters.Fatal, "key"},
		{400, `[{"error":{"code":400,"message":"API key not valid."}}]`, adapters.Fatal, "key"},
		{404, ``, adapters.Fatal, "model"},
		{400, `x/temperature-7b is not a valid model ID`, adapters.Fatal, "model"},
		{400, `{"error":{"code":"content_filter"}}`, adapters.Declined, "refused"},
		{403, `Your input was flagged`, adapters.Declined, "refused"},
		{400, `max_tokens or model output limit was reached`, adapters.Declined, "cut off"},
		{400, `the request exceeds the available context size`, adapters.Failed, "too long"},
		{400, `Unsupported value: 'temperature'`, adapters.Fatal, "temperature"},
		{400, `Unsupported value: 'seed'`, adapters.Failed, "rejected"},
	} {
		got := Rejection{Status: c.status, Text: c.text,
			Sent: []Field{{Names: []string{"temperature"}, Remedy: "r"}}}.Fault()
		if got.Fault != c.fault || !strings.Contains(got.Message, c.message) || got.Remedy == "" {
			t.Errorf("%d %s: got %#v", c.status, c.text, got)
		}
	}
}
