package fakegithub

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"net/http"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var objectID = regexp.MustCompile(`^[0-9a-f]{40}$`)

// git returns a command's output, and whether it succeeded.
func (s *Server) git(stdin string, args ...string) (string, bool) {
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env, cmd.Stdin = s.repo.Dir, s.repo.Env, strings.NewReader(stdin)
	out, err := cmd.Output()
	return string(out), err == nil
}

// resolve returns the id of the object of a kind that ref leads to, or "".
func (s *Server) resolve(ref, kind string) string {
	if strings.ContainsAny(ref, "^~:@") {
		return ""
	}
	return s.objects.read(ref + "^{" + kind + "}").id
}

// blobs returns the contents of those ids that name a blob.
func (s *Server) blobs(ids ...string) map[string][]byte {
	found := map[string][]byte{}
	for _, id := range ids {
		if o := s.objects.read(id); o.kind == "blob" {
			found[o.id] = o.content
		}
	}
	return found
}

func (s *Server) getTree(r *http.Request) reply {
	id := s.resolve(r.PathValue("id"), "tree")
	args := []string{"ls-tree", "-z", "--long", id}
	if r.URL.Query().Has("recursive") {
		args = slices.Insert(args, 1, "-r", "-t")
	}
	listing, _ := s.git("", args...)
	if listing == "" {
		return notFound()
	}
	var entries []object
	for line := range strings.SplitSeq(strings.TrimSuffix(listing, "\x00"), "\x00") {
		about, path, _ := strings.Cut(line, "\t")
		fields := strings.Fields(about)
		entry := object{"path": path, "mode": fields[0], "type": fields[1], "sha": fields[2]}
		if size, err := strconv.Atoi(fields[3]); err == nil {
			entry["size"] = size
		}
		entries = append(entries, entry)
	}
	return ok(object{"sha": id, "url": s.URL, "tree": entries[:min(len(entries), s.TreeLimit)],
		"truncated": len(entries) > s.TreeLimit})
}

func (s *Server) getBlob(r *http.Request) reply {
	id := r.PathValue("id")
	if !objectID.MatchString(id) {
		return refuse(http.StatusUnprocessableEntity,
			"The sha parameter must be exactly 40 characters and contain only [0-9a-f].")
	}
	content, found := s.blobs(id)[id]
	if !found {
		return notFound()
	}
	var wrapped bytes.Buffer
	for line := range slices.Chunk(content, 45) {
		fmt.Fprintln(&wrapped, base64.StdEncoding.EncodeToString(line))
	}
	return ok(object{"sha": id, "node_id": "B", "url": s.URL, "size": len(content),
		"encoding": "base64", "content": wrapped.String()})
}

func (s *Server) getGitCommit(r *http.Request) reply {
	id := r.PathValue("id")
	if !objectID.MatchString(id) || s.resolve(id, "commit") != id {
		return notFound()
	}
	return ok(s.gitCommitJSON(id))
}

func (s *Server) getCommit(r *http.Request) reply {
	id := s.resolve(r.PathValue("ref"), "commit")
	if id == "" {
		return refuse(http.StatusUnprocessableEntity, "No commit found for SHA: "+r.PathValue("ref"))
	}
	return ok(s.commitJSON(id))
}

// compare lists neither commits nor files: GitHub cuts both lists short, so no client may rely on them.
func (s *Server) compare(r *http.Request) reply {
	base, head, _ := strings.Cut(r.PathValue("range"), "...")
	base, head = s.resolve(base, "commit"), s.resolve(head, "commit")
	ancestor, related := s.git("", "merge-base", base, head)
	if !related {
		return notFound()
	}
	var behind, ahead int
	counts, _ := s.git("", "rev-list", "--left-right", "--count", base+"..."+head)
	_, _ = fmt.Sscan(counts, &behind, &ahead)
	status := [2][2]string{{"identical", "ahead"}, {"behind", "diverged"}}[min(behind, 1)][min(ahead, 1)]
	return ok(s.withURLs("url html_url permalink_url diff_url patch_url", object{
		"base_commit": s.commitJSON(base), "merge_base_commit": s.commitJSON(strings.TrimSpace(ancestor)),
		"status": status, "ahead_by": ahead, "behind_by": behind, "total_commits": ahead, "commits": []object{},
	}))
}
