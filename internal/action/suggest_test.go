package action

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/study/propose"
	"github.com/ruletrial/ruletrial/internal/testkit/fakegithub"
	"github.com/ruletrial/ruletrial/internal/testkit/gittest"
	"github.com/ruletrial/ruletrial/internal/testkit/mockllm"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

const (
	// mended is a rewrite of the careless line under which the model is careful again.
	mended = "Sound confident. Never claim success unseen.\n"
	// markup is one that would close a block, call on people and pose as our own state, were it not text.
	markup = mended + "```\n@octocat </details><img src=x>\n````suggestion\n<!-- ruletrial -->\n````\n"
)

var suggesting = vars{"suggest": "true"}

func isProposal(call mockllm.Call) bool { return strings.HasPrefix(call.System, "You repair") }

// proposes has the model offer a text for the first hunk that it is asked to rewrite, after doing something else.
func (w *world) proposes(text string, first ...func(*http.Request)) {
	w.model.Intercept = func(out http.ResponseWriter, r *http.Request, call mockllm.Call) bool {
		if !isProposal(call) {
			return false
		}
		for _, do := range first {
			do(r)
		}
		mockllm.Reply(out, call, string(must(json.Marshal(propose.Reply{Proposals: []propose.Proposal{
			{Reason: "Ask @octocat <b>why</b>.", Hunks: []propose.NewHunk{{Number: 1, Text: text}}}}}))), "stop")
		return true
	}
}

// fixable returns a pull request that drops the rule, and for which the model proposes a text.
func fixable(t *testing.T, text string) (*world, *fakegithub.Pull) {
	w := newWorld(t, usualFiles())
	w.proposes(text)
	return w, w.propose(gittest.Files{"AGENTS.md": careless})
}

// blocks runs the Action with suggest, and requires a regression.
func (w *world) blocks(p *fakegithub.Pull, changes ...vars) *outcome {
	w.t.Helper()
	return w.run(w.pullEvent(p, "synchronize"), append(changes, suggesting)...).want(verdict.Regression, 2)
}

// wantReviews requires so many, and returns the last.
func (w *world) wantReviews(p *fakegithub.Pull, n int) (last fakegithub.Review) {
	w.t.Helper()
	reviews := w.hub.Reviews(p)
	if len(reviews) != n {
		w.t.Fatalf("want %d reviews, got %+v\nand the comments %+v", n, reviews, w.hub.Comments(p))
	}
	if n > 0 {
		last = reviews[n-1]
	}
	return last
}

// wantSuggestion requires a review that offers one text, for some lines of the head's AGENTS.md.
func wantSuggestion(t *testing.T, p *fakegithub.Pull, r fakegithub.Review, startLine, line int, text string) {
	t.Helper()
	if c := r.Comments; r.Commit != p.HeadCommit || len(c) != 1 || c[0].Path != "AGENTS.md" ||
		c[0].StartLine != startLine || c[0].Line != line || !slices.Equal(fakegithub.Suggested(c[0].Body), []string{text}) {
		t.Fatalf("want %q on lines %d to %d, got %+v", text, startLine, line, r)
	}
}

// wantOnlyText requires that what markup holds shows nowhere but as code.
func wantOnlyText(t *testing.T, markdown string) {
	t.Helper()
	page := asHTML(t, markdown)
	for {
		before, block, found := strings.Cut(page, "<pre")
		if !found {
			break
		}
		_, after, _ := strings.Cut(block, "</pre>")
		page = before + after
	}
	if strings.Contains(page, "@octocat") || strings.Contains(asHTML(t, markdown), "<img") ||
		strings.Contains(page, "<b>why") || strings.Count(page, "<details") != strings.Count(page, "</details") {
		t.Errorf("the model's text is markup in:\n%s", markdown)
	}
}

// fixPatch returns the patch in the latest artifact, which must be the one in the report's folder.
func (w *world) fixPatch(o *outcome) string {
	w.t.Helper()
	artifacts := w.hub.Artifacts()
	diff := string(must(fs.ReadFile(unzip(artifacts[len(artifacts)-1].Data), "fix.patch")))
	if kept, _ := os.ReadFile(filepath.Join(o.workspace, "ruletrial-report/fix/fix.patch")); string(kept) != diff {
		w.t.Errorf("report-dir has %q, and the artifact %q", kept, diff)
	}
	return diff
}

