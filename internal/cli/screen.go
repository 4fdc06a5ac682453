package cli

import (
	"context"
	"io"
	"os"

	"golang.org/x/term"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/model"
	"github.com/ruletrial/ruletrial/internal/render"
	"github.com/ruletrial/ruletrial/internal/report"
)

func (a *app) isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd())) && a.env.Get("TERM") != "dumb"
}

func (a *app) summarize(w io.Writer, r report.Report) error {
	return render.Terminal(w, r, a.isTerminal(w) && a.env.Get("NO_COLOR") == "")
}

const scriptShowsNothing = "the script only matches words, and shows nothing of a real agent"

// openModels also says where calls go. An inherited base URL would otherwise decide that unseen.
func (a *app) openModels(ctx context.Context, s *config.Settings) (model.Pair, error) {
	models, err := model.OpenAll(ctx, s, a.env)
	if err == nil {
		say(a.stderr, "Model: %s", models)
	}
	if models.HasScript() {
		say(a.stderr, "warning: %s. Pass --model BACKEND/MODEL for a real one.", scriptShowsNothing)
	}
	return models, err
}

func (a *app) warnOf(findings []diag.Diagnostic) {
	for _, f := range findings {
		say(a.stderr, "%s: %s: %s", f.Level, f.Place(), f.Message)
	}
}
