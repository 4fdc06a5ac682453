package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/verdict"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
	"github.com/ruletrial/ruletrial/internal/words"
)

// NextStep says what the reader of a gate's report does now, in sentences that follow "Next:". It is never
// empty, and names only what works where the run started.
func NextStep(g *report.Gate) Prose {
	return adviser{Gate: g, onPull: g.Origin.Door == report.PullRequest}.next()
}

// nextInComment is NextStep for Markdown, which after a local run shows what a pull request would get.
func nextInComment(g *report.Gate, fix Offer) Prose {
	return adviser{g, g.Origin.Door != report.Workflow && isEdit(g), fix}.next()
}

// isEdit tells a change in a repository from a run against a baseline, and from two files that compare was given.
func isEdit(g *report.Gate) bool { return g.Against == "" && g.Head+g.Base != "" }

const toWait = "Wait for the run to end. If it was killed, run it again."

type adviser struct {
	*report.Gate
	onPull bool
	fix    Offer
}

func (a adviser) next() Prose {
	t, v := lead(a.Gate)
	switch {
	case a.OnlyUntried():
		return say("Read the warnings, and review that part of the change yourself.")
	case a.Status == report.Running && a.Stopped == nil && v == verdict.Incomplete:
		return say(toWait)
	case a.Stopped != nil && v == verdict.Incomplete:
		return a.afterStop()
	case a.DryRun && len(a.Targets) > 0:
		return afterDryRun(a.Origin)
	case a.Accepted != nil && a.Passed:
		return a.accepted(t)
	}
	step := a.forVerdict(t, v)
	if len(a.Targets) > 0 && t.Path != WorstFirst(a.Gate)[0].Path {
		step = say("For {}, {}", plainly(words.Clip(t.Path, 200)), step.midSentence())
	}
	return step
}

// forVerdict is nil for a verdict that it does not know.
func (a adviser) forVerdict(t report.Target, v verdict.Verdict) Prose {
	switch v {
	case verdict.Incomplete:
		return a.incomplete(t)
	case verdict.Regression:
		return a.regression(t)
	case verdict.FailedChecks:
		return a.failedChecks(t)
	case verdict.NotEvaluated:
		return a.toEvaluate(t).then(a.label("To merge it untested"))
	case verdict.Inconclusive:
		return a.toConclude(t).then(a.label("To merge it as it is"))
	case verdict.InsufficientData:
		return a.toImprove(t).then(a.label("To merge it as it is"))
	case verdict.NoRegressionFound:
		if !a.Passed {
			return a.toImprove(t).then(a.label("To merge it as it is"))
		}
		return a.clean()
	case verdict.CandidateImprovement, verdict.NoChanges:
		return a.clean()
	}
	return nil
}

// label offers the label for a purpose, where adding it would make a failing gate pass.
func (a adviser) label(purpose string) Prose {
	accepted := *a.Gate
	accepted.Accepted = &report.Acceptance{}
	if !a.onPull || a.Passed || derive.ExitCode(&accepted) != 0 {
		return nil
	}
	if a.Origin.VoidLabel != "" {
		return say(purpose + ", someone with write access removes the label `" + report.AcceptLabel +
			"` and adds it again.")
	}
	return say(purpose + ", add the label `" + report.AcceptLabel + "`.")
}

// hinted makes a sentence of a hint, which may quote a provider.
func hinted(hint string) Prose {
	hint = sentenceCase(strings.TrimSuffix(words.Clip(cmp.Or(hint, "run it again"), 300), "."))
	if strings.HasSuffix(hint, "?") {
		return plainly(hint)
	}
	return plainly(hint + ".")
}

func (a adviser) afterStop() Prose {
	return hinted(wordStop(*a.Stopped, estimated(a.Gate)).Hint).then(a.label("To merge it untested"))
}

func afterDryRun(o report.Origin) Prose {
	if o.Door == report.PullRequest || o.Door == report.Workflow {
		return say("To make the calls, run it without the input `dry-run`.")
	}
	return say("To make the calls, leave out `--dry-run`.")
}

// incomplete also speaks of a regression that has been found, since it will be there after the next run too.
// Its step comes second: fix looks for no patch while the check is incomplete.
func (a adviser) incomplete(t report.Target) Prose {
	step := hinted(findingOf(t).remedy)
	for _, other := range WorstFirst(a.Gate) {
		if len(other.Drafted) == 0 && len(casesWith(other.Comparison, Lost)) > 0 {
			return step.then(say("The regression in {} will remain: once the run completes, {}",
				plainly(words.Clip(other.Path, 200)), a.regression(other).midSentence()))
		}
	}
	return step.then(a.label("To merge it unfinished"))
}

