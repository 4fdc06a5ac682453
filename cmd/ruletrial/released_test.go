package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"go.yaml.in/yaml/v3"

	"github.com/ruletrial/ruletrial/internal/report"
)

// released holds what the first release made and offered. Its README says how.
const released = "testdata/released"

func glob(t *testing.T, path ...string) []string {
	files, err := filepath.Glob(filepath.Join(path...))
	if err != nil || len(files) == 0 {
		t.Fatalf("no %s: %v", filepath.Join(path...), err)
	}
	return files
}

// leaves returns every value of a JSON text by its path. With positions false, all items of a list share one.
func leaves(t *testing.T, text string, positions bool) map[string]string {
	var root any
	if err := json.Unmarshal([]byte(text), &root); err != nil {
		t.Fatal(err)
	}
	found := map[string]string{}
	var walk func(path string, v any)
	walk = func(path string, v any) {
		switch v := v.(type) {
		case map[string]any:
			for key, member := range v {
				walk(path+"."+key, member)
			}
		case []any:
			for i, item := range v {
				if !positions {
					i = 0
				}
				walk(fmt.Sprintf("%s[%d]", path, i), item)
			}
		default:
			found[path] = fmt.Sprint(v)
		}
	}
	walk("", root)
	return found
}

func TestReleasedReportsOpenWholeVerifyAndRender(t *testing.T) {
	for _, path := range append(glob(t, released, "reports/*.json"), glob(t, released, "../rule-2/*.json")...) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			file, err := report.Read(path)
			if err != nil {
				t.Fatal(err)
			}
			again, _ := json.Marshal(file.Comparison)
			if file.Gate != nil {
				again, _ = json.Marshal(file.Gate)
			}
			stored, kept := leaves(t, read(t, path), true), leaves(t, string(again), true)
			for field, value := range stored {
				if kept[field] != value && !strings.HasSuffix(field, "created_at") {
					t.Errorf("%s is stored as %q and read as %q", field, value, kept[field])
				}
			}
			verdict := stored[".verdict"] + stored[".summary.verdict"]
			if got := output(t, "verify", path); !strings.Contains(got, "give the verdict "+verdict+".") {
				t.Errorf("want %s: %s", verdict, got)
			}
			shown := strings.ReplaceAll(verdict, "_", " ")
			if stored[".dry_run"] == "true" {
				shown = "dry run"
			}
			for format, want := range map[string]string{"markdown": shown, "html": "<h1>" + shown, "junit": "<testcase"} {
				if got := output(t, "report", path, "--format", format); !strings.Contains(strings.ToLower(got), want) {
					t.Errorf("the %s has no %q", format, want)
				}
			}
		})
	}
}

// writeReports runs the script that made the release's reports, with today's binary.
func writeReports(t *testing.T, dir string) {
	params := scripts(filepath.Join(released, "runs.txtar"))
	params.Cmds["report"] = func(ts *testscript.TestScript, _ bool, args []string) {
		path := filepath.Join(dir, args[0]+".json")
		if args[1] == "compare" {
			_ = ts.Exec("ruletrial", append(args[1:], "--out", path)...)
			return
		}
		_ = ts.Exec("ruletrial", append(args[1:], "--json", "--no-cache")...)
		ts.Check(os.WriteFile(path, []byte(ts.ReadFile("stdout")), 0o600))
	}
	t.Run("runs", func(t *testing.T) { testscript.Run(t, params) })
}

func TestTodaysReportsHaveEveryReleasedField(t *testing.T) {
	dir := t.TempDir()
	writeReports(t, dir)
	then, now := map[string]string{}, map[string]string{}
	for _, path := range glob(t, dir, "*.json") {
		stored := filepath.Join(released, "reports", filepath.Base(path))
		maps.Copy(then, leaves(t, read(t, stored), false))
		maps.Copy(now, leaves(t, read(t, path), false))
		output(t, "verify", path)
	}
	for _, field := range slices.Sorted(maps.Keys(then)) {
		if value, ok := now[field]; !ok || value == "" && then[field] != "" {
			t.Errorf("no report has %s any more", field)
		}
	}
}

func TestReleasedSuitesGiveTheSameCases(t *testing.T) {
	for _, path := range glob(t, released, "suites/*.read") {
		if got := output(t, "cases", strings.TrimSuffix(path, ".read")); got != read(t, path) {
			t.Errorf("%s is now\n%s", path, got)
		}
	}
}

func TestReleasedFlagsInputsAndOutputsExist(t *testing.T) {
	for line := range strings.Lines(read(t, released, "flags.txt")) {
		command, flag, _ := strings.Cut(strings.TrimSpace(line), " ")
		if !strings.Contains(output(t, command, "--help"), " "+flag+" ") {
			t.Errorf("%s has no %s", command, flag)
		}
	}
	var manifest struct {
		Inputs, Outputs map[string]struct{ Description string }
	}
	if err := yaml.Unmarshal([]byte(read(t, root, "action.yml")), &manifest); err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(read(t, released, "action.txt")) {
		kind, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		declared := manifest.Inputs
		if kind == "output" {
			declared = manifest.Outputs
		}
		if declared[name].Description == "" {
			t.Errorf("the Action has no %s %s", kind, name)
		}
	}
}

func TestAProgramWrittenForTheReleaseStillRuns(t *testing.T) {
	out, err := exec.Command("go", "run", "./"+released+"/program").CombinedOutput()
	if want := "abc message (code) remedy [a b tie abstain] [0 1 2 3 4 5 6]\n"; err != nil || string(out) != want {
		t.Errorf("%v: %s", err, out)
	}
}
