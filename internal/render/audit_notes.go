package render

import (
	"fmt"
	"slices"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/verdict/audit"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
	"github.com/ruletrial/ruletrial/internal/words"
)

// auditNoter gathers the notes on one target of an audit.
type auditNoter struct {
	*report.Audit
	target report.AuditTarget
	notes  []diag.Diagnostic
}

func auditNotes(a *report.Audit, t report.AuditTarget) []diag.Diagnostic {
	n := auditNoter{Audit: a, target: t}
	n.onRules()
	n.onProofs()
	n.onCases()
	n.onAnswers()
	n.onAttempts()
	return n.notes
}

func (n *auditNoter) add(level diag.Level, format string, args ...any) {
	n.notes = append(n.notes, diag.Diagnostic{Level: level, Message: fmt.Sprintf(format, args...)})
}

// about adds a note that names the target's cases which match, if any do.
func (n *auditNoter) about(level diag.Level, format string, match func(i int) bool) {
	var names []string
	for i, c := range n.Cases {
		if c.Target == n.target.Path && match(i) {
			names = append(names, Name(c.Spec.ID))
		}
	}
	if names != nil {
		n.add(level, format, words.List(names))
	}
}

// subject names some rules at the start of a sentence. A path keeps its letter case.
func (n *auditNoter) subject(rules audit.Set) string {
	places, all := rulePlaces(n.Audit, n.target, rules), n.Rules()
	if slices.ContainsFunc(rules, func(rule int) bool { return all[rule-1].Path != n.target.Path }) {
		return places
	}
	return sentenceCase(places)
}

func (n *auditNoter) owns(p audit.Proof) bool {
	return slices.ContainsFunc(n.target.Rules, func(r report.AuditRule) bool { return p.Rules.Has(r.Number) })
}

func (n *auditNoter) onRules() {
	t := n.target
	for _, p := range n.Proofs {
		switch id := Name(n.Cases[p.Case].Spec.ID); {
		case !p.Confirmed || !n.owns(p):
		case p.Claim == audit.BackUp:
			n.add(diag.Notice, "%s back each other up: %s needs one of them, so one stays.", n.subject(p.Rules), id)
		case p.Claim == audit.Hurts && n.Rules()[p.Rules[0]-1].Standing == audit.Needed:
			n.add(diag.Warning, "%s is needed, but %s is better without it. Reword it so that it serves both.",
				n.subject(p.Rules), id)
		}
	}
	for _, r := range standing(t.Rules, audit.Harmful) {
		if r.Stays != "" {
			n.add(diag.Warning, "No patch trims the harmful rule at %s, since %s. Reword it by hand.",
				rulePlaces(n.Audit, t, audit.Set{r.Number}), reasonWords(r.Stays))
		}
	}
	if len(standing(t.Rules, audit.NoEffectSeen)) > 0 {
		n.add(diag.Notice, "No effect seen is no proof that a rule is useless: it holds for these cases on this model, "+
			"and which cases reach a rule is a model's opinion.")
	}
	if slices.ContainsFunc(t.Rules, func(r report.AuditRule) bool { return r.Reason == audit.NoMap }) {
		n.add(diag.Warning, "No coverage map (%s), so a rule whose removal changed nothing may only lack a case. "+
			"It counts as untested, and stays. A stronger judge-model can make the map.", Label(t.MapError))
	}
	if slices.ContainsFunc(t.Rules, lacksCase) {
		n.add(diag.Notice, "To draft cases for the untested rules, run: %s",
			ruletrial("draft").path(n.Origin, t.Path).drafting(n.Origin))
	}
}

