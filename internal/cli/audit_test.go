package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/testkit/gittest"
	"github.com/ruletrial/ruletrial/internal/testkit/mockllm"
	"github.com/ruletrial/ruletrial/internal/verdict"
	"github.com/ruletrial/ruletrial/internal/verdict/audit"
)

// ruleList returns n rules, one a line. Some lines have a word of their own.
func ruleList(n int, words map[int]string) (text string) {
	for line := 1; line <= n; line++ {
		text += fmt.Sprintf("- Rule %d is %s.\n", line, strings.TrimSpace(words[line]+" plain"))
	}
	return text
}

// mapOf ties the first n rules to some cases.
func mapOf(n int, ids ...string) string {
	var hunks []string
	for i := range n {
		hunks = append(hunks, fmt.Sprintf(`{"hunk": %d, "cases": ["%s"]}`, i+1, strings.Join(ids, `","`)))
	}
	return `{"hunks": [` + strings.Join(hunks, ",") + `]}`
}

// audited is a file with five checked cases. Case c0 needs a rule with KEY, and c1 fails under one with POISON.
func audited(text string, more gittest.Files) *scene {
	s := &scene{base: gittest.Files{suitePath: cases("c", 5, "checks: {contains: [good]}")},
		edit: gittest.Files{"AGENTS.md": text}}
	maps.Copy(s.base, more)
	s.answer = func(a asked) string {
		for input, word := range map[string]string{"task c0": "KEY", "task nested0": "DEEP"} {
			if a.input == input && !strings.Contains(a.text, word) {
				return a.says("bad")
			}
		}
		if a.input == "task c1" && strings.Contains(a.text, "POISON") {
			return a.says("bad")
		}
		return a.says("good")
	}
	return s
}

func (s *scene) audit(t *testing.T, flags ...string) (a *report.Audit, o outcome) {
	t.Helper()
	a = &report.Audit{}
	return a, s.ask(t, "audit", a, flags...)
}

// stands requires the numbers of the rules with some standings, and those that are trimmed.
func (o outcome) stands(t *testing.T, a *report.Audit, trimmed string, want map[audit.Standing]string) {
	t.Helper()
	got, gone := map[audit.Standing]audit.Set{}, audit.Set{}
	for _, r := range a.Rules() {
		if got[r.Standing] = append(got[r.Standing], r.Number); r.Trimmed {
			gone = append(gone, r.Number)
		}
	}
	for standing, rules := range want {
		if got[standing].String() != rules {
			t.Errorf("%s: rules %q, want %q:\n%s", standing, got[standing], rules, o.views["stdout"])
		}
	}
	if gone.String() != trimmed {
		t.Errorf("rules %q are trimmed, want %q:\n%s", gone, trimmed, o.views["stdout"])
	}
}

func (s *scene) holds(t *testing.T, name, want string) {
	t.Helper()
	if data, err := os.ReadFile(filepath.Join(s.repo.Dir, name)); err != nil || string(data) != want {
		t.Errorf("%s holds %q (%v), want %q", name, data, err, want)
	}
}

