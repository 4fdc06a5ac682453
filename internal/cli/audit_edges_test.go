package cli

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/testkit/gittest"
	"github.com/ruletrial/ruletrial/internal/testkit/mockllm"
	"github.com/ruletrial/ruletrial/internal/verdict/audit"
)

func (o outcome) neverSays(t *testing.T, text string) {
	t.Helper()
	if strings.Contains(o.views["stdout"], text) {
		t.Errorf("it says %q:\n%s", text, o.views["stdout"])
	}
}

func TestAuditTrimsEveryCopyOfAFile(t *testing.T) {
	text, trimmed := ruleList(2, map[int]string{1: "KEY", 2: "POISON"}), ruleList(1, map[int]string{1: "KEY"})
	crlf := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	s := audited(text, gittest.Files{"CLAUDE.md": crlf(text), "GEMINI.md": gittest.Link("CLAUDE.md")})
	a, o := s.audit(t, "CLAUDE.md", "--write")
	o.shows(t, "The patch makes the same edit in each copy: CLAUDE.md.")
	s.holds(t, "AGENTS.md", trimmed)
	s.holds(t, "CLAUDE.md", crlf(trimmed))
	if tried := a.LastAttempt(); len(tried.Targets) != 1 || len(tried.Files) != 2 {
		t.Errorf("%d targets were tried, with %d files", len(tried.Targets), len(tried.Files))
	}
}

func TestAnAgentFindsARemovedRuleInNoCopy(t *testing.T) {
	text := ruleList(2, map[int]string{2: "KEY"})
	s := audited(text, gittest.Files{"CLAUDE.md": text,
		suitePath: `- {id: acts, input: Go, commands: [{match: ^make test, output: ok}], checks: {ran: [^make test]}}`})
	s.agent = func(req adapters.StepRequest) adapters.Step {
		switch {
		case len(req.History) == 0:
			return mockllm.Use("read_file", "path", "CLAUDE.md")
		case len(req.History) == 1 && strings.Contains(req.History[0].Results[0].Text, "KEY"):
			return mockllm.Use("shell", "command", "make test")
		}
		return adapters.Step{Text: "Done."}
	}
	a, o := s.audit(t)
	o.stands(t, a, "", map[audit.Standing]string{audit.Needed: "2"})
}

func TestAuditCountsWhatAPatchToRuleFilesSaves(t *testing.T) {
	s := audited(gittest.Deleted, gittest.Files{"CLAUDE.md": "Use KEY.\n",
		".claude/rules/style.md": "- Stay.\n- " + strings.Repeat("POISON ", 20) + "\n"})
	s.base["AGENTS.md"] = "Gone.\n"
	a, o := s.audit(t)
	o.stands(t, a, "3", map[audit.Standing]string{audit.Harmful: "3"})
	if want := a.Rules()[2].Tokens; a.Patch.TokensSaved < want-2 || a.Patch.TokensSaved > want+2 {
		t.Errorf("trimming a rule of %d tokens saves %d", want, a.Patch.TokensSaved)
	}
	o.shows(t, "Patch to .claude/rules/style.md: a request goes from")
	o.neverSays(t, "also passed")
}

func TestAnAuditThatIsStoppedInTheGateOffersNoPatch(t *testing.T) {
	text := ruleList(2, map[int]string{1: "KEY", 2: "POISON"})
	whole, _ := audited(text, nil).audit(t, "--no-cache")
	// The gate has 10 calls in its first round, and then extra trials.
	for _, left := range []int{1, 4, whole.Usage.Calls - 3 - searchCalls(whole)} {
		s := audited(text, nil)
		ctx, stop := context.WithCancel(t.Context())
		_, said, saved := s.during(ctx, t, "audit", whole.Usage.Calls-1-left, stop)
		_, err := os.Stat(filepath.Join(filepath.Dir(saved), "trim.patch"))
		if err == nil || !strings.Contains(said, "the gate could not finish") || strings.Contains(said, "did not pass") {
			t.Errorf("stopped with %d calls left:\n%s", left, said)
		}
	}
}

func searchCalls(a *report.Audit) (calls int) {
	for _, trial := range a.Trials {
		calls += len(trial.Answers)
	}
	return calls
}

func TestAuditSaysWhyAHarmfulRuleStays(t *testing.T) {
	s := audited("Use KEY.\n\nPOISON is fine. Like so:\n\n- One.\n", nil)
	a, o := s.audit(t)
	o.stands(t, a, "", map[audit.Standing]string{audit.Harmful: "2"})
	o.shows(t, "No patch trims the harmful rule at line 3, since the list below depends on it.")
}

func TestAuditOfAModelThatOnlyRepeatsItself(t *testing.T) {
	repeating := func(fields string) *scene {
		s := audited(ruleList(2, map[int]string{1: "KEY", 2: "POISON"}), gittest.Files{suitePath: cases("c", 2, fields)})
		sampled := s.answer
		s.answer = func(a asked) string { return strings.Fields(sampled(a))[0] + " " + a.input }
		return s
	}
	a, o := repeating("checks: {contains: [good]}").audit(t)
	o.stands(t, a, "2", map[audit.Standing]string{audit.Needed: "1", audit.Harmful: "2"})
	o.shows(t, "Every trial had the same two answers in 2 cases")

	a, o = repeating("criteria: Is good").audit(t)
	o.stands(t, a, "", map[audit.Standing]string{audit.NotReached: "1-2"})
	o.shows(t, "c0: seemed worse without it, unconfirmed")
	o.shows(t, "c1: seemed better without it, unconfirmed")
	o.shows(t, "Judged answers that only repeat count once, so they confirm no rule: c0 and c1.")
	o.neverSays(t, "with or without the rules")
	o.neverSays(t, "max-tokens")
}

