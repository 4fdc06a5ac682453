package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/render"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/testkit/fakemodel"
	"github.com/ruletrial/ruletrial/internal/testkit/gittest"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

// harmed answers well, except the first case under a text that says HARM.
func harmed(a asked) string {
	if strings.Contains(a.text, "HARM") && a.input == "task c0" {
		return a.says("wrong")
	}
	return a.says("alpha")
}

// commits adds a commit for each text to the scene's first, with other work between them, and then three cases.
func (s *scene) commits(t *testing.T, texts ...string) (ids []string) {
	t.Helper()
	if s.answer == nil {
		s.answer = harmed
	}
	s.open(t)
	ids = []string{s.repo.Git("rev-parse", "HEAD")}
	for _, text := range texts {
		ids = append(ids, s.repo.Commit(gittest.Files{"AGENTS.md": text + "\n"}))
	}
	s.repo.Commit(gittest.Files{suitePath: cases("c", 3, "criteria: Says alpha")})
	return ids
}

func (s *scene) history(t *testing.T, flags ...string) (h report.History, o outcome) {
	t.Helper()
	o = s.ask(t, "history", &h, flags...)
	return h, o
}

// verdictsAre takes a letter for each commit: - for not evaluated, = for no regression, and v, ^, ? and ! for a
// regression, an improvement, inconclusive and incomplete.
func verdictsAre(t *testing.T, h report.History, o outcome, want string) {
	t.Helper()
	got := ""
	for _, c := range h.Targets[0].Commits {
		got += map[verdict.Verdict]string{verdict.NotEvaluated: "-", verdict.NoRegressionFound: "=",
			verdict.Regression: "v", verdict.CandidateImprovement: "^", verdict.Inconclusive: "?",
			verdict.Incomplete: "!"}[c.Verdict]
	}
	if got != want {
		t.Errorf("the verdicts are %s, want %s:\n%s", got, want, o.views["stdout"])
	}
}

func TestHistoryNamesTheFallAndTheRecovery(t *testing.T) {
	s := &scene{}
	ids := s.commits(t, "One.", "One.\nHARM", "Two.\nHARM", "Two.")
	h, o := s.history(t)
	verdictsAre(t, h, o, "-=v=^")
	var stored struct {
		Targets []struct {
			Commits []struct {
				Commit, Verdict string
				Passed, Trials  int
			}
		}
	}
	if err := json.Unmarshal([]byte(o.views["report.json"]), &stored); err != nil {
		t.Fatal(err)
	}
	for i, passed := range []int{3, 3, 2, 2, 3} {
		if c := stored.Targets[0].Commits[i]; c.Commit != ids[i] || c.Passed != passed || c.Trials != 3 || c.Verdict == "" {
			t.Errorf("%+v, want %d of 3 at %s", c, passed, ids[i])
		}
	}
	o.shows(t, fmt.Sprintf("c0 fell at %.7s", ids[2]))
	o.shows(t, fmt.Sprintf("recovered at %.7s", ids[4]))
	o.shows(t, "HARM")
	if o.code != 0 || !strings.Contains(o.views["report.html"], `<rect class="band bad"`) ||
		!strings.Contains(o.views["stdout"], "▼") {
		t.Errorf("exit %d:\n%s", o.code, o.views["stdout"])
	}
	since, o := s.history(t, "--since", ids[3])
	verdictsAre(t, since, o, "-=")

	forged := filepath.Join(t.TempDir(), "report.json")
	h.Targets[0].Commits[1].Verdict = verdict.Regression
	data, _ := json.Marshal(h)
	if err := os.WriteFile(forged, data, 0o600); err != nil {
		t.Fatal(err)
	}
	if said := s.fails(t, "verify", forged); !strings.Contains(said, "commits[1].verdict") {
		t.Error(said)
	}
}

