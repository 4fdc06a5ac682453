//go:build integration && linux

package action

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/internal/testkit/gittest"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

// command returns a program with no environment but PATH, a scratch HOME and env.
func command(t *testing.T, env []string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}, env...)
	return cmd
}

func succeed(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}

func TestActionlint(t *testing.T) {
	ours := must(filepath.Glob(filepath.Join(root, ".github/workflows/*.yml")))
	succeed(t, command(t, nil, append(append([]string{"actionlint"}, workflowFiles()...), ours...)...))
}

// actStep is set in the step of act's workflow, which is this test again.
const actStep = "RULETRIAL_TEST_ACT_STEP"

// TestUploadToAct holds the artifact client to a server that we did not write. act
// reaches for the network when it starts, so it runs in a namespace that has only loopback.
func TestUploadToAct(t *testing.T) {
	if os.Getenv(actStep) != "" {
		w := newWorld(t, usualFiles())
		p := w.propose(gittest.Files{"AGENTS.md": careless})
		got := w.run(w.pullEvent(p, "opened"), vars{
			"ACTIONS_RESULTS_URL":   os.Getenv("ACTIONS_RESULTS_URL"),
			"ACTIONS_RUNTIME_TOKEN": os.Getenv("ACTIONS_RUNTIME_TOKEN"),
		}).want(verdict.Regression, 2)
		if got.outputs["artifact-url"] == "" {
			t.Fatalf("no artifact:\n%s", got.log)
		}
		return
	}
	repo, stored := gittest.New(t), t.TempDir()
	repo.Commit(gittest.Files{"upload.yml": fmt.Sprintf(
		"on: push\njobs:\n  upload:\n    runs-on: ubuntu-latest\n    steps:\n      - run: %s=1 '%s' -test.run '^%s$'\n",
		actStep, must(os.Executable()), t.Name())})
	act := command(t, []string{"ACT_DISABLE_VERSION_CHECK=1"},
		"unshare", "--net", "--map-root-user", "sh", "-c", `ip link set lo up && exec "$@"`, "sh",
		"act", "push", "--workflows", "upload.yml", "--secret", "GITHUB_TOKEN=made-up",
		"--platform", "ubuntu-latest=-self-hosted",
		"--container-daemon-socket", "-", "--no-cache-server", "--artifact-server-path",
		stored, "--artifact-server-addr", "127.0.0.1")
	act.Dir = repo.Dir
	succeed(t, act)

	archive := unzip(must(os.ReadFile(filepath.Join(stored, "1", "ruletrial-report", "ruletrial-report.zip"))))
	if rep := readReport(archive); rep.Verdict != verdict.Regression {
		t.Errorf("act's copy says %s", rep.Verdict)
	}
	wantText(t, allText(archive), "</html>")
}
