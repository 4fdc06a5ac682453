// Package release_test tries what a release ships, as a user gets it: the archives, the
// Action's tags and the agent skill. The package has no code of its own.
package release_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// inCheckout returns the absolute path of one of the project's files.
func inCheckout(t *testing.T, name string) string {
	t.Helper()
	path, err := filepath.Abs(filepath.Join("..", "..", name))
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func run(dir string, env []string, program string, args ...string) (string, error) {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = dir, env
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func succeed(t *testing.T, dir string, env []string, program string, args ...string) string {
	t.Helper()
	out, err := run(dir, env, program, args...)
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", program, args, err, out)
	}
	return out
}
