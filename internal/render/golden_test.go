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
	for name, g := range scenes() {
		views[filepath.Join("testdata", "comment", name+".md")] = comment(g)
		views[filepath.Join("testdata", "terminal", name+".txt")] = onTerminal(t, g)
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
	// The names of verdicts after fail-on, and those of checks, are what users type.
	typed := regexp.MustCompile(`fail-on (lists|does not list) \w+|the check \w+`)
	internal := regexp.MustCompile(`[a-z]_[a-z0-9]|\b(alpha|abstain|unstable|hunk)`)
	for name, g := range scenes() {
		all := comment(g) + onTerminal(t, g)
		for _, a := range Annotations(g) {
			all += a.Title + " " + a.Message + "\n"
		}
		for line := range strings.Lines(typed.ReplaceAllString(all, "")) {
			if internal.MatchString(line) {
				t.Errorf("%s: %s", name, line)
			}
		}
	}
}
