package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/verdict"
	"github.com/ruletrial/ruletrial/internal/words"
)

// NoteCode names a kind of note.
type NoteCode string

// The kinds of note.
const (
	CallsFailed     NoteCode = "calls_failed"
	AnswersRepeat   NoteCode = "answers_repeat"
	JudgeUnreliable NoteCode = "judge_unreliable"
	NewDeclines     NoteCode = "new_text_declines"
	SameAnswers     NoteCode = "same_answers"
	ChecksTraded    NoteCode = "checks_traded"
	CasesLeftOut    NoteCode = "cases_left_out"
	AlreadyFailing  NoteCode = "already_failing"
	LongerWins      NoteCode = "longer_answers_win"
	StillSuspect    NoteCode = "still_suspect"
	Unconfirmed     NoteCode = "unconfirmed_losses"
	Abstained       NoteCode = "judge_abstained"
	Triggers        NoteCode = "triggers"
	TooFewCases     NoteCode = "too_few_cases"
	SameJudge       NoteCode = "judge_is_generator"
)

// Note is something that a reader should know beside the verdict.
type Note struct {
	Code    NoteCode   `json:"code"`
	Level   diag.Level `json:"level"`
	Message string     `json:"message"`
}

// notes returns the notes that apply, the weightiest first.
func (c *Comparison) notes(d verdict.Decision) []Note {
	standing := func(s verdict.Standing, noun, format string) string {
		return c.about(noun, format, func(rc Case) bool { return rc.Standing == s })
	}
	all := []Note{
		{CallsFailed, diag.Warning, c.failuresNote()},
		{StillSuspect, diag.Warning, standing(verdict.Suspect, "loss", "The run ended before it could settle %s: %s.")},
		{AnswersRepeat, diag.Warning, standing(verdict.Repeating, "loss",
			"%s could not be confirmed, because the reruns only repeated the same answers: %s. "+
				"Use no caching gateway, and a temperature above 0. At temperature 0, a check can confirm a loss.")},
		{JudgeUnreliable, diag.Warning, when(d.JudgeUnreliable(),
			"The judge contradicted itself or abstained in %d of %s. Use a stronger judge-model, or criteria that say plainly what a good answer does.",
			d.Muddled, words.Count(d.Judged, "judged trial"))},
		{NewDeclines, diag.Warning, c.about("case",
			"Under the new text the model often refused or was cut off in %s: %s. Only the answers that it finished were compared. Read them, and see max-tokens.", Case.declinesUnderNew)},
		{CasesLeftOut, diag.Warning, standing(verdict.LeftOut, "case",
			"Left out %s that the model refuses or cuts off under the old text too: %s. Raise max-tokens, or reword the input.")},
		{AlreadyFailing, diag.Warning, standing(verdict.AlreadyFailing, "case", "A check is already failing under the old text too in %s: %s.")},
		{ChecksTraded, diag.Warning, c.about("case", "The new text fails a check that the old one passes, and passes another in its place, in %s: %s.", Case.tradesChecks)},
		{LongerWins, diag.Warning, c.lengthNote()},
		{SameAnswers, diag.Notice, c.about("case",
			"Every trial had the same two answers in %s: %s. If a gateway caches replies, that is one sample and not many.", Case.regressedOnCopies)},
		{Unconfirmed, diag.Notice, standing(verdict.Unconfirmed, "loss", "%s did not repeat often enough to confirm: %s.")},
		{Abstained, diag.Notice, c.about("case",
			"The judge abstained on %s: %s. No tool runs in a trial, so criteria about actions cannot be seen in an answer.", Case.abstained)},
		{Triggers, diag.Notice, c.triggersNote()},
		{TooFewCases, diag.Notice, when(len(c.Cases) < c.Config.CasesToImprove() && len(c.Regressed()) == 0,
			"%s cannot show an improvement; %d are needed.", words.Count(len(c.Cases), "case"), c.Config.CasesToImprove())},
		{SameJudge, diag.Notice, when(d.Judged > 0 && c.Config.AdapterSHA256 == c.Config.JudgeAdapterSHA256,
			"The judge is the model that wrote the answers, and may share its blind spots. Set judge-model for an independent one.")},
	}
	return slices.DeleteFunc(all, func(n Note) bool { return n.Message == "" })
}