func TestAuditSaysWhereNoEffectSeenRestsOnLittle(t *testing.T) {
	s := audited(ruleList(2, map[int]string{1: "KEY"}), nil)
	s.mapped = mapOf(2, "c0", "c3")
	_, o := s.audit(t)
	o.shows(t, "passes with every rule removed may ask too little to show what a rule does: c3.")
	o.neverSays(t, "Every trial had the same")

	s = audited(ruleList(2, nil), gittest.Files{suitePath: cases("c", 1, "criteria: Is good")})
	s.mapped, s.judge = mapOf(1, "c0"), func(adapters.JudgeRequest) adapters.Judgment {
		return adapters.Judgment{Winner: "tie", Reason: "Both are bad."}
	}
	_, o = s.audit(t)
	o.shows(t, "The judge gave no grades, so a case that fails with a rule and without would also show no effect: c0.")
	o.neverSays(t, "passes with every rule removed")
}

func TestAuditNamesTheFilesOfRulesThatBackEachOtherUp(t *testing.T) {
	s := audited("Plain.\n", gittest.Files{"CLAUDE.md": "@docs/style.md\n\nUse KEY.\n", "docs/style.md": "KEY again.\n"})
	s.edit["AGENTS.md"] = gittest.Deleted
	_, o := s.audit(t)
	o.shows(t, "CLAUDE.md:3 and docs/style.md:1 back each other up")
	o.neverSays(t, "line docs/")
}

func TestAnAuditThatIsRefusedSaysWhatAWholeOneTakes(t *testing.T) {
	_, o := audited(ruleList(3, nil), nil).audit(t, "--max-calls", "2")
	if said := o.views["stdout"]; o.code != 1 || !strings.Contains(said, "That takes about") {
		t.Errorf("exit code %d:\n%s", o.code, said)
	}
}

func TestTheCommandThatAnAuditPrintsAppliesItsPatch(t *testing.T) {
	text := ruleList(2, map[int]string{1: "KEY", 2: "POISON"})
	s := audited(text, gittest.Files{"src/deep/main.go": ""})
	s.open(t)
	says := func(flags ...string) string {
		var out strings.Builder
		Run(t.Context(), append([]string{"audit", "--model", "openai/m", "--base-url", s.url, "--cache-dir", s.cache},
			flags...), s.repo.Env, nil, &out, &out)
		return out.String()
	}
	for _, from := range [][2]string{{".", "-out"}, {"src/deep", "../my out"}, {"src", t.TempDir()}} {
		t.Chdir(filepath.Join(s.repo.Dir, from[0]))
		_, command, _ := strings.Cut(says("--out="+from[1]), "To apply the patch: git ")
		command, quoted, _ := strings.Cut(strings.TrimSpace(command), "apply ")
		git := exec.Command("git", append(strings.Fields(command), "apply", strings.Trim(quoted, "'"))...)
		git.Env = s.repo.Env
		if said, err := git.CombinedOutput(); err != nil {
			t.Errorf("%v: %s", git.Args, said)
		}
		s.holds(t, "AGENTS.md", ruleList(1, map[int]string{1: "KEY"}))
		s.repo.Write(gittest.Files{"AGENTS.md": text})
	}
	s.repo.Commit(nil)
	if said := says("--head", "HEAD"); strings.Contains(said, "--write") || !strings.Contains(said, "--out DIR") {
		t.Errorf("--head takes no --write:\n%s", said)
	}
}

func TestNoPatchUnloadsAFileOrLeavesAnImportWithoutItsSentence(t *testing.T) {
	for _, text := range []string{
		"See @link.md for more.\n",
		"See @docs/my\\ style.md for more.\n",
		"Read [this](docs/my%20style.md) first.\n",
		"Read docs/ first.\n",
		"Read [the guide][g] first.\n\n[g]: link.md\n",
		"As @link.md says:\n\n- Look.\n",
		"Always read these:\n\n- @link.md\n",
	} {
		s := audited(gittest.Deleted, gittest.Files{"AGENTS.md": "Gone.\n",
			"CLAUDE.md": "Idle.\n\n" + text + "- Idle too.\n",
			"link.md":   gittest.Link("docs/my style.md"), "docs/my style.md": "Untested.\n",
			suitePath: cases("c", 1, "checks: {contains: [good]}")})
		s.answer = func(a asked) string { return a.says("good") }
		s.mapped = mapOf(3, "c0")
		a, o := s.audit(t)
		kept := "no patch"
		if a.Patch != nil {
			kept = a.LastAttempt().Files[0].New
		}
		if first, _, _ := strings.Cut(text, "\n"); !strings.Contains(kept, first) || strings.Contains(kept, "Idle.") {
			t.Errorf("of %q there stays %q:\n%s", text, kept, o.views["stdout"])
		}
	}
}
