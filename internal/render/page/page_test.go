package page_test

import (
	"bytes"
	"fmt"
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

func html(t testing.TB, g *report.Gate) string {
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
func shows(t *testing.T, g *report.Gate, texts ...string) {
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

// mixed has a target of every kind.
func mixed() *report.Gate {
	drafted := rt.Target("skills/review/SKILL.md", rt.Script{ID: "summary", Trials: "T"})
	drafted.Drafted, drafted.Reasons = drafted.Comparison.Suite, []diag.Diagnostic{{Message: "It has no cases."}}
	g := rt.Gate(
		rt.Target("docs/AGENTS.md"), drafted,
		rt.Target("AGENTS.md", rt.Script{ID: "greeting", Trials: "T"},
			rt.Script{ID: "brevity", Trials: "W"}, rt.Script{ID: "chance", Trials: "LUW"},
			rt.Script{ID: "deploy", Trials: "LCL"}, rt.Script{ID: "actions", Trials: "A"}),
		rt.Target("api/AGENTS.md", rt.Script{ID: "outage", Trials: "E"}),
	)
	g.Findings = []diag.Diagnostic{{Path: "CLAUDE.md", Line: 3, Level: diag.Warning,
		Message: "The import @gone.md does not exist."}}
	g.Skipped = []instructions.Skipped{{Path: "web/AGENTS.md", Reason: instructions.WhitespaceOnly}}
	return g
}

func TestVerdictThenBlameThenWorstCase(t *testing.T) {
	shows(t, regression(), "<h1>Regression</h1>", "The gate fails.", "The new text is worse: deploy lost",
		"5 unchanged lines", "To blame: <b>AGENTS.md:7</b>", "<del>- <mark>Never</mark> say",
		"<ins>- <mark>Always</mark> say", "</div>", "Skip greetings.",
		"alarming\" open>", "deploy", "Old answer", "New answer", "Job 1 finished.",
		"Judge prefers old (a is old, b is new)", "With old first", "Judge prefers old (a is new, b is old)",
		"With new first",
		"other trials", "decided by the checks", "fails <code", "greeting", "!apart")
}

func TestEveryKindOfTarget(t *testing.T) {
	shows(t, mixed(), "<h1>Incomplete</h1>", "<h2>api/AGENTS.md",
		"The call for the new answer failed: the server failed.", "No answer",
		"<h2>AGENTS.md", "deploy</b>", "chance</b>", "unconfirmed", "brevity</b>", "actions</b>", "greeting</b>",
		"<h2>docs/AGENTS.md", "It has no cases.", "<h2>skills/review", "As advice only", "<small>drafted",
		"CLAUDE.md:3", "@gone.md", "web/AGENTS.md", "whitespace only")
}

func TestReportsWithoutEvidence(t *testing.T) {
	shows(t, rt.Gate(), "<h1>No changes</h1>", "nothing was run", "!<details")

	dry := rt.Gate(report.Target{Path: "AGENTS.md", Status: instructions.Added, CaseIDs: []string{"one", "two"}})
	dry.DryRun = true
	shows(t, dry, "<h1>Dry run</h1>", "AGENTS.md (added)", "2 cases", "<code>one</code>, <code>two</code>", "!The gate")

	untried := rt.Target("AGENTS.md")
	untried.Drafted = regression().Targets[0].Comparison.Suite
	untried.Drafted[0].Checks.Contains = []string{"hello"}
	shows(t, rt.Gate(untried), "greeting</b>", "was not run", "How did greeting go?", "contains: hello")

	stopped := rt.Compare(config.Strict, rt.Many(2)...)
	stopped.Status, stopped.Cases[0].Trials, stopped.Cases[1].Trials = report.Interrupted,
		nil, []report.Trial{{Number: 1, Status: report.Running}}
	derive.Comparisons(stopped)
	shows(t, derive.AsGate(stopped), "<h1>Incomplete</h1>", "was not run", "Trial 1: pending", "! against ", "!UTC")
}

func TestBlameIsAlwaysInSight(t *testing.T) {
	for name, edit := range map[string]func(*report.Comparison){
		"a long diff": func(c *report.Comparison) { c.Instructions.New += strings.Repeat("More.\n", 3000) },
		"the same edit twice": func(c *report.Comparison) {
			c.Instructions = report.Sides[string]{Old: rt.OldRule + "\n" + rt.OldRule, New: rt.NewRule + "\n" + rt.NewRule}
		},
		"a hunk of a view": func(c *report.Comparison) {
			c.Views = map[string]report.View{"triggers": {Instructions: c.Instructions}}
			c.Instructions = report.Sides[string]{Old: "One.", New: "Two."}
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := regression()
			edit(g.Targets[0].Comparison)
			shows(t, g, `class="diff apart"`, "To blame: <b>AGENTS.md:7", "Always", "<details class=\"diff\"")
		})
	}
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
