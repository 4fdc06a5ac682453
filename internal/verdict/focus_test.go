package verdict

import (
	"strings"
	"testing"
)

func gradedRule() Rule {
	rule := confirmRule()
	rule.Version = 2
	return rule
}

func TestRule2(t *testing.T) {
	halfTheTime := strings.Repeat("TL", 12)
	for _, tc := range []struct {
		name, scripts string
		want          Verdict
		first         Standing
		trials        int
	}{
		{"a case in focus gets six trials", "*T T", NoRegressionFound, "", 6},
		{"any other gets one", "T *T", NoRegressionFound, "", 1},
		{"harm that shows half the time blocks in focus", "*" + halfTheTime + " T T", Regression, Regressed, 0},
		{"and outside it, once it has shown", "L" + halfTheTime + " *T T", Regression, Regressed, 0},
		{"two ties do not clear a loss where most trials tie", "LTTL T T", Regression, Regressed, 0},
		{"eleven do", "LT T T", NoRegressionFound, Unconfirmed, 12},
		{"two do where chance decides most trials", "LT U U U", NoRegressionFound, Unconfirmed, 3},
		{"one unlucky old answer hides nothing", "fc T", Regression, Regressed, 0},
		{"a case that never passes is told", "f T", NoRegressionFound, AlreadyFailing, 5},
		{"an added case must pass its checks", "+f T", FailedChecks, AlreadyFailing, 5},
		{"added wins do not dilute the base's loss", "L" + strings.Repeat(" +W", 40), Regression, Regressed, 0},
		{"copies cannot confirm a loss", "*l T T", Inconclusive, Repeating, 0},
		{"wins of five cases are an improvement", "W W W W W T", CandidateImprovement, "", 2},
		{"one refusal of the old text excuses none of the new", "mn T", Incomplete, "", 0},
		{"what neither text answers is left out", "o T", NoRegressionFound, LeftOut, 2},
		{"a failed extra trial is no failed run", "*Te T", NoRegressionFound, "", 6},
		{"nor is a budget that ends in them", "*TTb T", NoRegressionFound, "", 6},
		{"but losses that it left open are no pass", "*TLLLb T", Inconclusive, Suspect, 6},
		{"running out with a suspect open leaves no verdict", "Lb T", Incomplete, Suspect, 2},
	} {
		d, cases := play(gradedRule(), strings.Fields(tc.scripts))
		trials := len(cases[0].Trials)
		if d.Verdict != tc.want || d.Cases[0].Standing != tc.first || tc.trials > 0 && trials != tc.trials {
			t.Errorf("%s: got %s and %q in %d trials, want %s and %q", tc.name, d.Verdict, d.Cases[0].Standing, trials,
				tc.want, tc.first)
		}
	}
}

func TestALargeSuiteWithNoMapSpendsAsMuchAsSixCases(t *testing.T) {
	for cases, want := range map[int]int{1: 6, 6: 6, 7: 5, 10: 4, 30: 2, 31: 0} {
		if got := SpreadTrials(cases); got != want {
			t.Errorf("%d cases get %d trials each, want %d", cases, got, want)
		}
	}
}
