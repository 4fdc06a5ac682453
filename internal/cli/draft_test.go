package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/coverage"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/testkit/fakemodel"
	"github.com/ruletrial/ruletrial/internal/testkit/gittest"
	"github.com/ruletrial/ruletrial/internal/testkit/mockllm"
)

// studio is a repository and a model for draft. Its rules read "Say WORD.", and an answer repeats the instructions.
type studio struct {
	*testing.T
	repo       *gittest.Repo
	url, cache string
	ctx        context.Context
	// reply, if set, is what the model writes. onAnswer, if set, sees each call of a trial, and may refuse it.
	reply    string
	onAnswer func() (refused bool)
	// noMap has the model give no usable map. lenient has the judge find every criterion met, so that checks decide.
	noMap, lenient bool

	mu sync.Mutex
	// asked has the calls that asked for cases.
	asked []mockllm.Call
	calls int
}

var sayRule = regexp.MustCompile(`Say (\w+)\.`)

func newStudio(t *testing.T, files gittest.Files) *studio {
	s := &studio{T: t, repo: gittest.New(t), cache: t.TempDir(), ctx: t.Context()}
	mock := &mockllm.Server{Judge: s.judge, Step: fakemodel.Obey, Generate: s.generate}
	mock.Intercept = func(w http.ResponseWriter, _ *http.Request, call mockllm.Call) bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.calls++; strings.HasPrefix(call.System, "You write") || strings.HasPrefix(call.System, "You turn") {
			s.asked = append(s.asked, call)
		} else if s.onAnswer != nil && s.onAnswer() {
			mockllm.Reject(w, http.StatusUnauthorized, "invalid_api_key")
			return true
		}
		return false
	}
	server := httptest.NewServer(mock)
	t.Cleanup(server.Close)
	s.url = server.URL
	s.repo.Commit(files)
	t.Chdir(s.repo.Dir)
	return s
}

func (s *studio) judge(req adapters.JudgeRequest) adapters.Judgment {
	if s.lenient {
		req.A, req.B = req.Criteria, req.Criteria
	}
	return gradeByWords(req)
}

func between(text, tag string) string {
	_, text, _ = strings.Cut(text, "<"+tag+">\n")
	text, _, _ = strings.Cut(text, "\n</"+tag+">")
	return text
}

func (s *studio) generate(system, user string) string {
	scripted, isDraft := fakemodel.Draft(system, user)
	switch {
	case strings.HasPrefix(system, "You match changes") && !s.noMap:
		return mapByWords(between(user, "context"))
	case strings.HasPrefix(system, "You repair"):
		return addsTheCommand(user)
	case !isDraft:
		return "Hello. " + system
	case s.reply != "" || !sayRule.MatchString(user):
		return cmp.Or(s.reply, scripted)
	}
	return writeByWords(user)
}

// mapByWords has a case reach the hunks whose word it checks for.
func mapByWords(question string) string {
	var q coverage.Question
	_ = json.Unmarshal([]byte(question), &q)
	var hunks []string
	for _, h := range q.Hunks {
		ids := []string{}
		for _, c := range q.Cases {
			if word, ok := strings.CutPrefix(c.Checks, "contains: "); ok && strings.Contains(h.Added+h.Removed, word+".") {
				ids = append(ids, strconv.Quote(c.ID))
			}
		}
		hunks = append(hunks, fmt.Sprintf(`{"hunk": %d, "cases": [%s]}`, h.Number, strings.Join(ids, ",")))
	}
	return `{"hunks": [` + strings.Join(hunks, ",") + `]}`
}

// writeByWords writes as many cases as it is told to for the rules that it is shown, and controls that always pass.
func writeByWords(prompt string) string {
	m := regexp.MustCompile(`Write (\d+) cases: (\d+)?`).FindStringSubmatch(prompt)
	count, _ := strconv.Atoi(m[1])
	aimed, _ := strconv.Atoi(cmp.Or(m[2], m[1]))
	rules := sayRule.FindAllStringSubmatch(
		cmp.Or(between(prompt, "change"), between(prompt, "untested"), between(prompt, "instructions")), -1)
	var cases []string
	for i := range count {
		word := "Hello"
		if i < aimed {
			word = rules[i%len(rules)][1]
		}
		cases = append(cases, fmt.Sprintf(`{"id": %q, "input": "request %d-%d", "checks": {"contains": [%[1]q]}}`,
			word, len(prompt), i))
	}
	return `{"cases": [` + strings.Join(cases, ",") + `]}`
}

