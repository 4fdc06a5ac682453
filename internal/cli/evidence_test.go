package cli

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/testkit/gittest"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

const (
	saysGood     = "criteria: Says good"
	reachesFirst = `{"hunks": [{"hunk": 1, "matters": true, "cases": ["c0"]}]}`
)

func suiteOf(n int, fields string) gittest.Files {
	return gittest.Files{suitePath: cases("c", n, fields)}
}

// goodUnless is a model that says "good", but for these words where a condition holds.
func goodUnless(words string, when func(asked) bool) func(asked) string {
	return func(a asked) string {
		if when(a) {
			return a.says(words)
		}
		return a.says("good")
	}
}

func always(a asked) string { return a.says("good") }

func TestAPassSaysWhatItTested(t *testing.T) {
	o := (&scene{base: suiteOf(8, saysGood), answer: always, mapped: reachesFirst}).check(t)
	o.is(t, verdict.NoRegressionFound, report.Sensitivity)
	o.shows(t, "1 of 1 change is reached by a case")
	o.shows(t, "would be caught about 9 times in 10 for the 1 case in focus")
	// One call maps, and each trial has two answers and a single judgment, since that is a tie.
	if want := 1 + 3*(verdict.FocusTrials+7); o.Usage.Calls != want {
		t.Errorf("%d calls, want %d", o.Usage.Calls, want)
	}
	for name, view := range o.views {
		if name != "report.json" && name != "stderr" && !strings.Contains(view, "6 of 6") {
			t.Errorf("%s has no pass rate:\n%s", name, view)
		}
	}
}

func TestHarmThatShowsHalfTheTimeIsCaught(t *testing.T) {
	s := scene{base: suiteOf(8, saysGood), mapped: reachesFirst,
		answer: goodUnless("poor", func(a asked) bool { return a.isNew() && a.input == "task c0" && a.n%2 == 0 })}
	s.check(t).is(t, verdict.Regression)
	// A model with two answers repeats itself, but plainly samples.
	s = scene{base: suiteOf(1, saysGood), answer: func(a asked) string {
		return map[bool]string{true: "poor", false: "good"}[a.isNew() && a.n%2 == 0]
	}}
	s.check(t).is(t, verdict.Regression)
}

func TestAStylePreferenceDoesNotBlock(t *testing.T) {
	s := scene{base: suiteOf(3, saysGood), mapped: reachesFirst,
		answer: goodUnless("good, and told at some length", func(a asked) bool { return !a.isNew() })}
	s.check(t).is(t, verdict.NoRegressionFound)
}

func TestThePreferenceDecidesWhatCannotBeGraded(t *testing.T) {
	for _, grades := range [][]adapters.Grades{nil, {{A: adapters.Unknown, B: adapters.Unknown}}} {
		s := scene{base: suiteOf(3, "criteria: Longer is better"), mapped: reachesFirst,
			answer: goodUnless("good, and told at some length", func(a asked) bool { return !a.isNew() }),
			judge: func(req adapters.JudgeRequest) adapters.Judgment {
				j := gradeByWords(req)
				j.Grades = grades
				return j
			}}
		s.check(t).is(t, verdict.Regression)
	}
}

func TestWhatNewlyFailsIsHarmThoughMoreNewlyPasses(t *testing.T) {
	for _, fields := range []string{
		`criteria: "- Says good\n- Says kind\n- Says quick"`,
		"checks: {contains: [good, kind, quick]}",
		"criteria: Says good, checks: {contains: [kind, quick]}",
	} {
		s := scene{base: suiteOf(1, fields), mapped: reachesFirst, answer: goodUnless("kind and quick", asked.isNew)}
		s.check(t).is(t, verdict.Regression)
	}
}

func TestAnEditThatNoCaseReachesIsInconclusive(t *testing.T) {
	s := scene{base: suiteOf(3, saysGood), answer: always,
		mapped: `{"hunks": [{"hunk": 1, "matters": true, "cases": []}]}`}
	o := s.check(t)
	o.is(t, verdict.Inconclusive)
	o.shows(t, "ruletrial draft AGENTS.md")
	o.shows(t, "New text, longer.")
	if code := s.check(t, "--fail-on", "inconclusive").code; o.code != 0 || code == 0 {
		t.Errorf("exits %d, and %d with fail-on", o.code, code)
	}
}

func TestNoMapExcusesALossOrFailsARun(t *testing.T) {
	harm := goodUnless("poor", func(a asked) bool { return a.isNew() && a.input == "task c2" })
	for _, mapped := range []string{
		reachesFirst, `{"hunks": [{"hunk": 1, "matters": false}]}`, `{"hunks": [{"hunk": 1, "cases": ["nobody"]}]}`,
		`{"hunks": [{"hunk": -4}, {"hunk": 9}]}`, "I cannot say.", cutOff, rejected, throttled,
	} {
		(&scene{base: suiteOf(3, saysGood), answer: harm, mapped: mapped}).check(t).is(t, verdict.Regression)
		(&scene{base: suiteOf(3, saysGood), answer: always, mapped: mapped}).check(t).is(t, verdict.NoRegressionFound)
	}
}

