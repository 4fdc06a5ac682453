package action

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/testkit/fakegithub"
	"github.com/ruletrial/ruletrial/internal/testkit/gittest"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

func TestFirstRunBlocksARegressionAndShowsItEverywhere(t *testing.T) {
	w := newWorld(t, usualFiles())
	p := w.propose(gittest.Files{"AGENTS.md": careless})
	got := w.run(w.pullEvent(p, "opened")).want(verdict.Regression, 2)

	artifact := w.hub.Artifacts()[0]
	address := fmt.Sprintf("%s/acme/widgets/actions/runs/1/artifacts/%d", fakegithub.WebURL, artifact.ID)
	if got.outputs["artifact-url"] != address || got.outputs["comment-url"] != w.hub.Comments(p)[0].URL() ||
		artifact.Name != "ruletrial-report" {
		t.Errorf("outputs %v for the artifact %q", got.outputs, artifact.Name)
	}
	wantText(t, w.comment(p), "AGENTS.md", "status", "It all worked.",
		"An unverified claim is worse.", address, p.HeadCommit)
	wantText(t, got.summary, "It all worked.", address)
	wantText(t, got.annotations(diag.Error), "file=AGENTS.md,line=5")
	page, _ := fs.ReadFile(unzip(artifact.Data), "report.html")
	wantText(t, string(page), "It all worked.")
	if rep := readReport(unzip(artifact.Data)); rep.Verdict != verdict.Regression ||
		rep.Base != p.BaseCommit || rep.Head != p.TestMerge {
		t.Errorf("the artifact says %s for %s..%s", rep.Verdict, rep.Base, rep.Head)
	}
}

func TestLaterRunsEditTheOneComment(t *testing.T) {
	w := newWorld(t, usualFiles())
	p := w.propose(gittest.Files{"AGENTS.md": careless})
	first := w.run(w.pullEvent(p, "opened")).want(verdict.Regression, 2)

	again := w.run(w.pullEvent(p, "opened"),
		vars{"GITHUB_RUN_ID": "1", "GITHUB_RUN_ATTEMPT": "2"}).want(verdict.Regression, 2).wantNoCalls()
	if name := w.hub.Artifacts()[1].Name; name != "ruletrial-report-attempt-2" {
		t.Errorf("the second attempt's artifact is %q", name)
	}
	w.commit(p, "topic", gittest.Files{"AGENTS.md": reworded})
	fixed := w.run(w.pullEvent(p, "synchronize")).want(verdict.NoRegressionFound, 0)
	if strings.Contains(w.comment(p), "It all worked.") {
		t.Error("the comment still shows the regression")
	}
	w.commit(p, "topic", gittest.Files{"AGENTS.md": careful})
	undone := w.run(w.pullEvent(p, "synchronize")).want(verdict.NoChanges, 0)
	wantText(t, w.comment(p), strings.TrimSpace(undone.summary))

	for _, later := range []*outcome{again, fixed, undone} {
		if later.outputs["comment-url"] != first.outputs["comment-url"] {
			t.Errorf("a later run wrote %q", later.outputs["comment-url"])
		}
	}
	if len(undone.requests) > 10 {
		t.Errorf("correcting the comment took %q", undone.requests)
	}
}

func TestNoInstructionChangeCostsNothingAndSaysNothing(t *testing.T) {
	files := usualFiles()
	files[".ruletrial.yml"], files["CLAUDE.md"] = "repeats: 2\n", gittest.Link("AGENTS.md")
	w := newWorld(t, files)
	p := w.propose(gittest.Files{"main.go": "package other\n"})
	for _, sha := range []string{p.TestMerge, p.HeadCommit} {
		got := w.run(w.pullEvent(p, "opened"),
			vars{"api-key": "", "model": "", "GITHUB_SHA": sha}).want(verdict.NoChanges, 0).wantNoCalls()
		t.Logf("%d requests", len(got.requests))
		if len(got.requests) > 10 || len(commandsIn(got.log)) > 0 || got.report().Verdict != verdict.NoChanges {
			t.Errorf("requests %q, log:\n%s", got.requests, got.log)
		}
	}
	w.wantNoComment(p)
	if len(w.hub.Artifacts())+len(w.hub.Caches()) > 0 {
		t.Error("something was uploaded")
	}
}

