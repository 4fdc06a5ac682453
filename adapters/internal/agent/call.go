package agent

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"strings"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/adapters/internal/chat"
	"github.com/ruletrial/ruletrial/adapters/internal/process"
)

// Call is how to run the program for one prompt. The user message goes on stdin.
type Call struct {
	Args []string
	// Env is added to the program's environment.
	Env []string
	// Files are written under the Scratch.
	Files map[string][]byte
	// Links lead from the Scratch to the user's login, so that a refreshed token is
	// not lost. One whose target is missing is left out.
	Links map[string]string
}

// Listener follows one call's events, of type E.
type Listener[E any] interface {
	// Event returns an error to end the program at once, before it pays for another turn.
	Event(E) error
	// Finish is called if the program ended by itself.
	Finish(Exit) (chat.Reply, error)
}

// System returns the system prompt, never blank: given none, each program would use its own long one.
func System(p chat.Prompt) string {
	if strings.TrimSpace(p.System) == "" {
		return "You are an assistant."
	}
	return p.System
}

// Run makes one call.
func Run[E any](
	ctx context.Context, p Program, user string, prepare func(Scratch) Call, l Listener[E],
) (reply chat.Reply, err error) {
	err = InScratch(func(dir Scratch) error {
		call := prepare(dir)
		if err := dir.fill(call.Files, call.Links); err != nil {
			return noScratch(err)
		}
		cmd := p.command(dir, call.Env, call.Args)
		cmd.Stdin = []byte(user)
		cmd.Watch = func(line []byte) error {
			// Notices come between the events, and the kinds of event that we do not read have other shapes.
			var event E
			_ = json.Unmarshal(line, &event)
			return l.Event(event)
		}
		result, err := process.Run(ctx, cmd)
		if err == nil {
			reply, err = l.Finish(Exit{Result: result, Dir: dir, program: p})
		}
		return err
	})
	return reply, err
}

// Exit is what a program left behind.
type Exit struct {
	process.Result
	Dir     Scratch
	program Program
}

// Accept returns the reply if the program succeeded and its events said that it finished.
func (e Exit) Accept(reply chat.Reply, finished bool) (chat.Reply, error) {
	switch {
	case e.Exit != 0:
		return chat.Reply{}, chat.Billed(cmp.Or(e.program.explain(string(e.Stderr)), e.Failure()), reply.Usage)
	case !finished:
		return chat.Reply{}, chat.Unfinished(reply.Usage)
	}
	return reply, nil
}

// Records returns the JSON values, of type R, in the files of the Scratch that match a pattern.
func Records[R any](dir Scratch, pattern string) []R {
	var records []R
	files := os.DirFS(string(dir))
	names, _ := fs.Glob(files, pattern)
	for _, name := range names {
		data, _ := fs.ReadFile(files, name)
		for decoder := json.NewDecoder(bytes.NewReader(data)); ; {
			var raw json.RawMessage
			if decoder.Decode(&raw) != nil {
				break
			}
			var record R
			_ = json.Unmarshal(raw, &record) // as with events, other kinds have other shapes
			records = append(records, record)
		}
	}
	return records
}

// Key returns the key for a program that was given a key or a base URL. With a base
// URL alone it is a placeholder, or the program would send the user's login there.
func Key(cfg adapters.Config) string { return cmp.Or(cfg.APIKey, "none") }
