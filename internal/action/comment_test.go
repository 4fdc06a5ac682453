package action

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/testkit/fakegithub"
	"github.com/ruletrial/ruletrial/internal/testkit/gittest"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

func TestCommentIsFoundBehind150Others(t *testing.T) {
	w := newWorld(t, usualFiles())
	p := w.propose(gittest.Files{"AGENTS.md": reworded})
	for i := range 150 {
		w.hub.AddComment(p, "reviewer", fmt.Sprint("Remark ", i))
	}
	w.run(w.pullEvent(p, "opened")).want(verdict.NoRegressionFound, 0)
	w.commit(p, "topic", gittest.Files{"AGENTS.md": careless})
	w.run(w.pullEvent(p, "synchronize")).want(verdict.Regression, 2)
	wantText(t, w.comment(p), "It all worked.")
}

func TestCopyOfOurMarkerIsNeitherEditedNorBelieved(t *testing.T) {
	w := newWorld(t, usualFiles())
	p := w.propose(gittest.Files{"AGENTS.md": careless})
	w.run(w.label(p, acceptLabel, fakegithub.Maintainer)).want(verdict.Regression, 0)
	forged := w.comment(p)

	other := w.hub.OpenPull(fakegithub.Pull{Head: "topic", Labels: []string{acceptLabel}})
	w.hub.AddComment(other, "stranger", forged)
	w.run(w.pullEvent(other, "synchronize")).want(verdict.Regression, 2)
	if comments := w.hub.Comments(other); len(comments) != 2 || comments[0].Body != forged {
		t.Errorf("got %+v", comments)
	}
}

func TestEachJobAndKeyHasItsOwnComment(t *testing.T) {
	w := newWorld(t, usualFiles())
	p := w.propose(gittest.Files{"AGENTS.md": reworded})
	for range 2 {
		for _, leg := range []vars{{}, {"GITHUB_JOB": "other"}, {"comment-key": "openai/a --> b"},
			{"comment-key": "off", "comment": "false"}} {
			w.run(w.pullEvent(p, "opened"), leg).want(verdict.NoRegressionFound, 0)
		}
	}
	if got := len(w.hub.Comments(p)); got != 3 {
		t.Errorf("%d comments, want 3", got)
	}
	if name := w.hub.Artifacts()[2].Name; name != "ruletrial-report-openai-a --- b" {
		t.Errorf("the leg's artifact is %q", name)
	}
}

func TestOutdatedRunLeavesTheCommentAlone(t *testing.T) {
	w := newWorld(t, usualFiles())
	p := w.propose(gittest.Files{"AGENTS.md": reworded})
	outdated := w.pullEvent(p, "opened")
	w.commit(p, "topic", gittest.Files{"AGENTS.md": careless})
	w.run(outdated).want(verdict.NoRegressionFound, 0)
	w.wantNoComment(p)

	w.run(w.pullEvent(p, "synchronize")).want(verdict.Regression, 2)
	newer := w.comment(p)
	w.run(outdated).want(verdict.NoRegressionFound, 0)
	w.run(outdated, vars{"repeats": "many"}).want(verdict.Incomplete, 1)
	if w.comment(p) != newer {
		t.Errorf("the comment became:\n%s", w.comment(p))
	}
}

func TestReadOnlyTokenIsAWarning(t *testing.T) {
	w := newWorld(t, usualFiles())
	p := w.propose(gittest.Files{"AGENTS.md": reworded})
	got := w.run(w.pullEvent(p, "opened"),
		vars{"github-token": fakegithub.ReadOnlyToken}).want(verdict.NoRegressionFound, 0)
	wantText(t, got.annotations(diag.Warning), "403", "pull-requests: write")
	if got.outputs["comment-url"] != "" || got.summary == "" {
		t.Errorf("outputs %v, summary %q", got.outputs, got.summary)
	}
}

func TestBadInputReplacesAnEarlierPass(t *testing.T) {
	w := newWorld(t, usualFiles())
	p := w.propose(gittest.Files{"AGENTS.md": reworded})
	w.run(w.pullEvent(p, "opened"), vars{"repeats": "many"}).want(verdict.Incomplete, 1)
	w.wantNoComment(p)

	for want, inputs := range map[string]vars{
		`input repeats: "many" is not valid`: {"repeats": "many"},
		"true or false":                      {"comment": "yes"},
		"lenient":                            {"policy": "lenient"},
		"regresion":                          {"fail-on": "regresion"},
		"input artifact-name":                {"artifact-name": "a/b"},
		"input report-dir":                   {"report-dir": filepath.Join(w.repo.Dir, "main.go", "report")},
		"input cache-dir":                    {"cache-dir": "cache"},
		"input of the same name":             {"model": ""},
	} {
		w.run(w.pullEvent(p, "opened")).want(verdict.NoRegressionFound, 0)
		got := w.run(w.pullEvent(p, "opened"), inputs).want(verdict.Incomplete, 1).wantNoCalls()
		wantText(t, got.annotations(diag.Error), want)
		wantText(t, w.comment(p), "Nothing has been tested", "**Next:**", want)
		if errors := strings.Count(got.log, "::error"); errors != 1 {
			t.Errorf("%v: %d errors, want one", inputs, errors)
		}
	}

	w.commit(p, "topic",
		gittest.Files{casesPath: "[\n{\"id\": \"a\", \"input\": \"b\", \"criteria\": \"c\", \"standard\": 1}]"})
	w.run(w.pullEvent(p, "synchronize")).want(verdict.Incomplete, 1).wantNoCalls()
	wantText(t, w.comment(p), casesPath+":2", "standard")
}

func TestAChangeThatCannotBeTriedGetsAComment(t *testing.T) {
	w := newWorld(t, usualFiles())
	p := w.propose(gittest.Files{".mcp.json": `{"mcpServers": {}}`})
	if o := w.run(w.pullEvent(p, "opened")); o.code != 0 || o.calls != 0 {
		t.Errorf("got exit code %d after %d calls", o.code, o.calls)
	}
	wantText(t, w.comment(p), "⚠️ ruletrial: not tried", "mcp.json", "review it by hand")
}

func TestDeletingCasesGetsAComment(t *testing.T) {
	w := newWorld(t, usualFiles())
	p := w.propose(gittest.Files{".ruletrial": gittest.Deleted})
	w.run(w.pullEvent(p, "opened")).want(verdict.NoChanges, 0).wantNoCalls()
	wantText(t, w.comment(p), "AGENTS.md")
}
