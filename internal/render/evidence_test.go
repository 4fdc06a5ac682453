package render

import (
	"slices"
	"testing"

	"github.com/mattn/go-shellwords"

	"github.com/ruletrial/ruletrial/internal/report"
)

func TestTheDraftCommandHasThePathAsOneWord(t *testing.T) {
	for path, want := range map[string]string{
		"web/AGENTS.md": "web/AGENTS.md", "--help": "./--help", "it's $(a); b/AGENTS.md": "./it's $(a); b/AGENTS.md",
	} {
		command := DraftCommand(report.Target{Path: path})
		if got, err := shellwords.Parse(command); err != nil || !slices.Equal(got, []string{"ruletrial", "draft", want}) {
			t.Errorf("%s is read as %q: %v", command, got, err)
		}
	}
}