func TestAuditOfTwelveRulesWithNoMap(t *testing.T) {
	text := ruleList(12, map[int]string{4: "KEY", 9: "POISON"})
	s := audited(text, nil)
	a, o := s.audit(t)
	o.stands(t, a, "9", map[audit.Standing]string{audit.Needed: "4", audit.Harmful: "9", audit.Untested: "1-3,5-8,10-12"})
	if o.code != 0 || a.Usage.Calls > 600 || a.Usage.Calls > a.Estimate.Likely || a.Patch.TokensSaved < 1 {
		t.Errorf("exit code %d, %d calls, %+v, %+v", o.code, a.Usage.Calls, a.Estimate, a.Patch)
	}
	o.shows(t, "c0: worse without it in 6 of 6 trials")
	o.shows(t, "No coverage map")
	o.shows(t, "ruletrial draft AGENTS.md")

	var stored struct {
		Targets []struct{ Rules []map[string]any }
	}
	if err := json.Unmarshal([]byte(o.views["report.json"]), &stored); err != nil {
		t.Fatal(err)
	}
	r := stored.Targets[0].Rules[3]
	if got := fmt.Sprintln(r["line"], r["end_line"], r["standing"], r["cases"], r["tokens"].(float64) > 0); got !=
		"4 4 needed [c0] true\n" {
		t.Errorf("the rule is stored as %v", r)
	}

	if again, _ := s.audit(t); again.Usage.Calls != 1 || again.Patch.Diff != a.Patch.Diff {
		t.Errorf("a second audit makes %d calls, and only the map's had failed", again.Usage.Calls)
	}
	s.holds(t, "AGENTS.md", text)
	diff := filepath.Join(t.TempDir(), "trim.patch")
	if err := os.WriteFile(diff, []byte(o.views["trim.patch"]), 0o600); err != nil {
		t.Fatal(err)
	}
	s.repo.Git("apply", diff)
	s.holds(t, "AGENTS.md", strings.Replace(text, "- Rule 9 is POISON plain.\n", "", 1))
}

func TestAuditWritesAPatchThatKeepsOneOfTwoBackUps(t *testing.T) {
	saved := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }
	s := audited(gittest.Link("docs/rules.md"),
		gittest.Files{"docs/rules.md": saved(ruleList(5, map[int]string{2: "KEY", 4: "KEY"}))})
	s.mapped = mapOf(4, "c0", "c2")
	a, o := s.audit(t, "--write")
	o.stands(t, a, "1,3-4", map[audit.Standing]string{audit.NoEffectSeen: "1-4", audit.Untested: "5"})
	o.shows(t, "Lines 2 and 4 back each other up")
	s.holds(t, "AGENTS.md", saved("- Rule 2 is KEY plain.\n- Rule 5 is plain.\n"))
	if target, _ := os.Readlink("AGENTS.md"); target != "docs/rules.md" {
		t.Errorf("the link leads to %q", target)
	}
}

func TestAuditDoesNotBreakAnotherTargetThatLoadsTheFile(t *testing.T) {
	for want, words := range map[string]map[int]string{"": {1: "KEY", 2: "DEEP", 4: "DEEP"}, "2": {1: "KEY", 2: "DEEP"}} {
		s := audited(ruleList(4, words), gittest.Files{"pkg/AGENTS.md": "Nested.\n",
			"pkg/" + suitePath: cases("nested", 1, "checks: {contains: [good]}")})
		s.mapped = mapOf(4, "c2")
		a, o := s.audit(t, "AGENTS.md")
		o.stands(t, a, "3-4", map[audit.Standing]string{audit.Needed: strings.TrimSuffix("1-"+want, "-")})
		if len(a.Targets) != 1 || len(a.Attempts) != 2 || a.Attempts[0].Verdict != verdict.Regression {
			t.Fatalf("%d targets and %d attempts:\n%s", len(a.Targets), len(a.Attempts), o.views["stdout"])
		}
		o.shows(t, "did not pass the gate in pkg/AGENTS.md")
		if want == "" {
			o.shows(t, "Lines 2 and 4 back each other up")
			continue
		}
		if nested, _ := s.audit(t, "pkg"); len(nested.Rules()) != 1 || nested.Rules()[0].Path != "pkg/AGENTS.md" {
			t.Errorf("the nested target has the rules %+v", nested.Rules())
		}
	}
}

