// Package layout_test holds the code to the floors of docs/architecture.md.
package layout_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/ruletrial/ruletrial/"

// floors lists the folders from the ground up. All are under internal but adapters and examples.
var floors = [][]string{
	{"config", "diag", "document", "secret", "schema", "version", "examples"},
	{"adapters"},
	{"model", "repo", "github"},
	{"plan", "instructions", "suite", "transcript", "workspace"},
	{"experiment", "verdict", "report"},
	{"render"},
	{"gate", "study", "coverage", "draft"},
	{"cli", "action"},
	{"cmd", "bench", "test"},
	{"testkit"},
}

func floorOf(pkg string) int {
	folder, _, _ := strings.Cut(strings.TrimPrefix(pkg, "internal/"), "/")
	return slices.IndexFunc(floors, func(floor []string) bool { return slices.Contains(floor, folder) })
}

// With testkit on top, this also shows that the binary links no fake.
func TestImportsRunDownward(t *testing.T) {
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output()
	if err != nil || !strings.Contains(string(out), module+"internal/gate ") {
		t.Fatalf("go list: %v\n%s", err, out)
	}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		pkg := strings.TrimPrefix(paths[0], module)
		if floorOf(pkg) < 0 {
			t.Errorf("%s is on no floor", pkg)
		}
		for _, path := range paths[1:] {
			if used, ours := strings.CutPrefix(path, module); ours && floorOf(used) > floorOf(pkg) {
				t.Errorf("%s imports %s, which is above it", pkg, used)
			}
		}
	}
}