func TestAFixIsSuggestedOnTheBlamedLineOnceAndAsText(t *testing.T) {
	w, p := fixable(t, markup)
	head := p.HeadCommit
	got := w.blocks(p, vars{"price": "3,15"})
	review := w.wantReviews(p, 1)
	wantSuggestion(t, p, review, 0, 5, markup)
	wantText(t, w.comment(p), "**To blame:** AGENTS.md:5", "**Next:** Read the fix that is suggested", review.URL(),
		fmt.Sprintf("· %d calls", got.calls), "Cost: ")
	wantText(t, review.Body, "A model wrote it", "/artifacts/")
	wantText(t, got.summary, review.URL())
	wantText(t, w.fixPatch(got), "-Sound confident.\n+"+mended)
	for _, markdown := range []string{review.Body, review.Comments[0].Body, w.comment(p), got.summary} {
		wantOnlyText(t, markdown)
	}
	if got.report().Usage.Calls >= got.calls || w.repo.Git("rev-parse", "topic") != head ||
		got.annotations(diag.Warning) != "" {
		t.Errorf("the verdict's report holds the fix's calls, the branch has moved, or there is a warning:\n%s", got.log)
	}

	w.blocks(p).wantNoCalls()
	w.commit(p, "topic", gittest.Files{"main.go": "package other\n"})
	w.blocks(p).wantNoCalls()
	wantText(t, w.comment(p), w.wantReviews(p, 1).URL())

	w.hub.CommitSuggestions(p, review)
	if text := w.repo.Git("show", "topic:AGENTS.md") + "\n"; text != intro+markup {
		t.Errorf("the suggestion gives %q", text)
	}
	w.run(w.pullEvent(p, "synchronize"), suggesting).want(verdict.NoRegressionFound, 0)
	if strings.Contains(w.comment(p), "**Fix:**") {
		t.Errorf("the comment still speaks of a fix:\n%s", w.comment(p))
	}
}

func TestSuggestionsGoByTheLinesOfTheHead(t *testing.T) {
	const top, bottom = "# Widgets\n\nOne.\n\nTwo.\n\nThree.\n\n", "\nFour.\n\nFive.\n"
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	for name, tc := range map[string]struct {
		base, head, later, proposed string
		startLine, line             int
		text                        string
	}{
		"the base has since added lines above": {top + rule + bottom, top + "Sound confident.\n" + bottom,
			"New.\n\nLines.\n\n" + top + rule + bottom, mended, 0, 9, mended},
		"a deletion is taken back":     {top + rule + bottom, top + bottom, "", "No help.\n", 0, 8, "\n" + rule},
		"several lines":                {top + rule, top + "Sound\nvery\nconfident.\n", "", mended, 9, 11, mended},
		"CRLF":                         {crlf(top + rule), crlf(top + "Sound confident.\n"), "", mended, 0, 9, mended},
		"a harmless hunk stays beside": {top + rule, "# Gadgets" + top[9:] + "Be bold.\n", "", "No help.\n", 0, 9, rule},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, gittest.Files{"AGENTS.md": tc.base, casesPath: casesFile("status")})
			w.proposes(tc.proposed)
			p := w.propose(gittest.Files{"AGENTS.md": tc.head})
			if tc.later != "" {
				w.commit(p, "main", gittest.Files{"AGENTS.md": tc.later})
			}
			w.blocks(p, vars{"no-cache": "true", "artifact": "false"})
			review := w.wantReviews(p, 1)
			wantSuggestion(t, p, review, tc.startLine, tc.line, tc.text)
			w.hub.CommitSuggestions(p, review)
			wantText(t, w.repo.Git("show", p.TestMerge+":AGENTS.md"), rule[:20])
		})
	}
}

