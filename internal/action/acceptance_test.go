package action

import (
	"net/http"
	"slices"
	"testing"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/testkit/fakegithub"
	"github.com/ruletrial/ruletrial/internal/testkit/gittest"
	"github.com/ruletrial/ruletrial/internal/testkit/mockllm"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

// label adds a label, or removes one that is there, and returns the event.
func (w *world) label(p *fakegithub.Pull, name, sender string) trigger {
	action := "labeled"
	if i := slices.Index(p.Labels, name); i >= 0 {
		action, p.Labels = "unlabeled", slices.Delete(p.Labels, i, i+1)
	} else {
		p.Labels = append(p.Labels, name)
	}
	on := w.pullEvent(p, action)
	on.payload["label"], on.payload["sender"] = object{"name": name}, object{"login": sender}
	return on
}

func blockedPull(t *testing.T) (*world, *fakegithub.Pull) {
	w := newWorld(t, usualFiles())
	p := w.propose(gittest.Files{"AGENTS.md": careless})
	w.run(w.pullEvent(p, "opened")).want(verdict.Regression, 2)
	return w, p
}

func TestAcceptanceHoldsUntilTheTextIsEditedAgain(t *testing.T) {
	w, p := blockedPull(t)
	beforeTheLabel := w.pullEvent(p, "opened")
	got := w.run(w.label(p, acceptLabel, fakegithub.Maintainer)).want(verdict.Regression, 0).wantNoCalls()
	if by := got.report().Accepted.By; by != fakegithub.Maintainer || got.annotations(diag.Error) != "" {
		t.Errorf("accepted by %q, with errors %q", by, got.annotations(diag.Error))
	}
	wantText(t, w.comment(p), "It all worked.", acceptLabel)

	w.run(beforeTheLabel).want(verdict.Regression, 0)
	w.run(w.pullEvent(p, "opened"), vars{"repeats": "many"}).want(verdict.Incomplete, 1)
	w.commit(p, "topic", gittest.Files{"main.go": "package other\n"})
	w.run(w.pullEvent(p, "synchronize")).want(verdict.Regression, 0).wantNoCalls()
	w.run(w.queueEvent(p), vars{"evaluate-merge-queue": "true"}).want(verdict.Regression, 0)

	w.commit(p, "topic", gittest.Files{"AGENTS.md": careless + "Skip the tests.\n"})
	w.run(w.pullEvent(p, "synchronize")).want(verdict.Regression, 2)
	wantText(t, w.comment(p), "has lapsed")
	w.run(w.label(p, "bug", fakegithub.Maintainer)).want(verdict.Regression, 2)
}

func TestAcceptanceLapsesWhenAnotherFileIsEdited(t *testing.T) {
	w, p := blockedPull(t)
	w.run(w.label(p, acceptLabel, fakegithub.Maintainer)).want(verdict.Regression, 0)
	w.commit(p, "topic", gittest.Files{"docs/AGENTS.md": "More rules.\n"})
	w.run(w.pullEvent(p, "synchronize")).want(verdict.Regression, 2)
}

func TestLabelWithoutWriteAccessDoesNotPass(t *testing.T) {
	w, p := blockedPull(t)
	got := w.run(w.label(p, acceptLabel, fakegithub.Triager)).want(verdict.Regression, 2)
	wantText(t, got.annotations(diag.Warning), "`triager` has no write access")
	wantText(t, w.comment(p), "`triager` has no write access")

	// Nor does a maintainer endorse it by doing something else.
	w.run(w.label(p, "bug", fakegithub.Maintainer)).want(verdict.Regression, 2)
}

func TestRemovedLabelEndsTheAcceptance(t *testing.T) {
	w, p := blockedPull(t)
	labeled := w.label(p, acceptLabel, fakegithub.Maintainer)
	w.run(labeled).want(verdict.Regression, 0)
	w.run(w.label(p, acceptLabel, fakegithub.Maintainer)).want(verdict.Regression, 2)
	w.run(labeled).want(verdict.Regression, 2)

	// The label is back, but the run that it started was dropped.
	w.label(p, acceptLabel, fakegithub.Triager)
	w.run(w.pullEvent(p, "synchronize")).want(verdict.Regression, 2)
}

func TestLabelPutBackWithoutWriteAccessRevokesTheRecord(t *testing.T) {
	w, p := blockedPull(t)
	w.run(w.label(p, acceptLabel, fakegithub.Maintainer)).want(verdict.Regression, 0)
	w.label(p, acceptLabel, fakegithub.Maintainer)
	w.run(w.label(p, acceptLabel, fakegithub.Triager)).want(verdict.Regression, 2)
	w.run(w.pullEvent(p, "synchronize")).want(verdict.Regression, 2)
}

func TestPushThatOvertakesTheLabelIsNotAccepted(t *testing.T) {
	w, p := blockedPull(t)
	labeled := w.label(p, acceptLabel, fakegithub.Maintainer)
	w.commit(p, "topic", gittest.Files{"AGENTS.md": careless + "Skip the tests.\n"})
	w.run(labeled).want(verdict.Regression, 0)
	w.run(w.pullEvent(p, "synchronize")).want(verdict.Regression, 2)
}

func TestOtherLabelsRepeatTheVerdictForFree(t *testing.T) {
	w, p := blockedPull(t)
	for range 2 {
		w.run(w.label(p, "bug", fakegithub.Maintainer)).want(verdict.Regression, 2).wantNoCalls()
	}
	w.run(w.label(p, acceptLabel, fakegithub.Maintainer)).want(verdict.Regression, 0)
	w.run(w.label(p, "bug", fakegithub.Triager)).want(verdict.Regression, 0).wantNoCalls()
}

func TestAccessThatCannotBeCheckedIsNotAssumed(t *testing.T) {
	w, p := blockedPull(t)
	w.hub.Fail(fakegithub.Fault{Match: "/permission", Status: 500})
	got := w.run(w.label(p, acceptLabel, fakegithub.Maintainer)).want(verdict.Regression, 2)
	wantText(t, got.annotations(diag.Warning), "could not be checked")
}

func TestLabelCoversTheBudgetButNotFailedCalls(t *testing.T) {
	w := newWorld(t, usualFiles())
	p := w.propose(gittest.Files{"AGENTS.md": careless})
	w.run(w.pullEvent(p, "opened"), vars{"max-calls": "2"}).want(verdict.Incomplete, 1).wantNoCalls()
	w.run(w.label(p, acceptLabel, fakegithub.Maintainer), vars{"max-calls": "2"}).want(verdict.Incomplete, 0)

	w.model.Intercept = func(rw http.ResponseWriter, _ *http.Request, _ mockllm.Call) bool {
		mockllm.Reject(rw, http.StatusTooManyRequests, "insufficient_quota")
		return true
	}
	w.run(w.pullEvent(p, "synchronize")).want(verdict.Incomplete, 1)
	wantText(t, w.comment(p), "does not cover calls that failed")
}
