package providertest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

// object is JSON under construction.
type object = map[string]any

func apiAt(path string) func(w http.ResponseWriter, turn Turn, stream bool) {
	switch {
	case path == "/v1/chat/completions":
		return chatCompletions
	case path == "/v1/responses":
		return responses
	case path == "/v1/messages":
		return messages
	case strings.HasSuffix(path, ":streamGenerateContent"):
		return generateContent
	}
	return nil
}

func (t Turn) arguments() string { return cmp.Or(t.Call.Arguments, `{"command":"true"}`) }

func sendEvents(w http.ResponseWriter, events ...object) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		if name, ok := event["type"]; ok {
			_, _ = fmt.Fprintf(w, "event: %s\n", name)
		}
		data, _ := json.Marshal(event)
		_, _ = fmt.Fprintf(w, "data: %s\n\n", data)
	}
}

func chatCompletions(w http.ResponseWriter, turn Turn, stream bool) {
	message := object{"role": "assistant", "content": turn.Text, "refusal": nil, "reasoning_content": thinking}
	if turn.Stop == ToolCall {
		message["tool_calls"] = []object{{"index": 0, "id": "call_1", "type": "function",
			"function": object{"name": cmp.Or(turn.Call.Name, "shell"), "arguments": turn.arguments()}}}
	}
	choice := object{"index": 0, "logprobs": nil,
		"finish_reason": []string{"stop", "length", "content_filter", "tool_calls"}[turn.Stop]}
	reply := object{
		"id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": "resolved",
		"system_fingerprint": "fp_1", "choices": []object{choice},
		"usage": object{
			"prompt_tokens": inputTokens, "completion_tokens": outputTokens, "total_tokens": inputTokens + outputTokens,
			"prompt_tokens_details":     object{"cached_tokens": cachedTokens, "cache_write_tokens": cacheWrite},
			"completion_tokens_details": object{"reasoning_tokens": reasoningTokens},
		},
	}
	if !stream {
		choice["message"] = message
		_ = json.NewEncoder(w).Encode(reply)
		return
	}
	choice["delta"], reply["object"] = message, "chat.completion.chunk"
	sendEvents(w, reply)
	_, _ = fmt.Fprint(w, "data: [DONE]\n\n")
}

func responses(w http.ResponseWriter, turn Turn, stream bool) {
	item := object{"type": "message", "role": "assistant", "id": "msg_1",
		"content": []object{{"type": "output_text", "text": turn.Text}}}
	response := object{"id": "resp_1", "usage": object{
		"input_tokens": inputTokens, "output_tokens": outputTokens, "total_tokens": inputTokens + outputTokens,
		"input_tokens_details":  object{"cached_tokens": cachedTokens, "cache_write_tokens": cacheWrite},
		"output_tokens_details": object{"reasoning_tokens": reasoningTokens},
	}}
	end := "response.completed"
	switch turn.Stop {
	case Truncated:
		end, response["incomplete_details"] = "response.incomplete", object{"reason": "max_output_tokens"}
	case Refused:
		end, response["incomplete_details"] = "response.incomplete", object{"reason": "content_filter"}
	case ToolCall:
		item = object{"type": "custom_tool_call", "call_id": "call_1", "name": "apply_patch",
			"input": "*** Begin Patch\n*** Add File: a.txt\n+a\n*** End Patch"}
		if turn.Call.Name != "" {
			item = object{"type": "function_call", "call_id": "call_1", "name": turn.Call.Name,
				"arguments": turn.arguments()}
		}
	}
	reasoning := object{"type": "reasoning", "id": "rs_1",
		"summary": []object{{"type": "summary_text", "text": thinking}}}
	if !stream {
		response["model"], response["status"] = "resolved", strings.TrimPrefix(end, "response.")
		response["output"], response["error"] = []object{reasoning, item}, nil
		_ = json.NewEncoder(w).Encode(response)
		return
	}
	sendEvents(w,
		object{"type": "response.output_item.done", "item": reasoning},
		object{"type": "response.output_item.done", "item": item},
		object{"type": end, "response": response})
}

func messages(w http.ResponseWriter, turn Turn, stream bool) {
	blocks := []object{{"type": "thinking", "thinking": thinking, "signature": "c2ln"},
		{"type": "text", "text": turn.Text}}
	if turn.Stop == ToolCall {
		blocks = append(blocks,
			object{"type": "tool_use", "id": "toolu_1", "name": cmp.Or(turn.Call.Name, "Bash"), "input": object{}})
	}
	stop := []string{"end_turn", "max_tokens", "refusal", "tool_use"}[turn.Stop]
	usage := object{
		"input_tokens": inputTokens - cachedTokens - cacheWrite, "cache_creation_input_tokens": cacheWrite,
		"cache_read_input_tokens": cachedTokens, "output_tokens": outputTokens,
	}
	message := object{"id": "msg_1", "type": "message", "role": "assistant",
		"model": "resolved", "content": []object{}, "usage": usage}
	if !stream {
		message["content"], message["stop_reason"] = blocks, stop
		_ = json.NewEncoder(w).Encode(message)
		return
	}
	sendEvents(w, object{"type": "message_start", "message": message})
	for i, block := range blocks {
		start, delta := block, object{"type": "input_json_delta", "partial_json": cmp.Or(turn.Call.Arguments, "{}")}
		if kind := block["type"].(string); kind != "tool_use" {
			start, delta = object{"type": kind, kind: ""}, object{"type": kind + "_delta", kind: block[kind]}
		}
		sendEvents(w,
			object{"type": "content_block_start", "index": i, "content_block": start},
			object{"type": "content_block_delta", "index": i, "delta": delta},
			object{"type": "content_block_stop", "index": i})
	}
	sendEvents(w, object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage},
		object{"type": "message_stop"})
}

func generateContent(w http.ResponseWriter, turn Turn, _ bool) {
	parts := []object{{"text": thinking, "thought": true}, {"text": turn.Text}}
	if turn.Stop == ToolCall {
		parts = append(parts, object{"functionCall": object{"name": cmp.Or(turn.Call.Name, "run_shell_command"),
			"args": json.RawMessage(turn.arguments())}})
	}
	sendEvents(w, object{
		"candidates": []object{{"content": object{"role": "model", "parts": parts},
			"finishReason": []string{"STOP", "MAX_TOKENS", "SAFETY", "STOP"}[turn.Stop]}},
		"usageMetadata": object{
			"promptTokenCount": inputTokens, "cachedContentTokenCount": cachedTokens,
			"totalTokenCount":      inputTokens + outputTokens,
			"candidatesTokenCount": outputTokens - reasoningTokens, "thoughtsTokenCount": reasoningTokens,
		},
	})
}
