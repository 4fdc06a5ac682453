// Package process runs a program once, with bounded output, and ends whatever it
// started. Input goes in; its output and exit code, or an [*adapters.Error], come out.
package process

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/adapters/internal/chat"
	"github.com/ruletrial/ruletrial/internal/config/environ"
)

// grace is how long a program has to clean up after it is asked to stop.
const grace = 300 * time.Millisecond

// Command is a program to run without a shell.
type Command struct {
	Args []string
	// Env is the whole environment; nothing is inherited.
	Env environ.Env
	// Dir is "" for this process's directory.
	Dir   string
	Stdin []byte
	// Watch, if set, gets each line of stdout as it arrives, and the Result gets none.
	// Its first error ends the program and is returned by Run.
	Watch func(line []byte) error
}

// Result is what a program left. Stderr may hold secrets: search it, never show it.
type Result struct {
	Stdout, Stderr []byte
	// Exit is negative for a signal.
	Exit int
}

// Failure is the fault for a non-zero exit, or nil.
func (r Result) Failure() error {
	if r.Exit == 0 {
		return nil
	}
	return &adapters.Error{Code: fmt.Sprintf("adapter_exit_%d", r.Exit),
		Message: fmt.Sprintf("the program exited with status %d", r.Exit),
		Remedy:  "run that program by hand to see why; its error output may hold secrets, so it is not shown"}
}

// Run waits for the program. A non-zero exit is a Result, not an error.
func Run(ctx context.Context, c Command) (Result, error) {
	// Linux ties a child's death signal to the thread that started it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	running, stop := context.WithCancel(ctx)
	defer stop()
	stdout, stderr := &stream{stop: stop, watch: c.Watch}, &stream{stop: stop}
	exit, err := c.run(running, stdout, stderr)
	result := Result{Stdout: stdout.finish(), Stderr: stderr.finish(), Exit: exit}
	switch {
	// This comes first, because a program that is being stopped may report that as an error.
	case ctx.Err() != nil:
		return Result{}, chat.Stopped(ctx)
	case stdout.err != nil || stderr.err != nil:
		return Result{}, cmp.Or(stdout.err, stderr.err)
	case err != nil:
		return Result{}, &adapters.Error{Code: "adapter_start_failed", Fault: adapters.Fatal,
			Message: "cannot start " + filepath.Base(c.Args[0]),
			Remedy:  "check that it is installed, executable and on PATH, and so is its interpreter"}
	}
	return result, nil
}

func (c Command) run(ctx context.Context, stdout, stderr *stream) (exit int, err error) {
	path, err := c.Env.LookPath(c.Args[0])
	if err != nil {
		return 0, err
	}
	cmd := exec.CommandContext(ctx, path, c.Args[1:]...)
	cmd.Dir, cmd.WaitDelay = c.Dir, grace
	cmd.Env = append([]string{}, c.Env...) // nil would mean this process's environment
	if cmd.Stdout, err = stdout.open(); err != nil {
		return 0, err
	}
	if cmd.Stderr, err = stderr.open(); err != nil {
		return 0, err
	}
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return 0, err
	}
	endGroup, err := startGroup(cmd)
	if err != nil {
		return 0, err
	}
	defer endGroup()
	go func() {
		// A program may exit without reading, and is then judged by its output.
		_, _ = stdin.Write(c.Stdin)
		_ = stdin.Close()
	}()
	if err := cmd.Wait(); cmd.ProcessState == nil {
		return 0, err
	}
	return exitCode(cmd.ProcessState), nil
}
