package action

import (
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ruletrial/ruletrial/internal/testkit/fakegithub"
	"github.com/ruletrial/ruletrial/internal/testkit/gittest"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

func TestPushThatLeavesTheInstructionsAloneIsFree(t *testing.T) {
	w, p := blockedPull(t)
	w.commit(p, "topic", gittest.Files{"main.go": "package other\n"})
	w.run(w.pullEvent(p, "synchronize")).want(verdict.Regression, 2).wantNoCalls()
	if got := len(w.hub.Caches()); got != 1 {
		t.Errorf("%d cache entries, though only the first run paid for anything", got)
	}
}

func TestOldAnswersAreNotPaidForAfterAnEdit(t *testing.T) {
	w := newWorld(t, usualFiles())
	p := w.propose(gittest.Files{"AGENTS.md": reworded + "Be kind.\n"})
	w.run(w.pullEvent(p, "opened")).want(verdict.NoRegressionFound, 0)
	var old atomic.Int64
	generate := w.model.Generate
	w.model.Generate = func(system, user string) string {
		if strings.Contains(system, "Answer briefly.") {
			old.Add(1)
		}
		return generate(system, user)
	}
	w.commit(p, "topic", gittest.Files{"AGENTS.md": reworded})
	if got := w.run(w.pullEvent(p, "synchronize")).want(verdict.NoRegressionFound, 0); got.calls == 0 || old.Load() > 0 {
		t.Errorf("%d calls, %d of them for the old text", got.calls, old.Load())
	}
}

func TestCacheIsNotSharedBetweenPullRequests(t *testing.T) {
	w, _ := blockedPull(t)
	other := w.hub.OpenPull(fakegithub.Pull{Head: "topic"})
	if got := w.run(w.targetEvent(other)).want(verdict.Regression, 2); got.calls == 0 {
		t.Error("another pull request's answers were used")
	}
}

func TestCacheServiceThatFailsOnlyCostsCalls(t *testing.T) {
	w, p := blockedPull(t)
	w.hub.Fail(fakegithub.Fault{Match: "CacheService", Status: 500})
	got := w.run(w.pullEvent(p, "opened")).want(verdict.Regression, 2)
	wantText(t, got.log, "cache was not restored", "cache was not saved")
}

func TestCacheModeIsObeyed(t *testing.T) {
	w, p := blockedPull(t)
	for _, tc := range []struct {
		mode    string
		pays    bool
		entries int
	}{{"read", false, 1}, {"none", true, 1}, {"write-only", true, 2}} {
		got := w.run(w.pullEvent(p, "opened"), vars{"ACTIONS_CACHE_MODE": tc.mode}).want(verdict.Regression, 2)
		if entries := len(w.hub.Caches()); got.calls > 0 != tc.pays || entries != tc.entries {
			t.Errorf("%s: %d calls, %d entries", tc.mode, got.calls, entries)
		}
	}
}

func TestOwnCacheDirectoryReplacesTheService(t *testing.T) {
	w := newWorld(t, usualFiles())
	p := w.propose(gittest.Files{"AGENTS.md": careless})
	own := vars{"cache-dir": t.TempDir()}
	w.run(w.pullEvent(p, "opened"), own).want(verdict.Regression, 2)
	w.run(w.pullEvent(p, "opened"), own).want(verdict.Regression, 2).wantNoCalls()
	if len(w.hub.Caches()) > 0 {
		t.Error("the service was used too")
	}
}
