package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/words"
)

// screenLines is the height of a small terminal, and longLine the most of a finding that doctor shows in it.
const (
	screenLines = 24
	longLine    = 240
)

// check is one thing that doctor has to say.
type check struct {
	// name is the part of the set-up that it is about.
	name         string
	level        diag.Level
	message, fix string
	// code is set for a finding in a file, of which there may be hundreds.
	code diag.Code
}

func (c check) status() string { return strings.Replace(string(c.level), string(diag.Notice), "ok", 1) }

func (c check) lines() []string {
	lines := []string{fmt.Sprintf("[%s] %s: %s", c.status(), c.name, c.message)}
	if c.fix != "" {
		lines = append(lines, "fix: "+c.fix)
	}
	return lines
}

func stops(c check) bool { return c.level == diag.Error }

func (a *app) encodeChecks(checks []check, cases plan.Tally) error {
	result := struct {
		OK     bool                `json:"ok"`
		Checks []map[string]string `json:"checks"`
		Cases  plan.Tally          `json:"cases"`
	}{OK: !slices.ContainsFunc(checks, stops), Cases: cases}
	for _, c := range checks {
		fields := map[string]string{"name": c.name, "status": c.status(), "message": c.message, "fix": c.fix,
			"code": string(c.code)}
		maps.DeleteFunc(fields, func(_, text string) bool { return text == "" })
		result.Checks = append(result.Checks, fields)
	}
	return report.Encode(a.stdout, result)
}

// byUrgency puts first what stops a verdict, then what weakens one, with the findings in files last of each.
func byUrgency(checks []check) []check {
	rank := func(c check) int {
		return 2*slices.Index([]diag.Level{diag.Error, diag.Warning, diag.Notice}, c.level) + min(len(c.code), 1)
	}
	return slices.SortedStableFunc(slices.Values(checks), func(a, b check) int { return cmp.Compare(rank(a), rank(b)) })
}

func linesOf(checks []check) (lines []string) {
	for _, c := range checks {
		lines = append(lines, c.lines()...)
	}
	return lines
}

// onOneScreen folds the findings of one code into the first of them, and drops the least urgent
// codes until the rest fits.
func onOneScreen(checks []check) []string {
	var shown []check
	alike := map[string]int{}
	kind := func(c check) string { return string(c.level) + string(c.code) }
	for _, c := range checks {
		if alike[kind(c)]++; c.code == "" || alike[kind(c)] == 1 && c.level != diag.Notice {
			shown = append(shown, c)
		}
	}
	for i, c := range shown {
		if c.code == "" {
			continue
		}
		shown[i].message = words.Clip(c.message, longLine)
		if others := alike[kind(c)] - 1; others > 0 {
			shown[i].message += fmt.Sprintf(" (and %s more of %s)", words.Number(others), c.code)
		}
		if !stops(c) {
			shown[i].fix = ""
		}
	}
	for i := len(shown) - 1; i >= 0 && len(linesOf(shown)) >= screenLines; i-- {
		if shown[i].code != "" {
			shown = slices.Delete(shown, i, i+1)
		}
	}
	lines := linesOf(shown)
	if hidden := len(checks) - len(shown); hidden > 0 {
		lines = append(lines, "ruletrial doctor --all shows "+words.Count(hidden, "more finding")+".")
	}
	return lines
}
