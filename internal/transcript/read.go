package transcript

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/secret"
	"github.com/ruletrial/ruletrial/internal/transcript/records"
)

// DefaultMost is the number of excerpts where Options give none.
const DefaultMost = 20

// Options say whose conversations to read, and how much of them.
type Options struct {
	// Root is the absolute path of the repository's work tree.
	Root string
	// Most is the most excerpts, or 0 for DefaultMost.
	Most int
	// Secrets cleans the excerpts. It remembers what it found, so clean a model's reply with the same one.
	Secrets *secret.Remover
}

// Read reads a transcript, or this repository's transcripts anywhere under a folder. It is an error, with a
// hint, if the path holds no conversation to read. Conversations with no correction in them are none.
func Read(ctx context.Context, path string, opts Options) (Reading, error) {
	var r Reading
	likely := regexp.MustCompile(`(?i)\b(no|not|never|always|instead|wrong)\b|n't`)
	err := filepath.WalkDir(path, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return cmp.Or(err, ctx.Err())
		}
		f, err := os.Open(name)
		if err != nil {
			return err
		}
		defer f.Close()
		c := &claude{conversation: &conversation{cli: ClaudeCode, file: entry.Name(), manner: Replied}}
		c.followUp = func(e Excerpt) {
			r.Counts.FollowUps++
			if !likely.MatchString(e.Correction) {
				return
			}
			if r.Counts.Corrections++; len(r.Excerpts) == cmp.Or(opts.Most, DefaultMost) {
				r.Counts.Left++
				return
			}
			for _, text := range e.texts() {
				opts.Secrets.Learn(*text)
			}
			for _, text := range e.texts() {
				if *text == c.home {
					*text = ""
				}
				*text = opts.Secrets.Clean(strings.ReplaceAll(*text, c.home+"/", ""))
			}
			r.Excerpts = append(r.Excerpts, e)
		}
		err = records.Scan(f, func(record records.Record) bool {
			c.line = record.Line
			c.read(record.JSON)
			return true
		})
		if c.home != "" {
			r.Counts.Conversations++
		}
		return err
	})
	if err == nil && r.Counts.Conversations == 0 {
		err = &diag.Diagnostic{Message: path + " is no transcript", Hint: "transcripts of Claude Code are read"}
	}
	return r, err
}
