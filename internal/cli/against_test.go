package cli

import (
	"math"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/testkit/fakemodel"
	"github.com/ruletrial/ruletrial/internal/testkit/gittest"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

var ofAnEdit = regexp.MustCompile(`(?i)(new|old|either|both) texts?\b|\bedit\b|this change|\(unchanged\)|hunk`)

// speaksOfNoEdit requires that no view words a run as if it had tried one.
func (o outcome) speaksOfNoEdit(t *testing.T) {
	t.Helper()
	for name, view := range o.views {
		if said := ofAnEdit.FindString(view); said != "" && name != "report.json" {
			t.Errorf("%s says %q:\n%.1500s", name, said, view)
		}
	}
}

func TestAgainstAModelBlocksOneThatFailsACase(t *testing.T) {
	s := &scene{
		base: gittest.Files{suitePath: cases("easy", 3, "criteria: Says alpha") + cases("hard", 1, "criteria: Says alpha")},
		answer: func(a asked) string {
			if !a.isNew() {
				t.Errorf("%s answers under %q", a.model, a.text)
			}
			if a.model == "m" && strings.Contains(a.input, "hard") {
				return a.says("omega")
			}
			return a.says("alpha")
		},
	}
	o := s.gate(t, "run", "--against-model", "openai/before")
	o.is(t, verdict.Regression)
	o.shows(t, "The new model is worse: hard0 lost")
	o.shows(t, "Old is openai/before and new is openai/m")
	o.speaksOfNoEdit(t)
	if target := o.Targets[0]; o.code != 2 || o.OldModel != "openai/before" || target.BlameSearch != nil ||
		target.Coverage != nil || !slices.Equal(target.Comparison.Regressed(), []int{3}) {
		t.Errorf("exit %d, %+v", o.code, target)
	}
	if o = s.gate(t, "run", "--model", "openai/before", "--against-model", "openai/m"); o.code != 0 {
		t.Errorf("the better model exits %d:\n%s", o.code, o.views["stdout"])
	}
	o.speaksOfNoEdit(t)
}

func TestWithoutGivesTheLiftAndNamesTheCasesThatTestNothing(t *testing.T) {
	s := &scene{
		base: gittest.Files{suitePath: cases("ruled", 2, "criteria: Says alpha") +
			cases("plain", 1, "criteria: Says hello") +
			cases("checked", 1, "criteria: Says hello, checks: {contains: [alpha]}"),
			"skills/pdf/SKILL.md":            "---\nname: pdf\ndescription: PDFs.\n---\nFill forms.\n",
			"skills/pdf/evals/triggers.json": `[{"query": "bake it", "should_trigger": false}]`},
		answer: func(a asked) string { return a.says(map[bool]string{true: "hello alpha", false: "hello"}[a.isNew()]) },
	}
	for _, policy := range []string{"confirm", "strict"} {
		o := s.gate(t, "run", "--without", "--policy", policy)
		o.shows(t, "With the instructions 100% of answers pass, and without them 25%: a lift of 75 points.")
		o.shows(t, "Its trigger cases do not run against no instructions")
		o.speaksOfNoEdit(t)
		c := o.Targets[0].Comparison
		anyway := c.Notes[slices.IndexFunc(c.Notes, func(n diag.Diagnostic) bool { return n.Code == report.PassAnyway })]
		if o.code != 0 || c.Instructions.Old != "" || !slices.Equal(anyway.Cases, []string{"plain0"}) {
			t.Errorf("%s: exit %d, old text %q, %+v", policy, o.code, c.Instructions.Old, anyway)
		}
	}
}

func TestWithoutTakesTheInstructionsOutOfAnAgentsFiles(t *testing.T) {
	s := &scene{base: fakemodel.ActionFiles(), edit: fakemodel.ActionFiles(), agent: fakemodel.Obey}
	s.base[suitePath] = strings.Replace(fakemodel.ActionCases, "Mend the typo.",
		"Read `AGENTS.md`, and mend the typo.", 1)
	s.gate(t, "run", "--without").shows(t, "100% of answers pass, and without them 0%")
}

func TestARunWithAnOldSideRefusesWhatItCannotHonour(t *testing.T) {
	s := mixed()
	for args, want := range map[string]string{
		"--without --against-model openai/b":                  "keep one of them",
		"--without --fail-under 0.5":                          "set fail-on",
		"--against-model opneai/b":                            "write --against-model BACKEND",
		"--against-model openai/b --max-cost 1 --price 1,2":   "set against-price",
		"--against-model anthropic/b --api-key-env MODEL_KEY": "against-model: no API key",
	} {
		if s.repo == nil {
			s.open(t)
			s.repo.Env = append(s.repo.Env, "MODEL_KEY=sk-made-up")
		}
		line := append([]string{"run", "--model", "openai/m", "--base-url", s.url, "--no-cache"}, strings.Fields(args)...)
		if said := s.fails(t, line...); !strings.Contains(said, want) {
			t.Errorf("%s: %s", args, said)
		}
	}
}

func TestAnOldModelElsewhereGetsOnlyItsOwnKey(t *testing.T) {
	keys := make(chan string, 100)
	elsewhere := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		keys <- r.Header.Get("X-Api-Key") + r.Header.Get("Authorization")
		(&fakemodel.Model{}).Server().ServeHTTP(w, r)
	}))
	defer elsewhere.Close()
	s := mixed()
	s.env = []string{"MODEL_KEY=sk-made-up-new", "ANTHROPIC_API_KEY=sk-made-up-old",
		"ANTHROPIC_BASE_URL=" + elsewhere.URL}
	o := s.gate(t, "run", "--case", "good0", "--policy", "strict",
		"--api-key-env", "MODEL_KEY", "--against-model", "anthropic/b")
	if len(keys) != 1 {
		t.Fatalf("%d calls, want one:\n%s", len(keys), o.views["stdout"])
	}
	if key := <-keys; !strings.Contains(key, "sk-made-up-old") || strings.Contains(key, "sk-made-up-new") {
		t.Errorf("the old model got %q", key)
	}
}

