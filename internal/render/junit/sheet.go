package junit

import (
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/render"
)

// sheet adds a test for each row and each case of a study. One that did not pass has a failure or an error.
func (all *testSuites) sheet(s render.Sheet) {
	for _, section := range s.Sections {
		var tests []testCase
		for _, row := range section.Rows {
			tests = append(tests, marked(row.Cells[0], row.Mark, strings.Join(row.Cells[1:], " "), nil))
		}
		for _, c := range section.Cases {
			tests = append(tests, marked(c.Name, c.Mark, c.Score+" "+c.Remark, c.Evidence(maxSteps)))
		}
		if tests == nil {
			tests = []testCase{marked(wholeTarget, render.Unsettled, "Not run: "+section.Label, nil)}
		}
		said := []string{section.Label, section.Summary}
		for _, n := range section.Notes {
			said = append(said, n.Message)
		}
		said = slices.DeleteFunc(said, func(text string) bool { return text == "" })
		all.suite(s.Header, section.Path, lines(said...), tests)
	}
	switch {
	case !s.Passed && all.Failures+all.Errors == 0:
		all.suite(s.Header, all.Name, "", []testCase{marked(wholeTarget, render.Broken, s.Summary(), nil)})
	case all.Tests == 0:
		all.suite(s.Header, all.Name, "", []testCase{marked(wholeTarget, render.Unsettled, s.Summary(), nil)})
	}
}

func marked(name string, mark render.Mark, message string, evidence []string) testCase {
	test, why := testCase{Name: lines(name)}, &result{lines(message), lines(evidence...)}
	switch mark {
	case render.Failing:
		test.Failure = why
	case render.Broken:
		test.Error = why
	case render.Unsettled:
		test.Skipped = why
	default:
		test.Output = why.Message
	}
	return test
}
