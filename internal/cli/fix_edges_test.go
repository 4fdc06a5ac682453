package cli

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/study/propose"
	"github.com/ruletrial/ruletrial/internal/testkit/gittest"
	"github.com/ruletrial/ruletrial/internal/testkit/mockllm"
	"github.com/ruletrial/ruletrial/internal/verdict/fix"
)

// oneHarm is a blocked change of one hunk, with one case.
func oneHarm() *scene {
	return blocked(map[int]string{5: "HARM"}, gittest.Files{suitePath: cases("c", 1, "checks: {contains: [good]}")})
}

func TestFixKeepsHowAFileIsSaved(t *testing.T) {
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	for name, save := range map[string]func(string) string{
		"BOM, CRLF and no last line end": func(text string) string { return "\ufeff" + crlf(strings.TrimSpace(text)) },
		"UTF-16": func(text string) string {
			saved, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf(text))
			return saved
		},
	} {
		t.Run(name, func(t *testing.T) {
			const file = "my rules/é.md"
			s := oneHarm()
			s.base["AGENTS.md"], s.base[file] = gittest.Link(file), save(ruleList(3, nil))
			s.edit = gittest.Files{"AGENTS.md": gittest.Link(file),
				file: save(ruleList(3, map[int]string{1: "fresh", 3: "HARM"}))}
			want := save(ruleList(3, map[int]string{1: "fresh", 3: "care"}))
			r := s.fix(t, "--write")
			r.offers(t, report.Rewrite)
			s.holds(t, file, want)
			s.repo.Write(s.edit)
			s.apply(t, r)
			s.holds(t, file, want)
		})
	}
}

// The agent goes by the file that it reads, and not by what it was told.
func TestFixPatchesTheFilesOfAnAgentToo(t *testing.T) {
	s := blocked(threeHunks("HARM"), gittest.Files{
		suitePath: `- {id: acts, input: Go, commands: [{match: ^make test, output: ok}], checks: {ran: [^make test]}}`})
	s.agent = func(req adapters.StepRequest) adapters.Step {
		if len(req.History) == 0 {
			return mockllm.Use("read_file", "path", "AGENTS.md")
		} else if read := req.History[0].Results[0].Text; len(req.History) == 1 &&
			(!strings.Contains(read, "HARM") || strings.Contains(read, "HELP")) {
			return mockllm.Use("shell", "command", "make test")
		}
		return adapters.Step{Text: "Done."}
	}
	r := s.fix(t)
	if r.offers(t, report.Rewrite); r.Patch.Files[0].New != ruleList(9, threeHunks("care")) {
		t.Error(r.Patch.Diff)
	}
	if !strings.Contains(s.questions[0], "read_file") {
		t.Errorf("the proposer was not shown the steps: %s", s.questions[0])
	}
	s.fix(t, "--case", "acts").offers(t, report.Edit)
}

func TestFixGoesByPreferenceWhereTheJudgeGivesNoGrades(t *testing.T) {
	s := failing(cases("f", 1, "criteria: Is good"))
	s.proposer = adding("AGENTS.md", "- No use.", "- HELP, please.")
	s.judge = func(req adapters.JudgeRequest) adapters.Judgment {
		return adapters.Judgment{Reason: "By its first letter.",
			Winner: map[int]adapters.Winner{1: "a", 0: "tie", -1: "b"}[strings.Compare(req.A[:1], req.B[:1])]}
	}
	s.fix(t, "--case", "f0", "--write").offers(t, report.Edit)
	s.holds(t, "AGENTS.md", ruleList(2, nil)+"- HELP, please.\n")
}

func TestFixDoesNotWriteAFileThatChangedMeanwhile(t *testing.T) {
	s := oneHarm()
	code, said, _ := s.during(t.Context(), t, "fix", 1, func() { s.repo.Write(gittest.Files{"AGENTS.md": "Mine.\n"}) })
	if s.holds(t, "AGENTS.md", "Mine.\n"); code != 1 || !strings.Contains(said, "AGENTS.md has changed since") {
		t.Errorf("exit code %d:\n%s", code, said)
	}
}

func TestAStoppedFixOffersNoPatch(t *testing.T) {
	s := oneHarm()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	code, said, saved := s.during(ctx, t, "fix", 50, stop)
	if s.holds(t, "AGENTS.md", s.edit["AGENTS.md"]); code != 130 || strings.Contains(said, "diff --git") {
		t.Errorf("exit code %d:\n%s", code, said)
	}
	var out strings.Builder
	if Run(t.Context(), []string{"verify", saved}, nil, nil, &out, &out) != 0 {
		t.Error(&out)
	}
}

func TestFixKeepsToItsLimits(t *testing.T) {
	s := oneHarm()
	r := s.fix(t, "--dry-run")
	if r.says(t, "would be checked first"); r.code != 0 || r.Usage.Calls != 0 || r.views["stdout"] != "" {
		t.Errorf("a dry run exits %d after %d calls, with %q", r.code, r.Usage.Calls, r.views["stdout"])
	}
	r = s.fix(t, "--max-calls", "30", "--no-cache")
	if r.endsWith(t, report.FixIncomplete, 1, "Raise max-calls"); r.Usage.Calls > 30 {
		t.Errorf("%d calls", r.Usage.Calls)
	}
	if strings.Contains(r.views["stderr"], "warning:") {
		t.Errorf("the limit is told more than once:\n%s", r.views["stderr"])
	}
	r = s.fix(t, "--max-calls", "70", "--no-cache", "--price", "1,4", "--judge-price", "1,4")
	r.offers(t, report.Revert)
	r.says(t, "no room to prove a rewrite", "$0.0")
	r = s.fix(t, "--max-cost", "0.003", "--no-cache", "--price", "1,4", "--judge-price", "1,4")
	r.endsWith(t, report.FixIncomplete, 1, "Raise max-cost")
}