func TestHistoryLooksNextDoorWhenTheFirstSamplesMislead(t *testing.T) {
	// The first few answers under one text are the opposite of all later ones.
	for _, odd := range []string{"Good 2.", "HARM 1."} {
		s := &scene{answer: func(a asked) string {
			if strings.Contains(a.text, odd) && a.input == "task c0" && a.n <= 3 {
				return a.says(map[string]string{"Good 2.": "wrong", "HARM 1.": "alpha"}[odd])
			}
			return harmed(a)
		}}
		s.commits(t, "Good 1.", "Good 2.", "HARM 1.", "HARM 2.", "HARM 3.")
		h, o := s.history(t, "--repeats", "3")
		verdictsAre(t, h, o, "-==v==")
	}
}

func TestHistoryPaysOnlyForWhatIsNew(t *testing.T) {
	s := &scene{}
	s.commits(t, "1", "2", "3", "4", "5 HARM", "6 HARM", "7 HARM", "8 HARM", "9 HARM")
	planned, o := s.history(t, "--dry-run")
	if o.shows(t, "at most 60 calls"); planned.Usage.Calls != 0 || o.code != 0 {
		t.Errorf("a dry run exits %d after %d calls", o.code, planned.Usage.Calls)
	}
	s.history(t)
	for _, next := range []struct {
		text, verdicts string
		calls          int
	}{
		{"9 HARM  ", "-====v====", 0},
		// Two answers to each case, and their grades.
		{"10 HARM", "-===v=====", 12},
		{"9 HARM", "-==v======", 0},
	} {
		s.repo.Commit(gittest.Files{"AGENTS.md": next.text + "\n"})
		h, o := s.history(t)
		if verdictsAre(t, h, o, next.verdicts); h.Usage.Calls != next.calls {
			t.Errorf("%q takes %d calls, want %d", next.text, h.Usage.Calls, next.calls)
		}
	}
}

func TestHistoryNeverTakesAFailedCallForAFall(t *testing.T) {
	s := &scene{answer: func(a asked) string {
		if strings.Contains(a.text, "Two") && a.input == "task c0" || strings.Contains(a.text, "Four") && a.n == 1 {
			return rejected
		}
		return a.says("alpha")
	}}
	s.commits(t, "One.", "Two.", "Three.", "Four.")
	h, o := s.history(t)
	verdictsAre(t, h, o, "-=!!=")
	if c := h.Targets[0].Commits; o.code != 1 || c[2].Failed != 0 || c[2].Errors != 1 || c[4].Passed != 3 {
		t.Errorf("exit %d, %+v", o.code, c)
	}
	o.shows(t, "A call failed in 5 trials")
}

func TestAHistoryThatEndsEarlyKeepsWhatItHas(t *testing.T) {
	s := &scene{answer: func(a asked) string {
		if strings.Contains(a.text, "One") {
			return throttled
		}
		return harmed(a)
	}}
	ids := s.commits(t, "One.", "Two.", "Three.")
	h, o := s.history(t)
	if c := h.Targets[0].Commits; o.code != 1 || h.Stopped == nil || c[3].Passed != 3 || c[0].Trials != 0 {
		t.Errorf("exit %d, %+v", o.code, c)
	}
	o.shows(t, fmt.Sprintf("Not reached, or not settled: %.7s, %.7s", ids[0], ids[1]))

	s = &scene{}
	s.commits(t, "HARM")
	h, o = s.history(t, "--max-calls", "30")
	verdictsAre(t, h, o, "-!")
	o.shows(t, "Raise max-calls")
	h, o = s.history(t)
	verdictsAre(t, h, o, "-v")
}

func TestHistoryJudgesInPairsWhereThereAreNoGrades(t *testing.T) {
	s := &scene{judge: func(req adapters.JudgeRequest) adapters.Judgment {
		winner := map[int]adapters.Winner{-1: "a", 0: "tie", 1: "b"}[strings.Compare(req.A[:1], req.B[:1])]
		return adapters.Judgment{Winner: winner, Reason: "By its first word."}
	}}
	s.commits(t, "One.", "HARM", "Two.")
	h, o := s.history(t)
	verdictsAre(t, h, o, "-=v^")
	o.shows(t, "The judge gave no grades for 3 cases")
}