func TestBaseThatMovedOn(t *testing.T) {
	w := newWorld(t, gittest.Files{"AGENTS.md": careful, casesPath: casesFile("greeting")})
	p := w.propose(gittest.Files{"AGENTS.md": careless})
	w.commit(p, "main",
		gittest.Files{casesPath: casesFile("greeting", "status"), "docs/AGENTS.md": "Someone else's change.\n"})

	// The branch meets the case that main has gained, and is not charged with main's edit.
	rep := w.run(w.pullEvent(p, "synchronize")).want(verdict.Regression, 2).report()
	if rep.Base != w.repo.Git("rev-parse", "main") || len(rep.Targets) != 1 {
		t.Errorf("with a test merge: base %s, %d targets", rep.Base, len(rep.Targets))
	}

	w.commit(p, "main", gittest.Files{"AGENTS.md": intro + "A conflicting edit.\n"})
	rep = w.run(w.targetEvent(p)).want(verdict.NoRegressionFound, 0).report()
	if rep.Base != p.BaseCommit || rep.Head != p.HeadCommit || len(rep.Targets) != 1 {
		t.Errorf("with no test merge: %s..%s, %d targets", rep.Base, rep.Head, len(rep.Targets))
	}
}

func TestStaleBaseCommitAndStaleTestMergeAreNotUsed(t *testing.T) {
	w := newWorld(t, usualFiles())
	p := w.propose(gittest.Files{"main.go": "package other\n"})
	stale := p.TestMerge
	w.commit(p, "main", gittest.Files{"AGENTS.md": careless})
	w.repo.Switch("topic")
	w.repo.Git("merge", "--quiet", "--no-edit", "main")
	w.hub.Synchronize(p)

	for _, sha := range []string{stale, strings.Repeat("1", 40)} {
		if rep := w.run(w.pullEvent(p, "synchronize"), vars{"GITHUB_SHA": sha}).want(verdict.NoChanges,
			0).report(); rep.Head != p.HeadCommit {
			t.Errorf("tested %s, want the head", rep.Head)
		}
	}
}

func TestANewBaseIsComparedBeforeItsTestMergeExists(t *testing.T) {
	w := newWorld(t, gittest.Files{"AGENTS.md": careful, casesPath: casesFile("status")})
	w.repo.Branch("staging")
	w.repo.Commit(gittest.Files{"AGENTS.md": careless})
	w.repo.Branch("topic")
	w.repo.Commit(gittest.Files{"main.go": "package main\n"})
	p := w.hub.OpenPull(fakegithub.Pull{Base: "staging", Head: "topic"})
	w.run(w.pullEvent(p, "opened")).want(verdict.NoChanges, 0)

	p.Base = "main"
	moved := w.pullEvent(p, "edited")
	moved.payload["changes"] = object{"base": object{"ref": object{"from": "staging"}}}
	w.run(moved).want(verdict.Regression, 2)
}

func TestPullRequestThatFirstAddsCases(t *testing.T) {
	w := newWorld(t, gittest.Files{"AGENTS.md": careful})
	p := w.propose(gittest.Files{"AGENTS.md": careless})
	got := w.run(w.pullEvent(p, "opened")).want(verdict.NotEvaluated, 0).wantNoCalls()
	wantText(t, got.annotations(diag.Warning), ".ruletrial/")
	wantText(t, w.comment(p), ".ruletrial/")

	w.commit(p, "topic", gittest.Files{casesPath: casesFile("status")})
	w.run(w.pullEvent(p, "synchronize")).want(verdict.Regression, 2)
}

func TestRepairOfABrokenSuiteCanMerge(t *testing.T) {
	w := newWorld(t, gittest.Files{"AGENTS.md": careful, casesPath: `[{"id": "status",`})
	p := w.propose(gittest.Files{"AGENTS.md": reworded, casesPath: casesFile("status")})
	got := w.run(w.pullEvent(p, "opened")).want(verdict.NoRegressionFound, 0)
	wantText(t, strings.Join(commandsIn(got.log), "\n"), "file="+casesPath)
}

func TestPullRequestCannotSetItsOwnBar(t *testing.T) {
	files := usualFiles()
	files[".ruletrial.yml"] = "min-wins: 5\n"
	w := newWorld(t, files)
	p := w.propose(gittest.Files{"AGENTS.md": careless, casesPath: casesFile("greeting"),
		".ruletrial.yml": "fail-on: [none]\n"})
	rep := w.run(w.pullEvent(p, "opened")).want(verdict.Regression, 2).report()
	if removed := rep.Targets[0].RemovedCases; !slices.Equal(removed, []string{"status"}) {
		t.Errorf("removed cases: %q", removed)
	}
	wantText(t, strings.ToLower(w.comment(p)), "remove")

	w.run(w.pullEvent(p, "opened"), vars{"cases-from": "head"}).want(verdict.NoRegressionFound, 0)
}

