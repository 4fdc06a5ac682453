package cli

import (
	"context"
	"errors"
	"strconv"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/model"
)

const scriptShowsNothing = "the script only matches words, and shows nothing of a real agent"

// openModels also says where calls go. An inherited base URL would otherwise decide that unseen.
func (a *app) openModels(ctx context.Context, s *config.Settings) (model.Pair, error) {
	models, err := model.OpenAll(ctx, s, a.env)
	if err != nil {
		return models, err
	}
	say(a.stderr, "Model: %s", models)
	return models, a.admitScript(models)
}

// admitScript warns of the demo's script. In CI it refuses it, since nobody reads the log of a green job.
func (a *app) admitScript(models model.Pair) error {
	if !models.HasScript() {
		return nil
	} else if inCI, _ := strconv.ParseBool(a.env.Get("CI")); inCI && !a.inScratch {
		return diag.Hint(errors.New("the model demo is a script, so it is refused where CI is set"),
			"name a real one, such as openai/MODEL; ruletrial demo runs anywhere")
	}
	say(a.stderr, "warning: %s. Pass --model BACKEND/MODEL for a real one.", scriptShowsNothing)
	return nil
}