func TestHistoryOfAgentRuns(t *testing.T) {
	base := gittest.Files(fakemodel.ActionFiles())
	s := &scene{base: base, edit: base, agent: fakemodel.Obey}
	s.open(t)
	s.repo.Commit(fakemodel.ActionEdits()[2].Apply())
	s.repo.Commit(gittest.Files{"docs/go.md": base["docs/go.md"]})
	s.repo.Write(gittest.Files{suitePath: fakemodel.ActionCases})
	h, o := s.history(t)
	verdictsAre(t, h, o, "-v^")
	o.shows(t, "Linting is optional.")
}

func TestHistoryOfASkillsDescription(t *testing.T) {
	skill := func(description, body string) gittest.Files {
		return gittest.Files{"skills/ship/SKILL.md": "---\nname: ship\ndescription: " + description + "\n---\n" + body}
	}
	s := &scene{base: skill("Releases.", "One."), answer: func(a asked) string {
		return map[bool]string{true: "ship", false: "none"}[strings.Contains(a.text, "Releases.")]
	}}
	s.open(t)
	s.repo.Commit(skill("Releases.", "Two."))
	s.repo.Commit(skill("Helps.", "Two."))
	s.repo.Write(gittest.Files{"skills/ship/evals/triggers.json": `[{"query": "Release it.", "should_trigger": true}]`})
	h, o := s.history(t, "skills")
	verdictsAre(t, h, o, "-v")
}

func TestHistorySaysWhatItDidNotTry(t *testing.T) {
	s := &scene{}
	s.commits(t, "One.", "Two.", "Three.")
	s.repo.Write(gittest.Files{"AGENTS.md": "HARM\n"})
	h, o := s.history(t)
	verdictsAre(t, h, o, "-===")
	o.shows(t, "uncommitted edits")
	o.shows(t, "No case was seen to fall in 4 commits")
	if said := s.fails(t, "history", "--since", "mian"); !strings.Contains(said, `did you mean "main"?`) {
		t.Error(said)
	}
	for _, date := range []string{"2026-01-31", "2 weeks ago", "1.month", "yesterday"} {
		if said := s.fails(t, "history", "--since", date); !strings.Contains(said, "--before=DATE") {
			t.Error(said)
		}
	}

	s.repo.Git("clone", "--quiet", "--depth=2", "file://"+s.repo.Dir, "shallow")
	t.Chdir("shallow")
	if said := s.fails(t, "history"); !strings.Contains(said, "has 2 of") || !strings.Contains(said, "--unshallow") {
		t.Error(said)
	}
	s.repo.Git("-C", "shallow", "fetch", "--quiet", "--deepen=1")
	_, o = s.history(t)
	o.shows(t, "it has 3 commits")
}

func TestACommitsWordsStayText(t *testing.T) {
	s := &scene{}
	s.commits(t)
	s.repo.Write(gittest.Files{"AGENTS.md": "HARM <img src=x>\n"})
	s.repo.Git("commit", "--all", "--author=@octocat \x1b[31m <a@example.com>",
		"--message=</title><img src=x> | @team ##[error] \x1b[2J")
	_, o := s.history(t)
	for name, unsafe := range map[string][]string{"stdout": {"\x1b", "##["}, "report.html": {"<img", "\x1b"},
		"report.md": {"<img", "@team", "@octocat", "\x1b"}} {
		if slices.ContainsFunc(unsafe, func(text string) bool { return strings.Contains(o.views[name], text) }) ||
			!strings.Contains(o.views[name], "octocat") {
			t.Errorf("%s:\n%s", name, o.views[name])
		}
	}
}