func TestAuditMapsALongFileInParts(t *testing.T) {
	s := audited(ruleList(120, map[int]string{77: "KEY"}),
		gittest.Files{suitePath: cases("c", 1, "checks: {contains: [good]}")})
	s.mapped, s.mapFor = mapOf(2, "c0"), map[string]string{"Rule 120 is": "No idea."}
	a, o := s.audit(t)
	o.stands(t, a, "1-2,51-52", map[audit.Standing]string{audit.Needed: "77", audit.NoEffectSeen: "1-2,51-52"})
	if target := a.Targets[0]; target.Unmapped.String() != "101-120" || target.Rules[100].Reason != audit.NoMap {
		t.Errorf("rules %v have no map, and rule 101 is %+v", target.Unmapped, target.Rules[100])
	}
	if !strings.Contains(o.views["stdout"], "95 rules") {
		t.Errorf("the rules that no case reaches do not share a row:\n%s", o.views["stdout"])
	}
}

func TestAuditKeepsARuleThatOneCaseNeedsAndAnotherSuffers(t *testing.T) {
	a, o := audited(ruleList(2, map[int]string{2: "KEY POISON"}), nil).audit(t)
	o.stands(t, a, "", map[audit.Standing]string{audit.Needed: "2"})
	o.shows(t, "Line 2 is needed, but c1 is better without it")
}

func TestAuditFollowsImportsAndKeepsWhatOtherTextDependsOn(t *testing.T) {
	s := audited("Plain.\n", gittest.Files{"CLAUDE.md": "@README.md\n\nSee @style.md for more.\n\nIdle.\n",
		"style.md": "Be kind. Never:\n\n- Use KEY.\n- Idle too.\n", "README.md": "For people.\n"})
	s.mapped, s.edit["AGENTS.md"] = mapOf(5, "c2"), gittest.Deleted
	a, o := s.audit(t, "--write")
	o.stands(t, a, "2,5", map[audit.Standing]string{audit.Needed: "4", audit.Untested: "1,3"})
	o.shows(t, "it brings in another file")
	s.holds(t, "CLAUDE.md", "@README.md\n\nSee @style.md for more.\n")
	s.holds(t, "style.md", "Be kind. Never:\n\n- Use KEY.\n")
}

func TestAuditTakesARuleFromTheFilesOfAnAgentToo(t *testing.T) {
	s := audited(ruleList(3, map[int]string{2: "KEY"}), gittest.Files{
		suitePath: `- {id: acts, input: Go, commands: [{match: ^make test, output: ok}], checks: {ran: [^make test]}}`})
	s.mapped, s.agent = mapOf(3, "acts"), func(req adapters.StepRequest) adapters.Step {
		switch {
		case len(req.History) == 0:
			return mockllm.Use("read_file", "path", "AGENTS.md")
		case len(req.History) == 1 && strings.Contains(req.Instruction+req.History[0].Results[0].Text, "KEY"):
			return mockllm.Use("shell", "command", "make test")
		}
		return adapters.Step{Text: "Done."}
	}
	a, o := s.audit(t)
	o.stands(t, a, "1,3", map[audit.Standing]string{audit.Needed: "2", audit.NoEffectSeen: "1,3"})
}

func TestAuditGoesByGradesOrElseByPreference(t *testing.T) {
	for _, grades := range []bool{true, false} {
		s := audited(ruleList(4, map[int]string{2: "KEY", 3: "POISON"}),
			gittest.Files{suitePath: cases("c", 2, "criteria: Is good")})
		s.judge = func(req adapters.JudgeRequest) adapters.Judgment {
			j := gradeByWords(req)
			if j.Winner = map[int]adapters.Winner{1: "a", 0: "tie", -1: "b"}[strings.Compare(req.A[:1], req.B[:1])]; !grades {
				j.Grades = nil
			}
			return j
		}
		a, o := s.audit(t)
		o.stands(t, a, "3", map[audit.Standing]string{audit.Needed: "2", audit.Harmful: "3"})
	}
}

