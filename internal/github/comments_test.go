package github_test

import (
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/internal/github"
	"github.com/ruletrial/ruletrial/internal/testkit/fakegithub"
)

const marker = "<!-- ours "

func TestCommentIsFoundByMarkerAndAuthor(t *testing.T) {
	for name, tc := range map[string]struct {
		token, author string
		noGraphQL     bool
	}{
		"workflow token":             {fakegithub.Token, fakegithub.Bot, false},
		"workflow token, no GraphQL": {fakegithub.Token, fakegithub.Bot, true},
		"personal token":             {fakegithub.PersonalToken, fakegithub.Maintainer, false},
		"personal token, no GraphQL": {fakegithub.PersonalToken, fakegithub.Maintainer, true},
	} {
		t.Run(name, func(t *testing.T) {
			server, _, _ := serve(t, nil)
			server.NoGraphQL = tc.noGraphQL
			pull := server.OpenPull(fakegithub.Pull{Head: "main"})
			server.AddComment(pull, "stranger", marker+"copied")
			server.AddComment(pull, "other-app[bot]", marker+"copied")
			server.AddComment(pull, tc.author, "> "+marker+"quoted")
			client := must(github.New(github.Config{APIURL: server.URL, Repository: fakegithub.Repository, Token: tc.token}))
			if found := must(client.FindComment(t.Context(), pull.Number, marker)); found != nil {
				t.Fatalf("took %+v for our own", found)
			}
			written := must(client.WriteComment(t.Context(), pull.Number, nil, marker, marker+"real"))
			if found := must(client.FindComment(t.Context(), pull.Number, marker)); found == nil || *found != *written {
				t.Errorf("found %+v, want %+v", found, written)
			}
		})
	}
}

func TestFailedCreationLeavesOneComment(t *testing.T) {
	for name, takesEffect := range map[string]bool{"request lost": false, "reply lost": true} {
		t.Run(name, func(t *testing.T) {
			server, _, _ := serve(t, nil)
			pull := server.OpenPull(fakegithub.Pull{Head: "main"})
			server.Fail(fakegithub.Fault{Match: "POST /repos", Status: 502, Times: 1, TakesEffect: takesEffect})
			must(server.Client().WriteComment(t.Context(), pull.Number, nil, marker, marker))
			if got := server.Comments(pull); len(got) != 1 {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestDeletedCommentIsWrittenAgainUpToTheLimit(t *testing.T) {
	server, _, _ := serve(t, nil)
	pull := server.OpenPull(fakegithub.Pull{Head: "main"})
	longest := strings.Repeat("é", github.CommentLimit)
	written := must(server.Client().WriteComment(t.Context(), pull.Number, &github.Comment{ID: 1}, marker, longest))
	if _, err := server.Client().WriteComment(t.Context(), pull.Number, written, marker, longest+"x"); err == nil {
		t.Error("a comment past the limit was taken")
	}
}

func TestPullRequestAndAccess(t *testing.T) {
	server, _, commit := serve(t, nil)
	opened := server.OpenPull(fakegithub.Pull{Head: "main", Fork: true, Labels: []string{"Bug"}})
	client := server.Client()
	pull := must(client.PullRequest(t.Context(), opened.Number))
	if !pull.FromFork() || !pull.HasLabel("bug") || pull.Head.Commit != commit || pull.MergeCommit != opened.TestMerge {
		t.Errorf("got %+v", pull)
	}
	for login, want := range map[string]bool{fakegithub.Maintainer: true, fakegithub.Triager: false,
		"stranger": false, "app[bot]": false} {
		if got := must(client.CanWrite(t.Context(), login)); got != want {
			t.Errorf("CanWrite(%s) = %v", login, got)
		}
	}
}