// onProofs tells why a proof confirmed nothing, and where those that did rest on copies of one sample.
func (n *auditNoter) onProofs() {
	var repeating, copied []string
	otherDoubt, sampled := false, false
	for _, p := range n.Proofs {
		if p.Dropped || !n.owns(p) {
			continue
		}
		trials, pairs, id := 0, map[[2]string]bool{}, n.Cases[p.Case].Spec.ID
		for _, t := range n.Trials {
			if t.Serves(p) && t.Status == report.Evaluated {
				trials, pairs[[2]string{t.Shown(report.Old), t.Shown(report.New)}] = trials+1, true
			}
		}
		switch {
		case p.Confirmed:
			copied, sampled = append(copied, id), sampled || len(pairs) > 1
		case trials > p.Total(): // the proof has passed over copies
			repeating = append(repeating, Name(id))
		default:
			otherDoubt = true
		}
	}
	if repeating != nil {
		n.add(diag.Warning, "Judged answers that only repeat count once, so they confirm no rule: %s. Use no caching "+
			"gateway, and a temperature above 0. At temperature 0, a check can confirm a rule.",
			words.List(distinct(repeating)))
	}
	if otherDoubt {
		n.add(diag.Warning, "A rule that seems to matter stays unconfirmed if the calls end, if it matters only at times, "+
			"or if the model refuses or is cut off without it. See max-calls and max-tokens.")
	}
	if copied = distinct(copied); copied != nil && !sampled {
		n.notes = append(n.notes, Worded([]diag.Diagnostic{{Level: diag.Notice, Code: report.SameAnswers,
			Cases: copied, Counts: diag.Counts{"n": len(copied)}}})...)
	}
}

func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

func (n *auditNoter) onCases() {
	suspects := func(i int, claims ...audit.Claim) bool {
		return slices.ContainsFunc(n.Proofs, func(p audit.Proof) bool {
			return p.Case == i && !p.Dropped && slices.Contains(claims, p.Claim)
		})
	}
	// With no grades, the search pairs answers that it would else try alone.
	ungraded := func(i int) bool {
		return slices.ContainsFunc(n.Trials, func(t report.AuditTrial) bool {
			return t.Case == i && !t.Proof && !t.Alone()
		})
	}
	clears := func(i int) bool {
		return slices.ContainsFunc(standing(n.target.Rules, audit.NoEffectSeen), func(r report.AuditRule) bool {
			return slices.Contains(r.Cases, n.Cases[i].Spec.ID)
		})
	}
	n.about(diag.Warning, "A case that seldom passes, with or without the rules, tests none of them: %s.",
		func(i int) bool { return n.Cases[i].State == audit.NeverPasses && !suspects(i, audit.Hurts) })
	n.about(diag.Warning, "These cases change when rules are removed, but no rule was singled out: %s.",
		func(i int) bool { return n.Cases[i].State == audit.Unclear })
	n.about(diag.Warning, "The judge gave no grades, so a case that fails with a rule and without would also show no "+
		"effect: %s. A stronger judge-model or a check can tell.", func(i int) bool { return clears(i) && ungraded(i) })
	n.about(diag.Notice, "A case that passes with every rule removed may ask too little to show what a rule does: %s.",
		func(i int) bool { return clears(i) && !ungraded(i) && !suspects(i, audit.Helps, audit.BackUp) })
	if first := slices.IndexFunc(n.Trials, func(t report.AuditTrial) bool {
		c := n.Cases[t.Case]
		return c.Target == n.target.Path && c.State == audit.Failed && derive.Result(t.Trial, c.Spec) == report.CallFailed
	}); first >= 0 {
		n.about(diag.Warning, "Calls failed in %s.", func(i int) bool { return n.Cases[i].State == audit.Failed })
		n.notes[len(n.notes)-1].Message += " " + CallFailure(n.Trials[first].Trial)
	}
}

// onAnswers adds the warnings that run would give on the answers under the whole text.
func (n *auditNoter) onAnswers() {
	scores, specs := make([]report.CaseScore, len(n.Cases)), make([]suite.Case, len(n.Cases))
	for _, t := range n.Trials {
		if c := n.Cases[t.Case]; c.Target == n.target.Path && t.Alone() && len(t.Removed) == 0 {
			s := &scores[t.Case]
			s.ID, s.Evidence, specs[t.Case] = c.Spec.ID, append(s.Evidence, t.Trial), c.Spec
		}
	}
	// Where grades are lacking, the search goes by the judge's preference.
	n.notes = append(n.notes, Worded(slices.DeleteFunc(derive.ScoreNotes(scores, specs), func(d diag.Diagnostic) bool {
		return d.Code == report.ChecksOnly || d.Code == report.GradesMissing
	}))...)
}
