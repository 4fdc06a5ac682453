// Package offline runs a test of the real agent CLIs where they can reach nothing but the test's own servers:
// on Linux, with an empty environment, in a namespace whose only network is loopback.
package offline

import (
	"flag"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Quiet keeps the programs from trying any host but the provider.
var Quiet = []string{"OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1",
	"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "NO_GCE_CHECK=true"}

// Inside reports whether a top-level test runs in such a namespace. If not, it has run the test again in one.
// There, RULETRIAL_BINARY is the built program, and PATH has only it, the CLIs and the programs that are named.
func Inside(t *testing.T, programs ...string) bool {
	value := func(v string, err error) string {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
	if os.Getenv("RULETRIAL_AGENT_BIN") == "" {
		t.Fatal("run .ci/install-agent-clis PREFIX, and set RULETRIAL_AGENT_BIN to PREFIX/bin")
	}
	if os.Getenv("RULETRIAL_BINARY") != "" {
		links, err := net.Interfaces()
		value("", err)
		for _, link := range links {
			if link.Flags&net.FlagUp != 0 && link.Flags&net.FlagLoopback == 0 {
				t.Fatalf("the interface %s is up", link.Name)
			}
		}
		return true
	}
	agents, own := value(filepath.Abs(os.Getenv("RULETRIAL_AGENT_BIN"))), t.TempDir()
	binary := filepath.Join(own, "ruletrial")
	build := exec.Command("go", "build", "-o", binary, "github.com/ruletrial/ruletrial/cmd/ruletrial")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for _, program := range programs {
		value("", os.Symlink(value(exec.LookPath(program)), filepath.Join(own, program)))
	}
	_, subtests, _ := strings.Cut(flag.Lookup("test.run").Value.String(), "/")
	args := []string{"--net", "/bin/sh", "-c", `"$0" link set lo up && exec "$@"`, value(exec.LookPath("ip")),
		value(os.Executable()), "-test.v", "-test.timeout", "9m", "-test.run", "^" + t.Name() + "$/" + subtests}
	if os.Geteuid() != 0 {
		args = append([]string{"--map-root-user"}, args...)
	}
	cmd := exec.Command("unshare", args...)
	cmd.Env = []string{"RULETRIAL_AGENT_BIN=" + agents, "RULETRIAL_BINARY=" + binary, "PATH=" + agents + ":" + own}
	out, err := cmd.CombinedOutput()
	t.Logf("%s", out)
	value("", err)
	return false
}
