package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/blame"
	"github.com/ruletrial/ruletrial/internal/finding"
	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/verdict"
	"github.com/ruletrial/ruletrial/internal/words"
)

// Remarks returns what else a reader should know of a target, beside its Statement.
func Remarks(t report.Target) (remarks []report.Note) {
	add := func(level finding.Level, format string, args ...any) {
		remarks = append(remarks, report.Note{Level: level, Message: fmt.Sprintf(format, args...)})
	}
	if t.BlameSearch != nil && len(t.Blame) == 0 {
		add(finding.Notice, "Blame: not isolated. The evidence singles out none of the %s.", words.Count(t.BlameSearch.Hunks, "hunk"))
	}
	if len(t.EditedCases) > 0 {
		add(finding.Warning, "Edited by this change, and run as the base has them: %s.", words.List(t.EditedCases))
	}
	if len(t.RemovedCases) > 0 {
		add(finding.Warning, "Removed by this change, and run as the base has them: %s.", words.List(t.RemovedCases))
	}
	if t.Comparison == nil {
		return remarks
	}
	statement := Statement(t)
	for _, n := range t.Comparison.Notes {
		// More drafted cases would not show an improvement either.
		if !strings.Contains(statement, n.Message) && (len(t.Drafted) == 0 || n.Code != report.TooFewCases) {
			remarks = append(remarks, n)
		}
	}
	return remarks
}

// Level is how much a case needs a reader.
type Level int

// The levels of concern, lowest first.
const (
	NoConcern Level = iota
	ConcernRemark
	ConcernFailing
	ConcernOpen
	ConcernError
	ConcernRegressed
)

// Concern ranks a case.
func Concern(c report.Case) Level {
	switch {
	case c.Standing == verdict.Regressed || c.Standing == "" && c.Better == verdict.Old:
		return ConcernRegressed
	case c.Status == report.Failed && c.Standing != verdict.LeftOut:
		return ConcernError
	case c.Standing == verdict.Suspect || c.Standing == verdict.Repeating:
		return ConcernOpen
	case c.Standing == verdict.AlreadyFailing || c.Standing == "" && slices.ContainsFunc(c.Trials, failsCheck):
		return ConcernFailing
	case c.Standing != "":
		return ConcernRemark
	default:
		return NoConcern
	}
}

func failsCheck(t report.Trial) bool { return t.Evidence().NewFails }

// ByConcern returns the indexes of a comparison's cases, the most concerning first.
func ByConcern(c *report.Comparison) []int {
	indexes, concern := make([]int, len(c.Cases)), make([]Level, len(c.Cases))
	for i := range indexes {
		indexes[i], concern[i] = i, Concern(c.Cases[i])
	}
	slices.SortStableFunc(indexes, func(a, b int) int {
		return cmp.Or(cmp.Compare(concern[b], concern[a]), c.Cases[b].Reruns.Losses-c.Cases[a].Reruns.Losses)
	})
	return indexes
}

// exhibit is a case worth showing, with the trial that shows it best.
type exhibit struct {
	report.Case
	spec  suite.Case
	trial report.Trial
}

// exhibits returns the cases behind a verdict, worst first. Wins are shown only for an improvement.
func exhibits(c *report.Comparison) (shown []exhibit) {
	if c == nil {
		return nil
	}
	for _, i := range ByConcern(c) {
		rc := c.Cases[i]
		won := c.Summary.Verdict == verdict.CandidateImprovement && rc.Better == verdict.New
		for _, telling := range []func(report.Trial) bool{
			func(t report.Trial) bool { return t.Better == verdict.Old && !won },
			func(t report.Trial) bool { return t.Better == verdict.New && won },
			func(t report.Trial) bool { return t.Status == report.Evaluated && failsCheck(t) },
		} {
			if at := slices.IndexFunc(rc.Trials, telling); at >= 0 && (won || Concern(rc) > NoConcern) {
				shown = append(shown, exhibit{rc, c.Suite[i], rc.Trials[at]})
				break
			}
		}
	}
	return shown
}

// grounds says why the exhibit's trial came out as it did: checks, then the judge.
func (e exhibit) grounds() (lines []string) {
	for _, side := range []report.Side{report.New, report.Old} {
		for _, check := range e.trial.Checks[side] {
			if !check.Passed && len(lines) < 4 {
				lines = append(lines, fmt.Sprintf("The %s answer fails the check %s: %s", side, check.Kind, words.Clip(check.Value, 160)))
			}
		}
	}
	if len(e.trial.Judgments) > 0 {
		j := e.trial.Judgments[0]
		order := "in an unknown order"
		if len(j.PresentationOrder) == 2 {
			order = fmt.Sprintf("a is %s, b is %s", j.PresentationOrder[0], j.PresentationOrder[1])
		}
		lines = append(lines, fmt.Sprintf("Judge (%s): %s", order, words.Clip(j.Reason, 600)))
	}
	return lines
}

