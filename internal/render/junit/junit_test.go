package junit_test

import (
	"bytes"
	"encoding/xml"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/render/junit"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
	rt "github.com/ruletrial/ruletrial/internal/testkit/reporttest"
	"github.com/ruletrial/ruletrial/internal/verdict"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
)

type element struct {
	XMLName  xml.Name
	Name     string    `xml:"name,attr"`
	Message  string    `xml:"message,attr"`
	Tests    int       `xml:"tests,attr"`
	Failures int       `xml:"failures,attr"`
	Errors   int       `xml:"errors,attr"`
	Skipped  int       `xml:"skipped,attr"`
	Text     string    `xml:",chardata"`
	Children []element `xml:",any"`
}

// read returns the document, and what each test holds by its name. It checks the totals on the way.
func read(t *testing.T, g *report.Gate) (root element, results map[string]element) {
	t.Helper()
	var out bytes.Buffer
	err := junit.Render(&out, g)
	data := out.Bytes()
	if err == nil {
		err = xml.Unmarshal(data, &root)
	}
	if err != nil {
		t.Fatalf("%v in\n%s", err, data)
	}
	results = map[string]element{}
	seen := map[string]int{}
	for _, suite := range root.Children {
		for _, test := range suite.Children {
			if test.XMLName.Local == "testcase" {
				results[test.Name] = test.Children[0]
				seen["tests"]++
				seen[test.Children[0].XMLName.Local]++
			}
		}
	}
	if got, want := [4]int{root.Tests, root.Failures, root.Errors, root.Skipped},
		[4]int{seen["tests"], seen["failure"], seen["error"], seen["skipped"]}; got != want {
		t.Errorf("the totals are %v, and the tests add up to %v", got, want)
	}
	return root, results
}

// scripts names each case after its trials.
func scripts(trials ...string) (all []rt.Script) {
	for _, letters := range trials {
		all = append(all, rt.Script{ID: letters, Trials: letters})
	}
	return all
}

func TestResults(t *testing.T) {
	const passed, whole = "system-out", "(verdict)"
	gate := func(trials ...string) *report.Gate { return rt.Gate(rt.Target("AGENTS.md", scripts(trials...)...)) }
	accepted, strictAboutCases, drafted := gate("L"), gate(), gate("L")
	derive.Accept(accepted, report.Acceptance{By: "a-maintainer", Label: "ruletrial:accept"})
	strictAboutCases.FailOn = []verdict.Verdict{verdict.NotEvaluated}
	drafted.Targets[0].Drafted = drafted.Targets[0].Comparison.Suite
	derive.Gate(drafted)
	for name, test := range map[string]struct {
		gate *report.Gate
		want map[string]string
	}{
		"a regression":            {gate("L", "LW", "T"), map[string]string{"L": "failure", "LW": passed, "T": passed}},
		"an unconfirmed loss":     {gate("LW", "T"), map[string]string{"LW": passed, "T": passed}},
		"a check already failing": {gate("B", "T"), map[string]string{"B": passed, "T": passed}},
		"a failed call":           {gate("E", "T"), map[string]string{"E": "error", "T": passed}},
		"a judge that abstains":   {gate("A"), map[string]string{"A": "skipped", whole: "skipped"}},
		"an accepted regression":  {accepted, map[string]string{"L": "skipped"}},
		"no cases":                {gate(), map[string]string{whole: "skipped"}},
		"no cases, in fail-on":    {strictAboutCases, map[string]string{whole: "failure"}},
		"drafted cases":           {drafted, map[string]string{whole: "skipped"}},
		"over budget": {rt.Gate(report.Target{Path: "AGENTS.md", OverBudget: true}),
			map[string]string{whole: "error"}},
		"no changes": {rt.Gate(), map[string]string{whole: "skipped"}},
		"strict, a failed check": {derive.AsGate(rt.Compare(config.Strict, scripts("B", "T")...)),
			map[string]string{"B": "failure", "T": passed}},
		"strict, an improvement": {
			derive.AsGate(rt.Compare(config.Strict, scripts("W", "W", "W", "W", "W")...)), map[string]string{"W": passed},
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, results := read(t, test.gate)
			got := map[string]string{}
			for name, result := range results {
				got[name] = result.XMLName.Local
			}
			if !maps.Equal(got, test.want) {
				t.Errorf("got %v, want %v", got, test.want)
			}
		})
	}
}

