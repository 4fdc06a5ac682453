package transcript

import "slices"

// format follows the records of one CLI in a conversation. It reports whether a record is JSON.
type format interface{ read(record []byte) bool }

// formatOf returns the format that a record gives away, if any, and names the conversation's CLI.
func formatOf(record []byte, c *conversation, trees workTrees) format {
	var r struct {
		Type    string    `json:"type"`
		UUID    string    `json:"uuid"`
		Session string    `json:"sessionId"`
		Dir     string    `json:"cwd"`
		Hash    string    `json:"projectHash"`
		Payload *struct{} `json:"payload"`
		Info    struct {
			ID string `json:"id"`
		} `json:"info"`
	}
	switch decode(record, &r); {
	case r.UUID != "" && r.Session+r.Dir != "" && slices.Contains([]string{"user", "assistant"}, r.Type):
		c.cli = ClaudeCode
		return &claude{conversation: c}
	case r.Payload != nil && slices.Contains([]string{"session_meta", "turn_context", "event_msg"}, r.Type):
		c.cli = Codex
		return &codex{conversation: c}
	case hasPrefix(r.Info.ID, "ses_"):
		c.cli = OpenCode
		return &openCode{conversation: c}
	case r.Hash != "" && r.Session != "":
		c.cli = GeminiCLI
		return &gemini{conversation: c, folders: trees}
	}
	return nil
}
