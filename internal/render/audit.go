package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/verdict/audit"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
	"github.com/ruletrial/ruletrial/internal/words"
)

func wordAudit(a *report.Audit) {
	for i := range a.Targets {
		a.Targets[i].Reasons = Worded(a.Targets[i].Reasons)
	}
	for _, attempt := range a.Attempts {
		for _, c := range attempt.Comparisons() {
			WordComparison(c)
		}
	}
}

func auditSheet(a *report.Audit) (sheet Sheet) {
	for _, t := range a.Targets {
		sheet.Sections = append(sheet.Sections, auditSection(a, t))
	}
	rules := a.Rules()
	sheet.Title, sheet.Tone = fmt.Sprintf("%s of %s needed", words.Number(len(standing(rules, audit.Needed))),
		words.Count(len(rules), "rule")), auditTone(rules)
	if n := len(standing(rules, audit.Harmful)); n > 0 {
		sheet.Title += fmt.Sprintf(", %s harmful", words.Number(n))
	}
	sheet.Headline = fmt.Sprintf("%s: %s. %s", words.Count(len(rules), "rule"), standingCounts(rules), trimSummary(a))
	switch ending := derive.AuditEnding(a); {
	case len(rules) == 0:
		sheet.Title, sheet.Tone = "Nothing tested", Bad
		sheet.Headline = "Nothing was tested: there are no rules here, such as in an AGENTS.md, CLAUDE.md or SKILL.md."
	case len(a.Cases) == 0:
		sheet.Title, sheet.Tone = "Nothing tested", Bad
		sheet.Headline = noCases
	case a.Model == "":
		if sheet.Headline = auditForecast(a); a.Stopped != nil {
			// The refusal names only what the first answers take.
			sheet.Tip = sheet.Headline
		}
	case ending == derive.Unfinished:
		sheet.Title, sheet.Tone = "Incomplete", Bad
		sheet.Headline += auditShortfall(a)
	case ending == derive.NothingTested:
		sheet.Title, sheet.Tone = "Nothing tested", Bad
		sheet.Headline = "Nothing was tested: each case seldom passes, or changes in ways that no rule explains."
	}
	sheet.Next = afterAudit(a, sheet.Sections)
	return sheet
}

func auditForecast(a *report.Audit) string {
	round := func(calls int) string { return words.Number((calls + 9) / 10 * 10) }
	var tried audit.Set
	for _, c := range a.Cases {
		tried = tried.With(c.Rules...)
	}
	text := fmt.Sprintf("%s would be tried on %s. That takes about %s calls if each case needs one rule, "+
		"and %s if none does; max-calls is %s.", words.Count(len(tried), "rule"), words.Count(len(a.Cases), "case"),
		round(a.Estimate.Likely), round(a.Estimate.Least), words.Number(a.Budget.MaxCalls))
	text += fmt.Sprintf(" The former would send up to %s", words.Count(a.Estimate.InputTokens/1000*1000+1000, "token"))
	cost := a.Estimate.CostUSD
	if cost != nil {
		text += ", and cost about " + Dollars(*cost) + " with no prompt cache."
	} else {
		text += ". For the cost, " + setPrice + "."
	}
	if a.Estimate.Likely > a.Budget.MaxCalls || cost != nil && a.Budget.MaxCost > 0 && *cost > a.Budget.MaxCost {
		text += " Rules that the limit leaves out are reported as not reached."
	}
	return text
}

// auditShortfall says what failed calls or the budget have left open.
func auditShortfall(a *report.Audit) string {
	states := map[audit.State]int{}
	for _, c := range a.Cases {
		states[c.State]++
	}
	text := ""
	if n := states[audit.Failed]; n > 0 {
		text = fmt.Sprintf(" Calls failed in %s.", words.Count(n, "case"))
	}
	if n := states[audit.Open]; n > 0 && a.Stopped == nil && a.Status == report.Completed {
		text += fmt.Sprintf(" The budget ended with %s of %s unfinished.", words.Number(n),
			words.Count(len(a.Cases)-states[""], "case"))
	}
	return text
}

// Standings lists them in the order in which the views count them.
func Standings() []audit.Standing {
	return []audit.Standing{audit.Needed, audit.Harmful, audit.NoEffectSeen, audit.Untested, audit.NotReached}
}

// StandingStatus lets a rule be counted and filtered as a case is.
func StandingStatus(s audit.Standing) Status { return Status(Label(s)) }

func standing(rules []report.AuditRule, s audit.Standing) []report.AuditRule {
	return slices.DeleteFunc(slices.Clone(rules), func(r report.AuditRule) bool { return r.Standing != s })
}

func standingCounts(rules []report.AuditRule) string {
	var counts []string
	for _, s := range Standings() {
		if n := len(standing(rules, s)); n > 0 {
			counts = append(counts, StandingStatus(s).Counted(n))
		}
	}
	return strings.Join(counts, ", ")
}

func auditTone(rules []report.AuditRule) Tone {
	if len(standing(rules, audit.Needed)) < len(rules) {
		return Caution
	}
	return Good
}

func auditSection(a *report.Audit, t report.AuditTarget) Section {
	s := Section{Path: t.Path, Label: standingCounts(t.Rules), Tone: auditTone(t.Rules)}
	for _, why := range Worded(t.Reasons) {
		s.Notes = append(s.Notes, diag.Diagnostic{Level: diag.Warning, Message: why.Message})
	}
	if a.Model == "" || len(t.Reasons) > 0 {
		s.Label = fmt.Sprintf("%s, about %s", words.Count(len(t.Rules), "rule"), words.Count(t.Tokens, "token"))
		var names []string
		for _, c := range a.Cases {
			if c.Target == t.Path {
				names = append(names, Name(c.Spec.ID))
			}
		}
		s.Summary = strings.Join(names, ", ")
		return s
	}
	s.Columns, s.Rows, s.RowsOffPage = []string{"Line", "Standing", "Tokens", "Rule", "Evidence"}, ruleRows(a, t), true
	s.Blocks, s.Notes = trimBlocks(a, t), auditNotes(a, t)
	return s
}

