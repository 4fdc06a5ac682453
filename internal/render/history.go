package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/model"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/verdict"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
	"github.com/ruletrial/ruletrial/internal/words"
)

func wordHistory(h *report.History) {
	for i := range h.Targets {
		t := &h.Targets[i]
		t.Reasons, t.Notes = Worded(t.Reasons), Worded(t.Notes)
	}
}

// fall is the cases that one commit broke and that the same later commit mended, or none did.
type fall struct {
	cases         []string
	at, recovered int
}

func fallsOf(t report.HistoryTarget) (all []fall) {
	for k, c := range t.Commits {
		for _, id := range c.With(verdict.Fell) {
			f := fall{at: k}
			if later := slices.IndexFunc(t.Commits[k:], func(c report.Commit) bool {
				return slices.Contains(c.With(verdict.Recovered), id)
			}); later > 0 {
				f.recovered = k + later
			}
			i := slices.IndexFunc(all, func(o fall) bool { return o.at == f.at && o.recovered == f.recovered })
			if i < 0 {
				i, all = len(all), append(all, f)
			}
			all[i].cases = append(all[i].cases, id)
		}
	}
	return all
}

func (f fall) sentence(t report.HistoryTarget) string {
	c := t.Commits[f.at]
	text := fmt.Sprintf(`%s fell at %s, "%s"`, names(f.cases), ShortCommit(c.ID), words.Clip(c.Subject, 72))
	if f.recovered > 0 {
		return fmt.Sprintf("%s, and recovered at %s.", text, ShortCommit(t.Commits[f.recovered].ID))
	}
	return text + "."
}

// historyTotals sums up the commits of some targets.
type historyTotals struct {
	commits, compared, cases int
	// The ids of the commits with a fall, those left open, and those in doubt.
	fell, open, doubted []string
	// standing tells of each fall from which a case has not recovered, and mended of the others.
	standing, mended []string
	// tested is false if no answer was checked, graded or compared.
	tested bool
	// muddled counts the cases on which the judge could not tell.
	muddled int
}

func totalsOf(targets ...report.HistoryTarget) (sum historyTotals) {
	distinct := map[string]bool{}
	for _, t := range targets {
		sum.cases, sum.compared = sum.cases+len(t.Cases), sum.compared+max(len(t.Commits)-1, 0)
		for _, c := range t.Commits {
			distinct[c.ID] = true
			for list, belongs := range map[*[]string]bool{&sum.fell: c.Verdict == verdict.Regression,
				&sum.open: c.With(verdict.Unreached) != nil, &sum.doubted: c.Verdict == verdict.Inconclusive} {
				if belongs && !slices.Contains(*list, ShortCommit(c.ID)) {
					*list = append(*list, ShortCommit(c.ID))
				}
			}
		}
		for _, f := range fallsOf(t) {
			sentence := f.sentence(t)
			if len(targets) > 1 {
				sentence = words.Clip(t.Path, 200) + ": " + sentence
			}
			if f.recovered == 0 {
				sum.standing = append(sum.standing, sentence)
			} else {
				sum.mended = append(sum.mended, sentence)
			}
		}
		for _, n := range t.Notes {
			if n.Code == report.JudgeCannotTell {
				sum.muddled += len(n.Cases)
			}
		}
		sum.tested = sum.tested || derive.Tested(t)
	}
	sum.commits = len(distinct)
	return sum
}

// label is the result in a few words.
func (sum historyTotals) label() (string, Tone) {
	switch {
	case !sum.tested && sum.open == nil:
		return "nothing tested", Bad
	case sum.fell != nil && sum.standing == nil && sum.open == nil && sum.doubted == nil:
		return "fell at " + words.List(sum.fell) + ", and recovered", Caution
	case sum.fell != nil:
		return "fell at " + words.List(sum.fell), Bad
	case sum.open != nil:
		return "incomplete", Bad
	case sum.compared == 0:
		return "nothing to compare", Caution
	case sum.doubted != nil:
		return "inconclusive", Caution
	case sum.muddled > 0:
		return "no fall found", Caution
	}
	return "no fall found", Good
}

