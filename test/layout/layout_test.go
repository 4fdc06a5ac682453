// Package layout_test holds the code to the diagram in docs/architecture.md.
package layout_test

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/ruletrial/ruletrial/"

// arrow says that one folder imports another.
type arrow struct{ from, to string }

// diagram returns the folders of each floor, from the top down, and the arrows within floors.
func diagram(t *testing.T) (floors [][]string, arrows []arrow) {
	page, err := os.ReadFile("../../docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	subgraph := regexp.MustCompile(`(?s)subgraph .*?\n(.*?)  end\r?\n`)
	for _, floor := range subgraph.FindAllStringSubmatch(string(page), -1) {
		var folders []string
		for line := range strings.Lines(floor[1]) {
			chain := strings.Fields(strings.ReplaceAll(line, "-->", ""))
			for i := 1; i < len(chain); i++ {
				arrows = append(arrows, arrow{chain[i-1], chain[i]})
			}
			folders = append(folders, chain...)
		}
		floors = append(floors, folders)
	}
	return floors, arrows
}

func folderOf(pkg string) string {
	folder, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(pkg, module), "internal/"), "/")
	return folder
}

// imports returns every import within the module. Each folder counts as importing itself.
func imports(t *testing.T) map[arrow]bool {
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output()
	if err != nil {
		t.Fatalf("go list: %v\n%s", err, out)
	}
	found := map[arrow]bool{}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		for _, path := range paths {
			if strings.HasPrefix(path, module) {
				found[arrow{folderOf(paths[0]), folderOf(path)}] = true
			}
		}
	}
	return found
}

func TestTheDiagramIsTrue(t *testing.T) {
	drawn, arrows := diagram(t)
	// With testkit on top, this also shows that the binary links no fake.
	floors := slices.Concat([][]string{{"testkit"}, {"cmd", "bench", "test"}}, drawn, [][]string{{"examples"}})
	depth := func(folder string) int {
		return slices.IndexFunc(floors, func(floor []string) bool { return slices.Contains(floor, folder) })
	}
	found := imports(t)
	for a := range found {
		if depth(a.to) < 0 {
			t.Errorf("%s is on no floor", a.to)
		} else if depth(a.to) < depth(a.from) {
			t.Errorf("%s imports %s, which is above it", a.from, a.to)
		} else if a.from == "adapters" && a.to != a.from && depth(a.to) == depth(a.from) {
			t.Errorf("adapters is public, and imports %s from its own floor", a.to)
		}
	}
	for _, folder := range slices.Concat(drawn...) {
		if !found[arrow{folder, folder}] {
			t.Errorf("there is no folder %s", folder)
		}
	}
	for _, a := range arrows {
		if !found[a] || found[arrow{a.to, a.from}] {
			t.Errorf("the arrow from %s to %s is not how imports run", a.from, a.to)
		}
	}
}