// ruleRows has a row for each rule. In a long file, those that tell nothing share a row for each reason.
func ruleRows(a *report.Audit, t report.AuditTarget) (rows []Row) {
	const spelled = 30
	marks := map[audit.Standing]Mark{audit.Needed: Passing, audit.Harmful: Failing}
	row := func(rules ...report.AuditRule) Row {
		r, tokens := rules[0], 0
		for _, each := range rules {
			tokens += each.Tokens
		}
		mark, known := marks[r.Standing]
		if !known {
			mark = Unsettled
		}
		place, text := rulePlace(t, r), words.Clip(strings.TrimLeft(oneLine(r.Text), "-*+ "), 40)
		if len(rules) > 1 {
			place, text = place+", …", words.Count(len(rules), "rule")
		}
		return Row{[]string{place, Label(r.Standing), words.Number(tokens), text, RuleEvidence(a, t, r)}, mark}
	}
	for _, s := range append([]audit.Standing{audit.Harmful, audit.Needed}, Standings()[2:]...) {
		var alike [][]report.AuditRule
		for _, r := range standing(t.Rules, s) {
			i := slices.IndexFunc(alike, func(group []report.AuditRule) bool {
				return len(t.Rules) > spelled && r.Reason != "" &&
					group[0].Reason == r.Reason && slices.Equal(group[0].Cases, r.Cases)
			})
			if i < 0 {
				i, alike = len(alike), append(alike, nil)
			}
			alike[i] = append(alike[i], r)
		}
		for _, group := range alike {
			rows = append(rows, row(group...))
		}
	}
	return rows
}

// rulePlace returns a rule's lines, after its file if that is not the target's.
func rulePlace(t report.AuditTarget, r report.AuditRule) string {
	place := fmt.Sprint(r.Line)
	if r.EndLine > r.Line {
		place += fmt.Sprintf("-%d", r.EndLine)
	}
	if r.Path != t.Path {
		return r.Path + ":" + place
	}
	return place
}

// rulePlaces names some rules: "line 4", "lines 4 and 9", or "CLAUDE.md:4 and docs/style.md:9".
func rulePlaces(a *report.Audit, t report.AuditTarget, rules audit.Set) string {
	var places []string
	all := a.Rules()
	elsewhere := slices.ContainsFunc(rules, func(rule int) bool { return all[rule-1].Path != t.Path })
	if elsewhere {
		t.Path = "" // so that each place has its file
	}
	for _, rule := range rules {
		places = append(places, rulePlace(t, all[rule-1]))
	}
	switch {
	case elsewhere:
		return words.List(places)
	case len(rules) == 1:
		return "line " + places[0]
	}
	return "lines " + words.List(places)
}

// RuleEvidence says what a rule's standing rests on.
func RuleEvidence(a *report.Audit, t report.AuditTarget, r report.AuditRule) string {
	var names []string
	for _, id := range r.Cases {
		names = append(names, Name(id))
	}
	cases, trials := words.List(names), words.Count(r.Trials, "trial")
	switch {
	case r.Standing == audit.Needed:
		return fmt.Sprintf("%s: worse without it in %d of %s", cases, r.Changed, trials)
	case r.Standing == audit.Harmful:
		return fmt.Sprintf("%s: better without it in %d of %s", cases, r.Changed, trials)
	case r.Standing == audit.NoEffectSeen && len(r.BackedBy) > 0:
		return fmt.Sprintf("%s: backed up by %s", cases, rulePlaces(a, t, r.BackedBy))
	case r.Standing == audit.NoEffectSeen:
		return fmt.Sprintf("%s: no change in %s", cases, trials)
	case r.Reason == audit.Unconfirmed:
		return cases + ": " + doubtOf(a, r)
	}
	return strings.TrimPrefix(cases+": ", ": ") + reasonWords(r.Reason)
}

func reasonWords(why audit.Reason) string {
	return cmp.Or(map[audit.Reason]string{
		audit.NoCase:                    "no case reaches it",
		audit.NoMap:                     "no case is known to reach it",
		audit.LoadsFile:                 "it brings in another file",
		audit.IntroducesList:            "the list below depends on it",
		audit.Reason(audit.NeverPasses): "fails with it and without",
		audit.Reason(audit.Unclear):     "changes, but no rule was singled out",
		audit.Reason(audit.Failed):      "calls failed",
	}[why], "the run ended first")
}

// doubtOf says what the unconfirmed proofs of a rule claimed. Harm from its removal is the weightier.
func doubtOf(a *report.Audit, r report.AuditRule) string {
	claimed := func(claim audit.Claim) bool {
		return slices.ContainsFunc(a.Proofs, func(p audit.Proof) bool {
			return p.Claim == claim && inDoubt(p) && p.Rules.Has(r.Number)
		})
	}
	switch {
	case claimed(audit.Helps):
		return "seemed worse without it, unconfirmed"
	case claimed(audit.BackUp):
		return "seemed backed up by others, unconfirmed"
	}
	return "seemed better without it, unconfirmed"
}

func inDoubt(p audit.Proof) bool { return !p.Confirmed && !p.Dropped }