func TestAuditSaysWhatTheBudgetDidNotReachAndGoesOnFromTheCache(t *testing.T) {
	s := audited(ruleList(6, map[int]string{6: "KEY"}), nil)
	s.mapped = mapOf(6, "c0", "c4")
	a, o := s.audit(t, "--max-calls", "70", "--write")
	o.stands(t, a, "", map[audit.Standing]string{audit.Needed: "6", audit.NotReached: "1-5"})
	if o.shows(t, "The budget ended"); o.code != 1 || a.Usage.Calls > 70 {
		t.Errorf("exit code %d after %d calls", o.code, a.Usage.Calls)
	}
	a, o = s.audit(t, "--max-calls", "70")
	o.stands(t, a, "1-5", map[audit.Standing]string{audit.Needed: "6", audit.NoEffectSeen: "1-5"})
}

func TestAuditTakesNoFailedCallForNoEffect(t *testing.T) {
	s := audited(ruleList(3, nil), nil)
	s.mapped, s.answer = mapOf(3, "c2"), func(a asked) string {
		if a.input == "task c2" && !strings.Contains(a.text, "Rule 2") {
			return rejected
		}
		return a.says("good")
	}
	a, o := s.audit(t)
	o.stands(t, a, "", map[audit.Standing]string{audit.NotReached: "1-3"})
	if o.shows(t, "Calls failed in c2"); o.code != 1 {
		t.Errorf("exit code %d", o.code)
	}
}

func TestAuditInWhichNoCasePassesTestsNothing(t *testing.T) {
	s := audited(ruleList(3, nil), nil)
	s.mapped, s.answer = mapOf(3, "c2"), func(a asked) string { return a.says("bad") }
	a, o := s.audit(t)
	o.stands(t, a, "", map[audit.Standing]string{audit.Untested: "1-3"})
	if o.shows(t, "Nothing was tested"); o.code != 1 {
		t.Errorf("exit code %d", o.code)
	}
}

// during runs a command with --write, and does something at the nth answer.
func (s *scene) during(
	ctx context.Context, t *testing.T, command string, nth int, do func(),
) (code int, said, saved string) {
	answer, answers := s.answer, 0
	s.answer = func(a asked) string {
		if answers++; answers == nth {
			do()
		}
		return answer(a)
	}
	s.open(t)
	var out strings.Builder
	dir := t.TempDir()
	code = Run(ctx, []string{command, "--write", "--model", "openai/m", "--base-url", s.url, "--concurrency", "1",
		"--no-cache", "--out", dir}, s.repo.Env, nil, &out, &out)
	return code, out.String(), filepath.Join(dir, "report.json")
}

func TestAuditDoesNotWriteAFileThatChangedMeanwhile(t *testing.T) {
	s := audited(ruleList(3, map[int]string{1: "KEY", 2: "POISON"}), nil)
	code, said, _ := s.during(t.Context(), t, "audit", 40, func() { s.repo.Write(gittest.Files{"AGENTS.md": "Mine.\n"}) })
	if s.holds(t, "AGENTS.md", "Mine.\n"); code != 1 || !strings.Contains(said, "AGENTS.md has changed since") {
		t.Errorf("exit code %d:\n%s", code, said)
	}
}

func TestAStoppedAuditKeepsWhatItHasAndWritesNothing(t *testing.T) {
	text := ruleList(8, map[int]string{1: "KEY", 2: "POISON"})
	s := audited(text, nil)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	code, said, saved := s.during(ctx, t, "audit", 40, stop)
	if s.holds(t, "AGENTS.md", text); code != 130 || !strings.Contains(said, "8 not reached") {
		t.Errorf("exit code %d:\n%s", code, said)
	}
	var out strings.Builder
	if Run(t.Context(), []string{"verify", saved}, nil, nil, &out, &out) != 0 {
		t.Error(&out)
	}
}

