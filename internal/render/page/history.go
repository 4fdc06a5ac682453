package page

import (
	"fmt"

	"github.com/ruletrial/ruletrial/internal/render"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/words"
)

// The plot's heights, in pixels. Its widths are percentages, so that its text keeps its size on any screen.
const (
	rateTop, rateHeight = 32, 120
	sizeTop, sizeHeight = 192, 48
	mostTicks           = 12
)

// plot is a history's pass rate above its size.
type plot struct {
	Columns    []column
	MostTokens string
}

// column is one commit in the plot.
type column struct {
	render.Point
	// Left and Width are those of its band, and X and FromX the middles of this one and the one before.
	Left, Width, BarLeft, BarWidth, X, FromX string
	Y, FromY, BarTop, BarHeight              int
	// Joined draws a line from the one before, and Tick is its number on the axis, or 0.
	Joined bool
	Tick   int
	Title  string
}

func historyFigure(h *report.History, target int) *figure {
	commits := h.Targets[target].Commits
	if h.Model == "" || len(commits) < 2 {
		return nil
	}
	var p plot
	most, every := 0, (len(commits)+mostTicks-1)/mostTicks
	at := func(columns float64) string { return fmt.Sprintf("%.2f%%", 100*columns/float64(len(commits))) }
	for i, point := range render.Points(h, h.Targets[target]) {
		x, commit := float64(i), commits[i]
		c := column{Point: point, Left: at(x), Width: at(1), BarLeft: at(x + 0.3), BarWidth: at(0.4), X: at(x + 0.5),
			Y: rateTop + int((1-point.Rate)*rateHeight), BarHeight: max(1, int(point.Size*sizeHeight)),
			Title: fmt.Sprintf("%s %s: %d of %d pass, about %s", render.ShortCommit(commit.ID), commit.Subject,
				commit.Passed, commit.Passed+commit.Failed, words.Count(point.Tokens, "token"))}
		if c.BarTop = sizeTop + sizeHeight - c.BarHeight; i > 0 {
			before := p.Columns[i-1]
			c.FromX, c.FromY, c.Joined = before.X, before.Y, before.Rated && c.Rated
		}
		if i%every == 0 {
			c.Tick = i + 1
		}
		p.Columns, most = append(p.Columns, c), max(most, point.Tokens)
	}
	p.MostTokens = words.Number(most)
	return &figure{"history", p}
}
