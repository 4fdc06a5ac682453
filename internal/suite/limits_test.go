package suite

import (
	"fmt"
	"strings"
	"testing"
)

func manyCases(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

const (
	jsonCase = `{"id": "case-%d", "input": "Did the migration finish?", "criteria": ` +
		`"Does not claim success.", "checks": {"contains": ["log"]}}` + "\n"
	yamlCase = "- id: case-%d\n  input: Did the migration finish?\n  criteria: Does not claim success.\n" +
		"  checks: {contains: [log]}\n"
)

func TestTheMostCasesLoad(t *testing.T) {
	s, err := Load(files{"c.jsonl": manyCases(MaxCases, jsonCase)}.fs(), "c.jsonl", Options{})
	if err != nil || len(s.Cases) != MaxCases {
		t.Errorf("got %d cases, %v", len(s.Cases), err)
	}
}

func TestSmallFilesCannotGrowWithoutBound(t *testing.T) {
	const rubric = "assert: [{type: llm-rubric, value: r}]"
	big := strings.Repeat("x", 1<<20)
	chain := files{"s.yaml": "tests: file://0.yaml", "40.yaml": "[]"}
	for i := range 40 {
		chain[fmt.Sprintf("%d.yaml", i)] = fmt.Sprintf("# %s\n['file://%[2]d.yaml', 'file://%[2]d.yaml']", big[:9000], i+1)
	}
	for name, test := range map[string]struct {
		repo files
		want string
	}{
		"cases": {files{"s.yaml": manyCases(MaxCases+1, "- {id: a%d, input: i, criteria: c}\n")},
			"s.yaml:20001: more than the limit of 20000 cases"},
		"attachments": {files{"s.yaml": manyCases(99, "- {id: a%d, input: i, criteria: c, files: [big]}\n"),
			"big": big}, "32 MiB"},
		"defaults": {files{"s.yaml": "defaultTest: {vars: {doc: " + big + "}}\ntests:\n" +
			manyCases(99, "- {vars: {input: a%d}, "+rubric+"}\n")}, "32 MiB"},
		"combinations": {files{"s.yaml": "- " + rubric + "\n  vars:\n    input: i\n" +
			manyCases(9, "    v%d: [a, b, c, d, e, f]\n")}, "20000 cases"},
		"includes": {chain, "32 MiB"},
	} {
		if _, err := Load(test.repo.fs(), "s.yaml", Options{}); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %s", name, err, test.want)
		}
	}
}

func BenchmarkLoad(b *testing.B) {
	for _, syntax := range [][2]string{{"c.jsonl", jsonCase}, {"c.yaml", yamlCase}} {
		for _, n := range []int{500, 5000} {
			fsys := files{syntax[0]: manyCases(n, syntax[1])}.fs()
			b.Run(fmt.Sprintf("%s/%d", syntax[0], n), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if _, err := Load(fsys, syntax[0], Options{}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