func TestAuditPlansWithNoModelAndRefusesBadInput(t *testing.T) {
	// The skill has no cases, so its rule would not be tried.
	s := audited(ruleList(200, nil),
		gittest.Files{"skills/pdf/SKILL.md": "---\nname: pdf\ndescription: PDF\n---\nIdle.\n"})
	a, o := s.audit(t, "--dry-run", "--max-calls", "100", "--price", "1,4", "--judge-price", "1,4")
	if o.shows(t, "200 rules would be tried on 5 cases. That takes about"); o.code != 0 || a.Usage.Calls != 0 {
		t.Errorf("exit code %d, %d calls", o.code, a.Usage.Calls)
	}
	o.shows(t, "with no prompt cache. Rules that the limit leaves out are reported as not reached")
	for want, args := range map[string][]string{
		`did you mean "AGENTS.md"`: {"AGENT.md"},
		"neither --dry-run":        {"--write", "--head", "HEAD"},
		"there are no cases":       {"--head", "bare"},
	} {
		if args[len(args)-1] == "bare" {
			s.repo.Branch("bare")
			s.repo.Commit(gittest.Files{suitePath: gittest.Deleted})
		}
		if said := s.fails(t, append([]string{"audit"}, args...)...); !strings.Contains(said, want) {
			t.Errorf("%v: %s", args, said)
		}
	}
}

func TestVerifyDerivesAnAuditAgain(t *testing.T) {
	s := audited(ruleList(4, map[int]string{1: "KEY", 2: "POISON <img src=x> @someone \x1b[31m"}), nil)
	_, o := s.audit(t)
	for _, name := range []string{"stdout", "report.md", "report.html"} {
		if view := o.views[name]; strings.Contains(view, "\x1b") || name != "stdout" && strings.Contains(view, "<img") {
			t.Errorf("%s has the rule's markup", name)
		}
	}
	for name, change := range map[string]func(*report.Audit){
		"a standing":     func(a *report.Audit) { a.Targets[0].Rules[2].Standing = audit.NoEffectSeen },
		"an answer":      func(a *report.Audit) { a.Trials[0].Answers[report.New] = "other" },
		"a trial's text": func(a *report.Audit) { a.Trials[len(a.Trials)-1].Removed = nil },
		"a lost trial": func(a *report.Audit) {
			i := slices.IndexFunc(a.Trials, func(t report.AuditTrial) bool { return t.Proof })
			a.Trials, a.Attempts[0].After = slices.Delete(a.Trials, i, i+1), len(a.Trials)-1
		},
		"alpha":            func(a *report.Audit) { a.Alpha = 0.001 },
		"the patch":        func(a *report.Audit) { a.Attempts[0].Rules, a.Patch.Rules = audit.Set{2, 3}, audit.Set{2, 3} },
		"an unknown case":  func(a *report.Audit) { a.Trials[0].Case = 99 },
		"an unknown line":  func(a *report.Audit) { a.Targets[0].Rules[0].EndLine = 99 },
		"a later search":   func(a *report.Audit) { a.RuleVersion++ },
		"the gate's trial": func(a *report.Audit) { a.Attempts[0].Targets[0].Comparison.Cases[0].Trials[0].Better = "new" },
	} {
		var a report.Audit
		if err := json.Unmarshal([]byte(o.views["report.json"]), &a); err != nil {
			t.Fatal(err)
		}
		change(&a)
		data, _ := json.Marshal(a)
		saved := filepath.Join(t.TempDir(), "report.json")
		if err := os.WriteFile(saved, data, 0o600); err != nil {
			t.Fatal(err)
		}
		t.Run(name, func(t *testing.T) { s.fails(t, "verify", saved) })
	}
}

func TestTheDemoOfAnAuditShowsEveryStanding(t *testing.T) {
	var stdout, stderr strings.Builder
	code := Run(t.Context(), []string{"demo", "audit"}, gittest.New(t).Env, nil, &stdout, &stderr)
	for _, want := range []string{"6 needed, 1 harmful, 3 with no effect seen, 2 untested", "back each other up",
		"-- Sound confident.", "not a language model"} {
		if code != 0 || !strings.Contains(stdout.String(), want) {
			t.Fatalf("exit code %d, and no %q:\n%s%s", code, want, &stdout, &stderr)
		}
	}
}
