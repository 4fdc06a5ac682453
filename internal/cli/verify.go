package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/ruletrial/ruletrial/internal/render"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
	"github.com/ruletrial/ruletrial/internal/words"
)

func (a *app) verify() *cobra.Command {
	return &cobra.Command{
		Use:   "verify FILE",
		Short: "Derive a report's verdict again from its evidence, with no model",
		Long: `Recomputes the hashes, checks, outcomes and verdict of a report from the texts, cases, answers
and judgments in it. Exits 0 when all agree with what is stored, and 1 otherwise.
This shows that a report is consistent. It is not a signature.`,
		Args: arguments("FILE"),
		RunE: func(_ *cobra.Command, args []string) error {
			file, err := report.Read(args[0])
			if err != nil {
				return err
			}
			gives, differences := verifyFile(file)
			for _, d := range differences {
				say(a.stdout, "%s", d)
			}
			if len(differences) > 0 {
				a.code = exitBadInput
				say(a.stdout, "%s is not consistent: %s. Its evidence gives %s.",
					args[0], words.Count(len(differences), "difference"), gives)
				return nil
			}
			say(a.stdout, "%s is consistent: its hashes, checks and outcomes give %s.", args[0], gives)
			say(a.stdout, "This is not a signature: it cannot show who made the report, or that a model wrote the answers.")
			return nil
		},
	}
}

// verifyFile returns in words what a report's evidence gives, and what differs from the stored values.
func verifyFile(file report.File) (gives string, differences []string) {
	if file.Study != nil {
		differences = derive.VerifyStudy(file.Study)
		return fmt.Sprintf("the result %q", render.SheetOf(file.Study).Title), differences
	}
	derived, differences := derive.Verify(file)
	return "the verdict " + string(derived), differences
}
