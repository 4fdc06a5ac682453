package render

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/model"
	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/words"
)

// Word fills in the sentences of a report's diagnostics, for readers of its JSON. Views do
// not need that: they word a code themselves, unless a stored report brings its own sentence.
func Word(g *report.Gate) {
	if g.Stopped != nil {
		g.Stopped = new(wordStop(*g.Stopped, estimated(g)))
	}
	for i := range g.Targets {
		t := &g.Targets[i]
		t.Reason, t.Reasons = Reasons(*t), slices.Clone(t.Reasons)
		for k, why := range t.Reasons {
			t.Reasons[k].Message = cmp.Or(why.Message, Reason(why))
		}
		if t.Comparison != nil {
			WordComparison(t.Comparison)
		}
	}
}

// WordComparison is Word for a comparison.
func WordComparison(c *report.Comparison) {
	if c.Stopped != nil {
		c.Stopped = new(wordStop(*c.Stopped, HasAgentRuns(c)))
	}
	for i, n := range c.Notes {
		c.Notes[i] = wordNote(c, n)
	}
}

// estimated reports whether the calls that a run needs depend on how many steps its agents take.
func estimated(g *report.Gate) bool {
	return g.Budget.Expected > 0 ||
		slices.ContainsFunc(g.Targets, func(t report.Target) bool { return HasAgentRuns(t.Comparison) })
}

func wordStop(d diag.Diagnostic, estimate bool) diag.Diagnostic {
	switch n := d.Counts; d.Code {
	case model.Interrupted:
		d.Message, d.Hint = "the run was interrupted", "run it again"
	case report.OverCost:
		d.Message = fmt.Sprintf("the first round alone costs about %s with no prompt cache, and max-cost is %s",
			Dollars(float64(n["micro_usd"])/1e6), Dollars(float64(n["max_micro_usd"])/1e6))
		d.Hint = "raise max-cost, or try fewer cases at once"
	case report.OverBudget:
		needed := words.Count(n["needed"], "call")
		if estimate {
			needed = "about " + needed + ", if agents take a usual number of steps,"
		}
		d.Message = fmt.Sprintf("the run needs %s and max-calls is %s", needed, words.Number(n["max_calls"]))
		d.Hint = fmt.Sprintf("set max-calls to %d or more, or try fewer cases at once", max(n["needed"], n["most"]))
		if first := n["first_round"]; n["needed"] > first {
			reserve := "as many"
			if n["needed"] != 2*first {
				reserve = words.Number(n["needed"] - first)
			}
			d.Message += fmt.Sprintf(": %s for the first round, and %s in reserve for reruns", words.Number(first), reserve)
			d.Hint = fmt.Sprintf("set max-calls to %d, which reruns seldom use up, or try fewer cases at once", n["ample"])
		}
	}
	return d
}

// Reasons says why a target, or a part of it, was not tried, and how to get a verdict.
func Reasons(t report.Target) string {
	var sentences []string
	for _, why := range t.Reasons {
		sentences = append(sentences, Reason(why))
	}
	return strings.Join(sentences, " ")
}

// Reason words one such reason.
func Reason(d diag.Diagnostic) string {
	if sentence, ok := reasons[d.Code]; ok {
		return strings.NewReplacer("{path}", d.Path, "{cause}", d.Message).Replace(sentence)
	}
	return d.Message
}

// reasonOf takes a reason apart. One of ours has its remedy after a colon, and any other after its first sentence.
func reasonOf(d diag.Diagnostic) finding {
	sentence, known := reasons[d.Code]
	what, remedy, _ := strings.Cut(d.Message, ". ")
	if known && d.Code != report.DraftFailed {
		what, remedy, _ = strings.Cut(sentence, ": ")
		what, remedy = strings.ReplaceAll(what, "{path}", d.Path), strings.ReplaceAll(remedy, "{path}", d.Path)
	} else if known {
		return finding{what: Reason(d)}
	}
	return finding{strings.TrimSuffix(what, ".") + ".", remedy}
}

