package codex

import (
	"encoding/json"
	"testing"

	"github.com/ruletrial/ruletrial/adapters"
)

func TestCacheWritesAreCounted(t *testing.T) {
	var e event
	var seen listener
	_ = json.Unmarshal([]byte(`{"type":"turn.completed","usage":{"input_tokens":100,"cached_input_tokens":40,`+
		`"cache_write_input_tokens":10,"output_tokens":20}}`), &e)
	want := adapters.Usage{InputTokens: 100, CachedTokens: 40, CacheWriteTokens: 10, OutputTokens: 20}
	if err := seen.Event(e); err != nil || seen.reply.Usage != want {
		t.Errorf("got %+v, %v", seen.reply.Usage, err)
	}
}
