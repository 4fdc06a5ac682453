package action

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/testkit/fakegithub"
	"github.com/ruletrial/ruletrial/internal/testkit/gittest"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

func (w *world) queueEvent(p *fakegithub.Pull) trigger {
	return trigger{onMergeGroup, p.TestMerge, object{"merge_group": object{
		"base_sha": p.BaseCommit, "head_sha": p.TestMerge,
		"head_ref": fmt.Sprintf("refs/heads/gh-readonly-queue/main/pr-%d-%s", p.Number, p.BaseCommit),
	}}}
}

func TestMergeQueue(t *testing.T) {
	w := newWorld(t, usualFiles())
	p := w.propose(gittest.Files{"AGENTS.md": careless})
	got := w.run(w.queueEvent(p), vars{"fail-on": "not_evaluated"}).want(verdict.NotEvaluated, 0).wantNoCalls()
	wantText(t, got.annotations(diag.Notice), "evaluate-merge-queue")

	w.run(w.queueEvent(p), vars{"evaluate-merge-queue": "true"}).want(verdict.Regression, 2)
	w.wantNoComment(p)
}

func TestForkGetsALoudPassWithFindings(t *testing.T) {
	w := newWorld(t, usualFiles())
	p := w.propose(gittest.Files{"AGENTS.md": careless, "CLAUDE.md": "@docs/missing.md\n"})
	p.Fork = true
	asFork := vars{"api-key": "", "github-token": fakegithub.ReadOnlyToken}
	got := w.run(w.pullEvent(p, "opened"), asFork).want(verdict.NotEvaluated, 0).wantNoCalls()
	wantText(t, got.annotations(diag.Warning), "no secrets", "file=CLAUDE.md", "read-only token")
	wantText(t, got.summary, "fork")
	if got.outputs["artifact-url"] == "" {
		t.Error("no artifact")
	}
	w.wantNoComment(p)

	w.run(w.pullEvent(p, "opened"), asFork, vars{"fail-on": "not_evaluated"}).want(verdict.NotEvaluated, 3)
}

func TestDependabot(t *testing.T) {
	w := newWorld(t, usualFiles())
	p := w.propose(gittest.Files{"AGENTS.md": careless})
	got := w.run(w.pullEvent(p, "opened"),
		vars{"GITHUB_ACTOR": "dependabot[bot]", "api-key": ""}).want(verdict.NotEvaluated, 0).wantNoCalls()
	wantText(t, got.annotations(diag.Warning), "Dependabot secret")

	p.Author = "dependabot[bot]"
	byName := vars{"api-key": "", "api-key-env": "TEAM_KEY"}
	w.run(w.targetEvent(p), byName).want(verdict.NotEvaluated, 0).wantNoCalls()
	w.run(w.targetEvent(p), byName, vars{"TEAM_KEY": apiKey}).want(verdict.Regression, 2)
	w.run(w.targetEvent(p), vars{"api-key": ""}).want(verdict.NotEvaluated, 0).wantNoCalls()
	w.run(w.pullEvent(p, "opened")).want(verdict.Regression, 2)
}

func TestPullRequestTargetTestsTheApprovedHeadOnTheBasesCases(t *testing.T) {
	w := newWorld(t, usualFiles())
	p := w.propose(gittest.Files{"AGENTS.md": careless, casesPath: casesFile("status", "greeting", "from-the-fork")})
	p.Fork, p.Unsettled, w.hub.ReadOnlyCache = true, 1, true
	approved, approvedHead := w.targetEvent(p), p.HeadCommit
	got := w.run(approved).want(verdict.Regression, 2)
	if rep := got.report(); rep.Head != p.TestMerge || len(rep.Targets[0].CaseIDs) != 2 {
		t.Errorf("tested %s on %q", rep.Head, rep.Targets[0].CaseIDs)
	}
	wantText(t, got.log, "cache write denied")

	w.commit(p, "topic", gittest.Files{"AGENTS.md": "Pushed after the approval.\n"})
	if rep := w.run(approved).want(verdict.Regression, 2).report(); rep.Head != approvedHead {
		t.Errorf("tested %s, want the approved head", rep.Head)
	}
}

func TestForkCannotBringTheFirstSettings(t *testing.T) {
	w := newWorld(t, usualFiles())
	p := w.propose(gittest.Files{"AGENTS.md": careless, ".ruletrial.yml": "fail-on: [none]\nexclude: [AGENTS.md]\n"})
	p.Fork = true
	w.run(w.targetEvent(p)).want(verdict.Regression, 2)
}

func TestPush(t *testing.T) {
	w := newWorld(t, usualFiles())
	p := w.propose(gittest.Files{"AGENTS.md": careless})
	none, gone := strings.Repeat("0", 40), strings.Repeat("1", 40)
	for _, tc := range []struct {
		ref, before, after, base string
		verdict                  verdict.Verdict
		code                     int
	}{
		{"topic", p.BaseCommit, p.HeadCommit, p.BaseCommit, verdict.Regression, 2},
		{"topic", none, p.HeadCommit, p.BaseCommit, verdict.Regression, 2},
		{"topic", gone, p.HeadCommit, p.BaseCommit, verdict.Regression, 2},
		{"topic", p.HeadCommit, none, "", verdict.NoChanges, 0},
		{"main", none, p.BaseCommit, "", verdict.NoRegressionFound, 0},
	} {
		push := trigger{onPush, tc.after, object{"before": tc.before, "after": tc.after}}
		rep := w.run(push, vars{"GITHUB_REF": "refs/heads/" + tc.ref}).want(tc.verdict, tc.code).report()
		if rep.Base != tc.base {
			t.Errorf("push %.7s..%.7s: base %q, want %q", tc.before, tc.after, rep.Base, tc.base)
		}
	}
	w.wantNoComment(p)
}

func TestManualDispatch(t *testing.T) {
	w := newWorld(t, usualFiles())
	p := w.propose(gittest.Files{"AGENTS.md": careless})
	w.repo.Git("tag", "--annotate", "--message=v1", "v1", "main")

	w.run(w.dispatch("main"), vars{"base": "v1", "head": "topic"}).want(verdict.Regression, 2)
	w.run(w.dispatch("topic")).want(verdict.Regression, 2)
	w.wantNoComment(p)

	p.Fork = true
	w.run(w.dispatch("main"), vars{"pull-request": "1"}).want(verdict.Regression, 2)
	wantText(t, w.comment(p), "It all worked.")
}

func TestRunWithNothingToCompareFails(t *testing.T) {
	w := newWorld(t, usualFiles())
	for want, inputs := range map[string]vars{
		"nothing to compare":       {},
		`revision "nope"`:          {"head": "nope"},
		"pull request 7":           {"pull-request": "7"},
		"either pull-request":      {"pull-request": "7", "base": "main"},
		"does not say what to com": {"GITHUB_EVENT_NAME": "issue_comment"},
	} {
		got := w.run(w.dispatch("main"), inputs).want(verdict.Incomplete, 1)
		wantText(t, got.annotations(diag.Error), want, "hint: ")
	}
}

func TestOutsideAWorkflow(t *testing.T) {
	var stdout, stderr strings.Builder
	if code := Run(t.Context(), nil, &stdout, &stderr); code != 1 || stdout.Len() > 0 {
		t.Errorf("exit %d, stdout %q", code, &stdout)
	}
	wantText(t, stderr.String(), "GITHUB_EVENT_NAME", "ruletrial check")
}