var reasons = map[diag.Code]string{
	plan.NoSuite:      "It has no cases: write some in {path}, or have `ruletrial draft` write them.",
	plan.NoNamedSuite: "It has no cases: write some in {path}, and name that file under its cases in .ruletrial.yml.",
	plan.OnlyForkCases: "Its only cases come with this fork's change and do not run: " +
		"merge them first, or have a maintainer run it with cases-from: head.",
	plan.NoTriggerCases: "Only its name or description changed, and it has no trigger cases: " +
		"add queries with should_trigger to {path}.",
	plan.NoStepChanged: "No section that its fixtures test changed: add a step for the edited section, " +
		"or cases in {path}.",
	plan.OnlyTriggers: "It has only trigger cases, which test a skill's name and description: " +
		"add cases for its answers in {path}.",
	plan.BodyNotReached: "Its instructions changed too, and its trigger cases never see those: " +
		"add cases for its answers in {path}.",
	plan.CasesAreIgnored: "Git ignores its cases in {path}, so they do not count: take them out of .gitignore.",
	plan.NeverCalled: "Its directory's cases do not call on it: " +
		"to test it, give it cases of its own under targets in .ruletrial.yml.",
	plan.NoTools: "Its cases only check actions, and the model has no tools here: " +
		"use an openai/ or anthropic/ model, with tools set to auto.",
	report.DryRun:      "This is a dry run: leave out --dry-run to get a verdict.",
	report.DraftFailed: "Cases could not be drafted: {cause}.",
}

// noteSentences has each note's words. {cases} lists its cases, {key} is one of its counts, and
// {key noun} that count with a noun. The count "n" is that of its cases.
var noteSentences = map[diag.Code]string{
	report.CallsFailed:  "{trials trial} failed",
	report.StillSuspect: "The run ended before it could settle {n unconfirmed case}: {cases}.",
	report.AnswersRepeat: "{n case} stayed unconfirmed, " +
		"because the reruns only repeated the same answers: {cases}.",
	report.JudgeUnreliable: "The judge contradicted itself or could not tell in {unclear} of {judged judged trial}.",
	report.NewDeclines: "Under the new text the model often refused or was cut off in {n case}: {cases}. " +
		"Only the answers that it finished were compared. Read them, and see max-tokens.",
	report.Balks: "The model refused or was cut off more often under the new text than chance explains, " +
		"in {n case}: {cases}.",
	report.GradingFailed: "Both texts gave the same answer in {n case}, and the call to grade it failed: {cases}. " +
		"Nothing shows that it passes. Check the judge's model and key, max-calls and max-cost.",
	report.CasesLeftOut: "Left out {n case} that the model refuses or cuts off under the old text too: {cases}. " +
		"Raise max-tokens, or reword the input.",
	report.AlreadyFailing: "The old text is already failing {n case} that the new one fails too: {cases}. " +
		"A case that never passes covers nothing.",
	report.NothingPasses: "No case passes under either text, so the cases or the model do not fit.",
	report.NoToolCalled:  "The model called no tool under either text, so the action checks tested nothing.",
	report.OneAnswer: "Every input got one and the same answer under both texts, " +
		"and most cases do not show that it passes.",
	report.MostLeftOut: "The model refused or cut off {left_out} of {total case} under the old text too.",
	report.NeverJudged: "The judge could not tell in any case.",
	report.ExtraCutShort: "The trials that look for occasional harm were cut short, by max-calls, max-cost " +
		"or calls that gave no answer. A case that fails only at times may have been missed.",
	report.ChecksTraded: "The new text fails a check that the old one passes, and passes another in its place, " +
		"in {n case}: {cases}.",
	report.LongerWins: "The longer answer won in {longer} of {decided} decided cases, and was much the longer. " +
		"Read a few: the judge may be rewarding length.",
	report.SameAnswers: "Every trial had the same two answers in {n case}: {cases}. " +
		"If a gateway caches replies, that is one sample and not many.",
	report.Unconfirmed: "{n case} did worse at first, and reruns did not confirm it: {cases}.",
	report.Abstained: "The judge could not tell in {n case}: {cases}. " +
		"It sees actions only in an agent run: for criteria about them, give the case commands or an action check.",
	report.Triggers: "Missed triggers: old {triggers_failed_old}, new {triggers_failed_new} of {triggers}. " +
		"False triggers: old {not_triggers_failed_old}, new {not_triggers_failed_new} of {not_triggers}.",
	report.TooFewCases: "{cases case} cannot show an improvement; {needed} are needed.",
	report.SameJudge: "The judge is the model that wrote the answers, and may share its blind spots. " +
		"Set judge-model for an independent one.",
	report.Lift: "With the instructions {new_percent}% of answers pass, and without them {old_percent}%: " +
		"a lift of {points point}.",
	report.PassAnyway: "The model passes {n case} without the instructions too: {cases}. " +
		"Such a case does not test them: make it ask for what only they say.",

	report.UncommittedEdits: "The uncommitted edits to these instructions are not tried. " +
		"`ruletrial check` tries them.",
	report.NoCommits: "No commit has these instructions yet. `ruletrial run` tries them as they are.",
	report.ShallowClone: "This clone is shallow: it has {commits commit} of the branch, " +
		"and earlier changes are missing. Get them with `git fetch --unshallow`.",
	report.JudgedInPairs: "The judge gave no grades for {n case}: {cases}. Such a case is not in the pass rate, " +
		"and each commit is judged against the one before, which takes more calls.",
	report.NeverPasses: "The model fails {n case} at every one of these commits, so no fall can show there: {cases}. " +
		"Read the answers with `run --case`, or go further back with since.",
	report.JudgeCannotTell: "The judge mostly contradicted itself or could not tell in {n case}, " +
		"so no fall can show there: {cases}. " +
		"Use a stronger judge-model, or criteria that say plainly what a good answer does.",

	report.ChecksOnly: "The judge gives no grades, so only checks ran, and the criteria of {n case} were not " +
		"tested: {cases}. To test them, set judge-model to a built-in backend.",
	report.GradesMissing: "The judge left an answer without a grade in {n case}: {cases}. " +
		"Such an answer does not pass. Use a stronger judge-model, " +
		"or criteria that say plainly what a good answer does.",
	report.AnswersDeclined: "The model refused or was cut off in {n case}: {cases}. Such an answer fails. " +
		"Raise max-tokens, or reword the input.",
	report.OutOfSteps: "A run reached the step limit in {n case}: {cases}. Such a run fails. " +
		"Raise max-steps if the task needs more.",
	report.NoActions: "The model called no tool, so the action checks tested nothing. " +
		"Use a model and a gateway that take tools, and inputs that ask for work.",
}

