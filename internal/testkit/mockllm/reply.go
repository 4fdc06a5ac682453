package mockllm

import (
	"encoding/json"
	"fmt"
	"net/http"
)

// Reply sends a completion with any text and finish reason, such as "stop" or "length".
// Its usage counts a token for every four bytes, rounded up.
func Reply(w http.ResponseWriter, call Call, text, finishReason string) {
	in, out := (len(call.System)+len(call.User)+3)/4, (len(text)+3)/4
	w.Header().Set("Content-Type", "application/json")
	_, _ = fmt.Fprintf(w,
		`{"id":"chatcmpl-%d","object":"chat.completion","created":1,"model":%s,"system_fingerprint":"fp_mock",`+
			`"choices":[{"index":0,"finish_reason":%s,"message":{"role":"assistant","content":%s,"refusal":null}}],`+
			`"usage":{"prompt_tokens":%d,"completion_tokens":%d,"total_tokens":%d,`+
			`"prompt_tokens_details":{"cached_tokens":0}}}`,
		call.N, quote(call.Model), quote(finishReason), quote(text), in, out, in+out)
}

// Reject sends an error in OpenAI's form, with a code such as "insufficient_quota".
// Set headers such as Retry-After first.
func Reject(w http.ResponseWriter, status int, code string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = fmt.Fprintf(w, `{"error":{"message":%s,"type":"invalid_request_error","param":null,"code":%[1]s}}`,
		quote(code))
}

func quote(text string) []byte {
	quoted, _ := json.Marshal(text)
	return quoted
}
