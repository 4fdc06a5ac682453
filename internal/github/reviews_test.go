package github_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/internal/github"
	"github.com/ruletrial/ruletrial/internal/testkit/fakegithub"
	"github.com/ruletrial/ruletrial/internal/testkit/gittest"
)

// reviewed opens a pull request that edits lines 5 and 25 of rules.md, so that its diff has lines 2-8 and 22-28.
func reviewed(t *testing.T, more gittest.Files) (*fakegithub.Server, *fakegithub.Pull) {
	var text string
	for n := range 30 {
		text += fmt.Sprintf("line %d\n", n+1)
	}
	server, repo, _ := serve(t, gittest.Files{"rules.md": text, "same.md": "same\n", "old.md": "moves\n"})
	repo.Branch("topic")
	repo.Write(more)
	repo.Commit(gittest.Files{"rules.md": strings.NewReplacer("line 5\n", "five\n", "line 25\n", "more\n").Replace(text),
		"old.md": gittest.Deleted, "new.md": "moves\n", "wide.md": "\xff\xfea\x00\n\x00"})
	return server, server.OpenPull(fakegithub.Pull{Head: "topic"})
}

func reviewOn(p *fakegithub.Pull, path string, line, endLine int) github.Review {
	return github.Review{Commit: p.HeadCommit, Body: marker, Comments: []github.LineComment{
		{Path: "rules.md", Line: 5, EndLine: 5, Body: marker + "first"},
		{Path: path, Line: line, EndLine: endLine, Body: marker + "second"}}}
}

func TestReviewIsRefusedWhole(t *testing.T) {
	server, p := reviewed(t, nil)
	onMerge, long := reviewOn(p, "rules.md", 6, 6), reviewOn(p, "rules.md", 6, 6)
	onMerge.Commit, long.Comments[1].Body = p.TestMerge, strings.Repeat("x", github.CommentLimit+1)
	for _, tc := range []struct {
		review github.Review
		want   string
	}{
		{reviewOn(p, "rules.md", 9, 9), "line must be part of the diff"},
		{reviewOn(p, "rules.md", 1, 3), "same hunk"},
		{reviewOn(p, "rules.md", 8, 22), "same hunk"},
		{reviewOn(p, "same.md", 1, 1), "Path could not be resolved"},
		{reviewOn(p, "old.md", 1, 1), "Path could not be resolved"},
		{reviewOn(p, "new.md", 1, 1), "line must be part of the diff"},
		{reviewOn(p, "wide.md", 1, 1), "line must be part of the diff"},
		{onMerge, "not part of the pull request"},
		{long, "too long"},
	} {
		_, err := server.Client().PostReview(t.Context(), p.Number, marker, tc.review)
		if !strings.Contains(fmt.Sprint(err), tc.want) {
			t.Errorf("got %v, want %q", err, tc.want)
		}
	}
	readOnly := must(github.New(github.Config{
		APIURL: server.URL, Repository: fakegithub.Repository, Token: fakegithub.ReadOnlyToken}))
	_, err := readOnly.PostReview(t.Context(), p.Number, marker, reviewOn(p, "rules.md", 22, 28))
	if got := server.Reviews(p); len(got) > 0 || !strings.Contains(fmt.Sprint(err), "403") {
		t.Errorf("got %+v, and for a read-only token %v", got, err)
	}
}

func TestReviewWhoseReplyIsLostIsPostedOnce(t *testing.T) {
	server, p := reviewed(t, nil)
	server.Fail(fakegithub.Fault{Match: "POST /repos", Status: 502, Times: 1, TakesEffect: true})
	posted := must(server.Client().PostReview(t.Context(), p.Number, marker, reviewOn(p, "rules.md", 22, 28)))
	if got := server.Reviews(p); len(got) != 1 || got[0].URL() != posted.URL {
		t.Errorf("got %+v", got)
	}
}

func TestOnlyOurReviewsAreFoundAndRewritten(t *testing.T) {
	server, p := reviewed(t, nil)
	for range 120 {
		server.AddReview(p, "stranger", fakegithub.Review{Body: marker, Comments: []fakegithub.LineComment{{Body: marker}}})
	}
	client := server.Client()
	posted := must(client.PostReview(t.Context(), p.Number, marker, reviewOn(p, "rules.md", 22, 28)))
	if found := must(client.FindReviews(t.Context(), p.Number, marker)); len(found) != 1 || found[0] != *posted {
		t.Fatalf("found %+v", found)
	}
	if err := client.RewriteReview(t.Context(), p.Number, *posted, marker, strings.ToUpper); err != nil {
		t.Fatal(err)
	}
	if all := fmt.Sprint(server.Reviews(p)); strings.Count(all, "OURS") != 3 || !strings.Contains(all, "OURS SECOND") {
		t.Errorf("got %+v", server.Reviews(p)[119:])
	}
}

func TestDiffIsFoundBehind120Files(t *testing.T) {
	more := gittest.Files{}
	for n := range 120 {
		more[fmt.Sprint("a/", n)] = fmt.Sprint(n)
	}
	server, p := reviewed(t, more)
	diffs := must(server.Client().Diffs(t.Context(), p.Number, []string{"rules.md", "same.md", "wide.md"}))
	if !strings.HasPrefix(diffs["rules.md"], "@@ -2,7 +2,7 @@") || diffs["same.md"]+diffs["wide.md"] != "" {
		t.Errorf("got %q", diffs)
	}
}
