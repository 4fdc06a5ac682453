// Package generated holds a file, or a marked section of one, to the text that the code makes for it.
// With -update, which go generate passes, it writes that text instead.
package generated

import (
	"flag"
	"os"
	"regexp"
	"testing"
)

var update = flag.Bool("update", false, "rewrite what is generated from the code")

var (
	section = regexp.MustCompile(`(?s)Generated from [^\n]*\n(.*?)[^\n]*End of generated`)
	whole   = regexp.MustCompile(`(?s)(.*)`)
)

// Section holds the lines between "Generated from" and "End of generated" to want.
func Section(t *testing.T, path, want string) {
	t.Helper()
	hold(t, path, section, want)
}

// File holds a whole file to want.
func File(t *testing.T, path, want string) {
	t.Helper()
	hold(t, path, whole, want)
}

func hold(t *testing.T, path string, part *regexp.Regexp, want string) {
	t.Helper()
	data, err := os.ReadFile(path)
	text, at := string(data), part.FindSubmatchIndex(data)
	switch {
	case err != nil || at == nil:
		t.Errorf("%s has nothing generated: %v", path, err)
	case *update:
		if err := os.WriteFile(path, []byte(text[:at[2]]+want+text[at[3]:]), 0o644); err != nil {
			t.Error(err)
		}
	case text[at[2]:at[3]] != want:
		t.Errorf("%s is out of date: run go generate ./...", path)
	}
}
