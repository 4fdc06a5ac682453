// Package fakegithub is GitHub for tests: a git repository on disk goes in, and a local
// server comes out that serves it over REST and GraphQL, with pull requests, comments,
// reviews, artifacts and caches. It refuses what GitHub refuses and records every request.
package fakegithub

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ruletrial/ruletrial/internal/github"
	"github.com/ruletrial/ruletrial/internal/testkit/gittest"
)

// The one repository that a Server has, and the tokens that it knows.
const (
	Repository = "acme/widgets"
	// Token is a workflow's token that may write to pull requests. It acts as Bot.
	Token = "ghs_made_up_write_token"
	// ReadOnlyToken is a workflow's token as a fork gets it.
	ReadOnlyToken = "ghs_made_up_read_token"
	// PersonalToken acts as Maintainer.
	PersonalToken = "ghp_made_up_personal_token"

	Bot = "github-actions[bot]"
	// Maintainer has write access and Triager may only label. Nobody else is a collaborator.
	Maintainer = "maintainer"
	Triager    = "triager"
)

// The header that chooses a version of the REST API, and the versions that there are.
const (
	VersionHeader = "X-GitHub-Api-Version"
	firstVersion  = "2022-11-28"
	SecondVersion = "2026-03-10"
)

// Server is a running fake. Set its fields while no request is in flight.
type Server struct {
	// URL is the root of the REST API and of the artifact and cache services.
	URL string
	// TreeLimit is the number of entries past which a listing is truncated.
	TreeLimit int
	// NoGraphQL makes the GraphQL endpoint answer 404.
	NoGraphQL bool
	// ReadOnlyCache denies writes to the cache, as in a pull_request_target run.
	ReadOnlyCache bool
	// Observe, if set, sees each REST request with its body, and the response.
	Observe func(*http.Request, *http.Response)

	t       testing.TB
	repo    *gittest.Repo
	objects *objects
	mux     *http.ServeMux
	store   string

	mu       sync.Mutex
	requests []string
	faults   []*Fault
	pulls    map[int]*Pull
	comments []*Comment
	reviews  []*Review
	uploads  []*upload
	lastID   int64
}

// New serves repo until the test ends. Commits made later are served too.
func New(t testing.TB, repo *gittest.Repo) *Server {
	s := &Server{TreeLimit: 100_000, t: t, repo: repo, mux: http.NewServeMux(),
		pulls: map[int]*Pull{}, lastID: 5_000_000_000}
	if repo != nil {
		s.objects = openObjects(t, repo)
	}
	const root = " /repos/" + Repository
	for pattern, handle := range map[string]handler{
		"GET" + root + "/git/trees/{id}":                   s.getTree,
		"GET" + root + "/git/blobs/{id}":                   s.getBlob,
		"GET" + root + "/git/commits/{id}":                 s.getGitCommit,
		"GET" + root + "/commits/{ref...}":                 s.getCommit,
		"GET" + root + "/compare/{range}":                  s.compare,
		"GET" + root + "/pulls/{number}":                   s.getPull,
		"GET" + root + "/collaborators/{login}/permission": s.getPermission,
		"GET" + root + "/issues/{number}/comments":         s.listComments,
		"POST" + root + "/issues/{number}/comments":        s.createComment,
		"PATCH" + root + "/issues/comments/{id}":           s.editComment,
		"GET" + root + "/pulls/{number}/files":             s.listFiles,
		"GET" + root + "/pulls/{number}/reviews":           s.listReviews,
		"POST" + root + "/pulls/{number}/reviews":          s.createReview,
		"PUT" + root + "/pulls/{number}/reviews/{id}":      s.editReview,
		"GET" + root + "/pulls/{number}/comments":          s.listLineComments,
		"PATCH" + root + "/pulls/comments/{id}":            s.editLineComment,
		"GET /user":                                        s.getUser,
		"POST /graphql":                                    s.graphQL,
		"/":                                                func(*http.Request) reply { return notFound() },
	} {
		s.mux.Handle(pattern, authorized(handle))
	}
	s.mux.Handle("POST /twirp/{service}/{method}", handler(s.twirp))
	s.mux.Handle("/store/{id}", handler(s.blobStore))

	api, store := httptest.NewServer(http.HandlerFunc(s.serve)), httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(api.Close)
	t.Cleanup(store.Close)
	s.URL, s.store = api.URL, store.URL
	return s
}

// Client returns a new client for the repository, with Token.
func (s *Server) Client() *github.Client {
	client, err := github.New(github.Config{APIURL: s.URL, Repository: Repository, Token: Token})
	if err != nil {
		s.t.Fatal(err)
	}
	return client
}

