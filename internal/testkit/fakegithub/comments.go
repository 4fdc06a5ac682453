package fakegithub

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Comment is a comment on a pull request.
type Comment struct {
	ID     int64
	Pull   int
	Author string
	Body   string
}

// URL is the comment's address on the web.
func (c Comment) URL() string {
	return fmt.Sprintf("%s/%s/pull/%d#issuecomment-%d", WebURL, Repository, c.Pull, c.ID)
}

// AddComment comments as anyone.
func (s *Server) AddComment(p *Pull, author, body string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.comments = append(s.comments, &Comment{s.newID(), p.Number, author, body})
}

// Comments returns a pull request's comments, oldest first.
func (s *Server) Comments(p *Pull) []Comment {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.commentsOn(p)
}

func (s *Server) commentsOn(p *Pull) []Comment {
	var on []Comment
	for _, c := range s.comments {
		if c.Pull == p.Number {
			on = append(on, *c)
		}
	}
	return on
}

func (s *Server) listComments(r *http.Request) reply {
	p := s.pullOf(r)
	if p == nil {
		return notFound()
	}
	return paged(s, r, s.commentsOn(p), func(c Comment) object { return s.commentJSON(&c) })
}

// paged answers with the page of a list that a request asks for.
func paged[T any](s *Server, r *http.Request, all []T, shape func(T) object) reply {
	page, _ := strconv.Atoi(r.FormValue("page"))
	size, _ := strconv.Atoi(r.FormValue("per_page"))
	if size <= 0 {
		size = 30
	}
	page, size = max(page, 1), min(size, 100)

	list, header := []object{}, http.Header{}
	for _, item := range all[min((page-1)*size, len(all)):min(page*size, len(all))] {
		list = append(list, shape(item))
	}
	if page*size < len(all) {
		header.Set("Link", fmt.Sprintf(`<%s%s?per_page=%d&page=%d>; rel="next"`, s.URL, r.URL.Path, size, page+1))
	}
	return reply{http.StatusOK, list, header}
}

func (s *Server) createComment(r *http.Request) reply {
	p := s.pullOf(r)
	if p == nil {
		return notFound()
	}
	body, valid := commentBody(r)
	if !valid {
		return refuse(http.StatusUnprocessableEntity, "Validation Failed")
	}
	c := &Comment{s.newID(), p.Number, loginOf(r), body}
	s.comments = append(s.comments, c)
	return reply{status: http.StatusCreated, body: s.commentJSON(c)}
}

// editComment lets a token with write access edit anyone's comment, as GitHub does.
func (s *Server) editComment(r *http.Request) reply {
	i := slices.IndexFunc(s.comments, func(c *Comment) bool { return fmt.Sprint(c.ID) == r.PathValue("id") })
	if i < 0 {
		return notFound()
	}
	return edit(r, &s.comments[i].Body, func() object { return s.commentJSON(s.comments[i]) })
}

// edit replaces a body with the request's.
func edit(r *http.Request, body *string, edited func() object) reply {
	replacement, valid := commentBody(r)
	if !valid {
		return refuse(http.StatusUnprocessableEntity, "Validation Failed")
	}
	*body = replacement
	return ok(edited())
}

func commentBody(r *http.Request) (body string, valid bool) {
	var comment struct{ Body string }
	err := json.NewDecoder(r.Body).Decode(&comment)
	return comment.Body, err == nil && validBody(comment.Body)
}

func validBody(body string) bool {
	return strings.TrimSpace(body) != "" && utf8.RuneCountInString(body) <= 65536
}
