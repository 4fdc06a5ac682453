// Package workspace is where an agent acts: a revision, an arm's instruction files and a case's files and
// scripted commands go in; tool results and a record of what the agent did come out. All of it is in memory.
// It starts no process and reads nothing from the host, and equal calls give equal results.
package workspace

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/repo"
	"github.com/ruletrial/ruletrial/internal/workspace/limit"
	"github.com/ruletrial/ruletrial/internal/workspace/overlay"
	"github.com/ruletrial/ruletrial/internal/workspace/shell"
)

// Root is the absolute path at which an agent sees the repository.
const Root = overlay.Root

// Base is the revision that a run's workspaces lie over. It is safe for concurrent use,
// and beside other uses of its tree.
type Base struct {
	revision *overlay.Revision
	gate     shell.Gate
}

// NewBase fetches nothing. hidden, which may be nil, is asked about the paths of files and folders,
// by several goroutines. What it names is absent from every workspace, as .git is.
func NewBase(head *repo.Tree, hidden func(path string) bool) *Base {
	return &Base{overlay.NewRevision(head, hidden), shell.NewGate()}
}

// File is what a Setup puts at a path.
type File struct {
	// Content is the text, or a link's target.
	Content string
	Link    bool
	// Absent removes what the revision has at the path.
	Absent bool
}

// Setup is a trial's starting state. Paths are slash-separated and from the repository's root.
// One that leads out of the repository is left out.
type Setup struct {
	// ArmFiles lie over the revision. Hidden ones are left out.
	ArmFiles map[string]File
	// CaseFiles lie over those. The case's author chose them, so they may stand at a hidden path.
	CaseFiles map[string]File
	// Commands are the scripted programs. The first that matches answers.
	Commands []Command
	// Private, which may be nil, names the files whose content the judge must not see.
	// For a link it should name the target too, which can be read without the link.
	Private func(path string) bool
}

type (
	// Command is a scripted program.
	Command = shell.Command
	// Reply is what a scripted program does once.
	Reply = shell.Reply
)

// Workspace is one trial's. It is not safe for concurrent use.
type Workspace struct {
	shell shell.Shell
	state shell.State
	calls []CallRecord
}

// New fetches nothing, and takes a time that does not grow with the revision.
func New(base *Base, setup Setup) *Workspace {
	arm := slices.DeleteFunc(seeds(setup.ArmFiles), func(s overlay.Seed) bool { return base.revision.Hides(s.Path) })
	return &Workspace{
		shell: shell.Shell{Commands: setup.Commands, Gate: base.gate, Patience: limit.Time},
		state: shell.State{FS: overlay.New(base.revision, append(arm, seeds(setup.CaseFiles)...), setup.Private)},
	}
}

func seeds(files map[string]File) (all []overlay.Seed) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		file := files[name]
		seed := overlay.Seed{Path: path.Clean(name), Kind: overlay.File, Content: file.Content}
		switch {
		case seed.Path == "." || !fs.ValidPath(strings.ToValidUTF8(seed.Path, "_")):
			continue
		case file.Absent:
			seed.Kind = overlay.Missing
		case file.Link:
			seed.Kind = overlay.Link
		}
		all = append(all, seed)
	}
	return all
}

// Result is what goes back to the model.
type Result struct {
	// Output is valid UTF-8, never empty, and at most limit.OutputBytes long.
	Output string
	// Failed says that the call was malformed, could not be done, or exited with a code other than 0.
	Failed bool
	// Private says that Output, or the call's arguments, may hold private content.
	Private bool
}

// Call runs a tool with arguments in JSON. What the model did wrong is in the Result. The error is a failure
// to fetch a file, or the end of ctx: the call then has no effect and is not recorded, so it may be made again.
func (w *Workspace) Call(ctx context.Context, name, arguments string) (Result, error) {
	outcome, err := w.run(ctx, name, arguments)
	if err != nil {
		return Result{}, err
	}
	w.state = outcome.State
	w.calls = append(w.calls,
		CallRecord{Commands: outcome.Executed, Read: outcome.Activity.Read, Touched: outcome.Activity.Touched})
	// A replacement of one byte keeps the output within its limit.
	output := strings.ReplaceAll(strings.ToValidUTF8(outcome.Output, "?"), "\x00", "?")
	note := ""
	switch {
	case outcome.Limit != "":
		note = "[stopped: " + outcome.Limit + "]"
	case outcome.Exit != 0 && name == "shell":
		note = fmt.Sprintf("[exit code %d]", outcome.Exit)
	case output == "":
		note = "[no output]"
	}
	if note != "" && output != "" && !strings.HasSuffix(output, "\n") {
		output += "\n"
	}
	return Result{Output: output + note, Failed: outcome.Exit != 0, Private: outcome.Activity.Private}, nil
}