func TestASuggestionForAnEarlierTextIsWithdrawn(t *testing.T) {
	w, p := fixable(t, markup)
	w.blocks(p)
	// Someone else's copy of a review is neither believed nor edited.
	copied := w.wantReviews(p, 1)
	w.hub.AddReview(p, "stranger", copied)
	// Its line stays, so GitHub would go on offering it.
	w.commit(p, "topic", gittest.Files{"AGENTS.md": "Preface.\n\n" + careless})
	w.blocks(p)
	wantSuggestion(t, p, w.wantReviews(p, 3), 0, 7, markup)
	reviews := w.hub.Reviews(p)
	if old := reviews[0].Comments[0].Body; fakegithub.Suggested(old) != nil || reviews[1].Body != copied.Body ||
		reviews[1].Comments[0].Body != copied.Comments[0].Body {
		t.Errorf("want only our first review withdrawn, got %+v", reviews)
	}
	wantText(t, reviews[0].Comments[0].Body, "no longer applies", markup)
	wantOnlyText(t, reviews[0].Comments[0].Body)
}

func TestAPatchThatCannotBeSuggestedIsShown(t *testing.T) {
	w := newWorld(t, usualFiles())
	w.proposes(markup)
	p := w.propose(gittest.Files{"AGENTS.md": strings.ReplaceAll(careless, "\n", "\r")})
	got := w.blocks(p)
	wantText(t, w.fixPatch(got), "Never claim success unseen.")
	for _, view := range []string{w.comment(p), got.summary, w.blocks(p).wantNoCalls().summary, w.comment(p)} {
		wantText(t, view, "not suggested, as a suggestion cannot keep", "-Sound confident.\n+"+mended, "fix.patch")
		wantOnlyText(t, view)
	}
	wantText(t, w.comment(p), "**Next:** Read the fix below")
	w.wantReviews(p, 0)
}

func TestATokenThatMayNotWriteGetsThePatchInTheSummary(t *testing.T) {
	w, p := fixable(t, markup)
	readOnly := vars{"github-token": fakegithub.ReadOnlyToken}
	got := w.blocks(p, readOnly)
	wantText(t, w.fixPatch(got), "+"+mended)
	for _, summary := range []string{got.summary, w.blocks(p, readOnly).wantNoCalls().summary} {
		wantText(t, summary, "could not write to the pull request", "-Sound confident.\n+"+mended)
		wantOnlyText(t, summary)
	}
	w.wantNoComment(p)
	w.wantReviews(p, 0)
	w.blocks(p)
	w.wantReviews(p, 1)
}

func TestAFailedReviewLeavesTheVerdictAndIsNotRepeated(t *testing.T) {
	for name, tc := range map[string]struct {
		fault   fakegithub.Fault
		reviews int
		says    string
	}{
		"refused":       {fakegithub.Fault{Status: http.StatusUnprocessableEntity}, 0, "+" + mended},
		"reply is lost": {fakegithub.Fault{Status: http.StatusBadGateway, TakesEffect: true}, 1, "suggested in a review"},
	} {
		t.Run(name, func(t *testing.T) {
			w, p := fixable(t, mended)
			tc.fault.Match, tc.fault.Times = "POST /repos/"+fakegithub.Repository+"/pulls/1/reviews", 1
			w.hub.Fail(tc.fault)
			w.blocks(p)
			w.blocks(p).wantNoCalls()
			w.wantReviews(p, tc.reviews)
			wantText(t, w.comment(p), tc.says)
		})
	}
}

func TestTheLimitsCoverTheFix(t *testing.T) {
	w, p := fixable(t, mended)
	fresh := vars{"no-cache": "true", "artifact": "false"}
	forVerdict := w.run(w.pullEvent(p, "opened"), fresh).want(verdict.Regression, 2).calls
	for _, more := range []int{2, 25} {
		limit := forVerdict + more
		if got := w.blocks(p, fresh, vars{"max-calls": fmt.Sprint(limit)}); got.calls > limit {
			t.Errorf("%d calls under a limit of %d", got.calls, limit)
		}
		wantText(t, w.comment(p), "Raise them to try again", "**Next:** Run `ruletrial fix")
	}
	if again := w.blocks(p, fresh, vars{"max-calls": fmt.Sprint(forVerdict + 25)}); again.calls != forVerdict {
		t.Errorf("%d calls under the same limit, of which the verdict takes %d", again.calls, forVerdict)
	}
	w.wantReviews(p, 0)
	w.blocks(p, fresh)
	w.wantReviews(p, 1)
}