func when(applies bool, format string, args ...any) string {
	if !applies {
		return ""
	}
	return fmt.Sprintf(format, args...)
}

// about fills format with the number and the ids of the matching cases, if there are any.
func (c *Comparison) about(noun, format string, match func(Case) bool) string {
	var ids []string
	for _, rc := range c.Cases {
		if match(rc) {
			ids = append(ids, rc.Name())
		}
	}
	return when(len(ids) > 0, format, words.Count(len(ids), noun), words.List(ids))
}

// Name is the case's id, short enough for a sentence.
func (c Case) Name() string { return words.Clip(c.ID, 80) }

func (c Case) abstained() bool {
	return slices.ContainsFunc(c.Trials, func(t Trial) bool { return t.Better == verdict.Abstain })
}

// declinesUnderNew reports whether the new text had at least two declined replies more than the old.
func (c Case) declinesUnderNew() bool {
	declines := map[Stage]int{}
	for _, t := range c.Trials {
		for _, reply := range append([]Reask{{Stage: t.Stage, Declined: t.Declined}}, t.Reasked...) {
			if reply.Declined {
				declines[reply.Stage]++
			}
		}
	}
	return c.Status == Evaluated && declines[GenerateNew] >= declines[GenerateOld]+2
}

func (c Case) tradesChecks() bool {
	return c.Status == Evaluated && c.Better != verdict.Old && !slices.ContainsFunc(c.Trials, func(t Trial) bool {
		_, newAlone, _ := t.checkFailures()
		return newAlone == 0
	})
}

func (c Case) regressedOnCopies() bool {
	return c.Standing == verdict.Regressed && len(c.Trials) > 2 &&
		!slices.ContainsFunc(c.Trials, func(t Trial) bool { return !maps.Equal(t.Answers, c.Trials[0].Answers) })
}

func (c *Comparison) failuresNote() string {
	failed := c.Errors()
	// Calls that were cut short are an effect of what stopped the run, which is told once elsewhere.
	if len(failed) == 0 || c.Status == Interrupted {
		return ""
	}
	first := failed[0]
	note := fmt.Sprintf("%s failed, the first at %s: %s (%s).", words.Count(len(failed), "trial"), first.Stage, cmp.Or(first.Message, "the call failed"), first.Error)
	return note + " To get a verdict: " + cmp.Or(first.Hint, "run it again") + "."
}

// lengthNote warns when the judge may be rewarding length: at least five in six of its winners are the longer answer.
func (c *Comparison) lengthNote() string {
	var decided, longer int
	for _, rc := range c.Cases {
		// One trial a case, so that the reruns of one case do not speak for the suite.
		for _, t := range rc.Trials[:min(1, len(rc.Trials))] {
			if len(t.Judgments) == 0 || t.Better != verdict.Old && t.Better != verdict.New {
				continue
			}
			decided++
			if 2*len(t.Answers[Side(t.Better)]) > len(t.Answers[Old])+len(t.Answers[New]) {
				longer++
			}
		}
	}
	return when(decided >= 5 && 6*longer >= 5*decided,
		"The longer answer won in %d of %d decided cases. Read a few: the judge may be rewarding length.", longer, decided)
}

func (c *Comparison) triggersNote() string {
	type errs struct{ of, old, new int }
	counts := map[suite.CheckKind]*errs{suite.Triggers: {}, suite.NotTriggers: {}}
	for _, rc := range c.Cases {
		if len(rc.Trials) == 0 || rc.Trials[0].Status != Evaluated {
			continue
		}
		old, new := rc.Trials[0].Checks[Old], rc.Trials[0].Checks[New]
		for i := range min(len(old), len(new)) {
			if e := counts[old[i].Kind]; e != nil {
				e.of++
				if !old[i].Passed {
					e.old++
				}
				if !new[i].Passed {
					e.new++
				}
			}
		}
	}
	missed, wrong := counts[suite.Triggers], counts[suite.NotTriggers]
	return when(missed.of+wrong.of > 0, "Missed triggers: old %d, new %d of %d. False triggers: old %d, new %d of %d.",
		missed.old, missed.new, missed.of, wrong.old, wrong.new, wrong.of)
}
