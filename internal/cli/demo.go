package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/ruletrial/ruletrial/internal/demo"
	"github.com/ruletrial/ruletrial/internal/options"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

func (a *app) demo() *cobra.Command {
	o := checkOptions{Options: options.New(), base: "main"}
	var improve bool
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Watch the gate block a harmful edit, with no key",
		Long: `Makes a scratch repository, edits its AGENTS.md and runs check on it. The model is a built-in
script unless you choose a real one. The demo exits 0 whatever the verdict, unless it is incomplete.`,
		Args: arguments(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if improve {
				return a.runDemo(cmd.Context(), o, demo.Helpful())
			}
			return a.runDemo(cmd.Context(), o, demo.Harmful())
		},
	}
	cmd.Flags().BoolVar(&improve, "improve", false, "try a helpful edit")
	o.bindOutput(cmd)
	return cmd
}

func (a *app) runDemo(ctx context.Context, o checkOptions, edit demo.Edit) (err error) {
	if o.dir, err = os.MkdirTemp("", "ruletrial-demo-"); err != nil {
		return err
	}
	defer os.RemoveAll(o.dir)
	if err := demo.Create(ctx, o.dir, a.env.Get("PATH"), edit); err != nil {
		return err
	}
	say(a.stderr, "Demo: running check on %s, in a scratch repository.", edit.Description)
	if g := o.Generator; g.Model+g.Adapter+g.PromptCommand == "" {
		o.scripted, o.NoCache = new(demo.Models()), true
		say(a.stderr, "The model is a script that reacts to the instructions. Pass --model for a real one.")
	}
	say(a.stderr, "")
	if err := a.runCheck(ctx, o); err != nil || a.code == verdict.Incomplete.ExitCode() {
		return err
	}
	outcome := "pass"
	if a.code != 0 {
		outcome = "be blocked"
	}
	say(a.stderr, "")
	say(a.stderr, "check exits %d here, so a pull request with this edit would %s. Next: ruletrial init, in your own repository.", a.code, outcome)
	a.code = 0
	return nil
}
