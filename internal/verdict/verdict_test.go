package verdict

import (
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ruletrial/ruletrial/internal/config"
)

// scripted plays a case from letters, one a trial, and repeats the last one:
// L, W, T, U and A are judged outcomes of fresh answers, l and w the same pair again,
// x and y a pair that other cases have too, m a refusal under the new text after one under the old,
// c is a loss on a check, f a check that fails on both sides, e a failed call, b a spent budget, and
// o and n a refusal under the old and the new text. A leading + marks an added case, and * one in focus.
func scripted(script string, index, n int) Trial {
	script = strings.TrimLeft(script, "+*")
	fresh := Trial{Judged: true, Pair: uint64(1000*index + n + 2)}
	same := uint64(1000*index + 1)
	switch letter := script[min(n, len(script)-1)]; letter {
	case 'l':
		return Trial{Outcome: Old, Judged: true, Pair: same}
	case 'w':
		return Trial{Outcome: New, Judged: true, Pair: same}
	case 'x':
		return Trial{Outcome: Old, Judged: true}
	case 'y':
		return Trial{Outcome: New, Judged: true}
	case 'm':
		return Trial{Failure: NewDeclined, OldBalked: true}
	case 'c':
		return Trial{Outcome: Old, NewFails: true}
	case 'f':
		return Trial{Outcome: Tie, NewFails: true, BothFail: true}
	case 'e':
		return Trial{Failure: CallFailed}
	case 'b':
		return Trial{Failure: OutOfCalls}
	case 'o':
		return Trial{Failure: OldDeclined}
	case 'n':
		return Trial{Failure: NewDeclined}
	default:
		fresh.Outcome = map[byte]Outcome{'L': Old, 'W': New, 'T': Tie, 'U': Unstable, 'A': Abstain}[letter]
		return fresh
	}
}

// withReplies gives a trial the counts that only rule 2 reads. A declined reply is asked for twice.
func withReplies(t Trial) Trial {
	t.NeitherPasses, t.Old, t.New = t.BothFail, Replies{Answered: 1}, Replies{Answered: 1}
	switch t.Failure {
	case OldDeclined:
		t.Old, t.New = Replies{Declined: 2}, Replies{Declined: 2}
	case NewDeclined:
		t.Old.Declined, t.New = int(oneIf(t.OldBalked)), Replies{Declined: 2}
	}
	return t
}

func play(rule Rule, scripts []string) (Decision, []Case) {
	cases := make([]Case, len(scripts))
	for i, s := range scripts {
		cases[i].Added, cases[i].FocusTrials = s[0] == '+', FocusTrials*strings.Count(s, "*")
	}
	for {
		d := rule.Decide(cases)
		if len(d.Next) == 0 {
			return d, cases
		}
		for _, req := range d.Next {
			c := &cases[req.Case]
			for range req.Trials {
				trial := scripted(scripts[req.Case], req.Case, len(c.Trials))
				trial.Extra = d.Extra
				c.Trials = append(c.Trials, withReplies(trial))
			}
		}
	}
}

func confirmRule() Rule {
	return Rule{Policy: config.Confirm, Repeats: 1, MinWins: 5, Alpha: 0.05, Targets: 1, VoteTrials: 2}
}

func TestStrict(t *testing.T) {
	for _, tc := range []struct {
		scripts string
		repeats int
		want    Verdict
		first   Outcome
	}{
		{"L e", 1, Incomplete, Old},
		{"Le", 2, Incomplete, Old},
		{"o W", 1, Incomplete, ""},
		{"WL f", 2, Regression, Old},
		{"f W W W W W", 1, FailedChecks, Tie},
		{"WA W W W W W", 2, Inconclusive, Abstain},
		{"WT W W W W W", 2, Inconclusive, Unstable},
		{"T W W W W W", 1, CandidateImprovement, Tie},
		{"W W W W T", 1, InsufficientData, New},
		{"T T", 3, Inconclusive, Tie},
	} {
		d, cases := play(Rule{Policy: config.Strict, Repeats: tc.repeats, MinWins: 5}, strings.Fields(tc.scripts))
		if d.Verdict != tc.want || d.Cases[0].Better != tc.first || len(cases[0].Trials) != tc.repeats {
			t.Errorf("%s: got %s, first case %q in %d trials; want %s, %q", tc.scripts,
				d.Verdict, d.Cases[0].Better, len(cases[0].Trials), tc.want, tc.first)
		}
	}
}

