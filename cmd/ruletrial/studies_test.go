package main

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/internal/report"
)

func TestStoredStudiesOpenWholeVerifyAndRender(t *testing.T) {
	for _, path := range glob(t, "testdata/studies/*.json") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			file, err := report.Read(path)
			if err != nil {
				t.Fatal(err)
			}
			again, _ := json.Marshal(file.Study)
			if file.Gate != nil {
				again, _ = json.Marshal(file.Gate)
			}
			stored, kept := leaves(t, read(t, path), true), leaves(t, string(again), true)
			for field, value := range stored {
				if kept[field] != value {
					t.Errorf("%s is stored as %q and read as %q", field, value, kept[field])
				}
			}
			output(t, "verify", path)
			target := cmp.Or(stored[".targets[0].path"], stored[".cases[0].target"])
			for _, format := range []string{"markdown", "html", "junit"} {
				if got := output(t, "report", path, "--format", format); !strings.Contains(got, target) {
					t.Errorf("the %s does not name the first target", format)
				}
			}
		})
	}
}
