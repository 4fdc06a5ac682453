// Package cli is the command line: arguments, environment and streams go in, and an exit
// code comes out. Each command has a file. Results go to stdout, all else to stderr.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ruletrial/ruletrial/internal/action"
	"github.com/ruletrial/ruletrial/internal/config/environ"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/version"
)

// The exit codes that are no verdict's.
const (
	exitBadInput     = 1
	exitCompareUsage = 2
)

// app is what every command is given.
type app struct {
	env            environ.Env
	stdin          io.Reader
	stdout, stderr io.Writer
	// code is the exit code of a command that ran to its end.
	code int
	// inScratch says that the repository is the demo's own.
	inScratch bool
}

// usageError is a command line that makes no sense, as opposed to input that is bad.
type usageError struct{ error }

func (u usageError) Unwrap() error { return u.error }

// Run runs one command and returns its exit code.
func Run(ctx context.Context, args, env []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{env: env, stdin: stdin, stdout: outlastReader(stdout), stderr: outlastReader(stderr)}
	root := a.root()
	if err := clearEarlierReport(root, args); err != nil {
		a.complain("ruletrial", err)
		return exitBadInput
	}
	root.SetArgs(withCommand(args))
	cmd, err := root.ExecuteContextC(ctx)
	_, misused := errors.AsType[usageError](err)
	switch {
	case ctx.Err() != nil:
		return action.ExitInterrupted
	case err == nil:
		return a.code
	case misused && diag.HintOf(err) == "":
		err = diag.Hint(err, "see %s --help", cmd.CommandPath())
	}
	a.complain("ruletrial", err)
	if misused && cmd.Name() == "compare" {
		return exitCompareUsage
	}
	return exitBadInput
}

// root declares every command. After a change to a flag, go generate rewrites the table in the manual.
//
//go:generate go test -run Generated -update
func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "ruletrial",
		Short: "Find out whether an edit to AGENTS.md, CLAUDE.md or a skill made the agent better or worse",
		Example: `  ruletrial demo                          see a regression blocked, with no key
  ruletrial init --model openai/MODEL     set up this repository
  ruletrial check                         try your edits against the default branch`,
		Version: version.String(), SilenceErrors: true, SilenceUsage: true,
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetVersionTemplate("ruletrial {{.Version}}\n")
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		// A setting's own diagnostic names it, which pflag would only repeat.
		if d, ok := errors.AsType[*diag.Diagnostic](err); ok {
			err = d
		}
		return usageError{err}
	})
	root.AddCommand(a.check(), a.fix(), a.run(), a.audit(), a.history(), a.compare(), a.demo(), a.init(),
		a.draft(), a.doctor(), a.cases(), a.schema(), a.report(), a.verify(), a.adapter(), a.action())
	for _, cmd := range root.Commands() {
		cmd.Flags().SortFlags = false
	}
	return root
}

// withCommand reads volna-skillcheck's command line, which has flags and no command, as compare.
func withCommand(args []string) []string {
	comparing := slices.ContainsFunc(args, func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return slices.Contains([]string{"--old", "--new", "--cases", "--out", "--adapter"}, name)
	})
	if comparing && strings.HasPrefix(args[0], "-") {
		return append([]string{"compare"}, args...)
	}
	// Cobra would read the process's own arguments in place of a nil slice.
	return append([]string{}, args...)
}

// arguments requires exactly the named arguments.
func arguments(names ...string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		switch {
		case len(args) < len(names):
			return usageError{fmt.Errorf("%s is missing", names[len(args)])}
		case len(args) > len(names):
			return usageError{fmt.Errorf("unexpected argument %q", args[len(names)])}
		default:
			return nil
		}
	}
}
