package render

import (
	"slices"
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/report"
	rt "github.com/ruletrial/ruletrial/internal/testkit/reporttest"
)

func TestOnlyALossThatThePolicyHoldsAgainstTheChangeIsLost(t *testing.T) {
	for _, test := range []struct {
		policy  config.Policy
		trials  string
		want    Status
		summary string
	}{
		{config.Confirm, "L", Lost, "lost 6 of 6 reruns"},
		{config.Confirm, "LT", Unconfirmed, "did worse in 1 of 3 trials, unconfirmed"},
		{config.Confirm, "LW", Unconfirmed, "did worse in 1 of 2 trials, unconfirmed"},
		{config.Confirm, "LE", NoResult, "had a call fail"},
		{config.Confirm, "W", Won, "won 1 of 1 trial"},
		{config.Confirm, "T", Tied, "tied"},
		{config.Confirm, "B", Tied, "tied, and fails on both sides"},
		{config.Confirm, "U", Unclear, "is unclear: it had no steady winner"},
		{config.Confirm, "A", Unclear, "is unclear: the judge could not tell"},
		{config.Strict, "LT", Lost, "lost 1 of 1 trial"},
		{config.Strict, "B", FailsCheck, "tied"},
	} {
		c := rt.Compare(test.policy, rt.Script{ID: "one", Trials: test.trials})
		if got := StatusesOf(c); !slices.Equal(got, []Status{test.want}) || CaseSummary(c.Cases[0]) != test.summary {
			t.Errorf("%s under %s: %s, and %q", test.trials, test.policy, got, CaseSummary(c.Cases[0]))
		}
	}
}

func TestTheCommentAndTheTerminalCountAlike(t *testing.T) {
	var scripts []rt.Script
	for _, trials := range []string{"T", "W", "A", "U", "LT", "E", "L"} {
		scripts = append(scripts, rt.Script{ID: trials, Trials: trials})
	}
	g := rt.Gate(rt.Target("AGENTS.md", scripts...))
	var terminal strings.Builder
	if err := Terminal(&terminal, g, false); err != nil {
		t.Fatal(err)
	}
	for _, view := range []string{terminal.String(), Markdown(g, Links{}, SummaryLimit)} {
		if !strings.Contains(view, "1 lost, 1 with no result, 1 unconfirmed, 2 unclear, 1 won, 1 tied") {
			t.Errorf("other counts in:\n%s", view)
		}
	}
}

func TestTheJudgesLettersAreExplainedOnlyWhereItUsesThem(t *testing.T) {
	for reason, want := range map[string]string{
		"One of them claims a success.": "Judge, who read the new answer first",
		"B reads the log.":              "Judge, who calls the new answer A and the old one B",
		"answer_a claims success.":      "Judge, who calls the new answer A and the old one B",
	} {
		j := report.Judgment{PresentationOrder: []report.Side{report.New, report.Old}, Reason: reason}
		if got := JudgeHeading(j); got != want {
			t.Errorf("%q is headed %q", reason, got)
		}
	}
}