func TestEachModelIsPricedAsItsOwn(t *testing.T) {
	s := mixed()
	cost := func(flags ...string) (forecast, spent float64) {
		o := s.gate(t, "run", append(flags, "--case", "good0", "--policy", "strict", "--no-cache", "--judge-price", "0,0",
			"--price", "10,10", "--against-model", "openai/before")...)
		return *o.Budget.CostUSD, *o.Usage.CostUSD
	}
	forecast, spent := cost("--against-price", "0,0")
	if moreForecast, moreSpent := cost("--against-price", "30,30"); math.Abs(moreForecast/forecast-4) > 0.01 ||
		math.Abs(moreSpent/spent-4) > 0.3 {
		t.Errorf("the forecast goes from %v to %v, and the cost from %v to %v", forecast, moreForecast, spent, moreSpent)
	}
}

func TestARunWithAnOldSideFailsWhenItHasNoCases(t *testing.T) {
	s := &scene{base: gittest.Files{"skills/pdf/SKILL.md": "---\nname: pdf\ndescription: PDFs.\n---\nFill forms.\n",
		"skills/pdf/evals/triggers.json": `[{"query": "bake it", "should_trigger": false}]`}}
	for args, want := range map[string]string{
		"--without AGENTS.md": "It has no cases", "--against-model openai/b AGENTS.md": "It has no cases",
		"--without skills": "only trigger cases",
	} {
		said := s.fails(t, append([]string{"run", "--model", "openai/m"}, strings.Fields(args)...)...)
		if !strings.Contains(said, "nothing was tested") || !strings.Contains(said, want) {
			t.Errorf("%s: %s", args, said)
		}
	}
}

func TestARunWithAnOldSideSpellsOutChosenCases(t *testing.T) {
	s := &scene{
		base: gittest.Files{suitePath: cases("c", 2, "criteria: Says alpha")},
		answer: func(a asked) string {
			return a.says(map[bool]string{true: "alpha", false: "omega"}[a.isNew() && a.model == "m"])
		},
	}
	for _, side := range []string{"--without", "--against-model=openai/before"} {
		o := s.gate(t, "run", side, "--case", "c0")
		spelled := regexp.MustCompile(`(?s)Trial 1, old:\s+│ omega.*does not meet: Says alpha\s+` +
			`Trial 1, new:\s+│ alpha.*meets: Says alpha\s+Judge, who read`)
		if o.speaksOfNoEdit(t); !spelled.MatchString(o.views["stdout"]) {
			t.Errorf("%s:\n%s", side, o.views["stdout"])
		}
	}
}

func TestTheLiftLeavesOutWhatWasNotGraded(t *testing.T) {
	s := &scene{
		base: gittest.Files{suitePath: cases("checked", 1, "checks: {contains: [alpha]}") +
			cases("judged", 1, "criteria: Says alpha") +
			cases("both", 1, "criteria: Says alpha, checks: {contains: [alpha]}")},
		answer: func(a asked) string { return a.says(map[bool]string{true: "alpha", false: "omega"}[a.isNew()]) },
		judge: func(adapters.JudgeRequest) adapters.Judgment {
			return adapters.Judgment{Winner: "tie", Reason: "Same."}
		},
	}
	s.gate(t, "run", "--without").shows(t, "a lift of 100 points. That counts only 1 of the 3 cases")
	_, o := s.run(t)
	o.shows(t, "1 of 3 cases pass. Not graded: 2 answers.")
}