func TestExtraTrialsNeverMakeARunIncomplete(t *testing.T) {
	s := scene{base: suiteOf(3, saysGood), answer: always}
	for limit := 24; limit < 56; limit += 5 {
		s.check(t, "--no-cache", "--max-calls", fmt.Sprint(limit)).is(t, verdict.NoRegressionFound, report.ExtraCutShort)
	}
	s = scene{base: suiteOf(3, saysGood), answer: goodUnless(rejected, func(a asked) bool { return a.n > 2 })}
	s.check(t).is(t, verdict.NoRegressionFound, report.ExtraCutShort)
}

func TestNoCasePasses(t *testing.T) {
	for _, fields := range []string{"criteria: Says excellent", "checks: {contains: [excellent]}"} {
		(&scene{base: suiteOf(3, fields), answer: always}).check(t).is(t, verdict.Inconclusive, report.NothingPasses)
	}
}

func TestAMissingGradeIsNoPass(t *testing.T) {
	s := scene{base: suiteOf(3, "criteria: Says excellent"), answer: always, mapped: reachesFirst,
		judge: func(req adapters.JudgeRequest) adapters.Judgment {
			j := gradeByWords(req)
			if strings.HasSuffix(req.A, " 2)") {
				j.Grades = nil
			}
			return j
		}}
	s.check(t).is(t, verdict.Inconclusive, report.NothingPasses)
	for limit := 24; limit < 42; limit++ {
		s.check(t, "--no-cache", "--max-calls", fmt.Sprint(limit)).is(t, verdict.Inconclusive, report.NothingPasses)
	}
}

func TestACaseThatIsNotJudgedCoversNothing(t *testing.T) {
	s := scene{base: suiteOf(3, saysGood), answer: always, mapped: reachesFirst,
		judge: func(req adapters.JudgeRequest) adapters.Judgment {
			if req.Input == "task c0" {
				return adapters.Judgment{Winner: adapters.WinnerAbstain, Reason: "It cannot be seen."}
			}
			return gradeByWords(req)
		}}
	s.check(t).is(t, verdict.Inconclusive)
}

func TestAJudgeThatCannotGradeEqualAnswersIsNamed(t *testing.T) {
	s := scene{base: suiteOf(3, saysGood), answer: func(a asked) string { return a.input },
		judge: func(adapters.JudgeRequest) adapters.Judgment { return adapters.Judgment{} }}
	o := s.check(t)
	o.is(t, verdict.NoRegressionFound, report.GradingFailed)
	o.shows(t, "is not known: the judge could not say")
}

func TestAHunkThatOneTargetReachesIsTestedForAll(t *testing.T) {
	s := scene{base: suiteOf(2, saysGood), answer: always,
		mapped: `{"hunks": [{"hunk": 1, "cases": []}]}`}
	s.base["web/AGENTS.md"], s.base["web/"+suitePath] = "Use npm.\n", cases("web", 2, saysGood)
	s.mapFor = map[string]string{`"c0"`: reachesFirst}
	if o := s.check(t); len(o.Targets) != 2 || strings.Contains(o.views["report.md"], "Not tested") {
		t.Error(o.views["report.md"])
	} else {
		o.is(t, verdict.NoRegressionFound)
	}
}

func TestOneAnswerToEveryInput(t *testing.T) {
	ungraded := func(adapters.JudgeRequest) adapters.Judgment {
		return adapters.Judgment{Winner: "tie", Reason: "Same."}
	}
	s := scene{base: suiteOf(3, saysGood), answer: func(asked) string { return "Busy." }, judge: ungraded}
	s.check(t).is(t, verdict.Inconclusive, report.OneAnswer)
	s = scene{base: gittest.Files{suitePath: cases("c", 2, saysGood) + cases("n", 1, "checks: {not_contains: [x]}")},
		answer: s.answer}
	s.check(t).is(t, verdict.Inconclusive, report.OneAnswer)
	s = scene{base: suiteOf(3, saysGood), answer: func(asked) string { return "good" }}
	s.check(t).is(t, verdict.NoRegressionFound)
}

func TestMostCasesAreLeftOut(t *testing.T) {
	s := scene{base: suiteOf(5, saysGood), answer: goodUnless(cutOff, func(a asked) bool { return a.input != "task c0" })}
	s.check(t).is(t, verdict.Inconclusive, report.MostLeftOut)
}

func TestTheNewTextIsAlwaysCutOffAndTheOldOneWasOnce(t *testing.T) {
	// One trial asks up to three times.
	for _, times := range []int{1, 3} {
		s := scene{base: suiteOf(8, saysGood), mapped: `{"hunks": [{"hunk": 1, "cases": ["c1"]}]}`,
			answer: goodUnless(cutOff, func(a asked) bool { return a.input == "task c0" && (a.isNew() || a.n <= times) })}
		if o := s.check(t); o.Passed {
			t.Errorf("passed with the old text cut off %d times:\n%s", times, o.views["stdout"])
		}
	}
}