func TestConfirm(t *testing.T) {
	for _, tc := range []struct {
		name, scripts string
		want          Verdict
		first         Standing
	}{
		{"a loss that repeats blocks", "L T T", Regression, Regressed},
		{"so does one lost on a check with the same answers", "c T T", Regression, Regressed},
		{"a loss that does not repeat is shown", "LT T T", NoRegressionFound, Unconfirmed},
		{"a chance loss is not named with the broken case", "LLT L T", Regression, Unconfirmed},
		{"copies cannot confirm a loss", "l T T", Inconclusive, Repeating},
		{"copies of many cases are still many losses", "l l l l l l l l l l", Regression, Regressed},
		{"but not if they share their answers", "x x x x x x x x x x", Inconclusive, Repeating},
		{"nor are shared answers many wins", "y y y y y y", NoRegressionFound, ""},
		{"a case that the old text balks at too is left out", "m T", NoRegressionFound, LeftOut},
		{"wins of five cases are an improvement", "W W W W W T", CandidateImprovement, ""},
		{"a model that repeats itself can improve", "w w w w w", CandidateImprovement, ""},
		{"wins of four are not", "W W W W", NoRegressionFound, ""},
		{"wins do not excuse a broken case", "L W W W W W W W W W", Regression, Regressed},
		{"an old failure is a warning", "f T", NoRegressionFound, AlreadyFailing},
		{"an added case must pass its checks", "+f T", FailedChecks, AlreadyFailing},
		{"an added case may fail now and then", "+ffT T", NoRegressionFound, ""},
		{"a muddled judge is no pass", "U U A T", Inconclusive, ""},
		{"a refusal under the old text is left out", "o T", NoRegressionFound, LeftOut},
		{"nothing left is not evaluated", "o o", NotEvaluated, LeftOut},
		{"refusals under the new text alone do not pass", "n T", Incomplete, ""},
		{"nor do they clear a suspect", "Ln T", Incomplete, Suspect},
		{"one such refusal is tried again", "nT T", NoRegressionFound, ""},
		{"a regression stays visible beside a failed call", "L e", Incomplete, Regressed},
		{"running out in the first round is no pass", "b T", Incomplete, ""},
		{"nor with a suspect open", "Lb T", Incomplete, Suspect},
		{"running out in the vote only forgoes the improvement", "Wb W W W W W W", NoRegressionFound, ""},
		{"a suspect whose rerun fails stays open", "Le T", Incomplete, Suspect},
	} {
		d, _ := play(confirmRule(), strings.Fields(tc.scripts))
		if d.Verdict != tc.want || d.Cases[0].Standing != tc.first {
			t.Errorf("%s: got %s and %q, want %s and %q", tc.name, d.Verdict, d.Cases[0].Standing, tc.want, tc.first)
		}
	}
}

func TestOnlySuspectsAreRerunAndTheBasesFirst(t *testing.T) {
	lost, tied := []Trial{scripted("L", 0, 0)}, []Trial{scripted("T", 0, 0)}
	d := confirmRule().Decide([]Case{{Added: true, Trials: lost}, {Trials: tied}, {Trials: lost}})
	if want := []Request{{Case: 2, Trials: 1}}; !slices.Equal(d.Next, want) || d.Verdict != Incomplete {
		t.Errorf("got %s and %v, want incomplete and %v", d.Verdict, d.Next, want)
	}
}

