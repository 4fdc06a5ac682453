package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ruletrial/ruletrial/internal/render"
	"github.com/ruletrial/ruletrial/internal/render/junit"
	"github.com/ruletrial/ruletrial/internal/render/page"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
)

func (a *app) report() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "report FILE",
		Short: "Print a stored report as HTML, Markdown or JUnit XML",
		Args:  arguments("FILE"),
		RunE: func(_ *cobra.Command, args []string) error {
			view, ok := map[string]render.View{
				"html": page.Render, "markdown": render.Summary, "junit": junit.Render,
			}[strings.ToLower(format)]
			if !ok {
				return usageError{fmt.Errorf("--format %q is none of html, markdown and junit", format)}
			}
			file, err := report.Read(args[0])
			if err != nil {
				return err
			}
			var r report.Report = file.Gate
			if file.Study != nil {
				r = file.Study
			} else if file.Gate == nil {
				r = derive.AsGate(file.Comparison)
			}
			out := bufio.NewWriter(a.stdout)
			return cmp.Or(view(out, r), out.Flush())
		},
	}
	cmd.Flags().StringVar(&format, "format", "markdown", "the `FORMAT`: html, markdown or junit")
	return cmd
}