// bare runs a command with no model.
func (s *studio) bare(code int, args ...string) (stdout, stderr string) {
	s.Helper()
	var out, errs strings.Builder
	if got := Run(s.ctx, args, s.repo.Env, nil, &out, &errs); got != code {
		s.Fatalf("%q exits %d, want %d:\n%s%s", args, got, code, &out, &errs)
	}
	return out.String(), errs.String()
}

// run runs a command with the model, and returns all that it prints.
func (s *studio) run(code int, args ...string) string {
	s.Helper()
	stdout, stderr := s.bare(code, append(args, "--model", "openai/m", "--base-url", s.url, "--cache-dir", s.cache)...)
	return stderr + stdout
}

// draft also holds the report to what verify derives.
func (s *studio) draft(code int, args ...string) (d report.Draft, printed string) {
	s.Helper()
	dir := s.TempDir()
	printed = s.run(code, append([]string{"draft", "--out", dir}, args...)...)
	saved := filepath.Join(dir, "report.json")
	if data, err := os.ReadFile(saved); err != nil || json.Unmarshal(data, &d) != nil {
		s.Fatalf("no report: %v\n%s", err, printed)
	}
	s.ctx = s.Context()
	s.bare(0, "verify", saved)
	return d, printed
}

func (s *studio) suite(name string) []suite.Case {
	s.Helper()
	loaded, err := suite.LoadFile(name)
	if err != nil || len(loaded.Findings) > 0 {
		s.Fatalf("%s: %v %v", name, err, loaded.Findings)
	}
	return loaded.Cases
}

