//go:build integration && linux

package main

import (
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/internal/testkit/gittest"
	"github.com/ruletrial/ruletrial/internal/testkit/mockllm"
)

// onSmallDisk runs a command with a 16 KiB file system mounted, for it alone, on a directory.
func onSmallDisk(t *testing.T, cmd *exec.Cmd, dir string) (output string, code int) {
	wrapped := exec.Command("unshare", append([]string{"--map-root-user", "--mount", "sh", "-c",
		`mkdir "$0" && mount -t tmpfs -o size=16k tmpfs "$0" && exec "$@"`, dir, cmd.Path}, cmd.Args[1:]...)...)
	wrapped.Dir, wrapped.Env = cmd.Dir, []string{"PATH=/usr/bin:/bin"}
	out, err := wrapped.CombinedOutput()
	if wrapped.ProcessState == nil {
		t.Fatal(err)
	}
	return string(out), wrapped.ProcessState.ExitCode()
}

func TestAFullDisk(t *testing.T) {
	quiet := func(mockllm.Call, *http.Request) {}
	out, code := onSmallDisk(t, newWorkbench(t, quiet).compare("disk/report.json"), "disk")
	if code != 1 || !strings.Contains(out,
		"cannot write the report to disk/report.json: no space left on device\nhint: free some space") {
		t.Errorf("under the report: exit %d\n%s", code, out)
	}
	out, code = onSmallDisk(t, newWorkbench(t, quiet).compare("report.json"), "cache")
	if code != 0 || !strings.Contains(out, "warning: some replies were not cached") ||
		!strings.Contains(out, "no space left on device") {
		t.Errorf("under the cache: exit %d\n%s", code, out)
	}
}

func TestTheWorkflowThatInitWritesPassesActionlint(t *testing.T) {
	for _, init := range []string{"ruletrial init",
		"ruletrial init --model anthropic/m --action some-org/ruletrial@v0", "ruletrial init --model codex/m"} {
		repo := gittest.New(t)
		for _, command := range []string{init, "actionlint"} {
			words := strings.Fields(command)
			cmd := exec.Command(words[0], words[1:]...)
			cmd.Dir, cmd.Env = repo.Dir, repo.Env
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%s: %v\n%s", command, err, out)
			}
		}
	}
}
