package page

import (
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/render"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/verdict"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
	"github.com/ruletrial/ruletrial/internal/words"
)

type trial struct {
	Anchor    anchor
	Number    int
	Status    render.Status
	Grounds   string
	Failure   string
	Parting   render.Prose
	Answers   []answer
	Judgments []judgment
}

type answer struct {
	Heading string
	// Shared is a long beginning that the other answer has too. It is folded, so that the difference is in view.
	Shared string
	Pieces []render.Piece
	// None says why there is no text.
	None   string
	Run    *run
	Checks []suite.CheckResult
	Grades []grade
}

type grade struct {
	Criterion string
	Grade     adapters.Grade
}

type judgment struct{ Heading, Ruling, Reason string }

func newTrial(t report.Trial, spec suite.Case, left *room, full bool) trial {
	parting := render.PartingOf(spec, t)
	shown := trial{Number: t.Number, Status: trialStatus(t, spec), Grounds: grounds(t)}
	shown.Answers = answers(t, adapters.SplitCriteria(spec.Criteria), func(side report.Side) *run {
		return left.run(t, side, parting, full)
	})
	if len(shown.Answers) > 1 {
		shown.Parting = parting.Spans
		left.markDifferences(shown.Answers, t.Answers[report.Old], t.Answers[report.New])
	}
	if t.Status == report.Failed {
		shown.Failure = render.CallFailure(t)
	}
	for _, j := range t.Judgments {
		shown.Judgments = append(shown.Judgments, judgment{render.JudgeHeading(j), rulings[j.Better], clip(j.Reason)})
	}
	if t.Alone() {
		shown.Grounds = ""
		if j := t.Grading; j != nil {
			shown.Judgments = []judgment{{Heading: render.GradingHeading(*j), Reason: clip(j.Reason)}}
		}
	}
	return shown
}

func trialStatus(t report.Trial, spec suite.Case) render.Status {
	if t.Alone() {
		return render.ResultStatus(derive.Result(t, spec))
	}
	return render.TrialStatus(t)
}

var rulings = map[verdict.Outcome]string{verdict.Old: "Prefers the old.", verdict.New: "Prefers the new.",
	verdict.Tie: "Calls it a tie.", verdict.Abstain: "Cannot tell."}

func answers(t report.Trial, criteria []string, runOf func(report.Side) *run) []answer {
	noun := "answer"
	if len(t.Runs) > 0 {
		noun = "run"
	}
	of := func(heading string, side report.Side) answer {
		a := answer{Heading: heading, Pieces: []render.Piece{{Text: clip(t.Answers[side])}},
			None: render.NoAnswer(t, side), Run: runOf(side), Checks: render.Checks(t.Checks[side])}
		grades := derive.Grades(t, side)
		for i := range min(len(grades), len(criteria)) {
			a.Grades = append(a.Grades, grade{words.Clip(criteria[i], 300), grades[i]})
		}
		return a
	}
	switch {
	case len(t.Answers)+len(t.Runs) == 0:
		return nil
	case t.Alone():
		return []answer{of("The "+noun, report.New)}
	case t.JudgeSkipped == report.IdenticalAnswers && t.Answers[report.Old] == t.Answers[report.New] &&
		reflect.DeepEqual(t.Runs[report.Old], t.Runs[report.New]):
		return []answer{of("Both "+noun+"s", report.New)}
	}
	return []answer{of("Old "+noun, report.Old), of("New "+noun, report.New)}
}

// markDifferences shows where two answers differ, if they are alike and there is room.
func (r *room) markDifferences(pair []answer, old, new string) {
	if r.compared > pageRoom {
		return
	}
	r.compared += min(len(old)+len(new), 2*maxText)
	pieces := render.Abridged(old, new, maxText)
	if !slices.ContainsFunc(pieces.Old, func(p render.Piece) bool { return p.Differs }) {
		return
	}
	for i, side := range [][]render.Piece{pieces.Old, pieces.New} {
		if max(utf8.RuneCountInString(old), utf8.RuneCountInString(new)) > maxText {
			side = append(side, render.Piece{Text: cutHere})
		}
		pair[i].Shared, pair[i].Pieces = foldBeginning(side)
	}
}

// foldBeginning takes off a long beginning that both answers have, except for the words that lead up to the difference.
func foldBeginning(pieces []render.Piece) (shared string, rest []render.Piece) {
	const long, lead = 500, 160
	text := pieces[0].Text
	if pieces[0].Differs || len(text) < long {
		return "", pieces
	}
	at := len(text) - lead
	if i := strings.IndexAny(text[at:len(text)-lead/2], " \n"); i >= 0 {
		at += i + 1
	}
	for at < len(text) && !utf8.RuneStart(text[at]) {
		at++
	}
	return text[:at], append([]render.Piece{{Text: text[at:]}}, pieces[1:]...)
}

// grounds says what settled a trial.
func grounds(t report.Trial) string {
	switch {
	case t.Status != report.Evaluated:
		return ""
	case t.JudgeSkipped == report.IdenticalAnswers && len(t.Runs) > 0:
		return "the calls, changed files and answers are the same"
	case t.JudgeSkipped == report.IdenticalAnswers:
		return "the answers are the same"
	case t.JudgeSkipped == report.NoCriteria:
		return "the checks do not tell the two apart"
	case len(t.Judgments) == 0:
		return "decided by the checks"
	case t.Better != verdict.Agree(t.Judgments[0].Better, t.Judgments[len(t.Judgments)-1].Better):
		return "decided by the checks and grades, not by the judge's preference"
	case t.Better == verdict.Unstable:
		return "the judge changed its mind when the answers were swapped"
	case t.Better == verdict.Abstain:
		return "the judge could not tell"
	case len(t.Judgments) == 1:
		return "after a tie, the other order could make no winner"
	default:
		return "the judge said so in both orders"
	}
}