// Requests returns the REST and GraphQL requests so far, each as "METHOD /path?query".
// These are the ones that count against a token's rate limit.
func (s *Server) Requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Fault is a failure that the server gives in place of its answer.
type Fault struct {
	// Match is a part of "METHOD /path?query".
	Match string
	// Times is how many requests fail, or 0 for all.
	Times int
	// Until, if set, is when the fault ends.
	Until   time.Time
	Status  int
	Message string
	// Header defaults to "Retry-After: 0" for a server error, so that tests do not wait.
	Header http.Header
	// TakesEffect carries the request out and loses the reply.
	TakesEffect bool
	// Hang never answers.
	Hang bool
}

// Fail adds a fault.
func (s *Server) Fail(f Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if f.Header == nil && f.Status >= http.StatusInternalServerError {
		f.Header = http.Header{"Retry-After": {"0"}}
	}
	s.faults = append(s.faults, &f)
}

// RoundTrip answers with no socket, for tests on a fake clock.
func (s *Server) RoundTrip(r *http.Request) (*http.Response, error) {
	served, rec := r.Clone(r.Context()), httptest.NewRecorder()
	if served.Body == nil {
		served.Body = http.NoBody
	}
	s.serve(rec, served)
	resp := rec.Result()
	resp.Request = r
	return resp, nil
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	rec := httptest.NewRecorder()
	switch fault := s.answer(rec, r); {
	case fault != nil && fault.Hang:
		<-r.Context().Done()
	case fault != nil:
		reply{fault.Status, object{"message": fault.Message, "msg": fault.Message}, fault.Header}.write(w)
	default:
		if s.Observe != nil && isAPI(r) && r.URL.Path != "/graphql" {
			r.Body = io.NopCloser(bytes.NewReader(body))
			s.Observe(r, rec.Result())
		}
		reply{rec.Code, rec.Body.Bytes(), rec.Header()}.write(w)
	}
}

// answer handles one request at a time, and returns the fault that replaces the answer, if any.
func (s *Server) answer(w http.ResponseWriter, r *http.Request) *Fault {
	s.mu.Lock()
	defer s.mu.Unlock()
	line := r.Method + " " + r.URL.RequestURI()
	if isAPI(r) {
		s.requests = append(s.requests, line)
	}
	s.faults = slices.DeleteFunc(s.faults, func(f *Fault) bool { return !f.Until.IsZero() && time.Now().After(f.Until) })
	var fault *Fault
	if i := slices.IndexFunc(s.faults, func(f *Fault) bool { return strings.Contains(line, f.Match) }); i >= 0 {
		fault = s.faults[i]
		if fault.Times--; fault.Times == 0 {
			s.faults = slices.Delete(s.faults, i, i+1)
		}
	}
	if fault == nil || fault.TakesEffect {
		s.mux.ServeHTTP(w, r)
	}
	return fault
}

func isAPI(r *http.Request) bool {
	return !strings.HasPrefix(r.URL.Path, "/twirp/") && !strings.HasPrefix(r.URL.Path, "/store/")
}

func (s *Server) newID() int64 {
	s.lastID++
	return s.lastID
}

// object is a JSON object.
type object = map[string]any

// reply is a response. A body of bytes is sent as it is, and any other as JSON.
type reply struct {
	status int
	body   any
	header http.Header
}

func (r reply) write(w http.ResponseWriter) {
	maps.Copy(w.Header(), r.header)
	data, raw := r.body.([]byte)
	if !raw {
		data, _ = json.Marshal(r.body)
		w.Header().Set("Content-Type", "application/json; charset=utf-8")
	}
	w.WriteHeader(r.status)
	_, _ = w.Write(data)
}

func ok(body any) reply { return reply{status: http.StatusOK, body: body} }

func refuse(status int, message string) reply {
	return reply{status: status, body: object{"message": message, "documentation_url": "https://docs.github.com/rest"}}
}

func notFound() reply { return refuse(http.StatusNotFound, "Not Found") }

func forbidden() reply { return refuse(http.StatusForbidden, "Resource not accessible by integration") }

type handler func(*http.Request) reply

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) { h(r).write(w) }

func tokenOf(r *http.Request) string {
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
}

func loginOf(r *http.Request) string {
	return map[string]string{Token: Bot, ReadOnlyToken: Bot, PersonalToken: Maintainer}[tokenOf(r)]
}

func authorized(next handler) handler {
	return func(r *http.Request) reply {
		switch {
		case r.UserAgent() == "":
			return refuse(http.StatusForbidden, "Request forbidden by administrative rules")
		case !slices.Contains([]string{"", firstVersion, SecondVersion}, r.Header.Get(VersionHeader)):
			return refuse(http.StatusBadRequest, "Bad Request")
		case loginOf(r) == "":
			return refuse(http.StatusUnauthorized, "Bad credentials")
		case tokenOf(r) == ReadOnlyToken && r.Method != http.MethodGet && r.URL.Path != "/graphql":
			return forbidden()
		}
		return next(r)
	}
}
