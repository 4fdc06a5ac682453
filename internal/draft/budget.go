package draft

import (
	"strings"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/experiment"
	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/model"
	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
)

// usualCase is the tokens that a model takes to write one case.
const usualCase = 200

// budget forecasts a draft. Only the writing has to fit the limits: maps and trials get what it leaves.
func (job *Job) budget() report.Budget {
	var prompts []adapters.GenerateRequest
	var tried []plan.Target
	var writing adapters.Usage
	maps := 0
	for _, s := range job.subjects {
		if job.corrections != nil {
			prompts = job.corrections.prompts()
		} else {
			prompts = append(prompts, job.request(s).prompt())
		}
		maps, writing.OutputTokens = maps+s.maps(), writing.OutputTokens+usualCase*job.asked()
		if !job.NoTry {
			tried = append(tried, plan.Target{Text: s.Text, Cases: job.likelyCases(s)})
		}
	}
	for _, p := range prompts {
		writing.InputTokens += instructions.TokensIn(len(p.Instruction) + len(p.Context) + len(p.Input))
	}
	if limit := job.Settings.MaxCalls; limit > 0 && len(prompts) > limit {
		// The refusal is to name the writing alone.
		maps, tried = 0, nil
	}
	b := experiment.BudgetAlone(job.Settings, 2*job.Settings.Repeats, tried...)
	b.Needed, b.LeastCost = len(prompts), 0
	b.FirstRound, b.InputTokens = b.FirstRound+maps+b.Needed, b.InputTokens+writing.InputTokens
	if b.Expected > 0 {
		// At the least, no case is an agent run, and each fails a check.
		b.Least, b.Expected = b.Needed+b.Least/4, b.Expected+maps+b.Needed
	}
	if b.CostUSD != nil {
		*b.CostUSD += model.Cost(*job.Settings.Generator.Price, writing)
	}
	return b
}

// likelyCases stand in for those that are yet to be written. Any may be an agent run.
func (job *Job) likelyCases(s subject) (cases []plan.Case) {
	text := strings.Repeat(" ", usualCase*model.BytesPerToken/2)
	for range job.asked() {
		cases = append(cases,
			plan.Case{Case: suite.Case{Input: text, Criteria: text, Tools: job.Settings.Tools != config.ToolsNever}})
	}
	if s.Skill != "" && job.corrections == nil {
		cases = append(cases, make([]plan.Case, triggerCount)...)
	}
	return cases
}
