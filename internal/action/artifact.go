package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/github"
)

// upload returns the artifact's address, or "" where the run has no page.
func (s *step) upload(ctx context.Context, files reportFiles) (string, error) {
	results, err := s.flow.results()
	if errors.Is(err, github.ErrNoResults) {
		return "", diag.Hint(fmt.Errorf("no artifact: %w", err),
			"in a run step or on Enterprise Server, set artifact: "+
				"false and upload the report-dir output with actions/upload-artifact")
	}
	if err != nil {
		return "", fmt.Errorf("no artifact: %w", err)
	}
	days := int(s.in.retentionDays)
	if most := s.flow.number("GITHUB_RETENTION_DAYS"); most > 0 {
		days = min(days, most)
	}
	name := cmp.Or(s.in.artifactName, s.defaultArtifactName())
	if files.part != "" {
		name += "-" + files.part
	}
	dir, _, _ := s.partDir(files.part)
	id, err := results.Upload(ctx, github.Artifact{
		Name: name, Dir: os.DirFS(dir), Files: files.Files(), RetentionDays: days,
	})
	if run := s.flow.runURL(); err == nil && run != "" {
		return run + "/artifacts/" + id, nil
	}
	return "", err
}

// defaultArtifactName differs between matrix legs and attempts, which share a run's names.
func (s *step) defaultArtifactName() string {
	name := "ruletrial-report"
	for _, part := range strings.FieldsFunc(s.in.commentKey, func(r rune) bool {
		return strings.ContainsRune(github.NotInArtifactName, r)
	}) {
		name += "-" + part
	}
	if attempt := s.flow.number("GITHUB_RUN_ATTEMPT"); attempt > 1 {
		name += fmt.Sprint("-attempt-", attempt)
	}
	return name
}
