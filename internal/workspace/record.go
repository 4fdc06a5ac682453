package workspace

import (
	"context"
	"io/fs"
	"slices"

	"github.com/ruletrial/ruletrial/internal/workspace/overlay"
	"github.com/ruletrial/ruletrial/internal/workspace/shell"
)

type (
	// Execution is one command that the shell executed.
	Execution = shell.Execution
	// Kind says what answered a command.
	Kind = shell.Kind
	// Change is a file that differs from the starting state.
	Change = overlay.Change
)

// The kinds of Execution.
const (
	BuiltIn     = shell.BuiltIn
	Scripted    = shell.Scripted
	Unavailable = shell.Unavailable
)

// CallRecord is what one call did. Paths are from the repository's root, and those outside it are left out.
type CallRecord struct {
	// Commands are in the order in which they started. A wrapper, such as `timeout 5 x` or `sh -c x`, comes before x.
	Commands []Execution
	// Read has the files whose content a tool or a command was asked for; for a link, its path and the target's.
	// A search through a folder reads none.
	Read []string
	// Touched has what was read, written or removed, and the folders that were listed, searched or entered.
	// A folder ends in a slash, and the root is "./", so path.Dir gives the folder of each.
	Touched []string
}

// Record returns what the calls so far did, in order.
func (w *Workspace) Record() []CallRecord { return slices.Clone(w.calls) }

// Changes returns the files that differ from the starting state, sorted by path.
// The error is a failure to fetch a file, or the end of ctx.
func (w *Workspace) Changes(ctx context.Context) ([]Change, error) {
	return w.state.FS.Fork(ctx).Changes()
}

// Content returns a file as it is now, and does not count as reading it. If the path leads to no file, or to one
// that is too large, the error is [fs.ErrNotExist]. Any other is a failure to fetch, or the end of ctx.
func (w *Workspace) Content(ctx context.Context, path string) (string, error) {
	files := w.state.FS.Fork(ctx)
	text, err := files.Read(overlay.Join(Root, path))
	switch {
	case files.Err() != nil:
		return "", files.Err()
	case err != nil:
		return "", &fs.PathError{Op: "read", Path: path, Err: fs.ErrNotExist}
	}
	return text, nil
}
