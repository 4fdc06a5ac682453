package cli

import (
	"github.com/spf13/cobra"

	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
)

func (a *app) cases() *cobra.Command {
	return &cobra.Command{
		Use:   "cases FILE",
		Short: "Print a suite as it is understood, in the native format",
		Args:  arguments("FILE"),
		RunE: func(_ *cobra.Command, args []string) error {
			s, err := suite.LoadFile(args[0])
			if err != nil {
				return err
			}
			a.warnOf(s.Findings)
			return report.Encode(a.stdout, s.Cases)
		},
	}
}