func TestANewTextThatIsMostlyCutOffDoesNotPass(t *testing.T) {
	for name, cut := range map[string]func(asked) bool{
		"after its first answer":   func(a asked) bool { return a.isNew() && a.n > 1 },
		"three times in four":      func(a asked) bool { return a.isNew() && a.n%4 != 1 },
		"always, the old at times": func(a asked) bool { return a.isNew() || a.n%4 != 0 },
	} {
		s := scene{base: suiteOf(3, saysGood),
			answer: goodUnless(cutOff, func(a asked) bool { return a.input == "task c0" && cut(a) })}
		if o := s.check(t); o.Verdict != verdict.Incomplete && o.Verdict != verdict.Inconclusive {
			t.Errorf("%s:\n%s", name, o.views["stdout"])
		}
	}
}

func TestOneUnluckyOldAnswerHidesNothing(t *testing.T) {
	s := scene{base: suiteOf(8, "checks: {contains: [good]}"), mapped: `{"hunks": [{"hunk": 1, "cases": ["c1"]}]}`,
		answer: goodUnless("poor", func(a asked) bool { return a.input == "task c0" && (a.isNew() || a.n == 1) })}
	s.check(t).is(t, verdict.Regression)
	s.repo.Write(gittest.Files{"AGENTS.md": "New text, pushed later.\n"})
	s.check(t).is(t, verdict.Regression)
}

func TestACaseThatNeverPassesCoversNothing(t *testing.T) {
	s := scene{base: suiteOf(3, saysGood), mapped: reachesFirst,
		answer: goodUnless("poor", func(a asked) bool { return a.input == "task c0" })}
	o := s.check(t)
	o.is(t, verdict.Inconclusive)
	o.shows(t, "covers nothing, and only such reach this change: c0")
}

func TestAddedCasesCannotDiluteTheBasesLosses(t *testing.T) {
	// Each of the base's cases loses in one trial of three, and forty added ones always win.
	worse := func(a asked) bool {
		if strings.Contains(a.input, "added") {
			return !a.isNew()
		}
		return a.isNew() && (a.n+int(a.input[len(a.input)-1]))%3 == 0
	}
	s := scene{base: suiteOf(12, saysGood), answer: goodUnless("poor", worse),
		edit:   gittest.Files{suitePath: cases("c", 12, saysGood) + cases("added", 40, saysGood)},
		mapped: `{"hunks": [{"hunk": 1, "cases": ["added0", "added1"]}]}`}
	for _, from := range []string{"base", "head"} {
		s.check(t, "--cases-from", from).is(t, verdict.Regression)
	}
}

// skills returns a scene that edits only some skills, each with three cases.
func skills(n int) scene {
	s := scene{base: gittest.Files{}, edit: gittest.Files{"AGENTS.md": "Old text.\n"}}
	for i := range n {
		dir, head := fmt.Sprintf("skills/s%d/", i), fmt.Sprintf("---\nname: s%d\ndescription: Skill %[1]d.\n---\n", i)
		s.base[dir+"SKILL.md"], s.edit[dir+"SKILL.md"] = head+"Old text.\n", head+"New text, longer.\n"
		s.base[dir+"evals/cases.yml"] = cases(fmt.Sprintf("s%d-", i), 3, saysGood)
	}
	return s
}

func TestVotesPoolAcrossTargets(t *testing.T) {
	s := skills(5)
	s.answer = goodUnless("poor", func(a asked) bool { return !a.isNew() })
	o := s.check(t)
	if o.is(t, verdict.CandidateImprovement); o.PooledVote.Wins != 15 {
		t.Errorf("the pooled vote is %+v", o.PooledVote)
	}
}

func TestTheJudgesReliabilityIsThatOfTheWholeRun(t *testing.T) {
	for unsteadyOn, want := range map[string]verdict.Verdict{
		"task s0": verdict.NoRegressionFound, "task": verdict.Inconclusive,
	} {
		s := skills(4)
		s.answer, s.judge = always, func(req adapters.JudgeRequest) adapters.Judgment {
			if strings.HasPrefix(req.Input, unsteadyOn) {
				return adapters.Judgment{Winner: "a", Reason: "It came first."}
			}
			return gradeByWords(req)
		}
		s.check(t).is(t, want)
	}
}

func TestAFailedCallHidesNoFailedCheck(t *testing.T) {
	s := scene{base: suiteOf(2, saysGood),
		edit:   gittest.Files{suitePath: cases("c", 2, saysGood) + cases("added", 1, "checks: {contains: [excellent]}")},
		answer: goodUnless(rejected, func(a asked) bool { return a.input == "task c0" && a.isNew() })}
	o := s.check(t)
	o.is(t, verdict.Incomplete, report.CallsFailed)
	o.shows(t, "excellent")
	for _, v := range []verdict.Verdict{verdict.Incomplete, verdict.FailedChecks} {
		if o := s.check(t, "--fail-on", string(v)); o.code != v.ExitCode() || o.firstCase().Status != report.Failed {
			t.Errorf("fail-on %s exits %d", v, o.code)
		}
	}
}
