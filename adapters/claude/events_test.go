package claude

import (
	"encoding/json"
	"testing"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/adapters/internal/chat"
)

func TestCostAndCacheWritesOfAnAnswerAndOfAFailure(t *testing.T) {
	const figures = `"total_cost_usd":0.25,"usage":{"input_tokens":50,"cache_creation_input_tokens":10,` +
		`"cache_read_input_tokens":40,"output_tokens":20}`
	want := adapters.Usage{InputTokens: 100, CachedTokens: 40, CacheWriteTokens: 10, OutputTokens: 20, CostUSD: 0.25}
	for line, fails := range map[string]bool{
		`{"type":"result","num_turns":1,"result":"Yes.",` + figures + `}`:          false,
		`{"type":"result","is_error":true,"api_error_status":500,` + figures + `}`: true,
	} {
		var e event
		var seen listener
		_ = json.Unmarshal([]byte(line), &e)
		if err := seen.Event(e); (err != nil) != fails || *chat.Bill(&seen.reply, err) != want {
			t.Errorf("%s: got %+v, %#v", line, seen.reply.Usage, err)
		}
	}
}
