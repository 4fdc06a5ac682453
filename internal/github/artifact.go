package github

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/ruletrial/ruletrial/internal/diag"
)

// NotInArtifactName has the characters that GitHub refuses in an artifact's name.
const NotInArtifactName = "\"\\/:<>|*?\r\n"

// artifactVersion is the oldest version of the protocol that GitHub serves, and the one that act serves too.
const artifactVersion = 4

// Artifact is files to attach to the workflow run.
type Artifact struct {
	Name  string
	Dir   fs.FS
	Files []string
	// RetentionDays is 0 for the repository's default.
	RetentionDays int
}

// Upload returns the new artifact's id. If another job or step of the run has taken
// the name, the artifact gets it with a suffix.
func (r *Results) Upload(ctx context.Context, a Artifact) (string, error) {
	id, err := r.upload(ctx, a)
	if err == nil {
		return id, nil
	}
	err = fmt.Errorf("uploading the artifact: %w", err)
	if strings.Contains(err.Error(), "insufficient usage") {
		return "", diag.Hint(err, "the account's artifact storage is full: delete old artifacts, or lower retention-days")
	}
	return "", diag.Hint(err, "run the job again, or upload the report-dir output in a later step")
}

func (r *Results) upload(ctx context.Context, a Artifact) (string, error) {
	archive, err := pack(a.Dir, a.Files, true)
	if err != nil {
		return "", err
	}
	signedURL, err := r.createArtifact(ctx, a)
	if isConflict(err) {
		a.Name += "-" + strings.ToLower(rand.Text()[:6])
		signedURL, err = r.createArtifact(ctx, a)
	}
	if err != nil {
		return "", err
	}
	if err := r.put(ctx, signedURL, archive); err != nil {
		return "", err
	}
	reply, err := r.change(ctx, "ArtifactService/FinalizeArtifact", struct {
		jobID
		Name string `json:"name"`
		Size int    `json:"size,string"`
		Hash string `json:"hash"`
	}{r.job, a.Name, len(archive), fmt.Sprintf("sha256:%x", sha256.Sum256(archive))})
	if err == nil && reply.ArtifactID == "" {
		err = errors.New("GitHub gave it no id")
	}
	return reply.ArtifactID.String(), err
}

func (r *Results) createArtifact(ctx context.Context, a Artifact) (signedURL string, err error) {
	var expires string
	if a.RetentionDays > 0 {
		expires = time.Now().UTC().AddDate(0, 0, a.RetentionDays).Format(time.RFC3339)
	}
	reply, err := r.change(ctx, "ArtifactService/CreateArtifact", struct {
		jobID
		Name      string `json:"name"`
		Version   int    `json:"version"`
		ExpiresAt string `json:"expires_at,omitempty"`
	}{r.job, a.Name, artifactVersion, expires})
	return reply.SignedUploadURL, err
}