func TestRepositoryCannotChooseTheModel(t *testing.T) {
	files := usualFiles()
	files[".ruletrial.yml"] = "model: openai/from-the-file\njudge-model: openai/from-the-file\n"
	w := newWorld(t, files)
	p := w.propose(gittest.Files{"AGENTS.md": reworded})
	got := w.run(w.pullEvent(p, "opened")).want(verdict.NoRegressionFound, 0)
	if strings.Contains(got.summary, "from-the-file") {
		t.Errorf("the file's model was used:\n%s", got.summary)
	}
	w.run(w.pullEvent(p, "opened"), vars{"model": ""}).want(verdict.Incomplete, 1).wantNoCalls()
}

func TestPathsNarrowTheRun(t *testing.T) {
	w := newWorld(t, usualFiles())
	p := w.propose(gittest.Files{"AGENTS.md": careless})
	w.run(w.pullEvent(p, "opened"), vars{"paths": "main.go, .ruletrial/**"}).want(verdict.NoChanges, 0)
	w.run(w.pullEvent(p, "opened"), vars{"paths": "main.go\n{AGENTS,CLAUDE}.md\n"}).want(verdict.Regression, 2)
}

func TestManySkills(t *testing.T) {
	skill := func(i int, body string) string {
		return fmt.Sprintf("---\nname: s%d\ndescription: Does job %d.\n---\n%s", i, i, body)
	}
	files, edits := gittest.Files{}, gittest.Files{}
	for i := range 400 {
		dir := fmt.Sprint("skills/s", i)
		files[dir+"/SKILL.md"], files[dir+"/evals/cases.json"] = skill(i, careful),
			casesFile("status", fmt.Sprint("a", i), "b", "c")
		if i < 350 {
			files[fmt.Sprint(".claude/skills/s", i)] = gittest.Link("../../" + dir)
		}
		if i < 143 {
			edits[dir+"/SKILL.md"] = skill(i, reworded)
		}
	}
	w := newWorld(t, files)
	p := w.propose(gittest.Files{"skills/s0/SKILL.md": skill(0, reworded)})
	one := w.run(w.pullEvent(p, "opened")).want(verdict.NoRegressionFound, 0)

	w.commit(p, "topic", edits)
	many := w.run(w.pullEvent(p, "synchronize")).want(verdict.Incomplete, 1).wantNoCalls()
	wantText(t, w.comment(p), "max-calls")
	t.Logf("%d requests for one skill, %d for 143", len(one.requests), len(many.requests))
	if len(one.requests) >= 40 || len(many.requests) >= 40 || len(many.report().Targets) != 143 {
		t.Errorf("%d and %d requests, %d targets", len(one.requests), len(many.requests), len(many.report().Targets))
	}
}

func TestBlameIsAnnotatedOnTheHeadsLineWhenTheBaseEditedTheFileToo(t *testing.T) {
	w := newWorld(t, usualFiles())
	p := w.propose(gittest.Files{"AGENTS.md": careless})
	w.commit(p, "main", gittest.Files{"AGENTS.md": "Two new\nlines.\n" + careful})

	o := w.run(w.pullEvent(p, "synchronize")).want(verdict.Regression, 2)
	if inMerge, marks := o.report().Targets[0].Blame[0].Line, o.annotations(diag.Error); inMerge != 7 ||
		!strings.Contains(marks, "line=5") {
		t.Errorf("line %d of the test merge was annotated as %s", inMerge, marks)
	}
}

func TestAFirstConfigurationCannotHideItsOwnEdit(t *testing.T) {
	w := newWorld(t, usualFiles())
	p := w.propose(gittest.Files{"AGENTS.md": careless, ".ruletrial.yml": "exclude: [AGENTS.md]\n"})

	w.run(w.pullEvent(p, "opened")).want(verdict.NoChanges, 0)
	if comments := w.hub.Comments(p); len(comments) != 1 || !strings.Contains(comments[0].Body, "sets its own bar") {
		t.Errorf("comments: %v", comments)
	}
}
