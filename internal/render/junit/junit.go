// Package junit shows a gate's report to test dashboards: a report goes in, and JUnit XML
// comes out, with a suite for each target and a test for each case. It holds a failure or
// an error exactly when the gate fails, and what was not settled is skipped, never passed.
package junit

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/ruletrial/ruletrial/internal/render"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/words"
)

// maxLine is the most characters in a name, a message or a line of evidence.
const maxLine = 2000

type counts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Skipped  int `xml:"skipped,attr"`
}

func (c *counts) add(tests []testCase) {
	for _, t := range tests {
		c.Tests++
		switch {
		case t.Failure != nil:
			c.Failures++
		case t.Error != nil:
			c.Errors++
		case t.Skipped != nil:
			c.Skipped++
		}
	}
}

type testSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	counts
	Suites []testSuite `xml:"testsuite"`
}

type testSuite struct {
	Name string `xml:"name,attr"`
	counts
	Timestamp string `xml:"timestamp,attr"`
	// Models say whose results these are: a pass under the demo's script shows nothing.
	Models []property `xml:"properties>property"`
	Cases  []testCase `xml:"testcase"`
	Output string     `xml:"system-out,omitempty"`
}

type property struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type testCase struct {
	Name    string  `xml:"name,attr"`
	Class   string  `xml:"classname,attr"`
	Failure *result `xml:"failure"`
	Error   *result `xml:"error"`
	Skipped *result `xml:"skipped"`
	Output  string  `xml:"system-out,omitempty"`
}

type result struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// Render writes the JUnit XML for a report.
func Render(w io.Writer, r report.Report) error {
	all := testSuites{Name: "ruletrial"}
	if g, ok := r.(*report.Gate); ok {
		all.gate(g)
	} else {
		all.sheet(render.SheetOf(r))
	}
	data, err := xml.MarshalIndent(all, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, data)
	}
	return err
}

func (all *testSuites) suite(h *report.Header, name, output string, tests []testCase) {
	s := testSuite{Name: lines(name), Timestamp: h.CreatedAt.UTC().Format("2006-01-02T15:04:05"),
		Cases: tests, Output: output}
	if h.Model != "" {
		s.Models = []property{{"model", lines(h.Model)}, {"judge", lines(h.JudgeModel)}}
	}
	for i := range tests {
		tests[i].Class = s.Name
	}
	s.add(tests)
	all.add(tests)
	all.Suites = append(all.Suites, s)
}

func (all *testSuites) gate(g *report.Gate) {
	for _, t := range render.WorstFirst(g) {
		all.suite(&g.Header, t.Path, summary(g, t), tests(g, t))
	}
	// Dashboards take a file without tests for a broken run.
	if len(g.Targets) == 0 {
		all.suite(&g.Header, all.Name, "", []testCase{marked(wholeTarget, render.Unsettled, render.Headline(g), nil)})
	}
}

func summary(g *report.Gate, t report.Target) string {
	said := append([]string{"Verdict: " + render.Label(t.Verdict) + ". " + render.TargetSummary(t)}, blamed(t)...)
	if _, unreached := t.Reach(); len(unreached) > 0 {
		for _, h := range unreached {
			said = append(said, "Not tested: "+render.Place(h.Hunk)+". "+render.Unreached(h))
		}
		said = append(said, render.ToReach(g, t).String())
	}
	for _, n := range render.Notes(t) {
		said = append(said, n.Message)
	}
	return lines(said...)
}

func blamed(t report.Target) (said []string) {
	for _, h := range t.Blame {
		said = append(said, "To blame: "+render.Place(h))
	}
	return said
}

// lines makes each text one line that is safe in a log, since dashboards print them there.
func lines(texts ...string) string {
	safe := make([]string, len(texts))
	for i, text := range texts {
		safe[i] = render.Line(words.Clip(text, maxLine))
	}
	return strings.Join(safe, "\n")
}
