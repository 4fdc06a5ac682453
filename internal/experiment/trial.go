package experiment

import (
	"encoding/json"
	"fmt"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/model"
	"github.com/ruletrial/ruletrial/internal/model/cache"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
)

// CallsFor is the most calls that one trial of two arms makes when none fails.
func CallsFor(c suite.Case) int {
	if c.Criteria == "" {
		return 2
	}
	return 4
}

func (r Request) sample() string { return fmt.Sprintf("%s/%d", r.Series, r.Number) }

// order tosses one of a trial's coins. They are hashed from the seed, so timing cannot touch them.
func (e *Executor) order(r Request, coin int) []report.Side {
	switch {
	case r.Old == nil:
		return []report.Side{report.New}
	case cache.NewKey(fmt.Sprint(e.Settings.Seed), r.Case.ID, r.sample())[coin]%2 == 0:
		return []report.Side{report.Old, report.New}
	}
	return []report.Side{report.New, report.Old}
}

// begin returns a trial that has not made a call yet.
func (e *Executor) begin(r Request) report.Trial {
	return report.Trial{
		Number: r.Number, Status: report.Running, GenerationOrder: e.order(r, 0),
		Answers: map[report.Side]string{}, GenerationMetadata: map[report.Side]json.RawMessage{},
		Checks: map[report.Side][]suite.CheckResult{}, Judgments: []report.Judgment{},
	}
}

func (e *Executor) try(r Request) report.Trial {
	t := e.begin(r)
	if e.generate(&t, r); t.Status != report.Failed && r.Old != nil {
		if t.Better, t.JudgeSkipped = derive.WithoutJudge(t, e.Settings.Policy, *r.Case); t.JudgeSkipped == "" {
			e.judge(&t, r)
		}
	}
	if t.Status != report.Failed {
		t.Status = report.Evaluated
	}
	return t
}

func (e *Executor) generate(t *report.Trial, r Request) {
	var calls []model.Call
	for _, side := range t.GenerationOrder {
		arm := report.Sides[*Arm]{Old: r.Old, New: r.New}.Of(side)
		req := adapters.GenerateRequest{Instruction: arm.Text.Content, Input: r.Case.Input, Context: r.Case.Context}
		calls = append(calls, arm.Model.Generation(req, arm.Name+"/"+r.sample()))
	}
	for i, res := range e.DoAll(calls) {
		side := t.GenerationOrder[i]
		if record(t, report.Sides[report.Stage]{Old: report.GenerateOld, New: report.GenerateNew}.Of(side), res) {
			t.Answers[side], t.GenerationMetadata[side] = res.Text, res.Metadata
			t.Checks[side] = r.Case.Checks.Run(res.Text)
		}
	}
}

func (e *Executor) judge(t *report.Trial, r Request) {
	first := e.order(r, 1)
	orders := [][]report.Side{first, {first[1], first[0]}}
	var calls []model.Call
	for _, order := range orders {
		calls = append(calls, e.Models.Judge.Judgment(adapters.JudgeRequest{
			Input: r.Case.Input, Context: r.Case.Context, Criteria: r.Case.Criteria,
			A: t.Answers[order[0]], B: t.Answers[order[1]],
		}, r.sample()))
	}
	for i, res := range e.DoAll(calls) {
		if record(t, [...]report.Stage{report.FirstJudge, report.SecondJudge}[i], res) {
			j := report.Judgment{PresentationOrder: orders[i], Winner: res.Winner, Reason: res.Text, Metadata: res.Metadata}
			j.Better = derive.Outcome(j)
			t.Judgments = append(t.Judgments, j)
		}
	}
	if t.Status != report.Failed {
		t.Better = derive.WithJudge(*t)
	}
}

// record notes how a call went, and reports whether it succeeded. Of two failures the trial keeps the graver.
func record(t *report.Trial, stage report.Stage, res model.Result) bool {
	for _, err := range res.Reasked {
		t.Reasked = append(t.Reasked, report.Reask{Stage: stage, Error: err.Code, Declined: err.Fault == adapters.Declined})
	}
	if res.Err == nil {
		return true
	}
	failed := *t
	failed.Status, failed.Stage = report.Failed, stage
	failed.Declined = res.Err.Fault == adapters.Declined && (stage == report.GenerateOld || stage == report.GenerateNew)
	failed.Error, failed.Message, failed.Hint = res.Err.Code, res.Err.Message, res.Err.Remedy
	if t.Status != report.Failed || derive.Evidence(failed).Failure > derive.Evidence(*t).Failure {
		*t = failed
	}
	return false
}