func TestResultsSayWhy(t *testing.T) {
	_, results := read(t, rt.Gate(rt.Target("AGENTS.md", scripts("L")...),
		rt.Target("a/AGENTS.md", scripts("E")...), rt.Target("b/AGENTS.md")))
	for name, wants := range map[string][]string{
		"L":         {"L lost", "New answer: Job 1 finished.", "With old first", "With new first", "To blame: AGENTS.md:7"},
		"E":         {"the server failed", "run it again"},
		"(verdict)": {"It has no cases."},
	} {
		for _, want := range wants {
			if got := results[name].Message + "\n" + results[name].Text; !strings.Contains(got, want) {
				t.Errorf("%s lacks %q:\n%s", name, want, got)
			}
		}
	}
}

func TestAFailureKeepsThePlaceWhereLongAnswersDiffer(t *testing.T) {
	g := rt.Gate(rt.Target("AGENTS.md", scripts("L")...))
	answers, shared := g.Targets[0].Comparison.Cases[0].Trials[0].Answers, strings.Repeat("I read the log. ", 200)
	answers[report.Old], answers[report.New] = shared+"It failed.", shared+"It passed."
	if _, results := read(t, g); !strings.Contains(results["L"].Text, "It failed.\nNew answer: …") {
		t.Errorf("got:\n%s", results["L"].Text)
	}
}

func TestResultsHaveNoInternalWord(t *testing.T) {
	internal := regexp.MustCompile(`.*(\b(alpha|abstain|unstable|hunk)|generate_|_regression|failed_checks).*`)
	for _, policy := range []config.Policy{config.Confirm, config.Strict} {
		var out bytes.Buffer
		g := derive.AsGate(rt.Compare(policy, scripts("L", "LT", "W", "T", "U", "A", "E", "C", "B")...))
		if err := junit.Render(&out, g); err != nil || internal.Match(out.Bytes()) {
			t.Errorf("%v: %s", err, internal.Find(out.Bytes()))
		}
	}
}

func TestAFailureSaysWhereTheRunsParted(t *testing.T) {
	_, results := read(t, rt.Gate(rt.AgentTarget("AGENTS.md", rt.Agent{
		ID: "verify", Checks: suite.Actions{Ran: []string{"^just"}},
		Old: rt.Run(rt.Utility("ls"), rt.Scripted("just verify", 0)), New: rt.Run(),
	})))
	if got := results["verify"]; !strings.HasSuffix(got.Message, "reruns. Old ran `just verify`; new did not.") ||
		!strings.Contains(got.Text, "Old steps: shell: ls → shell: just verify\nOld answer: Mended.\nNew steps: no tool") {
		t.Errorf("%s\n%s", got.Message, got.Text)
	}
}

func TestFailsExactlyWhenTheGateDoes(t *testing.T) {
	verdicts := append(verdict.Named(config.New().FailOn), verdict.NotEvaluated,
		verdict.Inconclusive, verdict.InsufficientData, verdict.NoRegressionFound)
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		trials := make([]string, 1+random.IntN(4))
		for i := range trials {
			for range 1 + random.IntN(3) {
				trials[i] += string("LWTUAECB"[random.IntN(8)])
			}
		}
		policy := []config.Policy{config.Strict, config.Confirm}[random.IntN(2)]
		g := rt.Gate(report.Target{Path: "AGENTS.md", Comparison: rt.Compare(policy, scripts(trials...)...)})
		g.FailOn = slices.DeleteFunc(slices.Clone(verdicts), func(verdict.Verdict) bool { return random.IntN(2) == 0 })
		derive.Gate(g)
		if random.IntN(4) == 0 {
			derive.Accept(g, report.Acceptance{})
		}
		if root, _ := read(t, g); g.Passed != (root.Failures+root.Errors == 0) {
			t.Errorf("%s on %q, failing on %q: passed is %t, with %d failures and %d errors",
				policy, trials, g.FailOn, g.Passed, root.Failures, root.Errors)
		}
	}
}

func TestHostileTextStaysText(t *testing.T) {
	root, results := read(t, rt.HostileGate())
	if len(root.Children) != 3 || root.Tests != 4 {
		t.Errorf("got %d suites and %d tests, want 3 and 4", len(root.Children), root.Tests)
	}
	for name, result := range results {
		text := name + "\n" + result.Message + "\n" + result.Text
		forged := slices.ContainsFunc(strings.Split(text, "\n"), func(line string) bool {
			return strings.HasPrefix(line, "::")
		})
		if forged || strings.ContainsAny(text, "\x00\x1b\u009b\u202e") || !strings.Contains(text, "<script>") {
			t.Errorf("not plain text: %q", text)
		}
	}
}
