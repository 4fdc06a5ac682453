package cli

import (
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/internal/verdict"
)

func TestAValueThatIsNotTheRunsKeyStaysInAnswers(t *testing.T) {
	s := scene{base: suiteOf(2, saysGood), env: []string{"SORT_KEY=created_at", "ANTHROPIC_API_KEY=not-in-use"},
		answer: func(a asked) string { return a.says("good: created_at, not-in-use") }}
	if answer := s.check(t).firstCase().Trials[0].Answers["new"]; !strings.Contains(answer, "created_at, not-in-use") {
		t.Errorf("the answer is %q", answer)
	}
}

func TestChecksSeeAKeyThatNothingKeeps(t *testing.T) {
	const key = "sk-made-up-0123456789"
	s := scene{base: suiteOf(1, "checks: {not_contains: [sk-made]}"), env: []string{"OPENAI_API_KEY=" + key},
		answer: goodUnless("Use "+key, asked.isNew)}
	// The second run has the cache of the first.
	for range 2 {
		o := s.check(t)
		o.is(t, verdict.Regression)
		o.shows(t, "redacted")
		_ = fs.WalkDir(os.DirFS(s.cache), ".", func(name string, _ fs.DirEntry, _ error) error {
			data, _ := fs.ReadFile(os.DirFS(s.cache), name)
			o.views["cache/"+name] = string(data)
			return nil
		})
		for name, view := range o.views {
			if strings.Contains(view, key) {
				t.Errorf("%s holds the key", name)
			}
		}
	}
}