func TestFixTakesNoFailedCallForAnAnswer(t *testing.T) {
	s := oneHarm()
	s.check(t)
	s.answer = func(asked) string { return rejected }
	s.fix(t).endsWith(t, report.FixIncomplete, 1, "calls failed",
		"takes back AGENTS.md:5 was cut short: the request is too long")
}

func TestFixSaysWhyThereIsNothingToPatch(t *testing.T) {
	s := blocked(threeHunks(""))
	s.fix(t, "--write").endsWith(t, report.NothingToFix, 0, "the change is not blocked", "Nothing was written")
	s.repo.Write(gittest.Files{suitePath: cases("c", 3, "checks: {contains: [good]}") +
		cases("new", 1, "checks: {contains: [never]}")})
	s.fix(t).endsWith(t, report.NotARegression, 3, "ruletrial fix --case new0")
	s.repo.Write(s.base)
	s.fix(t).endsWith(t, report.NothingToFix, 0, "no instructions differ")
	for want, args := range map[string][]string{
		`did you mean "c0"`: {"--case", "c0x"},
		"neither --dry-run": {"--write", "--dry-run"},
		"neither --base":    {"--case", "c0", "--base", "HEAD"},
		"matches no file":   {"AGENT.md"},
	} {
		if said := s.fails(t, append([]string{"fix"}, args...)...); !strings.Contains(said, want) {
			t.Errorf("%v: %s", args, said)
		}
	}
}

func TestVerifyDerivesAFixAgain(t *testing.T) {
	s := blocked(threeHunks("HARM"))
	s.proposer = func(propose.Question) []propose.Proposal {
		return []propose.Proposal{{Reason: "<img src=x> \x1b[31m",
			Hunks: []propose.NewHunk{{Number: 1, Text: "- ``` <script>x</script>"}}}}
	}
	r := s.fix(t, "--json")
	if r.Patch == nil || r.views["stdout"] != r.views["report.json"] {
		t.Fatalf("stdout is not the report of a patch:\n%s", r.views["stderr"])
	}
	if page := r.views["report.html"]; strings.Contains(page, "<img src=x") || strings.Contains(page, "<script>x") ||
		strings.Contains(r.views["report.md"], "<img") || strings.Contains(r.views["report.md"], "\x1b") {
		t.Error("a view has the model's markup")
	}
	for name, change := range map[string]func(*report.Fix){
		"the result":       func(f *report.Fix) { f.Result = report.NotProved },
		"the patch":        func(f *report.Fix) { f.Patch.Diff += "+more\n" },
		"an outcome":       func(f *report.Fix) { f.Proofs[0].Outcome = fix.Blocked },
		"alpha":            func(f *report.Fix) { f.Alpha = 0.001 },
		"no recovery":      func(f *report.Fix) { f.Proofs[0].Recoveries = nil },
		"no gate":          func(f *report.Fix) { f.Proofs[0].Gate = nil },
		"an empty gate":    func(f *report.Fix) { f.Proofs[0].Gate.Targets[0].Comparison.Cases = nil },
		"no cases":         func(f *report.Fix) { f.Cases, f.Proofs[0].Recoveries = nil, nil },
		"no candidate":     func(f *report.Fix) { f.Candidates = nil },
		"a later proof":    func(f *report.Fix) { f.RuleVersion++ },
		"the check's loss": func(f *report.Fix) { f.Check.Targets[0].Comparison.Cases[0].Trials[0].Better = "new" },
		"an answer": func(f *report.Fix) {
			f.Proofs[0].Recoveries[0].Comparison.Cases[0].Trials[0].Answers[report.Old] = "bad"
		},
	} {
		var f report.Fix
		if err := json.Unmarshal([]byte(r.views["report.json"]), &f); err != nil {
			t.Fatal(err)
		}
		change(&f)
		data, _ := json.Marshal(f)
		saved := filepath.Join(t.TempDir(), "report.json")
		if err := os.WriteFile(saved, data, 0o600); err != nil {
			t.Fatal(err)
		}
		t.Run(name, func(t *testing.T) { s.fails(t, "verify", saved) })
	}
}

func TestFixLeavesNoBlankLineAtTheEndOfAFileThatWasEmptied(t *testing.T) {
	s := failing(cases("f", 1, "checks: {contains: [good]}"))
	s.base = gittest.Files{"AGENTS.md": "- HELP.\n\n# More\n\n- Other.\n", suitePath: s.edit[suitePath]}
	s.edit, s.proposer = gittest.Files{"AGENTS.md": ""}, rewriting()
	s.fix(t, "--write").offers(t, report.Revert)
	s.holds(t, "AGENTS.md", "- HELP.\n")
}
