package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/ruletrial/ruletrial/internal/experiment"
	"github.com/ruletrial/ruletrial/internal/render"
)

// progress returns a function that draws a bar, and one that clears it. Off a terminal there is no
// bar, and a line says when a rate limit is first met and when it has become known.
func (a *app) progress() (update func(experiment.Progress), done func()) {
	if f, ok := a.stderr.(*os.File); ok && a.isTerminal(f) {
		columns, _, _ := term.GetSize(int(f.Fd()))
		b := &bar{to: f, columns: cmp.Or(columns, 80)}
		return b.draw, b.clear
	}
	told := map[bool]bool{}
	return func(p experiment.Progress) {
		if p.Pace != nil && !told[true] && !told[p.Pace.PerMinute > 0] {
			told[p.Pace.PerMinute > 0] = true
			say(a.stderr, "%s.", render.HeldBack(p.Ended, p.Planned, *p.Pace))
		}
	}, func() {}
}

// bar is the progress line. One that cannot be drawn is no reason to stop a run, so errors are passed over.
type bar struct {
	to      io.Writer
	columns int

	line  *progressbar.ProgressBar
	about string
	drawn time.Time
}

func (b *bar) draw(p experiment.Progress) {
	if p.Unit != "" && p.Ended == p.Planned {
		// Other lines follow before the trials begin.
		b.clear()
		return
	}
	planned, about := max(p.Planned, 1), cmp.Or(p.Unit, "Trials")
	if p.Pace != nil {
		// A line that wraps cannot be drawn over.
		about = render.WaitingLabel(*p.Pace, b.columns-len(fmt.Sprintf(" 100%% |...| (%d/%[1]d) ", planned)))
	}
	// New words are never held back, since a long wait may follow them.
	if about == b.about && time.Since(b.drawn) < 50*time.Millisecond {
		return
	}
	if b.line == nil {
		b.line = progressbar.NewOptions(planned, progressbar.OptionSetWriter(b.to), progressbar.OptionFullWidth(),
			progressbar.OptionShowCount(), progressbar.OptionSetPredictTime(false))
	}
	b.about, b.drawn = about, time.Now()
	b.line.Describe(about)
	b.line.ChangeMax(planned)
	// A full bar draws no more, and the rule may yet ask for reruns.
	_ = b.line.Set(min(p.Ended, planned-1))
}

func (b *bar) clear() {
	if b.line != nil {
		_ = b.line.Clear()
	}
}
