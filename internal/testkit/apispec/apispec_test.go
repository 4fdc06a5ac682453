package apispec

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestCheckCatchesDepartures(t *testing.T) {
	const tree = `{"sha":"a","truncated":false,"tree":[]}`
	for _, tc := range []struct{ method, path, request, response, want string }{
		{"GET", "/git/trees/a?recursive=1", "", tree, ""},
		{"GET", "/git/trees/a", "", `{"sha":"a","tree":[]}`, `"truncated" is missing`},
		{"GET", "/git/trees/a?deep=1", "", tree, `unknown parameter "deep"`},
		{"GET", "/git/forests/a", "", tree, "no matching operation"},
		{"POST", "/issues/1/comments", `{"text":"hi"}`, "{}", `"body" is missing`},
	} {
		req := httptest.NewRequest(tc.method, "/repos/o/r"+tc.path, strings.NewReader(tc.request))
		req.Header.Set("Content-Type", "application/json")
		rec := httptest.NewRecorder()
		rec.Header().Set("Content-Type", "application/json")
		rec.WriteHeader(http.StatusOK)
		rec.Body.WriteString(tc.response)

		err := check(req, rec.Result())
		if (err == nil) != (tc.want == "") || err != nil && !strings.Contains(err.Error(), tc.want) {
			t.Errorf("%s %s: got %v, want %q", tc.method, tc.path, err, tc.want)
		}
	}
}
