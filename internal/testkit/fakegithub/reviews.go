package fakegithub

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// Review is a review of a pull request.
type Review struct {
	ID       int64         `json:"-"`
	Pull     int           `json:"-"`
	Author   string        `json:"-"`
	Commit   string        `json:"commit_id"`
	Event    string        `json:"event"`
	Body     string        `json:"body"`
	Comments []LineComment `json:"comments"`
}

// LineComment is a review's comment on lines of a file. StartLine is 0 for a single line.
type LineComment struct {
	ID        int64  `json:"-"`
	Path      string `json:"path"`
	StartLine int    `json:"start_line"`
	Line      int    `json:"line"`
	StartSide string `json:"start_side"`
	Side      string `json:"side"`
	Body      string `json:"body"`
}

// URL is the review's address on the web.
func (r Review) URL() string {
	return fmt.Sprintf("%s/%s/pull/%d#pullrequestreview-%d", WebURL, Repository, r.Pull, r.ID)
}

// AddReview reviews as anyone.
func (s *Server) AddReview(p *Pull, author string, r Review) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.addReview(p, author, r)
}

func (s *Server) addReview(p *Pull, author string, r Review) *Review {
	r.ID, r.Pull, r.Author, r.Comments = s.newID(), p.Number, author, slices.Clone(r.Comments)
	for i := range r.Comments {
		r.Comments[i].ID = s.newID()
	}
	s.reviews = append(s.reviews, &r)
	return &r
}

// Reviews returns a pull request's reviews, oldest first.
func (s *Server) Reviews(p *Pull) (reviews []Review) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.reviewsOf(p) {
		copied := *r
		copied.Comments = slices.Clone(r.Comments)
		reviews = append(reviews, copied)
	}
	return reviews
}

func (s *Server) reviewsOf(p *Pull) []*Review {
	return slices.DeleteFunc(slices.Clone(s.reviews), func(r *Review) bool { return r.Pull != p.Number })
}

func (s *Server) listReviews(r *http.Request) reply {
	p := s.pullOf(r)
	if p == nil {
		return notFound()
	}
	return paged(s, r, s.reviewsOf(p), s.reviewJSON)
}

func (s *Server) createReview(r *http.Request) reply {
	p := s.pullOf(r)
	if p == nil {
		return notFound()
	}
	var review Review
	if json.NewDecoder(r.Body).Decode(&review) != nil {
		return refuse(http.StatusBadRequest, "Problems parsing JSON")
	}
	review.Commit = cmp.Or(review.Commit, p.HeadCommit)
	if review.Event != "COMMENT" {
		s.t.Errorf("a review with the event %q would stay pending, or would count as a vote", review.Event)
	}
	if why := s.refusalOf(p, review); why != "" {
		return unprocessable(why)
	}
	return ok(s.reviewJSON(s.addReview(p, loginOf(r), review)))
}

func (s *Server) refusalOf(p *Pull, review Review) string {
	commits, _ := s.git("", "rev-list", p.Base+".."+p.HeadCommit)
	switch {
	case !slices.Contains(strings.Fields(commits), review.Commit):
		return "The commitOID is not part of the pull request"
	case !validBody(review.Body):
		return "Body is blank or too long (maximum is 65536 characters)"
	}
	files := s.changedFiles(p, review.Commit)
	for _, c := range review.Comments {
		i := slices.IndexFunc(files, func(f changedFile) bool { return f.path == c.Path })
		if i < 0 {
			return "Path could not be resolved"
		}
		if why := c.refusal(rowsOf(files[i].diff)); why != "" {
			return why
		}
	}
	return ""
}

func unprocessable(why string) reply {
	r := refuse(http.StatusUnprocessableEntity, "Unprocessable Entity")
	with(r.body.(object), "errors", []string{why})
	return r
}

func (s *Server) editReview(r *http.Request) reply {
	for _, review := range s.reviews {
		if fmt.Sprint(review.Pull, review.ID) == r.PathValue("number")+" "+r.PathValue("id") {
			return edit(r, &review.Body, func() object { return s.reviewJSON(review) })
		}
	}
	return notFound()
}

func (s *Server) listLineComments(r *http.Request) reply {
	p := s.pullOf(r)
	if p == nil {
		return notFound()
	}
	var all []object
	for _, review := range s.reviewsOf(p) {
		for _, c := range review.Comments {
			all = append(all, s.lineCommentJSON(review, c))
		}
	}
	return paged(s, r, all, func(o object) object { return o })
}

func (s *Server) editLineComment(r *http.Request) reply {
	for _, review := range s.reviews {
		for i := range review.Comments {
			if c := &review.Comments[i]; fmt.Sprint(c.ID) == r.PathValue("id") {
				return edit(r, &c.Body, func() object { return s.lineCommentJSON(review, *c) })
			}
		}
	}
	return notFound()
}

// changedFile is a file of a pull request's diff, which runs from the merge base to a head.
type changedFile struct {
	status, path string
	// diff is the hunks, with three lines of context. A binary file has none.
	diff string
}

func (s *Server) changedFiles(p *Pull, head string) (files []changedFile) {
	span := p.Base + "..." + head
	names, _ := s.git("", "diff", "--find-renames", "--name-status", "-z", span)
	patches, _ := s.git("", "diff", "--find-renames", "--unified=3", span)
	sections := strings.Split("\n"+strings.TrimSuffix(patches, "\n"), "\ndiff --git ")[1:]
	statuses := map[byte]string{'A': "added", 'D': "removed", 'M': "modified", 'R': "renamed", 'T': "changed"}
	for fields := strings.Split(names, "\x00"); len(fields) > 1; fields, sections = fields[2:], sections[1:] {
		f := changedFile{status: statuses[fields[0][0]]}
		switch f.status {
		case "renamed":
			fields = fields[1:]
		case "changed":
			// Git shows a file that becomes a link as one removed and one added.
			sections = sections[1:]
		}
		if _, hunks, isText := strings.Cut(sections[0], "\n@@"); isText {
			f.diff = "@@" + hunks
		}
		f.path = fields[1]
		files = append(files, f)
	}
	return files
}

func (s *Server) listFiles(r *http.Request) reply {
	p := s.pullOf(r)
	if p == nil {
		return notFound()
	}
	files := s.changedFiles(p, p.HeadCommit)
	return paged(s, r, files[:min(len(files), 3000)], s.fileJSON)
}