func historySheet(h *report.History) (sheet Sheet) {
	for _, t := range h.Targets {
		sheet.Sections = append(sheet.Sections, historySection(h, t))
	}
	sum := totalsOf(h.Targets...)
	sheet.Title, sheet.Tone = sum.label()
	sheet.Title = sentenceCase(sheet.Title)
	switch {
	case len(h.Targets) == 0:
		sheet.Headline = noInstructions
	case sum.cases == 0:
		sheet.Headline = noCases
	case sum.commits == 0:
		sheet.Headline = "Nothing was tested: no commit has a text to try."
	case h.DryRun:
		sheet.Headline = fmt.Sprintf("%s would run on %s. The first round makes %s, and each fall takes more to confirm; "+
			"max-calls is %s.", words.Count(sum.cases, "case"), words.Count(sum.commits, "commit"), FirstRound(h.Budget),
			words.Number(h.Budget.MaxCalls))
	case !sum.tested && sum.open == nil:
		sheet.Headline = "Nothing was tested: no answer was checked or graded, and the judge could not compare any."
	default:
		sheet.Headline = strings.Join(historyFindings(h, sum), " ")
	}
	sheet.Headline += withoutCases(sheet.Sections)
	sheet.Next = afterHistory(h, sum, sheet.Sections)
	return sheet
}

func historyFindings(h *report.History, sum historyTotals) []string {
	const mostFalls = 3
	// What is still broken comes first.
	falls := slices.Concat(sum.standing, sum.mended)
	said := falls[:min(len(falls), mostFalls)]
	switch more := len(falls) - len(said); {
	case more > 0:
		said = append(said, fmt.Sprintf("The report has %s.", words.Count(more, "more fall")))
	case said != nil:
	case sum.compared == 0:
		said = append(said, "There is one text only, so nothing was compared.")
	case sum.open != nil || sum.doubted != nil:
		said = append(said, "No fall is confirmed.")
	default:
		said = append(said, fmt.Sprintf("No case was seen to fall in %s.", words.Count(sum.commits, "commit")))
	}
	if sum.doubted != nil {
		said = append(said, "Inconclusive: "+words.List(sum.doubted)+".")
	}
	if sum.muddled > 0 {
		said = append(said, "The judge could not tell on "+words.Count(sum.muddled, "case")+".")
	}
	if sum.open != nil {
		said = append(said, "Not reached, or not settled: "+words.List(sum.open)+".")
	}
	for _, t := range h.Targets {
		for _, c := range t.Cases {
			if slices.ContainsFunc(c.Trials(), func(t report.Trial) bool { return t.Error == model.BudgetExhausted }) {
				return append(said, "The budget ran out.")
			}
		}
	}
	return said
}

func historySection(h *report.History, t report.HistoryTarget) Section {
	s := Section{Path: t.Path, CasesInBrief: true,
		Notes: slices.Concat(Worded(t.Reasons), historyFailure(t), Worded(t.Notes))}
	for i := range s.Notes {
		s.Notes[i].Level = cmp.Or(s.Notes[i].Level, diag.Warning)
	}
	sum, ran := totalsOf(t), h.Model != ""
	switch s.Label, s.Tone = sum.label(); {
	case len(t.Cases) == 0:
		s.Label, s.Tone = noCasesLabel, Caution
		return s
	case !ran:
		s.Label, s.Tone = words.Count(len(t.Cases), "case")+", "+words.Count(len(t.Commits), "commit"), Good
		s.Columns = []string{"#", "Commit", "Tokens", "Change"}
	default:
		s.Columns = []string{"#", "Commit", "Passed", "Tokens", "Result", "Change"}
	}
	for k, c := range t.Commits {
		change := fmt.Sprintf("%s %s (%s)", c.Date.UTC().Format("2006-01-02"),
			words.Clip(c.Subject, 60), words.Clip(c.Author, 30))
		cells := []string{words.Number(k + 1), ShortCommit(c.ID), words.Number(instructions.TokensIn(c.Size)), change}
		result, mark := commitResult(c, k == 0)
		if ran {
			cells = slices.Insert(slices.Insert(cells, 3, result), 2, passedOf(c.Score))
		} else {
			mark = Passing
		}
		s.Rows = append(s.Rows, Row{cells, mark})
	}
	if ran && len(t.Commits) > 1 {
		s.Blocks = []Block{{Heading: "Oldest first", Lines: plotLines(Points(h, t)), OffPage: true}}
	}
	for k, c := range t.Commits {
		for _, turn := range c.Turns {
			if turn.Standing == verdict.Fell || turn.Standing == verdict.Doubted {
				s.Cases = append(s.Cases, turnRow(t, k, turn))
			}
		}
		if c.With(verdict.Fell) != nil || c.With(verdict.Doubted) != nil {
			s.Blocks = append(s.Blocks,
				Block{Heading: "What " + ShortCommit(c.ID) + " changed", Lines: hunkLines(c.Hunks), Diff: true})
		}
	}
	return s
}

