package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/schema"
)

func (a *app) schema() *cobra.Command {
	return &cobra.Command{
		Use:       "schema suite|settings",
		Short:     "Print the JSON Schema of a suite or of .ruletrial.yml, for editors",
		Args:      arguments("suite or settings"),
		ValidArgs: []string{string(schema.Suite), string(schema.Settings)},
		RunE: func(_ *cobra.Command, args []string) error {
			text := schema.Schema(args[0]).Text()
			if text == "" {
				return diag.Hint(fmt.Errorf("unknown schema %.40q", args[0]), "the schemas are suite and settings")
			}
			_, err := io.WriteString(a.stdout, text)
			return err
		},
	}
}
