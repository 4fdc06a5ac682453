package render

import (
	"fmt"
	"math"
	"strings"

	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/verdict"
	"github.com/ruletrial/ruletrial/internal/words"
)

// Point is a commit in the plot of a history.
type Point struct {
	// Rate is the share of the graded answers that pass. Rated is false if there are none, or the round is not whole.
	Rate  float64
	Rated bool
	// Size is Tokens as a share of the largest.
	Size            float64
	Tokens          int
	Fell, Recovered bool
}

// Points places the commits of a history.
func Points(h *report.History, t report.HistoryTarget) (points []Point) {
	largest, trials := 1, len(t.Cases)*h.Config.Repeats
	for _, c := range t.Commits {
		largest = max(largest, c.Size)
	}
	for _, c := range t.Commits {
		points = append(points, Point{
			Rate:  float64(c.Passed) / float64(max(c.Passed+c.Failed, 1)),
			Rated: c.Passed+c.Failed > 0 && c.Trials-c.Errors == trials,
			Size:  float64(c.Size) / float64(largest), Tokens: instructions.TokensIn(c.Size),
			Fell: c.With(verdict.Fell) != nil, Recovered: c.With(verdict.Recovered) != nil,
		})
	}
	return points
}

// plotLines draws pass rate and size as bars from zero, with a column for each commit.
func plotLines(points []Point) (lines []string) {
	width, gap := 3, " "
	if len(points) > 14 {
		width, gap = 1, ""
	}
	row := func(label string, cell func(i int, p Point) string) {
		line := fmt.Sprintf("%12s  ", label)
		for i, p := range points {
			line += fmt.Sprintf("%-*s%s", width, cell(i, p), gap)
		}
		if line = strings.TrimRight(line, " "); line != "" {
			lines = append(lines, line)
		}
	}
	// A bar is drawn in eighths of a line. It is full only for a whole share, and never empty for a known one.
	bars := func(labels []string, share func(Point) (float64, bool)) {
		for n, label := range labels {
			row(label, func(_ int, p Point) string {
				value, known := share(p)
				if !known {
					return map[bool]string{true: "?"}[n == len(labels)-1]
				}
				eighths := max(1, int(math.Floor(value*float64(8*len(labels))))) - 8*(len(labels)-1-n)
				return strings.Repeat(string([]rune(" ▁▂▃▄▅▆▇█")[min(max(eighths, 0), 8)]), width)
			})
		}
	}
	most := 0
	for _, p := range points {
		most = max(most, p.Tokens)
	}
	bars([]string{"100%", "pass rate", "0%"}, func(p Point) (float64, bool) { return p.Rate, p.Rated })
	row("", func(_ int, p Point) string {
		return map[bool]string{true: "▼"}[p.Fell] + map[bool]string{true: "▲"}[p.Recovered && !p.Fell]
	})
	bars([]string{words.Number(most), "tokens"}, func(p Point) (float64, bool) { return p.Size, true })
	row("commit", func(i int, _ Point) string {
		number := fmt.Sprint(i + 1)
		return number[max(0, len(number)-width):]
	})
	return lines
}
