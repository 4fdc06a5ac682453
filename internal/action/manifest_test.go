package action

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/ruletrial/ruletrial/internal/config"
)

const root = "../.."

type manifest struct {
	Inputs, Outputs map[string]struct{ Description, Default string }
	Runs            struct{ Args []string }
}

func readManifest(t *testing.T) manifest {
	var m manifest
	if err := yaml.Unmarshal(must(os.ReadFile(filepath.Join(root, "action.yml"))), &m); err != nil {
		t.Fatal(err)
	}
	return m
}

// documented returns the names in the first column of the tables in a section of the manual.
func documented(heading string) []string {
	_, section, _ := strings.Cut(string(must(os.ReadFile(filepath.Join(root, "docs/action.md")))), "\n## "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	var names []string
	for _, cell := range regexp.MustCompile("(?m)^\\| `[^|]+").FindAllString(section, -1) {
		names = append(names, regexp.MustCompile(`[a-z][a-z-]*`).FindAllString(cell, -1)...)
	}
	return names
}

func wantSame(t *testing.T, where string, got, want []string) {
	t.Helper()
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		t.Errorf("%s has\n%q\nand the code has\n%q", where, got, want)
	}
}

func TestManifestCodeAndManualAgree(t *testing.T) {
	m := readManifest(t)
	var read, written []string
	must(readInputs(func(name string) string {
		read = append(read, name)
		return ""
	}))
	for _, output := range (outputs{}).byName() {
		written = append(written, output[0])
	}
	wantSame(t, "action.yml", slices.Collect(maps.Keys(m.Inputs)), read)
	wantSame(t, "action.yml", slices.Collect(maps.Keys(m.Outputs)), written)
	inManual := documented("Inputs")
	for _, setting := range config.New().Table() {
		inManual = append(inManual, setting.Name)
	}
	wantSame(t, "docs/action.md", inManual, read)
	wantSame(t, "docs/action.md", documented("Outputs"), written)

	for name, input := range m.Inputs {
		// A default here would look like a choice, and outrank .ruletrial.yml.
		if input.Description == "" || (input.Default != "") != (name == inputToken) {
			t.Errorf("input %s: %+v", name, input)
		}
	}
}

// The runner only warns about an input that does not exist.
func TestWorkflowsUseOnlyRealInputs(t *testing.T) {
	known := readManifest(t).Inputs
	for _, path := range workflowFiles() {
		var workflow struct {
			Jobs map[string]struct {
				Steps []struct {
					Uses      string
					With, Env map[string]string
				}
			}
		}
		if err := yaml.Unmarshal(must(os.ReadFile(path)), &workflow); err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		var used []string
		for _, job := range workflow.Jobs {
			for _, step := range job.Steps {
				if step.Uses == "./" || strings.Contains(step.Uses, "/ruletrial@") {
					used = slices.AppendSeq(used, maps.Keys(step.With))
				}
				for variable := range step.Env {
					if name, ok := strings.CutPrefix(variable, "INPUT_"); ok {
						used = append(used, strings.ToLower(name))
					}
				}
			}
		}
		if !slices.Contains(used, "model") || slices.ContainsFunc(used, func(name string) bool {
			return known[name].Description == ""
		}) {
			t.Errorf("%s sets %q", path, used)
		}
	}
}

func workflowFiles() []string {
	return append(must(filepath.Glob(filepath.Join(root, "examples/workflows/*.yml"))),
		filepath.Join(root, ".github/workflows/instructions.yml"))
}
