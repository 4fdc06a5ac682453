package opencode

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/adapters/internal/chat"
)

func TestCostAndCacheWritesOfAnAnswerAndOfAFailure(t *testing.T) {
	const figures = `"cost":0.25,"tokens":{"input":50,"output":15,"reasoning":5,"cache":{"read":40,"write":10}}`
	want := adapters.Usage{InputTokens: 100, CachedTokens: 40, CacheWriteTokens: 10, OutputTokens: 20, CostUSD: 0.25}
	for line, fails := range map[string]bool{
		`{"type":"step_finish","part":{"reason":"stop",` + figures + `}}`:   false,
		`{"type":"step_finish","part":{"reason":"length",` + figures + `}}`: true,
	} {
		var e event
		var seen listener
		_ = json.Unmarshal([]byte(line), &e)
		if err := seen.Event(e); (err != nil) != fails || *chat.Bill(&seen.reply, err) != want {
			t.Errorf("%s: got %+v, %#v", line, seen.reply.Usage, err)
		}
	}
}

func TestARefusalIsOneWhicheverEventComesFirst(t *testing.T) {
	for _, line := range []string{
		`{"type":"error","error":{"type":"provider.content-filter","message":"blocked"}}`,
		`{"type":"step_finish","part":{"reason":"content-filter"}}`,
	} {
		var e event
		_ = json.Unmarshal([]byte(line), &e)
		if err, ok := errors.AsType[*adapters.Error](new(listener).Event(e)); !ok || err.Code != "reply_refused" {
			t.Errorf("%s: got %v", line, err)
		}
	}
}
