package transcript

import "slices"

// format follows the records of one CLI in a conversation. It reports whether a record is JSON.
type format interface{ read(record []byte) bool }

// formatOf returns the format that a record gives away, if any, and names the conversation's CLI.
func formatOf(record []byte, c *conversation, trees workTrees) format {
	// The marks are the fewest that tell the formats apart, so a transcript that was trimmed with jq is still read.
	var r struct {
		Type     string    `json:"type"`
		ID       string    `json:"id"`
		Session  string    `json:"sessionId"`
		Hash     string    `json:"projectHash"`
		Content  prose     `json:"content"`
		Message  *struct{} `json:"message"`
		Payload  *struct{} `json:"payload"`
		Info     *struct{} `json:"info"`
		Messages []prose   `json:"messages"`
	}
	switch decode(record, &r); {
	case r.Message != nil && slices.Contains([]string{"user", "assistant"}, r.Type):
		c.cli = ClaudeCode
		return &claude{conversation: c}
	case r.Payload != nil && slices.Contains([]string{"session_meta", "turn_context", "event_msg"}, r.Type):
		c.cli = Codex
		return &codex{conversation: c}
	case r.Info != nil && r.Messages != nil:
		c.cli = OpenCode
		return &openCode{conversation: c}
	case r.Session != "" && (r.Hash != "" || r.Messages != nil), r.Type == "user" && r.ID != "" && r.Content != nil:
		c.cli = GeminiCLI
		return &gemini{conversation: c, folders: trees}
	}
	return nil
}
