package github

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
)

// ErrNoResults means that the runner did not hand over the service's address and token.
// It gives them to actions and not to run steps, and Enterprise Server has no such service.
var ErrNoResults = errors.New("this step has no access to GitHub's artifact and cache services")

// Results is the service that keeps a workflow run's artifacts and caches. It is not part
// of the public API: it speaks Twirp, and hands out signed URLs to a blob store.
type Results struct {
	origin string
	token  string
	job    jobID
	http   *http.Client
}

// jobID names the job to the artifact service.
type jobID struct {
	Run string `json:"workflow_run_backend_id"`
	Job string `json:"workflow_job_run_backend_id"`
}

// NewResults takes the values of ACTIONS_RESULTS_URL and ACTIONS_RUNTIME_TOKEN.
func NewResults(address, token string) (*Results, error) {
	if address == "" || token == "" {
		return nil, ErrNoResults
	}
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return nil, errors.New("ACTIONS_RESULTS_URL is not a URL")
	}
	job, ok := jobOf(token)
	if !ok {
		return nil, errors.New("ACTIONS_RUNTIME_TOKEN does not name a job")
	}
	return &Results{origin: u.Scheme + "://" + u.Host, token: token, job: job,
		http: &http.Client{Transport: retrying()}}, nil
}

// jobOf reads the job from the token's scopes. The service checks the signature.
func jobOf(token string) (jobID, bool) {
	parts := strings.Split(token, ".")
	if len(parts) != 3 {
		return jobID{}, false
	}
	var claims struct {
		Scopes string `json:"scp"`
	}
	payload, err := base64.RawURLEncoding.DecodeString(parts[1])
	if err != nil || json.Unmarshal(payload, &claims) != nil {
		return jobID{}, false
	}
	for scope := range strings.FieldsSeq(claims.Scopes) {
		if fields := strings.Split(scope, ":"); len(fields) == 3 && fields[0] == "Actions.Results" {
			return jobID{fields[1], fields[2]}, true
		}
	}
	return jobID{}, false
}

// resultsReply has the fields that any method returns, named without underscores.
type resultsReply struct {
	OK                bool
	SignedUploadURL   string
	SignedDownloadURL string
	MatchedKey        string
	ArtifactID        json.Number
	// Message explains a reply that is not OK, and Msg an error status.
	Message, Msg string
}

// UnmarshalJSON takes both spellings that protobuf's JSON allows: artifact_id and artifactId.
func (r *resultsReply) UnmarshalJSON(data []byte) error {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(data, &fields); err != nil {
		return err
	}
	renamed := map[string]json.RawMessage{}
	for name, value := range fields {
		renamed[strings.ReplaceAll(name, "_", "")] = value
	}
	data, err := json.Marshal(renamed)
	if err != nil {
		return err
	}
	type plain resultsReply
	return json.Unmarshal(data, (*plain)(r))
}

// serviceError is an error status from the service or its blob store.
type serviceError struct {
	status  int
	message string
}

func (e *serviceError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("GitHub answered %d %s", e.status, e.message))
}

func isConflict(err error) bool {
	refusal, ok := errors.AsType[*serviceError](err)
	return ok && refusal.status == http.StatusConflict
}

// call runs a method such as "ArtifactService/CreateArtifact".
func (r *Results) call(ctx context.Context, method string, request any) (resultsReply, error) {
	var reply resultsReply
	body, err := json.Marshal(request)
	if err != nil {
		return reply, err
	}
	resp, err := r.send(ctx, http.MethodPost, r.origin+"/twirp/github.actions.results.api.v1."+method, body,
		http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer " + r.token}})
	if err != nil {
		return reply, err
	}
	defer resp.Body.Close()
	err = json.NewDecoder(io.LimitReader(resp.Body, 1<<20)).Decode(&reply)
	if resp.StatusCode != http.StatusOK {
		return reply, &serviceError{resp.StatusCode, reply.Msg}
	}
	return reply, err
}

// change is call for a method whose reply must be OK.
func (r *Results) change(ctx context.Context, method string, request any) (resultsReply, error) {
	reply, err := r.call(ctx, method, request)
	if err == nil && !reply.OK {
		err = errors.New(strings.TrimSuffix("GitHub refused: "+reply.Message, ": "))
	}
	return reply, err
}

func (r *Results) send(
	ctx context.Context, method, address string, body []byte, header http.Header,
) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, withoutURL(err)
	}
	req.Header = header
	req.Header.Set("User-Agent", userAgent)
	resp, err := r.http.Do(req)
	return resp, withoutURL(err)
}
