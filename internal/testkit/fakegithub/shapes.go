package fakegithub

import "strings"

// The functions here build the objects of GitHub's REST API, with every field that its
// OpenAPI description requires. Fields that no client of ours reads get a filler.

const (
	someTime = "2026-01-01T00:00:00Z"
	// WebURL is where the fake's links lead. Nothing serves it.
	WebURL = "https://github.example"
)

// with sets each of the space-separated fields to value.
func with(o object, fields string, value any) object {
	for field := range strings.FieldsSeq(fields) {
		o[field] = value
	}
	return o
}

func (s *Server) withURLs(fields string, o object) object { return with(o, fields, s.URL) }

func (s *Server) userJSON(login string) object {
	kind := "User"
	if strings.HasSuffix(login, "[bot]") {
		kind = "Bot"
	}
	return s.withURLs(`url html_url avatar_url events_url followers_url following_url gists_url organizations_url
		received_events_url repos_url starred_url subscriptions_url`,
		object{"login": login, "type": kind, "id": 1, "node_id": "U", "gravatar_id": "", "site_admin": false})
}

//nolint:lll // Sample text keeps its lines.
func (s *Server) repoJSON(fullName string) object {
	owner, name, _ := strings.Cut(fullName, "/")
	repo := object{"id": 1, "node_id": "R", "name": name, "full_name": fullName, "owner": s.userJSON(owner),
		"default_branch": "main", "fork": fullName != Repository}
	with(repo, "private archived disabled has_downloads has_issues has_projects has_wiki has_pages", false)
	with(repo, "description homepage language license mirror_url pushed_at created_at updated_at", nil)
	with(repo, "forks forks_count open_issues open_issues_count size stargazers_count watchers watchers_count", 0)
	return s.withURLs(`url html_url archive_url assignees_url blobs_url branches_url clone_url collaborators_url comments_url
		commits_url compare_url contents_url contributors_url deployments_url downloads_url events_url forks_url git_commits_url
		git_refs_url git_tags_url git_url hooks_url issue_comment_url issue_events_url issues_url keys_url labels_url languages_url
		merges_url milestones_url notifications_url pulls_url releases_url ssh_url stargazers_url statuses_url subscribers_url
		subscription_url svn_url tags_url teams_url trees_url`, repo)
}

func (s *Server) gitCommitJSON(id string) object {
	out, _ := s.git("", "show", "--no-patch", "--format=%T %P", id)
	ids := strings.Fields(out)
	parents := []object{}
	for _, parent := range ids[1:] {
		parents = append(parents, s.withURLs("url html_url", object{"sha": parent}))
	}
	person := object{"name": "test", "email": "test@example.com", "date": someTime}
	return s.withURLs("url html_url", object{
		"sha": id, "node_id": "C", "message": "change", "author": person, "committer": person,
		"tree": object{"sha": ids[0], "url": s.URL}, "parents": parents,
		"verification": with(object{"verified": false, "reason": "unsigned"}, "signature payload verified_at", nil),
	})
}

func (s *Server) commitJSON(id string) object {
	commit := with(s.gitCommitJSON(id), "comment_count", 0)
	return s.withURLs("url html_url comments_url", object{
		"sha": id, "node_id": "C", "commit": commit, "parents": commit["parents"], "author": nil, "committer": nil,
	})
}

func (s *Server) pullJSON(p *Pull) object {
	branch := func(repo, name, commit string) object {
		return object{"label": name, "ref": name, "sha": commit, "repo": s.repoJSON(repo), "user": s.userJSON(p.Author)}
	}
	headRepo := Repository
	if p.Fork {
		headRepo = p.Author + "/widgets"
	}
	labels := []object{}
	for _, name := range p.Labels {
		labels = append(labels,
			with(object{"id": 1, "node_id": "L", "url": s.URL, "name": name, "color": "ededed", "default": false},
				"description archived_at archived_by", nil))
	}
	pull := object{
		"id": 1, "node_id": "P", "number": p.Number, "state": "open", "title": "change",
		"user": s.userJSON(p.Author), "labels": labels,
		"base": branch(Repository, p.Base, p.BaseCommit), "head": branch(headRepo, p.Head, p.HeadCommit),
		"author_association": "CONTRIBUTOR", "mergeable_state": "unknown", "created_at": someTime, "updated_at": someTime,
		"_links": with(object{}, "self html issue comments commits statuses review_comment review_comments",
			object{"href": s.URL}),
	}
	with(pull, "assignee auto_merge body closed_at merge_commit_sha mergeable merged_at merged_by milestone", nil)
	with(pull, "additions deletions changed_files comments commits review_comments", 0)
	with(pull, "locked merged maintainer_can_modify", false)
	if p.Unsettled == 0 {
		pull["mergeable"] = p.TestMerge != ""
		if p.TestMerge != "" {
			pull["merge_commit_sha"] = p.TestMerge
		}
	}
	return s.withURLs("url html_url comments_url commits_url diff_url issue_url patch_url "+
		"review_comment_url review_comments_url statuses_url", pull)
}

func (s *Server) commentJSON(c *Comment) object {
	return s.withURLs("url issue_url", object{
		"id": c.ID, "node_id": "IC", "body": c.Body, "user": s.userJSON(c.Author), "html_url": c.URL(),
		"created_at": someTime, "updated_at": someTime,
	})
}

func (s *Server) reviewJSON(r *Review) object {
	return s.withURLs("pull_request_url", object{
		"id": r.ID, "node_id": "PRR", "body": r.Body, "user": s.userJSON(r.Author), "html_url": r.URL(),
		"state": "COMMENTED", "commit_id": r.Commit, "author_association": "NONE",
		"_links": with(object{}, "html pull_request", object{"href": s.URL}),
	})
}

func (s *Server) lineCommentJSON(r *Review, c LineComment) object {
	return s.withURLs("url html_url pull_request_url", object{
		"id": c.ID, "node_id": "PRRC", "pull_request_review_id": r.ID, "body": c.Body, "user": s.userJSON(r.Author),
		"path": c.Path, "diff_hunk": "", "commit_id": r.Commit, "original_commit_id": r.Commit,
		"author_association": "NONE", "created_at": someTime, "updated_at": someTime,
		"_links": with(object{}, "self html pull_request", object{"href": s.URL}),
	})
}

func (s *Server) fileJSON(f changedFile) object {
	file := with(object{"sha": "", "filename": f.path, "status": f.status}, "additions deletions changes", 0)
	if f.diff != "" {
		file["patch"] = f.diff
	}
	return s.withURLs("blob_url raw_url contents_url", file)
}
