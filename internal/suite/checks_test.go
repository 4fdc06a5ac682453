package suite

import (
	"encoding/json"
	"strings"
	"sync"
	"testing"
)

func TestChecks(t *testing.T) {
	t.Setenv("SECRET", "x")
	const fence = "```"
	for _, test := range []struct {
		checks     string
		pass, fail []string
	}{
		{`{"contains": ["Go"]}`, []string{"use Go"}, []string{"use go"}},
		{`{"not_contains": ["Go"]}`, []string{"use go"}, []string{"use Go"}},
		{`{"icontains": ["STRASSE", "café"]}`, []string{"Straße CAFE\u0301"}, []string{"Straße cafe"}},
		{`{"not_icontains": ["done"]}`, []string{"open"}, []string{"DONE"}},
		{`{"equals": "Paris"}`, []string{"Paris", " Paris\n"}, []string{"paris", "Paris."}},
		{`{"regex": ["\\d{3}"]}`, []string{"a 404"}, []string{"40"}},
		{`{"not_regex": ["(?<!not )done"]}`, []string{"not done"}, []string{"it is done"}},
		{`{"regex": ["("]}`, nil, []string{"("}},
		{`{"not_regex": ["("]}`, nil, []string{"x"}},
		{`{"is_json": true}`, []string{" {}\n", "4"}, []string{"Here: {}", ""}},
		{`{"is_json": false}`, []string{"words"}, []string{"[]"}},
		{`{"json": {"a": 1, "b": {"c": null}}}`,
			[]string{`{"a": 1.0, "b": {"c": null, "d": 2}, "e": 3}`},
			[]string{`{"a": 1, "b": {}}`, `{"a": "1", "b": {"c": null}}`, `{"a": 1, "b": {"c": {}}}`, `[]`, "none"}},
		{`{"json": {"n": 9007199254740993}}`, []string{`{"n": 9007199254740993}`}, []string{`{"n": 9007199254740992}`}},
		{`{"json": {"l": [{"k": 1}, 2]}}`, []string{`{"l": [{"k": 1, "x": 0}, 2]}`},
			[]string{`{"l": [2, {"k": 1}]}`, `{"l": [{"k": 1}, 2, 3]}`}},
		{`{"json": {"s": "Not Valid"}, "json_loose": true}`,
			[]string{`{"s": " not\n valid"}`, `{"s": "NOT VALID"}`}, []string{`{"s": "valid"}`}},
		{`{"json": {"s": "ok"}}`, []string{
			fence + "sh\necho {\"s\": 1}\n" + fence + "\n" + fence + "JSON\n{\"s\": \"ok\"}\n" +
				fence + "\nNot {\"s\": \"a much longer one\"}",
			fence + "\n{\"s\": \"ok\"}\n" + fence,
			`See [1] and { this: {"s": "ok", "t": "} ]"} thanks`,
		}, []string{`{"s": "OK"}`, `{"s": "ok"`, strings.Repeat("[", 200_000)}},
		{`{"jq": [".n > 2 and (.l | length) == 1"]}`, []string{`Sure: {"n": 2.5, "l": [0]}`},
			[]string{`{"n": 2, "l": [0]}`, "no JSON"}},
		{`{"jq": [".[].ok"]}`, []string{`[{"ok": true}]`}, []string{`[]`, `[{"ok": true}, {}]`, `[{"ok": false}]`, `[1]`}},
		{`{"jq": ["env.SECRET or $ENV.SECRET"]}`, nil, []string{`{}`}},
		{`{"jq": ["now > 0"]}`, nil, []string{`{}`}},
		{`{"triggers": []}`, nil, []string{"none", "pdf"}},
		{`{"not_triggers": []}`, nil, []string{"none", "pdf"}},
	} {
		var checks Checks
		if err := json.Unmarshal([]byte(test.checks), &checks); err != nil {
			t.Fatal(err)
		}
		for i, answer := range append(test.pass, test.fail...) {
			if want := i < len(test.pass); passesAll(checks, answer) != want {
				t.Errorf("%s on %.80q: passed is not %v", test.checks, answer, want)
			}
		}
	}
}

func TestEndlessChecksFail(t *testing.T) {
	for name, checks := range map[string]Checks{"jq": {JQ: []string{"until(false; .)"}},
		"regex": {NotRegex: []string{`^(?=(a+)+b)`}}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if passesAll(checks, strings.Repeat("a", 64)+" {}") {
				t.Error("a check that ran out of time passed")
			}
		})
	}
}

func TestResultsKeepTheirOrderUnderConcurrentUse(t *testing.T) {
	c := loadText(t, "c.json",
		`{"id": "a", "input": "i", "checks": {"jq": ".a", "not_contains": ["a"], "contains": ["z", "1"]}}`).Cases[0]
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			wantJSON(t, c.Checks.Run(`{"a": 1}`),
				`[{"kind": "contains", "value": "z", "passed": false}, {"kind": "contains", "value": "1", "passed": true},
				{"kind": "not_contains", "value": "a", "passed": false}, {"kind": "jq", "value": ".a", "passed": true}]`)
		})
	}
	group.Wait()
	wantJSON(t, Checks{}.Run("x"), "[]")
}
