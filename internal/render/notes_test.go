package render

import (
	"slices"
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
)

func TestTheLongerAnswerWonOnlyWhereItWasMuchLonger(t *testing.T) {
	for _, c := range []struct {
		winner, loser int
		want          bool
	}{{401, 400, false}, {60, 20, false}, {2200, 2000, false}, {500, 400, true}, {400, 900, false}} {
		g := one(tried("AGENTS.md", "W", "W", "W", "W", "W", "W"), func(g *report.Gate) {
			for _, rc := range g.Targets[0].Comparison.Cases {
				for _, trial := range rc.Trials {
					trial.Answers[report.New] = strings.Repeat("n", c.winner)
					trial.Answers[report.Old] = strings.Repeat("o", c.loser)
				}
			}
		})
		if got := strings.Contains(comment(g), "The longer answer won"); got != c.want {
			t.Errorf("%d bytes against %d: the note is shown: %v", c.winner, c.loser, got)
		}
	}
}

func TestAStudyVerifiesWithANoteOnLengthThatTodayWouldNotMake(t *testing.T) {
	a := stored(t, "audit-demo", func(a *report.Audit) {
		c := a.LastAttempt().Comparisons()[0]
		c.Notes = slices.Insert(c.Notes, 0, diag.Diagnostic{Code: report.LongerWins, Level: diag.Warning,
			Counts: diag.Counts{"decided": 5, "longer": 5}})
	})
	if differences := derive.VerifyStudy(a); len(differences) > 0 {
		t.Errorf("it differs: %q", differences)
	}
}

func TestManyTargetsAndNotesDoNotCrowdOutTheVerdict(t *testing.T) {
	g := scenes()["several-crowded"]
	open, depth := 0, 0
	for line := range strings.Lines(comment(g)) {
		if depth == 0 && strings.TrimSpace(line) != "" {
			open++
		}
		depth += strings.Count(line, "<details>") - strings.Count(line, "</details>")
	}
	notes := strings.Count(onTerminal(t, g), "\nnote: ") + strings.Count(onTerminal(t, g), "\nwarning: ")
	if open > 20 || notes > 3 {
		t.Errorf("the comment has %d lines in the open, and the terminal %d notes", open, notes)
	}
}
