package cli

import (
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/term"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/render"
	"github.com/ruletrial/ruletrial/internal/report"
)

func (a *app) isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd())) && a.env.Get("TERM") != "dumb"
}

func (a *app) summarize(w io.Writer, r report.Report) error {
	return render.Terminal(w, r, a.hasColor(w))
}

func (a *app) hasColor(w io.Writer) bool { return a.isTerminal(w) && a.env.Get("NO_COLOR") == "" }

func (a *app) warnOf(findings []diag.Diagnostic) {
	for _, f := range findings {
		say(a.stderr, "%s: %s: %s", f.Level, f.Place(), f.Message)
	}
}

// say writes one line, with nothing in it that a terminal would obey.
func say(w io.Writer, format string, args ...any) {
	fmt.Fprintln(w, render.Line(fmt.Sprintf(format, args...)))
}

func (a *app) complain(prefix string, err error) {
	say(a.stderr, "%s: %v", prefix, err)
	if remedy := diag.HintOf(err); remedy != "" {
		say(a.stderr, "hint: %s", remedy)
	}
}

// outlastReader makes writes to a pipe succeed after its reader has left, as head does:
// that is no failure of the run.
func outlastReader(w io.Writer) io.Writer {
	if f, ok := w.(*os.File); ok {
		if info, err := f.Stat(); err == nil && info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) != 0 {
			return pipe{f}
		}
	}
	return w
}

type pipe struct{ to *os.File }

func (p pipe) Write(data []byte) (int, error) {
	_, _ = p.to.Write(data)
	return len(data), nil
}