// Place names a hunk's lines: "AGENTS.md:12-13".
func Place(h blame.Hunk) string {
	if h.EndLine > h.Line {
		return fmt.Sprintf("%s:%d-%d", h.Path, h.Line, h.EndLine)
	}
	return fmt.Sprintf("%s:%d", h.Path, h.Line)
}

// quote returns the first lines of each side of a hunk, as a diff has them.
func quote(h blame.Hunk) (lines []string) {
	const most = 8
	for i, text := range []string{h.Removed, h.Added} {
		n := 0
		for line := range strings.Lines(strings.Trim(text, "\n")) {
			if n++; n > most {
				lines = append(lines, "  …")
				break
			}
			lines = append(lines, "-+"[i:i+1]+" "+words.Clip(strings.TrimSuffix(line, "\n"), 240))
		}
	}
	return lines
}

// Growth says how the instructions' size changed: "+120 bytes (+4%)".
func Growth(t report.Target) string {
	change := t.Size.New - t.Size.Old
	text := words.Number(change) + " bytes"
	if change > 0 {
		text = "+" + text
	}
	if t.Size.Old == 0 || change == 0 {
		return text
	}
	return fmt.Sprintf("%s (%s)", text, percentChange(t.Size.Old, t.Size.New))
}

// AnswerGrowth says how the length of answers changed in the first trial of each case, or "" without answers.
func AnswerGrowth(c *report.Comparison) string {
	var old, new int
	for _, rc := range c.Cases {
		if len(rc.Trials) > 0 && rc.Trials[0].Status == report.Evaluated {
			old, new = old+len(rc.Trials[0].Answers[report.Old]), new+len(rc.Trials[0].Answers[report.New])
		}
	}
	if old == 0 {
		return ""
	}
	return percentChange(old, new)
}

func percentChange(old, new int) string {
	text := fmt.Sprintf("%+.0f%%", 100*float64(new-old)/float64(old))
	if text[1:] == "0%" {
		return "0%"
	}
	return text
}

// ModelsInUse names the generator, and the judge if that is another, each with its endpoint.
func ModelsInUse(m report.Models) []string {
	at := func(name, endpoint string) string {
		if endpoint == "" {
			return name
		}
		return name + " at " + endpoint
	}
	facts := []string{"Model: " + at(m.Model, m.Endpoint)}
	if m.JudgeModel != m.Model || m.JudgeEndpoint != m.Endpoint {
		facts = append(facts, "Judge: "+at(m.JudgeModel, m.JudgeEndpoint))
	}
	return facts
}

// Spending says which models ran and what they used, a fact to an element. It is empty when none ran.
func Spending(g *report.Gate) []string {
	if g.Model == "" {
		return nil
	}
	facts := ModelsInUse(g.Models)
	calls := words.Count(g.Usage.Calls, "call")
	if g.Usage.CacheHits > 0 {
		calls += ", and " + words.Number(g.Usage.CacheHits) + " from the cache"
	}
	facts = append(facts, calls)
	for i, u := range []adapters.Usage{g.Usage.Answers, g.Usage.Judge} {
		if u != (adapters.Usage{}) {
			facts = append(facts, fmt.Sprintf("%s tokens: %s in (%s cached), %s out", []string{"Answer", "Judge"}[i],
				words.Number(u.InputTokens), words.Number(u.CachedTokens), words.Number(u.OutputTokens)))
		}
	}
	return facts
}

// Where names the place of a finding.
func Where(f finding.Finding) string {
	return Place(blame.Hunk{Path: f.Path, Line: max(f.Line, 1)})
}

// Caption names a target, and what happened to it unless that is a plain edit.
func Caption(t report.Target) string {
	switch t.Status {
	case instructions.Modified:
		return t.Path
	case instructions.Renamed:
		return fmt.Sprintf("%s (renamed from %s)", t.Path, t.OldPath)
	default:
		return fmt.Sprintf("%s (%s)", t.Path, t.Status)
	}
}

// Revisions names the two sides.
func Revisions(g *report.Gate) string {
	short := func(commit string) string { return commit[:min(len(commit), 7)] }
	if g.WorkTree {
		return "The work tree against " + short(g.Base)
	}
	return short(g.Head) + " against " + short(g.Base)
}
