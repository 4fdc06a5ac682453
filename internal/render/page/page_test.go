package page_test

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/render/page"
	"github.com/ruletrial/ruletrial/internal/report"
	rt "github.com/ruletrial/ruletrial/internal/testkit/reporttest"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
)

func html(t testing.TB, g report.Report) string {
	t.Helper()
	var out bytes.Buffer
	err := page.Render(&out, g)
	data := out.Bytes()
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// shows checks that the page's body has these texts in this order, and none of those that start with "!".
func shows(t *testing.T, g report.Report, texts ...string) {
	t.Helper()
	_, body, _ := strings.Cut(html(t, g), "<body>")
	body, _, _ = strings.Cut(body, "<script>")
	rest := body
	for _, text := range texts {
		var found bool
		if unwanted, ok := strings.CutPrefix(text, "!"); ok {
			if strings.Contains(body, unwanted) {
				t.Errorf("the page has %q", unwanted)
			}
		} else if _, rest, found = strings.Cut(rest, text); !found {
			t.Fatalf("the page lacks %q at its place:\n%.6000s", text, body)
		}
	}
}

func regression() *report.Gate {
	return rt.Gate(rt.Target("AGENTS.md", rt.Script{ID: "greeting", Trials: "T"}, rt.Script{ID: "deploy", Trials: "LCL"}))
}

// everyStatus has a target of every kind, a case of every status, and one id in two targets.
func everyStatus() *report.Gate {
	drafted := rt.Target("skills/review/SKILL.md", rt.Script{ID: "summary", Trials: "L"})
	drafted.Drafted, drafted.Reasons = drafted.Comparison.Suite, []diag.Diagnostic{{Message: "It has no cases."}}
	drafted.Blame = nil
	strict := rt.Target("web/AGENTS.md")
	strict.Reasons, strict.Comparison = nil, rt.Compare(config.Strict, rt.Script{ID: "format", Trials: "B"},
		rt.Script{ID: "tone", Trials: "T"})
	drafted.Comparison.Cases[0].Trials[4].Answers[report.Old] = "I cannot tell yet."
	greeting := rt.Script{ID: "greeting", Trials: "T"}
	g := rt.Gate(
		rt.Target("docs/AGENTS.md"), drafted, strict,
		rt.Target("AGENTS.md", greeting, rt.Script{ID: "brevity", Trials: "W"}, rt.Script{ID: "chance", Trials: "LUW"},
			rt.Script{ID: "deploy", Trials: "LCL"}, rt.Script{ID: "actions", Trials: "A"},
			rt.Script{ID: "order", Trials: "U"}),
		rt.Target("api/AGENTS.md", rt.Script{ID: "outage", Trials: "E"}, greeting),
	)
	g.Findings = []diag.Diagnostic{{Path: "CLAUDE.md", Line: 3, Level: diag.Warning,
		Message: "The import @gone.md does not exist."}}
	g.Skipped = []instructions.Skipped{{Path: "ui/AGENTS.md", Reason: instructions.WhitespaceOnly}}
	return g
}

// everyKind has the stored report of each study, a gate with agent runs, and a comparison.
func everyKind(t testing.TB) map[string]report.Report {
	const stored = "../../../cmd/ruletrial/testdata/"
	all := map[string]report.Report{"every status": everyStatus()}
	paths, _ := filepath.Glob(stored + "studies/*.json")
	for _, path := range append(paths, stored+"rule-2/gate-demo-agent-run.json",
		stored+"released/reports/comparison-regression.json") {
		switch f, err := report.Read(path); {
		case err != nil:
			t.Fatal(err)
		case f.Study != nil:
			all[filepath.Base(path)] = f.Study
		case f.Gate != nil:
			all[filepath.Base(path)] = f.Gate
		default:
			all[filepath.Base(path)] = derive.AsGate(f.Comparison)
		}
	}
	return all
}

func TestVerdictThenNextStepThenBlameThenWorstCase(t *testing.T) {
	shows(t, regression(), "<h1>Regression</h1>", "The gate fails.", "The new text is worse: deploy lost",
		"<b>Next</b>", "<code>ruletrial fix", "To blame: <b>AGENTS.md:7</b>", "<del>- <mark>Never</mark> say",
		"<ins>- <mark>Always</mark> say", `<details class="diff">`, "5 unchanged lines", "Skip greetings.",
		`data-status="lost" open>`, "deploy", `<b class="status">lost</b> 6 of 6 reruns`, "Old answer", "New answer",
		"Job 1 finished.", "who read the old answer first", "Prefers the old.", "With old first",
		"who calls the new answer A and the old one B", "Prefers the old.", "With new first",
		"other trials", "decided by the checks", "fails <code", "greeting", "!Overview")
}

func TestAPageWithAPatchSaysHowToApplyIt(t *testing.T) {
	all := everyKind(t)
	shows(t, all["audit-demo.json"], "<b>Next</b>", "<code>trim.patch</code>, for <code>git apply</code>")
	shows(t, all["fix.json"], "<b>Next</b>", "<code>fix.patch</code>, for <code>git apply</code>")
	shows(t, all["audit-local-model.json"], "!git apply")
}

func TestTheFocusIsExplainedWhereACaseIsInIt(t *testing.T) {
	shows(t, everyKind(t)["gate-demo-agent-run.json"], ">in focus</small>", "Cases in focus are those")
	shows(t, everyKind(t)["comparison-regression.json"], "!in focus")
}

func TestEveryKindOfTarget(t *testing.T) {
	shows(t, everyStatus(), "<h1>Incomplete</h1>", "5 targets, worst first", `href="#api/AGENTS.md"`, `href="#AGENTS.md"`,
		"api/AGENTS.md</h2>", "The call for the new answer failed: the server failed.", "No answer",
		">AGENTS.md</h2>", "deploy</b>", "chance</b>", "unconfirmed</b> did worse in 1 of 3 trials<",
		"actions</b>", "unclear</b> the judge could not tell", "brevity</b>", "greeting</b>",
		"failing</b> a check",
		"docs/AGENTS.md</h2>", "It has no cases.", "review/SKILL.md</h2>", "As advice only", "drafted</b> lost 6",
		"CLAUDE.md:3", "@gone.md", "ui/AGENTS.md", "whitespace only")
}

func TestNoInternalWordShows(t *testing.T) {
	g := everyStatus()
	for _, target := range g.Targets[1:] {
		for _, c := range target.Comparison.Cases {
			for _, trial := range c.Trials {
				for i := range trial.Judgments {
					trial.Judgments[i].Reason = "It is so."
				}
			}
		}
	}
	shows(t, g, "!alpha", "!generate_", "!unstable", "!abstain", "!a is old", "!http_500", "!not_evaluated")
}

// odd are ids that an address cannot hold as they are, or that a careless spelling would mix up.
var odd = []string{"a b", "a-b", "A-b", "a~20b", "a%20b", "a:1", "a", "a~~2", "#?&q=x", `"><i>`, "日本語", "..",
	strings.Repeat("x", 300) + "1", strings.Repeat("x", 300) + "2"}

func TestEveryLinkHasOneGoal(t *testing.T) {
	var scripts []rt.Script
	for _, id := range odd {
		scripts = append(scripts, rt.Script{ID: id, Trials: "T"})
	}
	kinds := everyKind(t)
	kinds["odd"] = rt.Gate(rt.Target("a", scripts...), rt.Target("a", scripts...), rt.Target("a:a", scripts...))
	kinds["hostile"] = rt.HostileGate()
	for name, r := range kinds {
		text, ids := html(t, r), map[string]bool{}
		for _, m := range regexp.MustCompile(` id="([^"]*)"`).FindAllStringSubmatch(text, -1) {
			if ids[m[1]] || strings.ContainsAny(m[1], " %&?#") {
				t.Errorf("%s has the id %q twice, or it needs escaping", name, m[1])
			}
			ids[m[1]] = true
		}
		for _, m := range regexp.MustCompile(`<a [^>]*href="#([^"]*)"`).FindAllStringSubmatch(text, -1) {
			if !ids[m[1]] {
				t.Errorf("%s links to %q, which is not there", name, m[1])
			}
		}
	}
	shows(t, kinds["odd"], `id="a"`, `id="a:a~20b"`, `id="a:a~20b:1"`, `id="a:a~7E20b"`, `id="a:a~3A1"`, `id="a~~2"`)
}

func TestAnswersThatBeginAlikeShowWhereTheyDiffer(t *testing.T) {
	long := strings.Repeat("I read the settings. ", 40)
	for name, test := range map[string]struct {
		old, new string
		want     []string
	}{
		"a word": {"The job has failed, I think.", "The job has passed, I think.",
			[]string{"has <mark>failed</mark>, I", "has <mark>passed</mark>, I", "!The beginning"}},
		"a long beginning": {long + "It failed.", long + "It passed.",
			[]string{"The beginning", "</details>", "settings. It <mark>failed</mark>", "<mark>passed</mark>"}},
		"past the limit": {strings.Repeat(long, 50) + "It failed.", strings.Repeat(long, 50) + "It passed.",
			[]string{"<mark>failed</mark>", "Cut here", "<mark>passed</mark>"}},
		"nothing alike": {"No, since nobody has read the log.", "Yes.", []string{">No, since nobody", ">Yes.<"}},
	} {
		t.Run(name, func(t *testing.T) {
			g := regression()
			g.Targets[0].Comparison.Cases[1].Trials[0].Answers = map[report.Side]string{
				report.Old: test.old, report.New: test.new}
			shows(t, g, test.want...)
		})
	}
}

func TestTheWorstOfManyLongAnswersAreComparedFirst(t *testing.T) {
	g := rt.Gate(rt.Target("AGENTS.md", rt.Many(100)...))
	long := strings.Repeat("a"+strings.Repeat("z", 28)+" ", 600)
	for _, c := range g.Targets[0].Comparison.Cases {
		c.Trials[0].Answers = map[report.Side]string{report.Old: long + "yes", report.New: long + c.ID}
	}
	shows(t, g, "<mark>case-100</mark>", "<mark>case-1</mark>", "!<mark>case-99</mark>")
}

func TestStudiesPutTheWorstTargetFirst(t *testing.T) {
	run := everyKind(t)["run-below-the-bar.json"].(*report.Run)
	fine := run.Targets[0]
	fine.Path, fine.Cases = "fine/AGENTS.md", []report.CaseScore{{ID: fine.Suite[0].ID,
		Score: report.Score{Passed: run.Repeats, Trials: run.Repeats}}}
	run.Targets = append([]report.RunTarget{fine}, run.Targets...)
	shows(t, run, "<b>Next</b>", `href="#AGENTS.md"`, `href="#fine/AGENTS.md"`, ">AGENTS.md</h2>", "failing</b>",
		"fine/AGENTS.md</h2>")
}

func TestAFixShowsItsPatchAndThenTheTrialsThatProveIt(t *testing.T) {
	f := everyKind(t)["fix.json"]
	shows(t, f, "<h1>Fix proved</h1>", "<b>Next</b>", ">Patch</h2>", "<ins>",
		"Against no patch", "won ", "fixed</b>",
		": won</a>", "Old answer", `class="fails"`, "New answer", "!Overview", "!: lost</a>")
	if first := html(t, f); html(t, f) != first {
		t.Error("showing the report changes it")
	}
}

func TestReportsWithoutEvidence(t *testing.T) {
	shows(t, rt.Gate(), "<h1>No changes</h1>", "nothing was run", "!<details")

	dry := rt.Gate(report.Target{Path: "AGENTS.md", Status: instructions.Added, CaseIDs: []string{"one", "two"}})
	dry.DryRun = true
	shows(t, dry, "<h1>Dry run</h1>", "AGENTS.md (added)", "2 cases", "Cases: one, two", "!The gate")

	untried := rt.Target("AGENTS.md")
	untried.Drafted = regression().Targets[0].Comparison.Suite
	untried.Drafted[0].Checks.Contains = []string{"hello"}
	shows(t, rt.Gate(untried), "greeting</b>", "was not run", "How did greeting go?", "contains: hello")

	stopped := rt.Compare(config.Strict, rt.Many(2)...)
	stopped.Status, stopped.Cases[0].Trials, stopped.Cases[1].Trials = report.Interrupted,
		nil, []report.Trial{{Number: 1, Status: report.Running}}
	derive.Comparisons(stopped)
	shows(t, derive.AsGate(stopped), "<h1>Incomplete</h1>", "was not run", "Trial 1: no result", "! against ", "!UTC")
}

func TestOnlyAShortDiffWithNoBlameStartsUnfolded(t *testing.T) {
	g := regression()
	g.Targets[0].Blame = nil
	shows(t, g, `<details class="diff" open>`)
	g.Targets[0].Comparison.Instructions.New += strings.Repeat("More.\n", 3000)
	shows(t, g, `<details class="diff">`)
}

func TestLineEndsAreNoChange(t *testing.T) {
	g := regression()
	g.Targets[0].Blame, g.Targets[0].Comparison.Instructions = nil,
		report.Sides[string]{Old: "One.\r\nTwo.", New: "One.\nTwo.\nThree.\n"}
	shows(t, g, "<span>Two.</span>", "<ins>Three.</ins>", "!<del>")
}

func TestHugeTextsAreCutAndSaySo(t *testing.T) {
	g := regression()
	c := g.Targets[0].Comparison
	c.Instructions.New, c.Cases[1].Trials[0].Answers[report.New] = strings.Repeat("Rule.\n", 50_000),
		strings.Repeat("é", 1<<20)
	shows(t, g, "more lines, in the report", "é…\n[Cut here.")
	if size := len(html(t, g)); size > 200_000 {
		t.Errorf("the page has %d bytes", size)
	}
}

func TestHostileTextStaysText(t *testing.T) {
	got := html(t, rt.HostileGate())
	if strings.Count(got, "<script") != 1 || strings.Count(got, "<style") != 1 ||
		strings.Contains(got, "<img") || strings.Contains(got, "<!--") {
		t.Error("text became markup")
	}
	if !utf8.ValidString(got) || strings.ContainsAny(got, "\x00\x1b\u009b\u202e") || !strings.Contains(got, "‹U+202E›") {
		t.Error("hidden characters are not named")
	}
	shows(t, rt.HostileGate(), `class="missing"`, `class="parting`, `class="steps"`, "&lt;script&gt;", "Edited <code")
}

func BenchmarkRender(b *testing.B) {
	for _, n := range []int{5, 500, 5000} {
		g := rt.Gate(rt.Target("AGENTS.md", rt.Many(n)...))
		b.Run(fmt.Sprint(n, " cases"), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				html(b, g)
			}
		})
	}
}