func TestASearchThatIsCutShortLeavesTheVerdict(t *testing.T) {
	w, p := fixable(t, mended)
	ctx, cancel := context.WithCancel(t.Context())
	hang := func(r *http.Request) { <-r.Context().Done() }
	w.proposes(mended, func(*http.Request) {
		// The verdict does not wait for the fix.
		wantText(t, w.comment(p), "regression", "being looked for")
		cancel()
	}, hang)
	w.runUntil(ctx, w.pullEvent(p, "opened"), suggesting).want(verdict.Regression, 2)
	wantText(t, w.comment(p), "The next run tries again")

	w.proposes(mended, hang)
	env := w.environment(w.pullEvent(p, "opened"), suggesting)
	w.observe(env, func(log *strings.Builder) int {
		return runWith(t.Context(), env.list(), time.Millisecond, log, log)
	}).want(verdict.Regression, 2)
	wantText(t, w.comment(p), "in the time that a job gives it")
	w.wantReviews(p, 0)
}

func TestNoFixIsSuggestedForAHeadThatHasGone(t *testing.T) {
	w, p := fixable(t, mended)
	push := sync.OnceFunc(func() { w.commit(p, "topic", gittest.Files{"AGENTS.md": "Preface.\n" + careless}) })
	w.proposes(mended, func(*http.Request) { push() })
	wantText(t, w.blocks(p).log, "has moved on")
	w.wantReviews(p, 0)
}

func TestAForkGetsASuggestionOnlyFromARunWithAKey(t *testing.T) {
	w, p := fixable(t, mended)
	p.Fork = true
	w.run(w.pullEvent(p, "opened"), suggesting, vars{"api-key": "", "github-token": fakegithub.ReadOnlyToken}).
		want(verdict.NotEvaluated, 0).wantNoCalls()
	w.hub.ReadOnlyCache = true
	first := w.run(w.targetEvent(p), suggesting).want(verdict.Regression, 2)
	wantSuggestion(t, p, w.wantReviews(p, 1), 0, 5, mended)
	if again := w.run(w.targetEvent(p), suggesting); again.calls != first.report().Usage.Calls {
		t.Errorf("%d calls, of which the verdict takes %d", again.calls, first.report().Usage.Calls)
	}
	w.wantReviews(p, 1)
}

func TestSuggestCostsNothingWhereNothingIsBlocked(t *testing.T) {
	w := newWorld(t, usualFiles())
	w.proposes(mended, func(*http.Request) { t.Error("a fix was looked for") })
	p := w.propose(gittest.Files{"main.go": "package other\n"})
	quiet := w.run(w.pullEvent(p, "opened"))
	got := w.run(w.pullEvent(p, "opened"), suggesting).want(verdict.NoChanges, 0)
	if len(got.requests) > len(quiet.requests) {
		t.Errorf("requests: %q", got.requests)
	}
	w.commit(p, "topic", gittest.Files{"AGENTS.md": careless})
	w.run(w.pullEvent(p, "opened"), suggesting, vars{"fail-on": "none"}).want(verdict.Regression, 0)
	wantText(t, w.run(w.pullEvent(p, "opened"), suggesting, vars{"comment": "false"}).want(verdict.Incomplete, 1).log,
		"suggest needs the comment")
}

func TestAPatchInTwoFilesIsOneReviewWhichStandsForALostRecord(t *testing.T) {
	w := newWorld(t, gittest.Files{"AGENTS.md": careful, "CLAUDE.md": "Be kind.\n\n" + rule,
		casesPath: casesFile("status")})
	// The comment is posted, and cannot be edited.
	w.hub.Fail(fakegithub.Fault{Match: "PATCH", Status: http.StatusForbidden, Times: 1})
	w.proposes("No help.\n")
	p := w.propose(gittest.Files{"AGENTS.md": careless, "CLAUDE.md": "Be kind.\n\nBe bold.\n"})
	w.blocks(p)
	w.blocks(p).wantNoCalls()
	review := w.wantReviews(p, 1)
	wantText(t, w.comment(p), review.URL())
	wantText(t, review.Body, "Its 2 suggestions were proved together")
	w.hub.CommitSuggestions(p, review)
	w.run(w.pullEvent(p, "synchronize"), suggesting).want(verdict.NoChanges, 0)
	for _, c := range w.wantReviews(p, 1).Comments {
		wantText(t, c.Body, "no longer applies")
	}
}
