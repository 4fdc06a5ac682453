package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/repo"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/workspace"
)

// maxToolCalls is the most tool calls of one step that are run.
const maxToolCalls = 32

// desk is one arm's workspace in one trial. It serves the model's calls.
type desk struct {
	*workspace.Workspace
	arm  *Arm
	spec *suite.Case
	// entered has the folders whose instructions have arrived, or that have none.
	entered map[string]bool
	// arrived has the files of those instructions.
	arrived map[string]bool
	// start is the workspace as it was before the first call.
	start *workspace.Workspace
	// recorded counts the commands that the record has.
	recorded int
}

// program finds the name that a pattern such as `^just\s+verify` starts with.
var program = regexp.MustCompile(`^(?:\(\?i\))?(?:\^|\\b)?([\w-]+)`)

func newDesk(arm *Arm, spec *suite.Case) *desk {
	arrived := map[string]bool{}
	setup := workspace.Setup{ArmFiles: map[string]workspace.File{}, CaseFiles: map[string]workspace.File{},
		Private: func(name string) bool { return arrived[name] || arm.Site.IsPrivate(name) }}
	for name, f := range arm.Text.Files {
		setup.ArmFiles[name] = workspace.File(f)
	}
	for _, f := range spec.Files {
		setup.CaseFiles[f.Path] = workspace.File{Content: f.Content}
	}
	for _, c := range spec.Commands {
		script := workspace.Command{Match: c.Matches}
		if m := program.FindStringSubmatch(c.Match); m != nil {
			script.Program = m[1]
		}
		for _, reply := range c.Replies {
			script.Replies = append(script.Replies, workspace.Reply{Output: reply.Output, Exit: reply.Exit})
		}
		setup.Commands = append(setup.Commands, script)
	}
	base := arm.Site.Base
	if base == nil {
		base = workspace.NewBase(repo.Empty(), nil)
	}
	return &desk{Workspace: workspace.New(base, setup), start: workspace.New(base, setup), arm: arm, spec: spec,
		entered: map[string]bool{".": true}, arrived: arrived}
}

// serve runs a step's calls in order, and fills in what goes back to the model and what is kept.
func (d *desk) serve(ctx context.Context, exchange *adapters.Exchange, step *suite.RunStep) error {
	for i, call := range exchange.Calls {
		result := workspace.Result{Output: fmt.Sprintf("not run: a step may make %d calls", maxToolCalls), Failed: true}
		var did workspace.CallRecord
		if i < maxToolCalls {
			var err error
			if result, err = d.Call(ctx, call.Name, call.Arguments); err != nil {
				return err
			}
			result.Output = d.arm.Model.Redact(result.Output)
			record := d.Record()
			did = record[len(record)-1]
		}
		exchange.Results = append(exchange.Results,
			adapters.ToolResult{CallID: call.ID, Text: result.Output, IsError: result.Failed})
		step.Calls = append(step.Calls, d.callRecord(call, result, did))
		if err := d.enter(ctx, did.Touched, exchange, step); err != nil {
			return err
		}
	}
	return nil
}

// enter gives the model the instructions of the folders that it touches for the first time, from the root down.
func (d *desk) enter(ctx context.Context, touched []string, exchange *adapters.Exchange, step *suite.RunStep) error {
	var folders []string
	for _, name := range touched {
		for dir := path.Dir(name); !d.entered[dir]; dir = path.Dir(dir) {
			d.entered[dir], folders = true, append(folders, dir)
		}
	}
	slices.Sort(folders)
	var failed error
	read := func(file string) (string, bool) {
		text, err := d.Content(ctx, file)
		if !errors.Is(err, fs.ErrNotExist) {
			failed = cmp.Or(failed, err)
		}
		return text, err == nil
	}
	for _, dir := range folders {
		text, files := instructions.Arriving(dir, d.arm.Site.Nested, d.arm.Text.Content, read)
		if text != "" {
			exchange.User += fmt.Sprintf("Instructions for work in %q:\n\n%s\n\n", dir, d.arm.Model.Redact(text))
		}
		for _, file := range files {
			step.Loaded, d.arrived[file] = append(step.Loaded, file), true
		}
	}
	return failed
}
