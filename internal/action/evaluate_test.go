package action

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/testkit/fakegithub"
	"github.com/ruletrial/ruletrial/internal/testkit/gittest"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

func TestDraftedCasesAreAdviceAndLandInTheArtifact(t *testing.T) {
	w := newWorld(t, gittest.Files{"AGENTS.md": careful})
	generate := w.model.Generate
	w.model.Generate = func(system, user string) string {
		if strings.Contains(user, "<change>") {
			return `{"cases": ` + casesFile("status", "greeting") + `}`
		}
		return generate(system, user)
	}
	p := w.propose(gittest.Files{"AGENTS.md": careless})
	drafting := vars{"draft-cases": "true"}
	got := w.run(w.pullEvent(p, "opened"), drafting).want(verdict.NotEvaluated, 0)
	wantText(t, got.annotations(diag.Warning), "file=AGENTS.md")
	wantText(t, w.comment(p), "It all worked.", "advice")

	archive := unzip(w.hub.Artifacts()[0].Data)
	drafted := must(fs.Glob(archive, "drafted-cases-*"))
	if len(drafted) != 1 {
		t.Fatalf("drafted suites: %q", drafted)
	}
	w.run(w.pullEvent(p, "opened"), drafting).want(verdict.NotEvaluated, 0).wantNoCalls()

	// Once a person commits them, they count.
	w.commit(p, "topic", gittest.Files{casesPath: string(must(fs.ReadFile(archive, drafted[0])))})
	w.run(w.pullEvent(p, "synchronize"), drafting).want(verdict.Regression, 2)
}

func TestModelProgramGetsNoneOfTheRunnersSecrets(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the model here is a shell script")
	}
	w := newWorld(t, usualFiles())
	p := w.propose(gittest.Files{"AGENTS.md": reworded})
	seen := filepath.Join(t.TempDir(), "environment")
	w.run(w.pullEvent(p, "opened"), vars{
		"PATH": os.Getenv("PATH"), "SEEN": seen, "ACTIONS_ID_TOKEN_REQUEST_TOKEN": "made-up",
		"model": "", "base-url": "", "api-key": "",
		"prompt-command": `bash -c 'env >> "$SEEN"; cat > /dev/null; echo Same answer.'`,
	}).want(verdict.Inconclusive, 0)

	environment := string(must(os.ReadFile(seen)))
	for _, secret := range []string{fakegithub.Token, "INPUT_", "ACTIONS_", "GITHUB_OUTPUT"} {
		if strings.Contains(environment, secret) {
			t.Errorf("the program saw %s", secret)
		}
	}
}
