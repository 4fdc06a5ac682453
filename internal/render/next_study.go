package render

import (
	"slices"

	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/verdict"
	"github.com/ruletrial/ruletrial/internal/verdict/audit"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
)

// The next steps that the studies share.
const (
	toInstruct = "Run it in a repository that has instructions, or name their files under targets in `.ruletrial.yml`."
	toApply    = "Read the patch, and take it only if you agree."
	toGrade    = "Give the cases checks, or set judge-model to a model that grades."
)

// draftFor names the first few of some targets. With none named, draft would take those that have changed.
func draftFor(h *report.Header, paths []string) Prose {
	const most = 3
	draft := ruletrial("draft")
	for _, path := range paths[:min(len(paths), most)] {
		draft = draft.path(h.Origin, path)
	}
	return draft.drafting(h.Origin).prose()
}

func toWriteCases(h *report.Header, sections []Section) Prose {
	var bare []string
	for _, s := range sections {
		if !hasCases(s) {
			bare = append(bare, s.Path)
		}
	}
	return say("Run {} to draft cases, or write some.", draftFor(h, bare))
}

func hasCases(s Section) bool { return s.Label != noCasesLabel }

// toFinish follows a study that failed calls or the budget have left open.
func toFinish(h *report.Header, trials []report.Trial) Prose {
	if first, failed := firstFailure(trials); failed {
		return hinted(first.Hint)
	}
	return say("Raise " + Limit(h) + ", and run it again.")
}

// toMend follows a case that fails. Its target is named where there are several.
func toMend(h *report.Header, id, path string, several bool) Prose {
	fix := ruletrial("fix")
	if several {
		fix = fix.path(h.Origin, path)
	}
	return say("Run {} for an edit that makes that case pass.", fix.onCase(id).again(h.Origin).prose())
}

// atEase follows a study that found nothing to mend.
func atEase(h *report.Header, sections []Section) Prose {
	warned := slices.ContainsFunc(h.Findings, isWarning)
	for _, s := range sections {
		if !hasCases(s) {
			return toWriteCases(h, sections)
		}
		warned = warned || slices.ContainsFunc(s.Notes, isWarning)
	}
	return nothingBut(warned)
}

func afterRun(r *report.Run, sections []Section) Prose {
	var trials []report.Trial
	for _, t := range r.Targets {
		for _, c := range t.Cases {
			trials = append(trials, c.Evidence...)
		}
	}
	switch ending := derive.RunEnding(r); {
	case len(sections) == 0:
		return say(toInstruct)
	case !slices.ContainsFunc(sections, hasCases):
		return toWriteCases(&r.Header, sections)
	case r.DryRun:
		return afterDryRun(r.Origin)
	case ending == derive.Unfinished:
		return toFinish(&r.Header, trials)
	case ending == derive.NothingTested:
		return say(toGrade)
	}
	for _, s := range sections {
		if len(s.Cases) > 0 && s.Cases[0].Mark == Failing {
			return toMend(&r.Header, s.Cases[0].Case.ID, s.Path, len(sections) > 1).
				then(say("If the case is wrong, change it."))
		}
	}
	return atEase(&r.Header, sections)
}

func afterAudit(a *report.Audit, sections []Section) Prose {
	rules, last := a.Rules(), a.LastAttempt()
	switch ending := derive.AuditEnding(a); {
	case len(rules) == 0:
		return say(toInstruct)
	case len(a.Cases) == 0:
		return say("Run {} to draft cases, or write some.", draftFor(&a.Header, lackingCases(a)))
	case a.DryRun:
		return afterDryRun(a.Origin)
	case a.Patch != nil:
		return say(toApply)
	case ending == derive.Unfinished && slices.ContainsFunc(a.Cases, func(c report.AuditCase) bool {
		return c.State == audit.Failed
	}):
		return say("See why the calls failed, and run it again.")
	case ending == derive.Unfinished, len(a.Attempts) > 0 && last.Unaffordable > 0:
		return say("Raise " + Limit(&a.Header) + ", or with a cache run it again to go on from there.")
	case len(a.Attempts) > 0 && last.Error == "" &&
		(last.Verdict == verdict.Incomplete || derive.PassesGate(last.Verdict)):
		return say("Run it again, so that the gate can finish trying the patch.")
	case ending == derive.NothingTested:
		return say("Run {} to read the answers.", ruletrial("run").onCase("*").again(a.Origin).prose())
	case len(standing(rules, audit.Harmful)) > 0:
		return say("Reword or remove each harmful rule, and try that with `ruletrial check`.")
	case lackingCases(a) != nil:
		return say("Run {} to draft cases for the untested rules.", draftFor(&a.Header, lackingCases(a)))
	}
	return atEase(&a.Header, sections)
}

// lackingCases returns the targets with a rule that is untested for want of a case. No case helps the other kinds.
func lackingCases(a *report.Audit) (paths []string) {
	for _, t := range a.Targets {
		if len(t.Reasons) > 0 || slices.ContainsFunc(t.Rules, lacksCase) {
			paths = append(paths, t.Path)
		}
	}
	return paths
}

func lacksCase(r report.AuditRule) bool { return r.Reason == audit.NoCase || r.Reason == audit.NoMap }

func afterHistory(h *report.History, sum historyTotals, sections []Section) Prose {
	var trials []report.Trial
	for _, t := range h.Targets {
		for _, f := range fallsOf(t) {
			if f.recovered == 0 {
				return toMend(&h.Header, f.cases[0], t.Path, len(h.Targets) > 1).
					then(say("Or undo what {} changed.", plainly(ShortCommit(t.Commits[f.at].ID))))
			}
		}
		for _, c := range t.Cases {
			trials = append(trials, c.Trials()...)
		}
	}
	switch {
	case len(h.Targets) == 0:
		return say(toInstruct)
	case sum.cases == 0:
		return toWriteCases(&h.Header, sections)
	case sum.commits == 0:
		return say("Commit the instructions, or try them as they are with `ruletrial run`.")
	case h.DryRun:
		return afterDryRun(h.Origin)
	case sum.open != nil:
		return toFinish(&h.Header, trials)
	case !sum.tested:
		return say(toGrade)
	case sum.compared == 0:
		return say("Go further back with `--since`, or run it again once the instructions have changed.")
	case sum.doubted != nil:
		return say("Read the answers at the inconclusive commits, and what those changed.")
	}
	return atEase(&h.Header, sections)
}
