package cli

import (
	"github.com/spf13/cobra"

	"github.com/ruletrial/ruletrial/internal/doctor"
	"github.com/ruletrial/ruletrial/internal/options"
)

func (a *app) doctor() *cobra.Command {
	exam := doctor.Exam{Dir: ".", Options: options.New()}
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the set-up, and say how to fix it",
		Long:  "Looks at git, the settings, the suites, the workflow, the model and its key. Exits 1 if something would stop check.",
		Args:  arguments(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			exam.Env = a.env
			result := exam.Run(cmd.Context())
			if !result.OK {
				a.code = exitBadInput
			}
			if asJSON {
				return printJSON(a.stdout, result)
			}
			for _, c := range result.Checks {
				say(a.stdout, "[%s] %s: %s", c.Status, c.Name, c.Message)
				if c.Fix != "" {
					say(a.stdout, "fix: %s", c.Fix)
				}
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the result as JSON")
	cmd.Flags().BoolVar(&exam.Live, "live", false, "make one real call to the model")
	exam.Options.BindModels(cmd.Flags())
	return cmd
}
