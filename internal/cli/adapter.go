package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/model"
)

func (a *app) adapter() *cobra.Command {
	o := config.New()
	cmd := &cobra.Command{
		Use:   "adapter NAME --model MODEL",
		Short: "Answer one request of the adapter protocol with a built-in backend",
		Long: "Reads one JSON request on stdin and prints one JSON reply. NAME is one of " +
			strings.Join(model.Names(), ", ") + ".",
		Args: arguments("NAME"), ValidArgs: model.Names(),
		RunE: func(cmd *cobra.Command, args []string) error {
			if o.Generator.Model == "" {
				return usageError{errors.New("--model is required")}
			}
			o.Generator.Model = args[0] + "/" + o.Generator.Model
			backend, err := model.Open(cmd.Context(), o.Generator, a.env)
			if err != nil {
				return err
			}
			ctx, cancel := context.WithTimeout(cmd.Context(), o.Timeout)
			defer cancel()
			return model.Serve(ctx, backend, a.stdin, a.stdout)
		},
	}
	o.Bind(cmd.Flags(), config.ForGenerator)
	cmd.Flag("model").Usage = "the backend's `MODEL`"
	cmd.Flag("adapter").Hidden, cmd.Flag("prompt-command").Hidden = true, true
	return cmd
}
