package render

import (
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/report"
)

// pasted returns the arguments that a shell makes of a command line.
func pasted(t *testing.T, line string) []string {
	t.Helper()
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil || len(file.Stmts) != 1 {
		t.Fatalf("%q is not one command: %v", line, err)
	}
	args, err := expand.Fields(nil, file.Stmts[0].Cmd.(*syntax.CallExpr).Args...)
	if err != nil {
		t.Fatal(err)
	}
	return args
}

func TestACommandThatIsCopiedFromAViewNamesItsTarget(t *testing.T) {
	inComment := regexp.MustCompile(`Next:</strong> Run <code>(.*?)</code>`)
	onScreen := regexp.MustCompile("(?m)^Next: Run `(.*?)`")
	folders := []string{"my docs", "it's", "$(date)", "a;b", "*", "文档", "a  b"}
	for seed := range 100 {
		folders = append(folders, hostile().Example(seed))
	}
	for _, folder := range folders {
		path := "x" + folder + "/AGENTS.md"
		if len(shellWord(path)) > longestWord {
			continue
		}
		g := one(untried(path, plan.NoSuite), local)
		for _, line := range []string{html.UnescapeString(inComment.FindStringSubmatch(toHTML(t, comment(g)))[1]),
			onScreen.FindStringSubmatch(onTerminal(t, g))[1]} {
			if got := pasted(t, line); !slices.Equal(got, []string{"ruletrial", "draft", path}) {
				t.Errorf("for %q, %s runs %q", path, line, got)
			}
		}
	}
}

func TestAnErrorStaysTextInAComment(t *testing.T) {
	tags := regexp.MustCompile(`<[^>]*>`)
	structure := func(text string) []string {
		return tags.FindAllString(toHTML(t, Failure("a"+text+"\nb", "c"+text, Links{})), -1)
	}
	for seed := range 200 {
		if text := hostile().Example(seed); !slices.Equal(structure(text), structure("")) {
			t.Fatalf("%q changed the comment's structure", text)
		}
	}
}

func TestDraftIsNeverOfferedTheDemosScript(t *testing.T) {
	origin := report.Origin{ModelFlags: config.ModelFlags{Model: config.DemoModel}}
	if got := ruletrial("draft").drafting(origin).String(); got != "ruletrial draft --model BACKEND/MODEL" {
		t.Errorf("got %s", got)
	}
}
