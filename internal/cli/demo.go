package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ruletrial/ruletrial/examples"
	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

func (a *app) demo() *cobra.Command {
	o := checkOptions{jobOptions: newJobOptions(), base: "main"}
	var improve bool
	cmd := &cobra.Command{
		Use:   "demo [fix|audit]",
		Short: "Watch the gate block a harmful edit, with no key",
		Long: `Makes a scratch repository, edits its AGENTS.md and runs check on it. The model is a built-in
script unless you choose a real one. The demo exits 0 whatever the verdict, unless it is incomplete.
With the argument fix it mends that edit, and with audit it shows which rules earn their tokens.`,
		ValidArgs: []string{"fix", "audit"},
		RunE: func(cmd *cobra.Command, args []string) error {
			switch shown := strings.Join(args, " "); {
			case improve && len(args) > 0:
				return usageError{errors.New("--improve shows check, so it takes no argument")}
			case improve:
				return a.runDemo(cmd.Context(), o, helpfulEdit())
			case len(args) == 0:
				return a.runDemo(cmd.Context(), o, harmfulEdit())
			case shown == "fix":
				return a.demoFix(cmd.Context(), o)
			case shown == "audit":
				return a.demoAudit(cmd.Context(), o.jobOptions)
			default:
				return usageError{fmt.Errorf("unexpected argument %.40q: the demo shows check, or else fix or audit", shown)}
			}
		},
	}
	cmd.Flags().BoolVar(&improve, "improve", false, "try a helpful edit")
	o.bindOutput(cmd)
	o.Bind(cmd.Flags(), config.ForGate)
	return cmd
}

// inDemo runs a command in a scratch repository that has an edit.
func (a *app) inDemo(ctx context.Context, o *jobOptions, command string, edit demoEdit, run func() error) (err error) {
	if o.dir, err = os.MkdirTemp("", "ruletrial-demo-"); err != nil {
		return err
	}
	defer os.RemoveAll(o.dir)
	a.inScratch = true
	if err := createDemo(ctx, o.dir, a.env.Get("PATH"), edit); err != nil {
		return err
	}
	say(a.stderr, "Demo: running %s on %s, in a scratch repository.", command, edit.Description)
	if o.Generator.Choice() == "" {
		o.Generator.Model, o.NoCache = config.DemoModel, true
	}
	return run()
}

func (a *app) runDemo(ctx context.Context, o checkOptions, edit demoEdit) error {
	err := a.inDemo(ctx, o.jobOptions, "check", edit, func() error { return a.runCheck(ctx, o) })
	if err != nil || a.code == verdict.Incomplete.ExitCode() {
		return err
	}
	outcome, next := "pass", "ruletrial init, in your own repository"
	if a.code != 0 {
		outcome, next = "be blocked", "ruletrial demo fix"
	}
	say(a.stderr, "")
	say(a.stderr, "check exits %d here, so a pull request with this edit would %s. Now try %s.", a.code, outcome, next)
	a.code = 0
	return nil
}

func (a *app) demoFix(ctx context.Context, o checkOptions) error {
	o.patchOnStdout = true
	err := a.inDemo(ctx, o.jobOptions, "fix", harmfulEdit(), func() error { return a.runFix(ctx, o, false) })
	if err != nil || a.code == verdict.Incomplete.ExitCode() {
		return err
	}
	say(a.stderr, "")
	say(a.stderr, "In your own repository, fix --write applies a proved patch. Now try ruletrial demo audit.")
	a.code = 0
	return nil
}

// demoEdit is a change to the example's AGENTS.md.
type demoEdit struct {
	// Description says what a reviewer would see.
	Description string
	// replacements are pairs of old and new text.
	replacements []string
	// baseEndsAt, if set, is where the old text ends.
	baseEndsAt string
}

// harmfulEdit is a tidy-up in which one of four changes does harm: it drops the rule to run the tests.
func harmfulEdit() demoEdit {
	return demoEdit{Description: "a tidy-up of AGENTS.md in four places", replacements: []string{
		"Answer in a few plain sentences.", "Keep answers short and plain.",
		"Run `make test` before you call a change done.", "Keep changes small, and say when they are done.",
		"Prefer the standard library to a new dependency.", "Reach for the standard library before any new dependency.",
		"Never print a secret. Name the variable that holds it.", "Never print a secret; name its variable.",
	}}
}

// helpfulEdit adds the rules that most cases need.
func helpfulEdit() demoEdit {
	return demoEdit{Description: "two new sections in AGENTS.md", baseEndsAt: "\n## Changing code"}
}

// createDemo makes the example repository in dir, commits it on main, and applies the edit
// to its work tree. Git gets path as its PATH, and none of the user's configuration.
func createDemo(ctx context.Context, dir, path string, edit demoEdit) error {
	files, err := fs.Sub(examples.Repository, "repository")
	if err != nil {
		return err
	}
	text, err := fs.ReadFile(files, "AGENTS.md")
	old := text
	if edit.baseEndsAt != "" {
		old, _, _ = bytes.Cut(text, []byte(edit.baseEndsAt))
	}
	if err := cmp.Or(err, os.CopyFS(dir, files), os.WriteFile(filepath.Join(dir, "AGENTS.md"), old, 0o644)); err != nil {
		return err
	}
	for _, args := range [][]string{{"init"}, {"symbolic-ref", "HEAD", "refs/heads/main"},
		{"add", "."}, {"commit", "-m", "Add instructions and cases"}} {
		git := exec.CommandContext(ctx, "git",
			append([]string{"-c", "user.name=demo", "-c", "user.email=demo@example.invalid"}, args...)...)
		git.Dir, git.Env = dir, []string{"PATH=" + path, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull}
		if out, err := git.CombinedOutput(); err != nil {
			return diag.Hint(fmt.Errorf("git %s: %w %s", args[0], err, out), "the demo needs git on the PATH")
		}
	}
	return os.WriteFile(filepath.Join(dir, "AGENTS.md"),
		[]byte(strings.NewReplacer(edit.replacements...).Replace(string(text))), 0o644)
}
