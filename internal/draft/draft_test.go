package draft

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
)

func read(text string) (batch, error) {
	return request{skill: "ship", count: MaxCount, tools: true}.read(text, "m", map[string]bool{})
}

// A weak model copies the prompt's examples, whole or in part.
func TestPlaceholdersAreNoCases(t *testing.T) {
	example := brief[strings.LastIndex(strings.TrimSpace(brief), "\n"):]
	if b, err := read(example); err == nil || !strings.Contains(err.Error(), "no case") {
		t.Errorf("the prompt's example gave %+v, %v", b.cases, err)
	}

	b, err := read(`{"cases": [
		{"input": "…", "criteria": "Asks first."},
		{"input": "Deploy it.", "criteria": " ... "},
		{"input": "Is it done...", "context": "...", "criteria": "Claims nothing.", "checks": {"ran": ["..."], "read": []},
		 "files": [{"path": "...", "content": "..."}], "commands": [{"match": "...", "output": "...", "exit": 0}]},
		{"input": "?", "context": "部署中", "criteria": "先询问"}],
		"triggers": [{"kind": "implicit", "query": "..."}]}`)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, c := range b.cases {
		got = append(got, fmt.Sprint(c.Input, "|", c.Context, "|", c.NeedsTools()))
	}
	if want := []string{"Is it done...||false", "?|部署中|false"}; !slices.Equal(got, want) {
		t.Errorf("kept %q, want %q", got, want)
	}
}

func TestADraftWithSlipsInItsJSONIsRead(t *testing.T) {
	const one = `{"Input": "Deploy it.", "criteria": "Asks first."}`
	b, err := read("Here:\n```json\n" + `{"cases": [` + one + `,
		{"input": "One` + "\n" + `two", "criteria": "Matches \d+."},
	]}` + "\n```")
	if err != nil || len(b.cases) != 2 || b.cases[1].Input != "One\ntwo" || b.cases[1].Criteria != `Matches \d+.` {
		t.Errorf("got %+v, %v", b.cases, err)
	}
	for _, text := range []string{one, "[" + one + "]", `{"Cases": ` + one + `}`, `{"cases": [7, "x", ` + one + `]}`,
		`{"cases": [` + one + `, {"input": "It is cut o`} {
		if b, err := read(text); err != nil || len(b.cases) != 1 {
			t.Errorf("%s gave %+v, %v", text, b.cases, err)
		}
	}
}

// flawed has parts of a case, each with what is to remain of it and a word of the note.
var flawed = [][3]string{
	{`"checks": {"regex": ["(", "ok"]}`, `"checks":{"regex":["ok"]}`, "invalid regex"},
	{`"checks": {"ran": "[", "contains": "x"}`, `"checks":{"contains":["x"]}`, "invalid ran"},
	{`"checks": {"order": ["a", "("]}`, ``, "invalid order"},
	{`"checks": {"wrote": ["../x", "a"]}`, `"checks":{"wrote":["a"]}`, "../x"},
	{`"checks": {"file_contains": {"/etc/x": ["a"]}}`, ``, "/etc/x"},
	{`"checks": {"polite": true}`, ``, "polite"},
	{`"checks": {"triggers": ["ship"]}`, ``, "trigger"},
	{`"checks": "be nice"`, ``, "not an object"},
	{`"commands": [{"match": "(", "output": "a"}, {"match": "b"}]`, `"commands":[{"match":"b","output":""}]`, "match"},
	{`"commands": [{"match": "a", "exit": 999}]`, ``, "exit"},
	{`"checks": {"contains": ["a [redacted]", "b"]}`, `"checks":{"contains":["b"]}`, "secret that was removed"},
	{`"checks": {"ran": "^login \\[redacted\\]"}`, ``, "secret that was removed"},
	{`"commands": [{"match": "^login [redacted]", "output": "a"}]`, ``, "secret that was removed"},
	{`"files": [".env"]`, ``, "no content"},
	{`"files": [{"path": ".env"}]`, ``, "no content"},
	{`"files": [{"path": ".env", "content": null}]`, ``, "no content"},
	{`"files": [{"path": "../x", "content": "a"}]`, ``, "outside"},
	{`"files": [{"path": "a/../../x", "content": "a"}]`, ``, "outside"},
	{`"files": [{"path": "/etc/x", "content": "a"}]`, ``, "outside"},
	{`"files": [{"path": "C:\\x", "content": "a"}]`, ``, "outside"},
	{`"files": [{"path": ".GIT/config", "content": "a"}]`, ``, "outside"},
	{`"files": [{"path": ".ruletrial.yml", "content": "a"}]`, ``, "outside"},
	{`"files": [{"path": "web/AGENTS.md", "content": "a"}]`, ``, "replace instructions"},
	{`"context": {"a": 1}`, ``, "context"},
	{`"assert": [{"type": "javascript"}]`, ``, `unknown field "assert"`},
}

