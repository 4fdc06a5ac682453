package transcript

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/secret"
	"github.com/ruletrial/ruletrial/internal/transcript/records"
)

// DefaultMost is the number of excerpts where Options give none.
const DefaultMost = 20

// Options say whose conversations to read, and how much of them.
type Options struct {
	// Root is the absolute path of the repository's work tree, and WorkTrees are those of its others.
	Root      string
	WorkTrees []string
	// Most is the most excerpts, or 0 for DefaultMost.
	Most int
	// Secrets cleans the excerpts. It remembers what it found, so clean a model's reply with the same one.
	Secrets *secret.Remover
}

const (
	formatsHint = "the formats that are read are those of Claude Code (~/.claude/projects), Codex (~/.codex/sessions), " +
		"Gemini CLI (~/.gemini/tmp) and OpenCode (what `opencode session export ID` prints)"
	exportHint = "if it is OpenCode's, find a session with `opencode session list`, and save it with " +
		"`opencode session export ID > session.json` (in version 1, `opencode export`)"
	// patience is how many records may come before one that gives a format away.
	patience = 200
)

var (
	errElsewhere = errors.New("a conversation outside the repository")
	errSubagent  = errors.New("a conversation between agents")
)

// Read reads a transcript, or this repository's transcripts anywhere under a folder. It is an error, with a
// hint, if the path holds no conversation to read. Conversations with no correction in them are none.
func Read(ctx context.Context, path string, opts Options) (Reading, error) {
	r := reader{trees: newWorkTrees(append([]string{opts.Root}, opts.WorkTrees...)...)}
	r.list = shortlist{most: cmp.Or(opts.Most, DefaultMost), secrets: opts.Secrets, counts: &r.counts}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		err = explain(path, err)
	case info.IsDir():
		err = r.folder(ctx, path)
	case !info.Mode().IsRegular():
		err = diag.Hint(fmt.Errorf("%s is a pipe or a device", path), "save the transcript in a file, and name that")
	default:
		err = explain(path, r.file(ctx, path, filepath.Base(path), false))
	}
	if err != nil {
		return Reading{}, cmp.Or(ctx.Err(), err)
	}
	excerpts := r.list.excerpts()
	return Reading{excerpts, r.counts}, nil
}

// explain says why a file that was named cannot be read.
func explain(path string, err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return diag.Hint(fmt.Errorf("%s: %w", path, failed.Err), formatsHint)
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, errNoTranscript):
		return diag.Hint(fmt.Errorf("%s is %w", path, err), formatsHint)
	case errors.Is(err, errDatabase):
		return diag.Hint(fmt.Errorf("%s is %w, not a transcript", path, err), exportHint)
	case errors.Is(err, errSubagent):
		return diag.Hint(fmt.Errorf("%s is %w", path, err), "name the transcript of the session that started it")
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return diag.Hint(fmt.Errorf("%s takes too much memory to unpack", path), "unpack it with `zstd -d` first")
	}
	return fmt.Errorf("%s is damaged: %w", path, err)
}

type reader struct {
	trees  workTrees
	list   shortlist
	counts Counts
}

// folder reads the regular files under a folder. It follows no link, so it stays inside and meets no loop.
func (r *reader) folder(ctx context.Context, path string) error {
	hint := formatsHint
	// With the separator, the folder may itself be a link.
	top := path + string(filepath.Separator)
	err := filepath.WalkDir(top, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil && name == top:
			return explain(path, err)
		case err != nil:
		case entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules"):
			return fs.SkipDir
		case entry.IsDir():
			return nil
		case !entry.Type().IsRegular() || !mayBeTranscript(entry.Name()):
			err = errNoTranscript
		default:
			rel, _ := filepath.Rel(path, name)
			err = r.file(ctx, name, filepath.ToSlash(rel), true)
		}
		switch {
		case errors.Is(err, errElsewhere):
			r.counts.Elsewhere++
		case errors.Is(err, errSubagent):
			r.counts.Subagents++
		case err != nil:
			if r.counts.Skipped++; filepath.Base(name) == "opencode.db" {
				hint = "opencode.db is a database: " + exportHint
			}
		}
		return ctx.Err()
	})
	switch {
	case err != nil || r.counts.Conversations > 0:
		return err
	case r.counts.Elsewhere > 0:
		return diag.Hint(fmt.Errorf(
			"%s holds no conversation in this repository, and %d that took place elsewhere or name no folder",
			path, r.counts.Elsewhere),
			"run ruletrial in the repository that they are about, or name a file, which is read wherever it was written")
	}
	return diag.Hint(fmt.Errorf("%s holds no transcript of a person's conversation", path), "%s", hint)
}

// mayBeTranscript spares a folder's other files from being opened: the CLIs keep their logins nearby.
func mayBeTranscript(name string) bool {
	name = strings.TrimSuffix(strings.ToLower(name), ".zst")
	return (strings.HasSuffix(name, ".jsonl") || strings.HasSuffix(name, ".json")) && !strings.HasPrefix(name, ".") &&
		name != "auth.json" && name != "oauth_creds.json"
}

// file reads one transcript. If it must be ours, it stops as soon as it shows that it is from elsewhere.
func (r *reader) file(ctx context.Context, path, name string, ours bool) error {
	c := &conversation{file: name, manner: Replied, labelled: map[string]bool{}}
	var (
		f               format
		root, home      string
		unknown, broken int
		unwanted        error
		// missed says that messages came before what names their format, as when keys have been sorted.
		missed bool
	)
	wanted := func() bool {
		if home != c.home {
			home, root = c.home, r.trees.holding(c.home)
		}
		if c.subagent {
			unwanted = errSubagent
		} else if ours && home != "" && root == "" {
			unwanted = errElsewhere
		}
		return unwanted == nil
	}
	c.followUp = func(e Excerpt) {
		// A session can be resumed in another folder.
		if tree := r.trees.holding(c.dir); wanted() && (tree != "" || !ours) {
			r.list.offer(&candidate{Excerpt: e, root: cmp.Or(tree, home), labelled: c.labelled})
		}
	}
	each := func(record records.Record) bool {
		if f == nil && record.Item {
			missed = true
		} else if f == nil {
			f = formatOf(record.JSON, c, r.trees)
			unknown++
		}
		if c.line = record.Line; record.JSON == nil || f != nil && !f.read(record.JSON) {
			broken++
		}
		return (f != nil || unknown < patience) && wanted()
	}
	err := scan(ctx, path, each)
	if missed && f != nil && err == nil && unwanted == nil {
		broken = 0
		err = scan(ctx, path, each)
	}
	// A compressed file that was cut short is torn, as any other.
	if f != nil && errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil
	}
	switch {
	case err != nil || unwanted != nil:
		return cmp.Or(err, unwanted)
	case f == nil:
		return errNoTranscript
	case ours && root == "":
		return errElsewhere
	}
	r.counts.Conversations++
	r.counts.BrokenLines += broken
	return nil
}