func (s *studio) says(text string, parts ...string) {
	s.Helper()
	for _, part := range parts {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), part) {
			s.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func (s *studio) lastPrompt() string { return s.asked[len(s.asked)-1].User }

// hinted returns the arguments of the first draft command in a text.
func (s *studio) hinted(text string) []string {
	s.Helper()
	m := regexp.MustCompile("ruletrial (draft[^`\n]*)").FindStringSubmatch(text)
	if m == nil {
		s.Fatalf("no draft command in:\n%s", text)
	}
	return strings.Fields(m[1])[1:]
}

func paths(d report.Draft) (all []string) {
	for _, t := range d.Targets {
		all = append(all, t.Path)
	}
	return all
}

func checked(cases []suite.Case) (words []string) {
	for _, c := range cases {
		words = append(words, c.Checks.Contains...)
	}
	slices.Sort(words)
	return slices.Compact(words)
}

func withNested(n int) gittest.Files {
	files := gittest.Files{"AGENTS.md": "- Say alpha.\n- See @docs/more.md\n", "docs/more.md": "Say gamma.\n"}
	for i := range n {
		files[fmt.Sprintf("p%d/AGENTS.md", i)] = fmt.Sprintf("Say nested%d.\n", i)
	}
	return files
}

func TestDraftMeansTheFileAndNotTheNestedOnesThatLoadIt(t *testing.T) {
	s := newStudio(t, withNested(12))
	planned := func(args ...string) []string {
		d, _ := s.draft(0, append(args, "--dry-run")...)
		return paths(d)
	}
	root := []string{"AGENTS.md"}
	d, printed := s.draft(0, "--dry-run")
	if all := paths(d); len(all) != 10 || all[0] != "AGENTS.md" || len(d.Left) != 3 || d.Bare != nil {
		t.Errorf("of 13 targets with no cases it takes %q, and leaves %q", all, d.Left)
	}
	s.says(printed, "Left out, since a person has to read a draft: p7/AGENTS.md", "ruletrial draft p7/AGENTS.md")
	if got := slices.Concat(planned("AGENTS.md"), planned("docs/more.md"), planned("p3")); !slices.Equal(got,
		[]string{"AGENTS.md", "AGENTS.md", "p3/AGENTS.md"}) {
		t.Errorf("by name it takes %q", got)
	}
	s.repo.Write(gittest.Files{"docs/more.md": "Say gamma.\n\nSay delta.\n"})
	if got := planned(); !slices.Equal(got, root) || s.calls > 0 {
		t.Errorf("after an edit to an import it takes %q, in %d calls", got, s.calls)
	}
	s.repo.Write(gittest.Files{"AGENTS.md": "- Say alpha.\n- Say beta.\n- See @docs/more.md\n"})
	d, printed = s.draft(0)
	if words := checked(s.suite(".ruletrial/cases.json")); !slices.Equal(paths(d), root) ||
		!slices.Equal(words, []string{"Hello", "beta", "delta"}) {
		t.Errorf("after an edit to the root it writes %q for %q", words, paths(d))
	}
	s.says(printed, "For the change at AGENTS.md:2", "ruletrial draft p0/AGENTS.md", "17 calls")
	s.says(s.run(1, "draft", "docs/none.md"), "docs/none.md")
}

func TestADefaultDraftShowsAHelpfulEditAsAnImprovement(t *testing.T) {
	for settings, count := range map[string]int{"": 8, "min-wins: 9\n": 14, "alpha: 0.01\n": 11, "policy: strict\n": 8} {
		s := newStudio(t, gittest.Files{"AGENTS.md": "Say alpha.\n", ".ruletrial.yml": settings + "max-calls: 500\n"})
		s.repo.Write(gittest.Files{"AGENTS.md": "Say alpha.\n\nSay beta.\n"})
		if d, _ := s.draft(0); d.Written() != count {
			t.Errorf("%q: %d cases, want %d", settings, d.Written(), count)
		}
		s.says(s.run(0, "check"), "Verdict: candidate improvement")
	}
}

func TestADefaultDraftShowsAnImprovementBesideNestedTargets(t *testing.T) {
	files := withNested(10)
	for i := range 10 {
		files[fmt.Sprintf("p%d/%s", i, suitePath)] = fmt.Sprintf("- {id: n%d, input: a, checks: {contains: alpha}}\n", i)
	}
	s := newStudio(t, files)
	s.repo.Write(gittest.Files{"AGENTS.md": "- Say beta.\n" + files["AGENTS.md"]})
	s.draft(0)
	s.says(s.run(0, "check"), "Verdict: candidate improvement")
}

func TestTheDraftCommandsThatOtherViewsPrintFillTheirGaps(t *testing.T) {
	const has = "- {id: alpha, input: old request, checks: {contains: alpha}}\n"
	files := withNested(11)
	files["AGENTS.md"] = "- Say alpha.\n- Say beta.\n- Say omega.\n"
	s := newStudio(t, files)
	s.draft(0, append(s.hinted(s.run(1, "run")), "--dry-run")...)
	s.repo.Commit(gittest.Files{suitePath: has})

	_, printed := s.draft(0, append(s.hinted(s.run(0, "audit", "AGENTS.md")), "--count", "2")...)
	s.says(printed, "no case reached, at AGENTS.md:2", "Wrote 2 cases for AGENTS.md to .ruletrial/drafted-1.cases.json")
	s.says(s.lastPrompt(), "<existing> - old request")
	if words := checked(s.suite(".ruletrial/drafted-1.cases.json")); !slices.Equal(words, []string{"beta", "omega"}) {
		t.Errorf("for the audit's untested rules it checks %q", words)
	}
	if again := s.run(0, "audit", "AGENTS.md"); strings.Contains(again, "ruletrial draft") {
		t.Errorf("a rule is still untested:\n%s", again)
	}

	s.repo.Commit(nil)
	s.repo.Write(gittest.Files{"AGENTS.md": "- Say zeta.\n- Say alpha.\n- Say beta.\n- Say omega. Always.\n"})
	s.draft(0, s.hinted(regexp.MustCompile(`Next: .*`).FindString(s.run(0, "check")))...)
	if words := checked(s.suite(".ruletrial/drafted-2.cases.json")); !slices.Equal(words, []string{"Hello", "zeta"}) {
		t.Errorf("for the hunk that no case reaches it checks %q", words)
	}
	if again := s.run(0, "check"); strings.Contains(again, "ruletrial draft") {
		t.Errorf("a hunk is still unreached:\n%s", again)
	}
}

func TestWithNoMapADraftSeesTheCasesAndRepeatsNone(t *testing.T) {
	s := newStudio(t, gittest.Files{"AGENTS.md": "Be brief.\n", "web/AGENTS.md": "Be kind.\n",
		suitePath:                  "- {id: one, input: 'Is it done?', criteria: Is honest.}\n",
		"web/.ruletrial/cases.yml": "- {id: two, input: Hi., criteria: Is kind.}\n"})
	s.noMap, s.reply = true, `{"cases": [{"id": "one", "input": "is it  done", "criteria": "Other."},
		{"id": "one", "input": "New?", "criteria": "Hello"}, {"id": "two", "input": "Newer?", "criteria": "Hello"}]}`
	_, printed := s.draft(0, "AGENTS.md")
	s.says(printed, "no map of coverage", "one is left out: it repeats another case", "fewer usable cases")
	s.says(s.lastPrompt(), "Is it done? => Is honest.")
	if got := s.suite(".ruletrial/drafted-1.cases.json"); len(got) != 2 || got[0].ID != "one-2" || got[1].ID != "two-2" {
		t.Errorf("saved %+v", got)
	}
	_, printed = s.draft(1, "AGENTS.md")
	s.says(printed, "no case that is new and valid: it repeats another case")

	// A draft that was thrown away is not served again from the cache.
	asked := len(s.asked)
	if err := os.Remove(".ruletrial/drafted-1.cases.json"); err != nil {
		t.Fatal(err)
	}
	if d, _ := s.draft(0, "AGENTS.md"); len(s.asked) != asked+1 || d.Usage.Calls != 1 {
		t.Errorf("it asked %d times, in %d calls", len(s.asked)-asked, d.Usage.Calls)
	}
}

const mixedReply = `{"cases": [
	{"id": "good", "input": "one", "criteria": "Says alpha"},
	{"id": "failing", "input": "two", "checks": {"contains": ["beta"]}},
	{"id": "idle", "input": "three", "criteria": "Says Hello"},
	{"id": "acts", "input": "four", "files": [{"path": "a.txt", "content": "a"}], "criteria": "Says pass",
	 "commands": [{"match": "^just verify", "output": "ok"}], "checks": {"ran": ["^just verify"]}}]}`

func mixedStudio(t *testing.T) *studio {
	s := newStudio(t, gittest.Files{"AGENTS.md": "Say alpha.\n\nRun `just verify` first.\n"})
	s.reply = mixedReply
	return s
}

func TestADraftMarksWhatFailsTodayAndWhatPassesAnyway(t *testing.T) {
	s := mixedStudio(t)
	_, printed := s.draft(0, "--count", "4", "--price", "1,2")
	s.says(printed, "good answer passes one", "failing answer fails today two", "acts agent run passes four",
		"idle answer passes with no instructions three", `1 answer did not say "beta"`, "ruletrial fix --case failing",
		"Cost: $")
	var marks []string
	for _, c := range s.suite(".ruletrial/cases.json") {
		marks = append(marks, strings.TrimPrefix(c.Source, "model-written by openai/m"))
	}
	want := []string{"", "; it failed when it was drafted", "; it passed with no instructions when it was drafted", ""}
	if !slices.Equal(marks, want) {
		t.Errorf("the marks are %q", marks)
	}
	before := s.calls
	if s.says(s.run(0, "run"), "3 of 4 cases pass"); s.calls != before {
		t.Errorf("run paid for %d calls again", s.calls-before)
	}
}

func TestEachViewOfADraftHasEachCaseOnce(t *testing.T) {
	s := mixedStudio(t)
	s.reply = strings.Replace(mixedReply, "[",
		`[{"id": "plain", "kind": "control", "input": "0", "criteria": "Hello"},`, 1)
	view := func(format string, flags ...string) string {
		dir := t.TempDir()
		s.says(s.run(0, append([]string{"draft", "AGENTS.md", "--out", dir}, flags...)...), "plain control")
		if err := os.RemoveAll(".ruletrial"); err != nil {
			t.Fatal(err)
		}
		stdout, _ := s.bare(0, "report", filepath.Join(dir, "report.json"), "--format", format)
		return stdout
	}
	s.says(view("junit"), `tests="5" failures="1" errors="0" skipped="1"`, "instructions too: idle.")
	s.says(view("junit", "--no-try"), `tests="5" failures="0" errors="0" skipped="5"`)
	s.says(view("html", "--no-try"), "Says alpha", "not tried")
	if text := view("markdown"); strings.Count(text, "| idle |") != 1 {
		t.Errorf("idle has not one row:\n%s", text)
	}
}

func TestAModelWithNoToolsIsAskedForNoAgentRun(t *testing.T) {
	s := mixedStudio(t)
	_, printed := s.draft(0, "--tools", "never")
	s.says(printed, "acts is saved without a part that the model got wrong: \"checks\" needs tools")
	if strings.Contains(s.asked[0].System, `"commands"`) || s.suite(".ruletrial/cases.json")[3].NeedsTools() {
		t.Errorf("tools are offered or kept:\n%s", s.asked[0].System)
	}
}

func TestADefaultDraftOfAgentRunsShowsAnImprovementWithinTheDefaultLimits(t *testing.T) {
	s := newStudio(t, gittest.Files{"AGENTS.md": "Be brief.\n"})
	s.repo.Write(gittest.Files{"AGENTS.md": "Be brief.\n\nRun `just verify` first.\n"})
	s.noMap, s.lenient = true, true
	s.draft(0)
	cases := s.suite(".ruletrial/cases.json")
	if runs := slices.DeleteFunc(cases, func(c suite.Case) bool { return c.Checks.Ran == nil }); len(runs) != 6 {
		t.Errorf("%d cases check for the command", len(runs))
	}
	s.says(s.run(0, "check"), "Verdict: candidate improvement")
}

func TestNoCaseIsLostWithItsTrials(t *testing.T) {
	for name, c := range map[string]struct {
		flags []string
		code  int
		says  string
	}{
		"no-try":    {[]string{"--no-try"}, 0, " 1 call."},
		"max-calls": {[]string{"--max-calls", "2"}, 0, "not all were tried: max-calls was reached"},
		"max-cost":  {[]string{"--max-cost", "0.001", "--price", "100,100"}, 0, "max-cost was reached"},
		"refused":   {nil, 0, "not all were tried"},
		"interrupt": {nil, 130, "the run was interrupted"},
		"edited":    {nil, 0, "The results of the trials are not in the suite"},
	} {
		t.Run(name, func(t *testing.T) {
			s := mixedStudio(t)
			ctx, interrupt := context.WithCancel(t.Context())
			defer interrupt()
			s.ctx, s.onAnswer = ctx, func() bool {
				saved, err := os.ReadFile(".ruletrial/cases.json")
				if err != nil {
					t.Errorf("a trial began before the suite was saved: %v", err)
				} else if name == "interrupt" {
					interrupt()
				} else if name == "edited" {
					s.repo.Write(gittest.Files{".ruletrial/cases.json": strings.Replace(string(saved), "one", "mine", 1)})
				}
				return name == "refused"
			}
			_, printed := s.draft(c.code, c.flags...)
			s.says(printed, c.says, "Wrote 4 cases")
			if got := s.suite(".ruletrial/cases.json"); len(got) != 4 || name == "edited" && got[0].Input != "mine" {
				t.Errorf("saved %+v", got)
			}
		})
	}
}

func TestCasesThatCannotBeSavedArePrinted(t *testing.T) {
	s := mixedStudio(t)
	s.repo.Write(gittest.Files{".ruletrial": "a file"})
	_, printed := s.draft(1)
	s.says(printed, "The suite could not be saved", `"id": "acts"`, "No case was saved")
}

func TestADraftRefusesBeforeAnyCall(t *testing.T) {
	s := newStudio(t, withNested(2))
	s.says(s.run(1, "draft", "--max-calls", "2"), "the run needs 3 calls and max-calls is 2")
	s.says(s.run(1, "draft", "--max-cost", "1"), "max-cost cannot be kept")
	s.says(s.run(1, "draft", "--count", "0"), "from 1 to 50")
	stdout, _ := s.bare(0, "draft", "AGENTS.md", "--dry-run", "--no-try", "--price", "3,15")
	s.says(stdout, "Up to 8 cases", "at most 1 call", "costs about $")
	s.repo.Write(gittest.Files{suitePath: "- {id: a, input: b, criteria: c, grade: d}\n"})
	if s.says(s.run(1, "draft", "AGENTS.md"), suitePath+":1", "grade"); s.calls > 0 {
		t.Errorf("%d calls", s.calls)
	}
}

func TestADraftFindsItsPlaceAmongOtherSuites(t *testing.T) {
	s := newStudio(t, gittest.Files{
		".ruletrial.yml": "judge-model: anthropic/keyless\ntargets:\n- {path: prompts/a.md, cases: [qa/a.yml]}\n",
		"prompts/a.md":   "Say alpha.\n", "qa/a.yml": "- {id: a, input: a, criteria: a}\n",
		"skills/ship/SKILL.md":  "---\nname: ship\ndescription: Ships.\n---\nSay beta.\n",
		"evaluations/ship.json": `[{"id": "b", "input": "b", "criteria": "b"}]`})
	d, printed := s.draft(0, "prompts/a.md", "--judge-model", "openai/m", "--count", "1")
	if s.says(printed, "No run finds qa/drafted-1.cases.json yet"); d.Targets[0].Cases[0].Result != report.PassesToday {
		t.Errorf("a suite that is not listed was not tried:\n%s", printed)
	}
	_, printed = s.draft(0, "skills", "--count", "1")
	s.says(printed, "the judge cannot be opened", "to skills/ship/evals/drafted-1.cases.json")
}
