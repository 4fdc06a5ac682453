package experiment

import (
	"math"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/model"
	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/workspace"
)

// What cannot be known before the calls, in tokens. Reasoning comes on top, and may be far more.
const (
	// usualAnswer is an answer, usualReason a judge's reply, and usualNote what a backend adds to a case.
	usualAnswer, usualReason, usualNote = 200, 100, 45
	// A step of an agent is a call, and the result that it gets.
	usualCall, usualResult = 60, 240
	// usualJudgments is the judgments of a trial under the confirm policy, where a tie saves the second.
	usualJudgments = math.Sqrt2
)

// forecast adds up the tokens that some trials are likely to take.
type forecast struct {
	settings       *config.Settings
	answers, judge adapters.Usage
	// certain is the part of the answers' input that does not depend on what a model says.
	certain int
}

// answer adds n answers to a case under a text, and returns how much of one a judge is shown.
func (f *forecast) answer(c plan.Case, text instructions.Text, n int) (shown int) {
	opening := usualNote + instructions.TokensIn(len(text.Content)+len(c.Input)+len(c.Context))
	f.certain += n * opening
	steps, said, heard := 1+len(c.Turns), usualAnswer, 0
	for _, turn := range c.Turns {
		heard += instructions.Tokens(turn) / len(c.Turns)
	}
	if c.NeedsTools() {
		steps, said, heard = min(steps*usualSteps, f.settings.MaxSteps), usualCall, usualResult
		for _, tool := range workspace.Tools() {
			opening += instructions.TokensIn(len(tool.Description) + len(tool.Schema))
		}
	}
	// Each step sends all those before it again.
	f.answers.InputTokens += n * (steps*opening + (said+heard)*steps*(steps-1)/2)
	f.answers.OutputTokens += n * ((steps-1)*said + usualAnswer)
	return (steps-1)*(said+heard) + usualAnswer
}

func (f *forecast) judgments(c plan.Case, shown int, n float64) {
	if c.Criteria != "" {
		asked := instructions.TokensIn(model.JudgeRules + len(c.Input) + len(c.Context) + len(c.Criteria))
		f.judge.InputTokens += int(n * float64(asked+shown))
		f.judge.OutputTokens += int(n * usualReason)
	}
}

// priced adds to a budget the tokens and the cost of this many trials of each case, of both texts or of the new alone.
func priced(b report.Budget, s *config.Settings, trials int, paired bool, targets []plan.Target) report.Budget {
	f := forecast{settings: s}
	for _, t := range targets {
		for _, c := range t.Cases {
			text := t.TextOf(c)
			shown, judgments := f.answer(c, text.New, trials), 1.0
			if paired {
				if shown, judgments = shown+f.answer(c, text.Old, trials), 2; s.Policy == config.Confirm {
					judgments = usualJudgments
				}
			}
			f.judgments(c, shown, judgments*float64(trials))
		}
	}
	b.InputTokens, b.MaxCost, b.CostUSD, b.LeastCost = f.answers.InputTokens+f.judge.InputTokens, s.MaxCost, nil, 0
	price, old, judge := s.Generator.Price, s.OldPrice(), s.Judge.PriceBeside(s.Generator)
	if price != nil && old != nil && judge != nil {
		// Where the old side has a model of its own, it has the same text, and so half of the answers' tokens.
		answers := (model.Cost(*price, f.answers) + model.Cost(*old, f.answers)) / 2
		b.CostUSD = new(math.Round((answers+model.Cost(*judge, f.judge))*1e6) / 1e6)
		// That is half the tokens reckoned, all read from a prompt cache at the best discount, and no output.
		b.LeastCost = float64(f.certain) / 2 * min(price.Cached, price.Input/10, old.Cached, old.Input/10) / 1e6
	}
	return b
}

// overCost refuses a run only if its first round cannot but cost too much, since the forecast is rough.
func overCost(b report.Budget) *diag.Diagnostic {
	if b.MaxCost == 0 || b.LeastCost <= b.MaxCost {
		return nil
	}
	return &diag.Diagnostic{Level: diag.Error, Code: report.OverCost, Counts: diag.Counts{
		"micro_usd": int(math.Round(*b.CostUSD * 1e6)), "max_micro_usd": int(math.Round(b.MaxCost * 1e6)),
	}}
}
