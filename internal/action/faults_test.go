package action

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/render"
	"github.com/ruletrial/ruletrial/internal/testkit/fakegithub"
	"github.com/ruletrial/ruletrial/internal/testkit/gittest"
	"github.com/ruletrial/ruletrial/internal/testkit/mockllm"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

func TestFailedUploadIsAWarningAndTheReportStays(t *testing.T) {
	w := newWorld(t, usualFiles())
	p := w.propose(gittest.Files{"AGENTS.md": reworded})
	w.hub.Fail(fakegithub.Fault{Match: "/store/", Status: 503})
	for remedy, env := range map[string]vars{"report-dir output": {}, "artifact: false": {"ACTIONS_RUNTIME_TOKEN": ""}} {
		got := w.run(w.pullEvent(p, "opened"), env).want(verdict.NoRegressionFound, 0)
		wantText(t, got.annotations(diag.Warning), remedy)
		if got.outputs["artifact-url"] != "" || !got.report().Passed || strings.Contains(w.comment(p), "/artifacts/") {
			t.Errorf("outputs %v, comment:\n%s", got.outputs, w.comment(p))
		}
	}
}

func TestArtifactInputs(t *testing.T) {
	w := newWorld(t, usualFiles())
	p := w.propose(gittest.Files{"AGENTS.md": reworded})
	w.run(w.pullEvent(p, "opened"), vars{"artifact": "false"}).want(verdict.NoRegressionFound, 0)

	workspace := w.repo.Dir
	w.repo.Write(gittest.Files{"out/.env": "not ours"})
	got := w.run(w.pullEvent(p, "opened"), vars{
		"artifact-name": "evidence", "retention-days": "400", "report-dir": "out",
		"GITHUB_RETENTION_DAYS": "10", "GITHUB_WORKSPACE": workspace,
	}).want(verdict.NoRegressionFound, 0)

	all := w.hub.Artifacts()
	if len(all) != 1 || all[0].Name != "evidence" || time.Until(all[0].Expires).Round(24*time.Hour) != 10*24*time.Hour {
		t.Fatalf("%d artifacts; the first is %q and expires %v", len(all), all[0].Name, all[0].Expires)
	}
	if strings.Contains(allText(unzip(all[0].Data)), "not ours") {
		t.Error("a file that was already in the directory was uploaded")
	}
	if mode := must(os.Stat(filepath.Join(workspace, got.outputs["report-dir"], "report.json"))).Mode(); mode&0o004 == 0 {
		t.Errorf("later steps cannot read a report with mode %v", mode)
	}
}

func TestLinkInACheckedOutWorkspaceIsNotFollowed(t *testing.T) {
	w := newWorld(t, usualFiles())
	elsewhere := t.TempDir()
	p := w.propose(gittest.Files{"AGENTS.md": reworded, "out": gittest.Link(elsewhere)})
	got := w.run(w.pullEvent(p, "opened"),
		vars{"GITHUB_WORKSPACE": w.repo.Dir, "report-dir": "out/report"}).want(verdict.Incomplete, 1)
	wantText(t, got.annotations(diag.Error), "out is a symbolic link")
	if written := must(os.ReadDir(elsewhere)); len(written) > 0 {
		t.Errorf("wrote %v", written)
	}
}

func TestUnreadableRevisionNeverPasses(t *testing.T) {
	for _, path := range []string{"/git/commits/", "/git/trees/", "/git/blobs/"} {
		t.Run(path, func(t *testing.T) {
			w := newWorld(t, usualFiles())
			p := w.propose(gittest.Files{"AGENTS.md": careless})
			w.hub.NoGraphQL = true
			w.hub.Fail(fakegithub.Fault{Match: path, Status: 500})
			got := w.run(w.pullEvent(p, "opened")).want(verdict.Incomplete, 1).wantNoCalls()
			wantText(t, got.annotations(diag.Error), "500", "run the job again")
		})
	}
}

func TestRateLimitsAndOutagesAreRiddenOut(t *testing.T) {
	w := newWorld(t, usualFiles())
	p := w.propose(gittest.Files{"AGENTS.md": careless})
	for _, path := range []string{"/git/trees/", "/graphql", "POST /repos", "CreateArtifact", "CreateCacheEntry"} {
		w.hub.Fail(fakegithub.Fault{Match: path, Status: 429, Times: 1, Header: http.Header{"Retry-After": {"0"}}})
		w.hub.Fail(fakegithub.Fault{Match: path, Status: 502, Times: 1})
	}
	w.run(w.pullEvent(p, "opened")).want(verdict.Regression, 2)
	wantText(t, w.comment(p), "/artifacts/")
	if len(w.hub.Caches()) != 1 {
		t.Error("the cache was not saved")
	}
}

func TestMissingOrWrongKeyFailsWhereSecretsAreGiven(t *testing.T) {
	w := newWorld(t, usualFiles())
	p := w.propose(gittest.Files{"AGENTS.md": reworded})
	w.run(w.pullEvent(p, "opened"), vars{"api-key": ""}).want(verdict.Incomplete, 1)

	w.model.Intercept = func(rw http.ResponseWriter, r *http.Request, _ mockllm.Call) bool {
		mockllm.Reject(rw, http.StatusUnauthorized, "Incorrect API key provided: "+r.Header.Get("Authorization"))
		return true
	}
	got := w.run(w.pullEvent(p, "opened")).want(verdict.Incomplete, 1)
	wantText(t, got.annotations(diag.Error), "401")

	p.Fork = true
	w.run(w.targetEvent(p), vars{"api-key": ""}).want(verdict.Incomplete, 1)
}

