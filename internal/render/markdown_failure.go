package render

import (
	"cmp"
	"strings"

	"github.com/ruletrial/ruletrial/internal/words"
)

// Failure returns the comment on a run that an error ended before it had a report. It opens as that on a verdict
// does. The hint may be empty.
func Failure(problem, hint string, links Links) string {
	const brief = 300
	m := markdown{room: room{answer: 2 * brief}}
	problem = strings.TrimSpace(problem)
	m.opening(Bad, "ruletrial", "no verdict",
		"**Nothing has been tested.** "+m.text(strings.TrimSuffix(words.Clip(problem, brief), ".")+"."),
		hinted(cmp.Or(hint, "correct that, and run it again")))
	if strings.Contains(problem, "\n") || max(length(problem), length(hint)) > brief {
		m.printf("\n%s\n", pre("", strings.TrimSpace(words.Clip(problem, 3000)+"\n"+words.Clip(hint, 1000))))
	}
	if links.Run != "" {
		m.printf("\n<sub>[Run](%s)</sub>\n", links.Run)
	}
	return m.String()
}
