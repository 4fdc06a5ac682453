// Package apispec holds tests to GitHub's own OpenAPI description: a request and its
// response go in, and the test fails if either departs from it.
package apispec

import (
	_ "embed"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/gorillamux"
)

//go:embed testdata/api.github.com.json
var description []byte

var router = sync.OnceValues(func() (routers.Router, error) {
	doc, err := openapi3.NewLoader().LoadFromData(description)
	if err != nil {
		return nil, err
	}
	return gorillamux.NewRouter(doc)
})

// Enforce returns an observer for a fake server.
func Enforce(t testing.TB) func(*http.Request, *http.Response) {
	return func(req *http.Request, resp *http.Response) {
		if err := check(req, resp); err != nil {
			t.Errorf("%s %s departs from GitHub's description: %.600s", req.Method, req.URL, err)
		}
	}
}

func check(req *http.Request, resp *http.Response) error {
	routes, err := router()
	if err != nil {
		return err
	}
	req = req.Clone(req.Context())
	// The description says in prose that a ref may hold slashes, which a path template cannot express.
	if before, ref, ok := strings.Cut(req.URL.Path, "/commits/"); ok {
		req.URL.Path, req.URL.RawPath = before+"/commits/"+strings.ReplaceAll(ref, "/", "-"), ""
	}
	route, params, err := routes.FindRoute(req)
	if err != nil {
		return err
	}
	for name := range req.URL.Query() {
		if route.Operation.Parameters.GetByInAndName(openapi3.ParameterInQuery, name) == nil {
			return fmt.Errorf("unknown parameter %q", name)
		}
	}
	input := &openapi3filter.RequestValidationInput{Request: req, PathParams: params, Route: route}
	if err := openapi3filter.ValidateRequest(req.Context(), input); err != nil {
		return err
	}
	return openapi3filter.ValidateResponse(req.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: input, Status: resp.StatusCode, Header: resp.Header, Body: resp.Body,
		// The description leaves out refusals that any operation can give.
		Options: &openapi3filter.Options{IncludeResponseStatus: resp.StatusCode < http.StatusBadRequest},
	})
}