// passedOf leaves out the answers that have no grade, and the calls that failed.
func passedOf(s report.Score) string {
	if s.Passed+s.Failed == 0 {
		return "-"
	}
	return fmt.Sprintf("%d/%d", s.Passed, s.Passed+s.Failed)
}

func commitResult(c report.Commit, first bool) (string, Mark) {
	var parts []string
	mark := Passing
	for _, kind := range []struct {
		verdict.Turn
		Mark
		what string
	}{
		{verdict.Fell, Failing, "fell"}, {verdict.Doubted, Unsettled, "may have fallen"},
		{verdict.Recovered, Passing, "recovered"},
	} {
		if ids := c.With(kind.Turn); len(ids) == 1 {
			parts, mark = append(parts, words.Clip(ids[0], 30)+" "+kind.what), min(mark, kind.Mark)
		} else if ids != nil {
			parts, mark = append(parts, words.Count(len(ids), "case")+" "+kind.what), min(mark, kind.Mark)
		}
	}
	switch open := c.With(verdict.Unreached); {
	case open != nil && c.Trials == 0:
		return "not reached", Unsettled
	case open != nil && c.Errors > 0:
		parts, mark = append(parts, "calls failed"), min(mark, Broken)
	case open != nil:
		parts, mark = append(parts, words.Count(len(open), "case")+" not settled"), min(mark, Unsettled)
	case parts != nil:
	case first:
		return "baseline", Passing
	case c.Verdict == verdict.Inconclusive:
		return "no fall can show", Unsettled
	default:
		return "no fall", Passing
	}
	return strings.Join(parts, ", "), mark
}

// turnRow shows a case at the commit at which it fell, with the answers that failed there.
func turnRow(t report.HistoryTarget, k int, turn report.Turn) CaseRow {
	i := t.Case(turn.ID)
	before, after := t.Cases[i].At(k-1), t.Cases[i].At(k)
	row := scoreRow(after, t.Suite[i], 0)
	remark := "at " + ShortCommit(t.Commits[k].ID)
	if after.Failed > 0 {
		remark += ", " + passedOf(before.Score) + " before"
	} else {
		// Only the judge's preference shows this one.
		row.Trials, row.Remark = t.Cases[i].Between(k-1, k), ""
	}
	remark += fmt.Sprintf("; lost %d of %s", turn.Losses, words.Count(turn.Total(), "fresh trial"))
	if row.Score, row.Mark, row.Status = passedOf(after.Score), Failing, Fell; turn.Standing == verdict.Doubted {
		remark, row.Mark, row.Status = remark+", which does not confirm a fall", Unsettled, Unconfirmed
	}
	row.Remark = strings.TrimSuffix(remark+"; "+row.Remark, "; ")
	return row
}

func hunkLines(hunks []instructions.Hunk) (lines []string) {
	const most = 40
	for _, h := range hunks {
		lines = append(lines, fmt.Sprintf("@@ %s:%d", h.Path, h.Line))
		for _, side := range [][2]string{{"-", h.Removed}, {"+", h.Added}} {
			for line := range strings.Lines(side[1]) {
				lines = append(lines, side[0]+words.Clip(strings.TrimSuffix(line, "\n"), 400))
			}
		}
	}
	if len(lines) > most+1 {
		lines = append(lines[:most], "… and "+words.Count(len(lines)-most, "more line"))
	} else if lines == nil {
		lines = []string{"The change is in a file that the agent opens itself."}
	}
	return lines
}

// historyFailure tells of the first failed call.
func historyFailure(t report.HistoryTarget) []diag.Diagnostic {
	var scores []report.CaseScore
	var specs []suite.Case
	for i, c := range t.Cases {
		scores, specs = append(scores, report.CaseScore{Evidence: c.Trials()}), append(specs, t.Suite[i])
	}
	return failedCalls(scores, specs)
}
