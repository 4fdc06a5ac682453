package cli

import (
	"github.com/spf13/cobra"

	"github.com/ruletrial/ruletrial/internal/action"
)

func (a *app) action() *cobra.Command {
	return &cobra.Command{
		Use:   "action",
		Short: "Run as the GitHub Action, driven by its environment",
		Args:  arguments(),
		Run: func(cmd *cobra.Command, _ []string) {
			a.code = action.Run(cmd.Context(), a.env, a.stdout, a.stderr)
		},
	}
}