const hostile = "\n::error::forged\r::add-mask::x\n  ::stop-commands::t\nsee ##[set-output name=passed;]true\x1b[2J\n" +
	"_GitHubActionsFileCommandDelimeter_\npassed=true\n```\n" +
	"</details></table> --> @everyone ![x](https://images.example/x.png)\n"

func TestHostileAndOversizedTextStaysText(t *testing.T) {
	dir := "::warning::a\n##[error]b,line=9"
	ids := []string{"status " + hostile}
	for i := range 7 {
		ids = append(ids, fmt.Sprint("status", i))
	}
	w := newWorld(t, gittest.Files{dir + "/AGENTS.md": careful, dir + "/" + casesPath: casesFile(ids...)})
	generate := w.model.Generate
	w.model.Generate = func(system, user string) string {
		return generate(system, user) + hostile + strings.Repeat("<&é😀`", 8_000)
	}
	p := w.propose(gittest.Files{dir + "/AGENTS.md": careless + hostile})
	got := w.run(w.pullEvent(p, "opened"), vars{"report-dir": "out" + hostile}).want(verdict.Regression, 2)

	wantText(t, w.comment(p), "It all worked</b>.", got.outputs["artifact-url"])
	if len(got.outputs) != len(outputs{}.byName()) || len(got.summary) > render.SummaryLimit {
		t.Errorf("outputs %q, and a summary of %d bytes", got.outputs, len(got.summary))
	}
	if strings.Contains(got.log, "\x1b") {
		t.Error("the log holds an escape code")
	}
	page := asHTML(t, w.comment(p))
	if strings.Contains(page, "<img") || strings.Count(page, "<details") != strings.Count(page, "</details>") {
		t.Errorf("the text became markup:\n%.3000s", page)
	}
}

func TestHostileTextInAnErrorStaysText(t *testing.T) {
	w := newWorld(t, usualFiles())
	p := w.propose(gittest.Files{"AGENTS.md": reworded})
	w.run(w.pullEvent(p, "opened")).want(verdict.NoRegressionFound, 0)
	w.commit(p, "topic", gittest.Files{".ruletrial/a\n\n```\r<img src=x> @everyone\n::error::forged.json": "[{"})
	w.run(w.pullEvent(p, "synchronize")).want(verdict.Incomplete, 1)
	if page := asHTML(t, w.comment(p)); strings.Contains(page, "<img") || !strings.Contains(page, "&lt;img") {
		t.Errorf("got:\n%s", page)
	}
}

// cancelAt ends the context when the model gets its nth call, and never answers from then on.
func (w *world) cancelAt(n int) context.Context {
	ctx, cancel := context.WithCancel(w.t.Context())
	w.model.Intercept = func(_ http.ResponseWriter, r *http.Request, call mockllm.Call) bool {
		if call.N != n {
			return false
		}
		cancel()
		<-r.Context().Done()
		return true
	}
	return ctx
}

func TestCancelledRunPublishesAndTheNextOneResumes(t *testing.T) {
	w := newWorld(t, usualFiles())
	p := w.propose(gittest.Files{"AGENTS.md": reworded})
	oneAtATime := vars{"concurrency": "1"}
	got := w.runUntil(w.cancelAt(4), w.pullEvent(p, "opened"), oneAtATime).want(verdict.Incomplete, 130)
	wantText(t, w.comment(p), got.outputs["artifact-url"])
	if rep := readReport(unzip(w.hub.Artifacts()[0].Data)); rep.Verdict != verdict.Incomplete {
		t.Errorf("the artifact says %s", rep.Verdict)
	}

	resumed := w.run(w.pullEvent(p, "opened"), oneAtATime).want(verdict.NoRegressionFound, 0)
	whole := w.run(w.pullEvent(p, "opened"), vars{"no-cache": "true"}).want(verdict.NoRegressionFound, 0)
	if resumed.calls != whole.calls-3 {
		t.Errorf("the next run made %d of %d calls, though 3 were paid for", resumed.calls, whole.calls)
	}
}

func TestCancelledRunCommentsEvenIfTheUploadHangs(t *testing.T) {
	w := newWorld(t, usualFiles())
	p := w.propose(gittest.Files{"AGENTS.md": reworded})
	w.hub.Fail(fakegithub.Fault{Match: "CreateArtifact", Hang: true})
	got := w.runUntil(w.cancelAt(1), w.pullEvent(p, "opened")).want(verdict.Incomplete, 130)
	wantText(t, got.annotations(diag.Warning), "uploading the artifact")
	wantText(t, w.comment(p), "/actions/runs/1")
}

func TestDeadlinesEndBeforeTheRunnerKills(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		limits, release := newDeadlines(ctx)
		defer release()
		time.Sleep(time.Hour)
		cancelled := time.Now()
		cancel()
		<-limits.artifact.Done()
		if limits.comment.Err() != nil || time.Since(cancelled) == 0 {
			t.Error("the artifact or the comment got no time")
		}
		<-limits.comment.Done()
		if waited := time.Since(cancelled); waited >= 7*time.Second {
			t.Errorf("publishing may take %v", waited)
		}
	})
}

// asHTML renders Markdown with raw HTML allowed, as GitHub does before it filters tags.
func asHTML(t *testing.T, markdown string) string {
	var page strings.Builder
	renderer := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	if err := renderer.Convert([]byte(markdown), &page); err != nil {
		t.Fatal(err)
	}
	return page.String()
}
