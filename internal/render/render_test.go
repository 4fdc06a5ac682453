package render

import (
	"bytes"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	mdhtml "github.com/yuin/goldmark/renderer/html"
	"pgregory.net/rapid"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
	rt "github.com/ruletrial/ruletrial/internal/testkit/reporttest"
	"github.com/ruletrial/ruletrial/internal/verdict"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
)

// filled returns a failing report with text in every place that users or models fill.
func filled(text string, targets int) *report.Gate {
	g := &report.Gate{FailOn: verdict.Named(config.New().FailOn),
		Header: report.Header{Head: "abc", Models: report.Models{Model: text, JudgeModel: text + "j"}}}
	for i := range targets {
		lost := report.Trial{
			Status: report.Evaluated, Better: verdict.Old,
			Answers: map[report.Side]string{report.Old: text, report.New: text + "n"},
			Checks:  map[report.Side][]suite.CheckResult{report.New: {{Kind: suite.Contains, Value: text}}},
			Judgments: []report.Judgment{{PresentationOrder: []report.Side{report.Old, report.New},
				Winner: adapters.WinnerA, Reason: text}},
		}
		c := &report.Comparison{
			Status: report.Completed, Config: report.Config{Rule: verdict.Rule{Policy: config.Strict, Repeats: 1}},
			Suite: []suite.Case{{ID: text, Input: text, Criteria: text}},
			Cases: []report.Case{{ID: text, Trials: []report.Trial{lost}}},
		}
		derive.Comparisons(c)
		c.Cases[0].Passes = report.Sides[report.PassRate]{New: report.PassRate{Failed: 1}}
		c.Cases[0].Unmet = []report.UnmetCriterion{{Criterion: text}}
		mapped := &report.Coverage{OpinionOf: text, Hunks: []report.MappedHunk{
			{Hunk: instructions.Hunk{Path: text, Line: 2, Added: "y" + text + "y"}, Matters: true, Cases: []string{text}}}}
		path := fmt.Sprint(text, i)
		g.Targets = append(g.Targets,
			report.Target{Path: path, OldPath: text, Status: instructions.Renamed, Comparison: c, Coverage: mapped,
				RemovedCases: []string{text}, Blame: []instructions.Hunk{{Path: text, Line: 1, Added: "x" + text + "x"}}},
			rt.AgentTarget(path+"a", rt.AgentOf(text)),
			report.Target{Path: path + "b", Status: instructions.Added, Reasons: []diag.Diagnostic{{Message: text}}})
		g.Findings = append(g.Findings, diag.Diagnostic{Path: text, Level: diag.Warning, Message: text})
		g.Skipped = append(g.Skipped, instructions.Skipped{Path: text, Reason: "whitespace_only"})
	}
	derive.Accept(g, report.Acceptance{By: text, Label: text})
	return g
}

func hostile() *rapid.Generator[string] {
	pieces := []string{
		"@octocat", " ", "\n", "\n\n", "\r", "#12", "GH-3", "![x](https://example.test/i.png)",
		"<img src=x>", "</details>", "</pre>", "</code>", "<!--", "```", "`", "~~~",
		"|", "\\", "*a*", "**", "_a_", "__", "_", "a", "é", "[a]: b", "[^1]", "www.example.test",
		"a@example.test", "&#64;x", "$x$", "# ", "- ", "1. ", "---", "    ", "~a~",
		"\x1b[31m", "\u009b", "\u202e", "::error::x", "##[error]x",
	}
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 6), func(p []string) string {
		return strings.Join(p, "")
	})
}

func toHTML(t *testing.T, markdown string) string {
	var b bytes.Buffer
	md := goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote),
		goldmark.WithRendererOptions(mdhtml.WithUnsafe()))
	if err := md.Convert([]byte(markdown), &b); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestTextStaysTextInAComment(t *testing.T) {
	tags, blocks, live := regexp.MustCompile(`<[^>]*>`), regexp.MustCompile(`(?s)<pre.*?</pre>`),
		regexp.MustCompile(`@\w|#\d|\bGH-\d`)
	// Bold within a block is ours, and depends on how alike two answers are.
	structure := func(page string) []string {
		return tags.FindAllString(blocks.ReplaceAllStringFunc(page, strings.NewReplacer("<b>", "", "</b>", "").Replace), -1)
	}
	want := structure(toHTML(t, Markdown(filled("plain", 1), Links{}, 65536)))
	for seed := range 500 {
		text := hostile().Example(seed)
		if strings.TrimSpace(text) == "" {
			continue
		}
		page := toHTML(t, Markdown(filled(text, 1), Links{}, 65536))
		if got := structure(page); !slices.Equal(got, want) {
			t.Fatalf("%q changed the comment's structure:\n%s", text, page)
		}
		if found := live.FindString(html.UnescapeString(blocks.ReplaceAllString(page, ""))); found != "" {
			t.Fatalf("%q left %q live", text, found)
		}
	}
}

func TestTextStaysTextOnATerminalAndInALog(t *testing.T) {
	for seed := range 500 {
		text := hostile().Example(seed)
		var b strings.Builder
		if err := Terminal(&b, filled(text, 1), false); err != nil {
			t.Fatal(err)
		}
		lines := strings.Split(b.String(), "\n")
		for _, a := range Annotations(filled(text, 1)) {
			lines = append(lines, a.Title, a.Message)
		}
		for _, line := range lines {
			if strings.ContainsFunc(line, unicode.IsControl) || strings.Contains(line, "##[") ||
				strings.HasPrefix(strings.TrimSpace(line), "::") {
				t.Fatalf("%q gave the line %q", text, line)
			}
		}
	}
}

func TestACommentAlwaysFitsAndKeepsItsVerdict(t *testing.T) {
	links := Links{Artifact: "https://github.example/artifact"}
	for _, text := range []string{"skills/a/SKILL.md", strings.Repeat("<&😀", 1000)} {
		g := filled(text, 143)
		for _, limit := range []int{4096, 20000, 65000} {
			got := Markdown(g, links, limit)
			if len(got) > limit || !strings.Contains(got, "ruletrial: regression") ||
				!strings.Contains(got, links.Artifact) ||
				strings.Count(got, "<details>") != strings.Count(got, "</details>") {
				t.Errorf("limit %d: %d bytes:\n%.500s", limit, len(got), got)
			}
		}
	}
}

func TestNamesStayReadable(t *testing.T) {
	const name = "skills/pdf_forms/SKILL.md: deploy-status (2.5%)"
	if got := inMarkdown(name); got != name {
		t.Errorf("got %q", got)
	}
}