func (a adviser) regression(t report.Target) Prose {
	lost := casesWith(t.Comparison, Lost)
	var step Prose
	switch {
	case a.Against == report.NoInstructions:
		return say("Run {} to find the rules that do harm.",
			ruletrial("audit").path(a.Origin, t.Path).again(a.Origin).prose())
	case a.Against == report.AnotherModel:
		return say("Keep the old model, or reword the instructions for the new one and run this again.")
	case a.fix.next() != nil:
		step = a.fix.next()
	case isEdit(a.Gate):
		step = say("Run {} for a proved patch.", fixOf(a.Gate, t).prose())
	default:
		step = say("Mend the new text, and compare again.")
	}
	return step.then(a.label("If the new behaviour is intended")).then(a.changeCases(t, lost))
}

func (a adviser) failedChecks(t report.Target) Prose {
	failing := casesWith(t.Comparison, FailsCheck)
	step := say("Mend the instructions, and run this again.")
	if isEdit(a.Gate) && len(failing) > 0 {
		step = toMend(&a.Header, failing[0].ID, t.Path, len(a.Targets) > 1)
	}
	return step.then(a.changeCases(t, failing)).then(a.label("To merge it failing"))
}

func casesWith(c *report.Comparison, status Status) (cases []report.Case) {
	if c == nil {
		return nil
	}
	for i, s := range StatusesOf(c) {
		if s == status {
			cases = append(cases, c.Cases[i])
		}
	}
	return cases
}

func idsOf(cases []report.Case) (ids []string) {
	for _, c := range cases {
		ids = append(ids, c.ID)
	}
	return ids
}

// changeCases says how to correct cases. An edit to one that the base has counts only once it is merged.
func (a adviser) changeCases(t report.Target, cases []report.Case) Prose {
	step := "If the case is wrong, change it"
	if len(cases) > 1 {
		step = "If a case is wrong, change it"
	}
	fromBase := a.Origin.CasesFrom == config.FromBase || a.onPull && a.Origin.Door != report.PullRequest
	switch {
	case len(cases) > 0 && !slices.ContainsFunc(cases, func(c report.Case) bool { return !rewritten(t, c) }):
		return say("This change's edit to the cases counts only once it is on the base branch: " +
			"to be judged by it, merge it on its own first.")
	case fromBase && slices.ContainsFunc(cases, func(c report.Case) bool { return !c.Added }):
		return say(step + " on the base branch, where the gate reads it.")
	}
	return say(step + ".")
}

// rewritten reports whether the change edits or removes a case that ran as the base has it.
func rewritten(t report.Target, c report.Case) bool {
	return slices.Contains(t.EditedCases, c.ID) || slices.Contains(t.RemovedCases, c.ID)
}

func (a adviser) accepted(t report.Target) Prose {
	lost := casesWith(t.Comparison, Lost)
	if lost = slices.DeleteFunc(lost, func(c report.Case) bool { return rewritten(t, c) }); len(lost) == 0 {
		return say("Nothing more is needed. The label lapses if the instructions change again.")
	}
	return say("Before you merge, make the cases expect the new behaviour: {}.", plainly(names(idsOf(lost))))
}

// toDraft says how to get cases for a purpose.
func toDraft(g *report.Gate, t report.Target, purpose string) Prose {
	if t.Status == instructions.Removed || g.Head+g.Base == "" {
		return say("Add cases "+purpose+"{}.", inFile(t.CasesPath))
	}
	return say("Run {} to draft cases "+purpose+", or write some{}.", draftOf(g, t).prose(), inFile(t.CasesPath))
}

func (a adviser) toEvaluate(t report.Target) Prose {
	switch {
	case len(t.Drafted) > 0:
		return say("Review the drafted cases in the report, and keep the good ones{}.", inFile(t.CasesPath))
	case len(t.Reasons) == 0:
		return hinted(findingOf(t).remedy)
	case t.Reasons[0].Code == plan.NoSuite:
		return toDraft(a.Gate, t, "for it")
	}
	return hinted(cmp.Or(reasonOf(t.Reasons[0]).remedy, "review the change yourself"))
}

func (a adviser) toConclude(t report.Target) Prose {
	if derive.Untested(t) {
		return toDraft(a.Gate, t, "that reach this edit")
	}
	return hinted(findingOf(t).remedy)
}

func (a adviser) toImprove(t report.Target) Prose {
	if a.Against != "" {
		return plainly(Reworded(a.Baseline, "To show an improvement, add cases that the change should win."))
	}
	return toDraft(a.Gate, t, "that could show an improvement")
}

// clean follows a pass: what was left untested, else what else needs a look, else nothing.
func (a adviser) clean() Prose {
	warned := slices.ContainsFunc(a.Findings, isWarning)
	for _, t := range WorstFirst(a.Gate) {
		if _, unreached := t.Reach(); len(unreached) > 0 {
			return say("Part of the edit was not tested.").then(toDraft(a.Gate, t, "that reach it"))
		}
		warned = warned || slices.ContainsFunc(Notes(t), isWarning)
	}
	return nothingBut(warned)
}

func nothingBut(warnings bool) Prose {
	if warnings {
		return say("Read the warnings. Nothing else is needed.")
	}
	return say("Nothing is needed.")
}

func isWarning(d diag.Diagnostic) bool { return d.Level != diag.Notice }
