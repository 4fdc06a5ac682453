package github_test

import (
	"archive/zip"
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/github"
	"github.com/ruletrial/ruletrial/internal/testkit/fakegithub"
)

func serveResults(t *testing.T) (*fakegithub.Server, *github.Results) {
	server, _, _ := serve(t, nil)
	return server, must(github.NewResults(server.URL+"/ignored/path/", fakegithub.RuntimeToken(1)))
}

// artifactOf returns an artifact with one file of random bytes, which zip cannot shrink.
func artifactOf(size int) (github.Artifact, []byte) {
	content := make([]byte, size)
	rand.Read(content)
	dir := fstest.MapFS{"sub/report.json": {Data: content}, "unlisted": {}}
	return github.Artifact{Name: "report", Dir: dir, Files: []string{"sub/report.json"}, RetentionDays: 3}, content
}

func holdsOnly(t *testing.T, archive, content []byte) {
	t.Helper()
	r := must(zip.NewReader(bytes.NewReader(archive), int64(len(archive))))
	if len(r.File) != 1 || !bytes.Equal(must(fs.ReadFile(r, "sub/report.json")), content) {
		t.Errorf("the zip has %d files, or other content", len(r.File))
	}
}

func TestUploadInSeveralBlocks(t *testing.T) {
	server, results := serveResults(t)
	server.Fail(fakegithub.Fault{Match: "comp=block&", Status: 503, Times: 1})
	artifact, content := artifactOf(9 << 20)
	id := must(results.Upload(t.Context(), artifact))

	stored := server.Artifacts()[0]
	holdsOnly(t, stored.Data, content)
	if id != fmt.Sprint(stored.ID) || time.Until(stored.Expires).Round(time.Hour) != 72*time.Hour {
		t.Errorf("id %s for artifact %d, which expires %v", id, stored.ID, stored.Expires)
	}
}

func TestTakenNameGetsASuffix(t *testing.T) {
	server, results := serveResults(t)
	artifact, _ := artifactOf(1)
	must(results.Upload(t.Context(), artifact))
	must(results.Upload(t.Context(), artifact))
	if got := server.Artifacts(); len(got) != 2 || got[0].Name != "report" || !strings.HasPrefix(got[1].Name, "report-") {
		t.Errorf("got %+v", got)
	}
}

func TestFailedUploadHasARemedyAndNoSignature(t *testing.T) {
	for remedy, fault := range map[string]fakegithub.Fault{
		"storage is full":   {Match: "CreateArtifact", Status: 403, Message: "insufficient usage to create artifact"},
		"run the job again": {Match: "/store/", Status: 403, Message: fakegithub.Signature},
		// net/http names the URL when it gives up on a chain of redirects.
		"later step": {Match: "/store/", Status: 307, Header: http.Header{"Location": {"?sig=" + fakegithub.Signature}}},
	} {
		t.Run(remedy, func(t *testing.T) {
			server, results := serveResults(t)
			server.Fail(fault)
			artifact, _ := artifactOf(1)
			_, err := results.Upload(t.Context(), artifact)
			if !strings.Contains(diag.HintOf(err), remedy) || strings.Contains(fmt.Sprint(err), fakegithub.Signature) {
				t.Errorf("got %v with remedy %q", err, diag.HintOf(err))
			}
		})
	}
}

func TestRepliesInCamelCaseWithANumberForAnID(t *testing.T) {
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"ok": true, "signedUploadUrl": "http://%s/?sig=x", "artifactId": 9007199254740993}`, r.Host)
	}))
	defer service.Close()
	artifact, _ := artifactOf(1)
	if id := must(must(github.NewResults(service.URL, fakegithub.RuntimeToken(1))).Upload(t.Context(),
		artifact)); id != "9007199254740993" {
		t.Errorf("got id %s", id)
	}
}

func TestUnusableRuntimeSettings(t *testing.T) {
	if _, err := github.NewResults("", ""); !errors.Is(err, github.ErrNoResults) {
		t.Errorf("got %v", err)
	}
	if _, err := github.NewResults("https://results.example", "a.e30.secret"); err == nil ||
		strings.Contains(err.Error(), "secret") {
		t.Errorf("got %v", err)
	}
}

func TestCacheCarriesADirectoryFromRunToRun(t *testing.T) {
	server, results := serveResults(t)
	// run restores a series, adds a file if one is named, saves, and returns what it then had.
	run := func(series, add string) string {
		dir := t.TempDir()
		cache := results.Cache(series, dir)
		err := cache.Restore(t.Context())
		if add != "" {
			err = errors.Join(err, os.MkdirAll(filepath.Join(dir, "ab"), 0o700),
				os.WriteFile(filepath.Join(dir, "ab", add), []byte(add), 0o600))
		}
		if err = errors.Join(err, cache.Save(t.Context())); err != nil {
			t.Fatal(err)
		}
		return strings.Join(must(fs.Glob(os.DirFS(dir), "*/*")), " ")
	}
	run("one, with a comma", "1")
	run("one, with a comma", "2")
	if got := run("one, with a comma", ""); got != "ab/1 ab/2" {
		t.Errorf("restored %q", got)
	}
	if got := run("one", ""); got != "" {
		t.Errorf("another series restored %q", got)
	}
	if got := len(server.Caches()); got != 2 {
		t.Errorf("%d entries, want one for each run that added something", got)
	}
}
