package compare

import (
	"fmt"

	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/trial"
	"github.com/ruletrial/ruletrial/internal/verdict"
	"github.com/ruletrial/ruletrial/internal/words"
)

// Settings are those of a run, however many comparisons it has.
type Settings struct {
	trial.Settings
	Repeats, MinWins int
	Alpha            float64
}

// Budget plans the calls of a run over these cases. The confirm policy keeps half of
// the limit for reruns.
func (s Settings) Budget(cases []Case) report.Budget {
	b := report.Budget{MaxCalls: s.MaxCalls}
	for _, c := range cases {
		b.FirstRound += s.Repeats * trial.CallsFor(c.Case)
	}
	b.Needed = b.FirstRound
	if s.Policy == verdict.Confirm {
		b.Needed *= 2
	}
	return b
}

// Rule returns the rule for each of a run's comparisons. An improvement is put to a
// second round only where the budget has room for that and for reruns, so that a
// helpful edit never runs out of calls for being helpful.
func (s Settings) Rule(b report.Budget, targets int) verdict.Rule {
	rule := verdict.Rule{Version: verdict.LatestVersion, Policy: s.Policy, Repeats: s.Repeats, MinWins: s.MinWins}
	if s.Policy == verdict.Confirm {
		rule.Alpha, rule.Targets, rule.VoteTrials = s.Alpha, targets, s.Repeats
		if s.Repeats == 1 && 3*b.FirstRound <= b.MaxCalls {
			rule.VoteTrials = 2
		}
	}
	return rule
}

// Ample is a limit that a run under the confirm policy seldom reaches. At the lowest limit
// that lets it start, chance losses alone often use up the reserve.
func Ample(firstRound int) int { return 4*firstRound + 100 }

// Refusal says why a run cannot start within its budget, or returns nil if it can.
func Refusal(b report.Budget) *report.Stop {
	if b.MaxCalls == 0 || b.Needed <= b.MaxCalls {
		return nil
	}
	message := fmt.Sprintf("the run needs %s and max-calls is %s", words.Count(b.Needed, "call"), words.Number(b.MaxCalls))
	remedy := fmt.Sprintf("set max-calls to %d or more, or try fewer cases at once", b.Needed)
	if b.Needed > b.FirstRound {
		remedy = fmt.Sprintf("set max-calls to %d, which reruns seldom use up, or try fewer cases at once", Ample(b.FirstRound))
		message += fmt.Sprintf(": %s for the first round, and as many in reserve for reruns", words.Number(b.FirstRound))
	}
	return &report.Stop{Message: message, Hint: remedy}
}