func TestADamagedHistoryIsRefusedOrInconsistent(t *testing.T) {
	data, err := os.ReadFile("../../cmd/ruletrial/testdata/studies/history.json")
	if err != nil {
		t.Fatal(err)
	}
	for _, field := range []string{"commits", "texts", "samples", "text", "pairs", "old", "suite", "alpha", "standing"} {
		damaged := filepath.Join(t.TempDir(), "report.json")
		text := strings.ReplaceAll(string(data), `"`+field+`":`, `"other":`)
		if err := os.WriteFile(damaged, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		var said strings.Builder
		Run(t.Context(), []string{"report", damaged, "--format", "html"}, nil, nil, &said, &said)
		if code := Run(t.Context(), []string{"verify", damaged}, nil, nil, &said, &said); code != 1 {
			t.Errorf("without %s, verify exits %d", field, code)
		}
	}
}

func TestHistoryDoesNotPassOnAJudgeThatCannotTell(t *testing.T) {
	for _, winner := range []adapters.Winner{"a", "abstain"} {
		s := &scene{judge: func(adapters.JudgeRequest) adapters.Judgment {
			return adapters.Judgment{Winner: winner, Reason: "Always."}
		}}
		s.commits(t, "One.", "HARM")
		h, o := s.history(t)
		verdictsAre(t, h, o, "-??")
		if o.shows(t, "Nothing was tested"); o.code != 1 {
			t.Errorf("%s: exit %d", winner, o.code)
		}
		s.repo.Write(gittest.Files{".ruletrial/more.yml": cases("checked", 1, "checks: {contains: [alpha]}")})
		_, o = s.history(t)
		if o.shows(t, "The judge could not tell on 3 cases"); o.code != 0 {
			t.Errorf("%s, with a checked case: exit %d", winner, o.code)
		}
	}
}

func TestHistorySaysWhyTheSameAnswersConfirmNothing(t *testing.T) {
	s := &scene{answer: func(a asked) string { return strings.Fields(harmed(a))[0] }}
	s.commits(t, "One.", "HARM")
	h, o := s.history(t)
	verdictsAre(t, h, o, "-=?")
	o.shows(t, "only repeated the same answers: c0")
}

func TestAHistorysHeadlineSaysWhatIsStillBrokenAndWhere(t *testing.T) {
	s := &scene{base: gittest.Files{"skills/pdf/SKILL.md": "---\nname: pdf\ndescription: PDFs.\n---\nFill forms.\n"}}
	ids := s.commits(t, "HARM", "Good.", "HARM", "Good.", "HARM", "Good.", "HARM")
	_, o := s.history(t)
	lines := strings.Split(strings.TrimSpace(o.views["stdout"]), "\n")
	if last := lines[len(lines)-2]; !strings.HasPrefix(last, fmt.Sprintf("AGENTS.md: c0 fell at %.7s", ids[7])) ||
		!strings.HasSuffix(last, "Not tested: 1 target without cases.") {
		t.Error(last)
	}
}

func TestACommitThatBreaksManyCasesFitsAScreen(t *testing.T) {
	s := &scene{answer: func(a asked) string { return a.says(a.text) }}
	s.commits(t, "Other.")
	s.repo.Write(gittest.Files{suitePath: cases("c", 15, "checks: {contains: [Old]}")})
	_, o := s.history(t)
	if out := o.views["stdout"]; !strings.Contains(out, "15 cases fell") || !strings.Contains(out, "and 3 more in the") ||
		!strings.Contains(o.views["report.html"], "c14") {
		t.Error(out)
	}
}

func TestHistoryPlotsNoRateForARoundThatIsNotWhole(t *testing.T) {
	s := &scene{}
	s.commits(t, "One.")
	h, _ := s.history(t)
	for k := range h.Targets[0].Commits {
		h.Targets[0].Commits[k].Score = report.Score{Passed: 1, Trials: 1}
	}
	if slices.ContainsFunc(render.Points(&h, h.Targets[0]), func(p render.Point) bool { return p.Rated }) {
		t.Error("one answer of three is plotted as the pass rate")
	}
}
