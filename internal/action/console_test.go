package action

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/render"
)

func FuzzTextIssuesNoCommand(f *testing.F) {
	for _, seed := range []string{hostile, "::a::", "\u00a0\u2003::a::", "\r::a::",
		"###[[a]", "#\x00#[a]", "\u0085::a::", "\xff\n\t::a::"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var log strings.Builder
		c := newConsole(nil, &log)
		c.logf("%s", text)
		c.annotate(render.Annotation{Level: diag.Warning, Path: text, Title: "ruletrial" + text, Message: text})
		if commands := commandsIn(log.String()); len(commands) != 1 ||
			!ownAnnotation.MatchString(commands[0]) || strings.Contains(commands[0], "##[") {
			t.Errorf("got %q", commands)
		}
	})
}

func TestOutputFileThatCannotBeWrittenIsAWarning(t *testing.T) {
	var log strings.Builder
	newConsole([]string{"GITHUB_OUTPUT=" + filepath.Join(t.TempDir(), "missing", "output")},
		&log).setOutput("passed", "true")
	wantText(t, log.String(), "::warning", "GITHUB_OUTPUT")
}
