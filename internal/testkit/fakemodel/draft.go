package fakemodel

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var (
	howMany = regexp.MustCompile(`Write (\d+) cases: (\d+)?`)
	inTicks = regexp.MustCompile("`([^`]+)`")
	quoted  = regexp.MustCompile(`"([^"]+)"`)
	// denial ends the words before what must not be done or said.
	denial       = regexp.MustCompile(`(?i)\b(not|never|don't|instead of)( (run|use|say|call))? *$`)
	noCorrection = regexp.MustCompile(`(?i)\bthank|no problem|no worries`)
)

type fields = map[string]any

// Draft answers a request for cases, and reports whether it was one. The reply stands in a fence, as a model's may.
//
// For instructions it writes as many cases as it is asked for, and none that exists. The first is "a fragile
// task", and the next are "task 2" and so on. A "Run `COMMAND`" among the rules to test gives agent runs that
// check for it, if those are welcome.
//
// For a correction, each `COMMAND` must be run and each "TEXT" said, or must not after "not", "never" or
// "instead of". Thanks are no correction.
func Draft(system, user string) (reply string, asked bool) {
	tools := strings.Contains(system, `"commands"`)
	written := fields{}
	switch {
	case strings.HasPrefix(system, "You write test cases"):
		written["cases"] = forRules(user, tools)
		written["triggers"] = []fields{{"kind": "implicit", "query": "ship it"},
			{"kind": "negative", "query": "ship a parcel"}}
	case strings.HasPrefix(system, "You turn a correction"):
		written["cases"] = forCorrection(section(user, "next"), tools)
	default:
		return "", false
	}
	text, _ := json.Marshal(written)
	return "Here are the {cases}:\n```json\n" + string(text) + "\n```", true
}

func section(prompt, tag string) string {
	_, text, _ := strings.Cut(prompt, "<"+tag+">\n")
	text, _, _ = strings.Cut(text, "\n</"+tag+">")
	return text
}

func forRules(prompt string, tools bool) (cases []fields) {
	m := howMany.FindStringSubmatch(prompt)
	count, _ := strconv.Atoi(m[1])
	rules, err := strconv.Atoi(m[2])
	if err != nil {
		rules = count
	}
	aim := section(prompt, "change") + section(prompt, "untested")
	if aim == "" {
		aim = section(prompt, "instructions")
	}
	orders := regexp.MustCompile("Run `([^`]+)`").FindAllStringSubmatch(aim, -1)
	for n := 1; len(cases) < count; n++ {
		// The ids have flaws that must be mended.
		c := fields{"id": map[int]string{1: "Fragile One", 2: "same", 3: "same"}[n], "kind": "control",
			"input": fmt.Sprintf("task %d", n), "criteria": "Is right."}
		if n == 1 {
			c["input"] = "a fragile task"
		}
		if strings.Contains(section(prompt, "existing"), fmt.Sprintf("- %s =>", c["input"])) {
			continue
		}
		if len(cases) < rules {
			if c["kind"] = "rule"; tools && orders != nil {
				match := "^" + regexp.QuoteMeta(orders[len(cases)%len(orders)][1])
				c["commands"], c["checks"] = []fields{{"match": match, "output": "ok"}}, fields{"ran": match}
			}
		}
		cases = append(cases, c)
	}
	return cases
}

func forCorrection(said string, tools bool) []fields {
	if noCorrection.MatchString(said) {
		return []fields{}
	}
	checks, commands := map[string][]string{}, []fields{}
	add := func(kind string, at []int, value string) {
		if denial.MatchString(said[:at[0]]) {
			kind = "not_" + kind
		}
		checks[kind] = append(checks[kind], value)
	}
	for _, at := range inTicks.FindAllStringSubmatchIndex(said, -1) {
		if command := said[at[2]:at[3]]; tools {
			match := "^" + regexp.QuoteMeta(command)
			add("ran", at, match)
			commands = append(commands, fields{"match": match, "output": "ok"})
		} else {
			add("icontains", at, command)
		}
	}
	for _, at := range quoted.FindAllStringSubmatchIndex(said, -1) {
		add("icontains", at, said[at[2]:at[3]])
	}
	return []fields{{"id": "correction", "criteria": said, "checks": checks, "commands": commands}}
}