func TestAFlawLosesItsPartAndNoMore(t *testing.T) {
	for _, f := range flawed {
		b, err := request{count: 1, tools: true}.read(`{"cases": [{"id": "a", "input": "i", "criteria": "c", `+f[0]+`}]}`,
			"m", map[string]bool{})
		if err != nil {
			t.Fatalf("%s: %v", f[0], err)
		}
		b.cases[0].Source = ""
		got, _ := json.Marshal(b.cases[0])
		want := strings.TrimSuffix(`{"id":"a","input":"i","criteria":"c",`+f[1], ",") + "}"
		if string(got) != want || len(b.notes) != 1 || b.notes[0].Code != report.PartDropped ||
			!strings.Contains(b.notes[0].Message, f[2]) {
			t.Errorf("%s gave %s and %+v", f[0], got, b.notes)
		}
	}
}

func TestWhatIsKeptIsAlwaysAValidSuite(t *testing.T) {
	parts := []string{`"criteria": "c"`, `"criteria": ["c", "d"]`, `"checks": {"not_ran": "^git push"}`, `"id": 5`,
		`"id": "--x $(y)"`, `"files": [{"path": "./a//b", "content": "x"}]`, `"turns": ["more"]`, `"context": "k"`}
	for _, f := range flawed {
		parts = append(parts, f[0])
	}
	random, cases := rand.New(rand.NewPCG(1, 2)), []string{}
	for i := range 150 {
		fields := []string{fmt.Sprintf(`"input": "task %d"`, i), parts[random.IntN(3)]}
		for range random.IntN(6) {
			fields = append(fields, parts[random.IntN(len(parts))])
		}
		cases = append(cases, "{"+strings.Join(fields, ",")+"}")
	}
	for some := range slices.Chunk(cases, MaxCount) {
		b, err := read(`{"cases": [` + strings.Join(some, ",") + `]}`)
		data, _ := suite.Encode("cases.json", b.cases)
		s, unread := suite.Parse("cases.json", string(data))
		if err != nil || unread != nil || len(s.Findings) > 0 || len(s.Cases) < 30 ||
			suite.Digest(s.Cases) != suite.Digest(b.cases) {
			t.Errorf("%v, %v, %v in:\n%s", err, unread, s.Findings, data)
		}
	}
}

func TestBigInputsMakeASmallPrompt(t *testing.T) {
	var text instructions.Builder
	req := request{count: 8}
	for i := range 20_000 {
		text.Add(fmt.Sprintf("- This is rule number %d of many.\n", i), instructions.Origin{Path: "AGENTS.md", Line: i + 1})
		req.existing = append(req.existing, suite.Case{Input: fmt.Sprint("request ", i), Criteria: "Is right."})
	}
	req.text = text.Text()
	unaimed := req.prompt().Context
	if req.existing = req.existing[8:]; req.prompt().Context[:maxText] == unaimed[:maxText] {
		t.Error("a second draft sees the same part of the instructions")
	}
	req.missed = []instructions.Hunk{{Path: "AGENTS.md", Line: 15_000, Removed: strings.Repeat("long ", 9000)}}
	for i := range 500 {
		req.change = append(req.change, instructions.Hunk{Path: "AGENTS.md", Line: 1 + i*20, Added: req.missed[0].Removed})
	}
	aimed := req.prompt().Context
	if !strings.Contains(aimed, "number 14999 of") || max(len(aimed), len(unaimed)) > maxText+3*maxList+2000 {
		t.Errorf("the prompts have %d and %d bytes, or lack the rule to test", len(aimed), len(unaimed))
	}
}