// The chance of a block is summed over every sequence of outcomes, down to those too
// unlikely to matter, in the worst world: one where every trial is decided.
func TestFalseAlarmsOfOneCaseExactly(t *testing.T) {
	for _, alpha := range []float64{0.2, 0.05, 0.01} {
		rule := confirmRule()
		rule.Alpha = alpha
		var blocked func(trials []Trial, owed int, chance float64) float64
		blocked = func(trials []Trial, owed int, chance float64) float64 {
			if owed == 0 {
				d := rule.Decide([]Case{{Trials: trials}})
				if d.Verdict == Regression || chance < 1e-7 {
					return chance
				}
				if len(d.Next) == 0 {
					return 0
				}
				owed = d.Next[0].Trials
			}
			return blocked(append(trials, scripted("L", 0, len(trials))), owed-1, chance/2) +
				blocked(append(trials, scripted("W", 0, len(trials))), owed-1, chance/2)
		}
		if got := blocked(nil, 0, 1); got > alpha || got < alpha/10 {
			t.Errorf("alpha %v: a harmless edit is blocked with chance %v", alpha, got)
		}
	}
}

func TestVoteChance(t *testing.T) {
	for _, tc := range []struct {
		votes
		want float64
	}{
		{votes{}, 1},
		{votes{single: Tally{Wins: 5}}, 1.0 / 32},
		{votes{single: Tally{Wins: 7, Losses: 1}}, 9.0 / 256},
		{votes{single: Tally{Losses: 1}, double: Tally{Wins: 4}}, 2.0 / 32},
		{votes{single: Tally{Wins: 2}, double: Tally{Wins: 1, Losses: 1}}, 6.0 / 16},
	} {
		if got := tc.chance(); math.Abs(got-tc.want) > 1e-12 {
			t.Errorf("%+v: got %v, want %v", tc.votes, got, tc.want)
		}
	}
}

func TestConfirmEndsAndNeverPassesAFailedCall(t *testing.T) {
	scripts := rapid.SliceOfN(rapid.StringMatching(`\+?\*?[LLLWTUAlwcfeonbm]{1,12}`), 1, 12)
	for seed := range 2000 {
		rule := confirmRule()
		rule.Version, rule.Repeats, rule.VoteTrials, rule.Targets = 1+seed/1000, 1+seed%2, 2, 1+seed%20
		example := scripts.Example(seed)
		d, cases := play(rule, example)
		for i, c := range cases {
			failed := slices.ContainsFunc(c.Trials, func(t Trial) bool { return t.Failure == CallFailed && !t.Extra })
			open := d.Cases[i].Standing == Suspect && d.Verdict.ExitCode() == 0
			if len(c.Trials) > 64 || failed && d.Verdict != Incomplete || open {
				t.Fatalf("rule %d, %q: %s after %d trials of one case", rule.Version, example, d.Verdict, len(c.Trials))
			}
		}
	}
}

func TestFailOnTakesTheVerdictsThatCanFail(t *testing.T) {
	for _, v := range All() {
		file, err := config.Parse(config.FileName, "fail-on: "+string(v))
		s := config.New()
		s.Apply(file, false)
		if taken := err == nil && slices.Equal(Named(s.FailOn), []Verdict{v}); taken != (v.ExitCode() != 0) {
			t.Errorf("%s gives %v, %v", v, s.FailOn, err)
		}
	}
}

// Stored reports are verified by rule 1, so none of its decisions may ever change.
func TestRule1IsFrozen(t *testing.T) {
	const letters = "LLLWWTTUAlwxycfeonbm"
	rng, digest := rand.New(rand.NewPCG(1, 1)), sha256.New()
	for run := range 3000 {
		rule, scripts := confirmRule(), make([]string, 1+rng.IntN(12))
		rule.Repeats, rule.Targets = 1+run%2, 1+run%3
		for i := range scripts {
			scripts[i] = "+"[:rng.IntN(8)/7]
			for range 1 + rng.IntN(6) {
				scripts[i] += string(letters[rng.IntN(1+run%len(letters))])
			}
		}
		d, cases := play(rule, scripts)
		fmt.Fprintln(digest, d.Verdict, d.Broad)
		for i, c := range d.Cases {
			fmt.Fprintln(digest, len(cases[i].Trials), c.Better, c.Standing, c.Failed, c.FailsChecks, c.Reruns)
		}
	}
	if got := fmt.Sprintf("%.8x", digest.Sum(nil)); got != "ffd9f4727abcdfd6" {
		t.Errorf("the decisions have the digest %s", got)
	}
}
