// Package github is everything that ruletrial asks of GitHub. A repository's name and
// a token go in; revisions, pull requests and our comments come out of a [Client], and
// the run's artifact and cache out of [Results].
//
// No error from this package holds a token or a signed URL.
package github

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	gh "github.com/google/go-github/v66/github"
	"golang.org/x/oauth2"

	"github.com/ruletrial/ruletrial/internal/diag"
)

const userAgent = "ruletrial"

// Config names a repository and how to reach it.
type Config struct {
	// APIURL is the root of the REST API, such as https://api.github.com.
	APIURL string
	// GraphQLURL defaults to the endpoint that belongs to APIURL.
	GraphQLURL string
	// Repository is OWNER/NAME.
	Repository string
	Token      string
}

// Client talks to one repository. Its methods may run concurrently.
type Client struct {
	api         *gh.Client
	graphQLURL  string
	owner, name string
	trees       *trees
	blobs       *blobs
}

// New makes no request.
func New(cfg Config) (*Client, error) {
	owner, name, _ := strings.Cut(cfg.Repository, "/")
	if owner == "" || name == "" {
		return nil, fmt.Errorf("repository %q is not OWNER/NAME", cfg.Repository)
	}
	root := strings.TrimSuffix(cfg.APIURL, "/")
	base, err := url.Parse(root + "/")
	if err != nil || base.Host == "" {
		return nil, fmt.Errorf("GitHub's API address %q is not a URL", cfg.APIURL)
	}
	// Redirects are followed below this layer, so the token does not go along to another host.
	api := gh.NewClient(&http.Client{Transport: &oauth2.Transport{
		Source: oauth2.StaticTokenSource(&oauth2.Token{AccessToken: cfg.Token}),
		Base:   retrying(),
	}})
	api.BaseURL, api.UserAgent = base, userAgent

	// Enterprise Server has REST at /api/v3 and GraphQL at /api/graphql.
	graphQLURL := cmp.Or(cfg.GraphQLURL, strings.TrimSuffix(root, "/v3")+"/graphql")
	c := &Client{api: api, graphQLURL: graphQLURL, owner: owner, name: name}
	c.trees, c.blobs = newTrees(c), newBlobs(c)
	return c, nil
}

// ErrNotFound is in the chain of an error about something that GitHub does not have,
// or does not show to this token.
var ErrNotFound = errors.New("not found")

// The workflow permissions that calls need, for remedies.
const (
	readContents = "contents: read"
	writePulls   = "pull-requests: write"
)

// explain turns go-github's error, if there is one, into one line that says what was being done, with a remedy.
func explain(err error, doing, permission string) error {
	if err == nil {
		return nil
	}
	if limit, ok := errors.AsType[*gh.RateLimitError](err); ok {
		return rateLimited(doing, limit.Response.Header, limit.Rate.Reset.Time)
	}
	if limit, ok := errors.AsType[*gh.AbuseRateLimitError](err); ok {
		return rateLimited(doing, limit.Response.Header, time.Time{})
	}
	refusal, ok := errors.AsType[*gh.ErrorResponse](err)
	if !ok {
		return diag.Hint(fmt.Errorf("%s: %w", doing, withoutURL(err)), "run the job again")
	}
	status := refusal.Response.StatusCode
	err = fmt.Errorf("%s: GitHub answered %d %s", doing, status, cmp.Or(refusal.Message, http.StatusText(status)))
	switch {
	case isRateLimit(refusal.Response, refusal.Message):
		return rateLimited(doing, refusal.Response.Header, time.Time{})
	case status == http.StatusUnauthorized:
		return diag.Hint(err,
			"the github-token input is wrong or has expired; leave it out to use the workflow's own token")
	case status == http.StatusForbidden:
		return diag.Hint(err, "add `%s` to the job's permissions", permission)
	case status == http.StatusNotFound:
		return diag.Hint(fmt.Errorf("%s: %w", doing, ErrNotFound),
			"check that it exists, and that the job's permissions include `%s`", permission)
	case status >= http.StatusInternalServerError:
		return diag.Hint(err, "run the job again")
	case len(refusal.Errors) > 0 && refusal.Errors[0].Message != "":
		return fmt.Errorf("%w: %s", err, refusal.Errors[0].Message)
	}
	return err
}

func rateLimited(doing string, header http.Header, reset time.Time) error {
	if wait, ok := askedWait(header); ok {
		reset = time.Now().Add(wait)
	}
	when := "in a few minutes"
	if !reset.IsZero() {
		when = "after " + reset.UTC().Format("15:04 UTC")
	}
	return diag.Hint(fmt.Errorf("%s: the token has reached GitHub's rate limit", doing), "run the job again %s", when)
}

// statusOf returns the HTTP status with which GitHub refused a call, or 0.
func statusOf(err error) int {
	if refusal, ok := errors.AsType[*gh.ErrorResponse](err); ok {
		return refusal.Response.StatusCode
	}
	return 0
}

// withoutURL drops the address that net/http puts in its errors, since it may be signed.
func withoutURL(err error) error {
	for {
		wrapper, ok := errors.AsType[*url.Error](err)
		if !ok {
			return err
		}
		err = wrapper.Err
	}
}
