package fakegithub

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	artifactService = "github.actions.results.api.v1.ArtifactService"
	cacheService    = "github.actions.results.api.v1.CacheService"
	jobID           = "job-1"
)

var sha256Hex = regexp.MustCompile(`^[0-9a-f]{64}$`)

// RuntimeToken returns the value of ACTIONS_RUNTIME_TOKEN in a workflow run.
func RuntimeToken(run int) string {
	claims := fmt.Sprintf(`{"scp":"Actions.GenericRead:0 Actions.Results:run-%d:%s"}`, run, jobID)
	encode := base64.RawURLEncoding.EncodeToString
	return encode([]byte(`{"alg":"HS256"}`)) + "." + encode([]byte(claims)) + ".made-up-signature"
}

// runOf returns the backend id of the run that a runtime token belongs to, or "".
func runOf(token string) string {
	_, rest, _ := strings.Cut(token, ".")
	payload, _, _ := strings.Cut(rest, ".")
	claims, _ := base64.RawURLEncoding.DecodeString(payload)
	_, scope, _ := strings.Cut(string(claims), "Actions.Results:run-")
	number, _, _ := strings.Cut(scope, ":")
	if run, err := strconv.Atoi(number); err != nil || RuntimeToken(run) != token {
		return ""
	}
	return "run-" + number
}

// Upload is a finished artifact or cache entry.
type Upload struct {
	ID int64
	// Name is an artifact's name or a cache entry's key.
	Name    string
	Data    []byte
	Expires time.Time
}

type upload struct {
	Upload
	service string
	// scope is an artifact's run or a cache entry's version. Names are unique within it.
	scope    string
	blocks   map[string][]byte
	finished bool
}

// Artifacts returns the finished artifacts of all runs, oldest first.
func (s *Server) Artifacts() []Upload { return s.finished(artifactService) }

// Caches returns the finished cache entries, oldest first.
func (s *Server) Caches() []Upload { return s.finished(cacheService) }

func (s *Server) finished(service string) []Upload {
	s.mu.Lock()
	defer s.mu.Unlock()
	var all []Upload
	for _, u := range s.uploads {
		if u.service == service && u.finished {
			all = append(all, u.Upload)
		}
	}
	return all
}

// rpc has the fields of every method's request.
type rpc struct {
	Run         string          `json:"workflow_run_backend_id"`
	Job         string          `json:"workflow_job_run_backend_id"`
	Name        string          `json:"name"`
	Version     json.RawMessage `json:"version"`
	MimeType    string          `json:"mime_type"`
	ExpiresAt   time.Time       `json:"expires_at"`
	Size        int             `json:"size,string"`
	Hash        string          `json:"hash"`
	Key         string          `json:"key"`
	RestoreKeys []string        `json:"restore_keys"`
	SizeBytes   int             `json:"size_bytes,string"`
}

func twirpError(status int, code, message string) reply {
	return reply{status: status, body: object{"code": code, "msg": message}}
}

func invalid(message string) reply {
	return twirpError(http.StatusBadRequest, "invalid_argument", message)
}

func (s *Server) twirp(r *http.Request) reply {
	run := runOf(tokenOf(r))
	if run == "" {
		return twirpError(http.StatusUnauthorized, "unauthenticated", "invalid token")
	}
	var call rpc
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&call); err != nil || r.Header.Get("Content-Type") != "application/json" {
		return twirpError(http.StatusBadRequest, "malformed", "the json request could not be decoded")
	}
	switch service := r.PathValue("service"); {
	case service == cacheService:
		return s.cacheCall(r.PathValue("method"), call)
	case service != artifactService:
		return twirpError(http.StatusNotFound, "bad_route", "no such service")
	case call.Run != run || call.Job != jobID:
		return twirpError(http.StatusForbidden, "permission_denied", "the token is for another job")
	}
	return s.artifactCall(r.PathValue("method"), call)
}

func (s *Server) artifactCall(method string, call rpc) reply {
	switch method {
	case "CreateArtifact":
		if version := string(call.Version); version != "4" && version != "7" {
			return invalid("unsupported version")
		}
		if call.Name == "" || strings.ContainsAny(call.Name, "\":<>|*?\\/\r\n") {
			return invalid("invalid artifact name")
		}
		return s.begin(&upload{Upload: Upload{Name: call.Name, Expires: call.ExpiresAt},
			service: artifactService, scope: call.Run})
	case "FinalizeArtifact":
		u := s.find(artifactService, call.Run, call.Name)
		if u == nil || u.Data == nil || call.Size != len(u.Data) ||
			call.Hash != fmt.Sprintf("sha256:%x", sha256.Sum256(u.Data)) {
			return invalid("no upload with this name, size and hash")
		}
		u.finished = true
		return ok(object{"ok": true, "artifact_id": fmt.Sprint(u.ID)})
	}
	return twirpError(http.StatusNotFound, "bad_route", "no such method")
}

func (s *Server) cacheCall(method string, call rpc) reply {
	version := strings.Trim(string(call.Version), `"`)
	if call.Key == "" || len(call.Key) > 512 || strings.Contains(call.Key, ",") ||
		len(call.RestoreKeys) > 9 || !sha256Hex.MatchString(version) {
		return invalid("invalid key or version")
	}
	switch method {
	case "GetCacheEntryDownloadURL":
		return s.lookUp(version, append([]string{call.Key}, call.RestoreKeys...))
	case "CreateCacheEntry":
		if s.ReadOnlyCache {
			return ok(object{"ok": false, "message": "cache write denied: the token has no writable scope"})
		}
		return s.begin(&upload{Upload: Upload{Name: call.Key}, service: cacheService, scope: version})
	case "FinalizeCacheEntryUpload":
		u := s.find(cacheService, version, call.Key)
		if u == nil || u.Data == nil || call.SizeBytes != len(u.Data) {
			return invalid("no upload with this key and size")
		}
		u.finished = true
		return ok(object{"ok": true, "entry_id": fmt.Sprint(u.ID)})
	}
	return twirpError(http.StatusNotFound, "bad_route", "no such method")
}

// lookUp finds the newest entry under the first prefix that has one.
func (s *Server) lookUp(version string, prefixes []string) reply {
	for _, prefix := range prefixes {
		for _, u := range slices.Backward(s.uploads) {
			if u.service == cacheService && u.finished && u.scope == version && strings.HasPrefix(u.Name, prefix) {
				return ok(object{"ok": true, "signed_download_url": s.signedURL(u), "matched_key": u.Name})
			}
		}
	}
	return ok(object{})
}

func (s *Server) begin(u *upload) reply {
	if s.find(u.service, u.scope, u.Name) != nil {
		return twirpError(http.StatusConflict, "already_exists", "an entry with this name already exists")
	}
	u.ID, u.blocks = s.newID(), map[string][]byte{}
	s.uploads = append(s.uploads, u)
	return ok(object{"ok": true, "signed_upload_url": s.signedURL(u)})
}

func (s *Server) find(service, scope, name string) *upload {
	for _, u := range s.uploads {
		if u.service == service && u.scope == scope && u.Name == name {
			return u
		}
	}
	return nil
}
