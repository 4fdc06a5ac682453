package render

import (
	"flag"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/verdict"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func onTerminal(t *testing.T, r report.Report) string {
	t.Helper()
	var b strings.Builder
	if err := Terminal(&b, r, false); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func comment(r report.Report) string { return Markdown(r, Links{}, SummaryLimit) }

func TestGoldenFiles(t *testing.T) {
	views := map[string]string{}
	for name, r := range everyScene(t) {
		views[filepath.Join("testdata", "comment", name+".md")] = comment(r)
		views[filepath.Join("testdata", "terminal", name+".txt")] = onTerminal(t, r)
	}
	for name, text := range failures() {
		views[filepath.Join("testdata", "comment", name+".md")] = text
	}
	for name, got := range views {
		if *update {
			if err := os.WriteFile(name, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if want, err := os.ReadFile(name); err != nil || got != string(want) {
			t.Errorf("%v; go test -run Golden -update rewrites it\n%s", err, udiff.Unified(name, "now", string(want), got))
		}
	}
	stored, _ := filepath.Glob(filepath.Join("testdata", "*", "*"))
	if want := slices.Sorted(maps.Keys(views)); !slices.Equal(stored, want) {
		t.Errorf("there are %d golden files for %d views", len(stored), len(want))
	}
}

func TestEveryVerdictOpensWithWhatHappenedAndTheNextStep(t *testing.T) {
	// Below the comment's hidden line, these two of source are the second and the third.
	source := regexp.MustCompile(`^### .+ ruletrial: \w.+\n\*\*The gate .+\*\* .+\.<br>\*\*Next:\*\* [A-Z].+\.\n(\n|$)`)
	rendered := regexp.MustCompile(`^<h3>.+</h3>\n<p><strong>The gate .+<br><strong>Next:</strong> .+</p>\n`)
	shown := map[verdict.Verdict]map[bool]bool{}
	for _, v := range verdict.All() {
		shown[v] = map[bool]bool{}
	}
	for name, g := range scenes() {
		shown[g.Verdict][g.Passed] = true
		for _, limit := range []int{4096, SummaryLimit} {
			if got := Markdown(g, Links{}, limit); !source.MatchString(got) || !rendered.MatchString(toHTML(t, got)) {
				t.Errorf("%s opens with:\n%.600s", name, got)
			}
		}
		if got := onTerminal(t, g); !strings.HasSuffix(got, "\nNext: "+NextStep(g).String()+"\n") {
			t.Errorf("%s ends with no next step:\n%s", name, got)
		}
	}
	for v, passing := range shown {
		if canFail := v.ExitCode() != 0; !passing[true] || passing[false] != canFail {
			t.Errorf("%s needs a scene that passes, and one that fails if it can: %v", v, passing)
		}
	}
}

func TestEveryStudyAndErrorOpensWithWhatHappenedAndTheNextStep(t *testing.T) {
	rendered := regexp.MustCompile(`^<h3>.+ ruletrial.*: \w.+</h3>\n<p>.+\.<br><strong>Next:</strong> [A-Z].+\.</p>\n`)
	all := failures()
	for name, s := range studies(t) {
		all[name] = Markdown(s, Links{}, 4096)
		if got := onTerminal(t, s); !strings.HasSuffix(got, "\nNext: "+SheetOf(s).Next.String()+"\n") {
			t.Errorf("%s ends with no next step:\n%s", name, got)
		}
	}
	for name, got := range all {
		if !rendered.MatchString(toHTML(t, got)) {
			t.Errorf("%s opens with:\n%.600s", name, got)
		}
	}
}

func TestABlockNamesTheWaysOnThatWorkWhereItRan(t *testing.T) {
	all := scenes()
	for _, name := range []string{"regression", "regression-strict", "regression-agent", "regression-of-many",
		"regression-lapsed", "failed-checks", "failed-checks-strict", "several-crowded"} {
		next := strings.SplitN(comment(all[name]), "\n", 3)[1]
		for _, way := range []string{"`ruletrial fix", "case is wrong, change it", "`ruletrial:accept`"} {
			if !strings.Contains(next, way) {
				t.Errorf("%s has no %q: %s", name, way, next)
			}
		}
	}
	const want = "Run `ruletrial fix` for a proved patch. If the case is wrong, change it."
	if got := NextStep(all["regression-local"]).String(); got != want {
		t.Errorf("a local run says: %s", got)
	}
}

func TestTheLabelIsOfferedExactlyWhereItWouldPass(t *testing.T) {
	for name, g := range scenes() {
		offered, failed := strings.Contains(NextStep(g).String(), report.AcceptLabel), !g.Passed
		derive.Accept(g, report.Acceptance{})
		if want := failed && g.Passed && g.Origin.Door == report.PullRequest; offered != want {
			t.Errorf("%s: the label is offered: %v", name, offered)
		}
	}
}

func TestNoViewHasAnInternalWord(t *testing.T) {
	// The names of verdicts after fail-on, and those of checks and tools, are what users type. So is a case.
	typed := regexp.MustCompile(`fail-on (lists|does not list) \w+|the check \w+|` +
		`(read|edit)_file|Says alpha|orders_archive`)
	internal := regexp.MustCompile(`[a-z]_[a-z0-9]|\b(alpha|abstain|unstable|hunk)`)
	for name, r := range everyScene(t) {
		all := comment(r) + onTerminal(t, r)
		if g, ok := r.(*report.Gate); ok {
			for _, a := range Annotations(g) {
				all += a.Title + " " + a.Message + "\n"
			}
		}
		for line := range strings.Lines(typed.ReplaceAllString(all, "")) {
			if internal.MatchString(line) {
				t.Errorf("%s: %s", name, line)
			}
		}
	}
}