// doubts has the notes that can be why a comparison is inconclusive, each with the remedy that ends its sentence.
var doubts = map[diag.Code]string{
	report.StillSuspect: "Raise max-calls, so that there is room for the reruns.",
	report.AnswersRepeat: "Use no caching gateway, and a temperature above 0. " +
		"At temperature 0, a check can confirm a loss.",
	report.JudgeUnreliable: "Use a stronger judge-model, or criteria that say plainly what a good answer does.",
	report.Balks:           "Read the answers, and see max-tokens.",
	report.NothingPasses:   "Read the answers, then mend the cases or choose a stronger model.",
	report.NoToolCalled:    "Use a model and a gateway that take tools, and inputs that ask for work.",
	report.OneAnswer:       "Check the model and its endpoint.",
	report.MostLeftOut:     "Raise max-tokens, or reword the cases.",
	report.NeverJudged:     "Write criteria that an answer can be seen to meet.",
}

var placeholder = regexp.MustCompile(`\{[a-z_ ]+\}`)

func wordNote(c *report.Comparison, d diag.Diagnostic) diag.Diagnostic {
	if d.Message != "" {
		return d
	}
	if d.Code == report.Sensitivity {
		d.Message = wouldCatch(d.Counts)
		return d
	}
	sentence := strings.TrimSpace(noteSentences[d.Code] + " " + doubts[d.Code])
	if c != nil {
		sentence = Reworded(c.Config.Baseline, sentence)
	}
	d.Message = placeholder.ReplaceAllStringFunc(sentence, func(field string) string {
		key, noun, counted := strings.Cut(strings.Trim(field, "{}"), " ")
		switch {
		case key == "n":
			return words.Count(len(d.Cases), noun)
		case counted:
			return words.Count(d.Counts[key], noun)
		case key == "cases":
			return names(d.Cases)
		}
		return words.Number(d.Counts[key])
	})
	if d.Code == report.Lift && c != nil && d.Counts["cases"] < len(c.Cases) {
		d.Message += fmt.Sprintf(" That counts only %d of the %d cases: the others lack graded answers.",
			d.Counts["cases"], len(c.Cases))
	}
	if d.Code == report.CallsFailed && c != nil && len(c.Errors()) > 0 {
		first := c.Errors()[0]
		d.Message += fmt.Sprintf(". %s To get a verdict: %s.", failedCall(first), cmp.Or(first.Hint, "run it again"))
	}
	return d
}

func names(ids []string) string {
	short := make([]string, len(ids))
	for i, id := range ids {
		short[i] = Name(id)
	}
	return words.List(short)
}
