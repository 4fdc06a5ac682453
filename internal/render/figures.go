package render

import (
	"fmt"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/render/words"
	"github.com/ruletrial/ruletrial/internal/report"
)

// Growth says how the instructions' size changed: "+120 bytes (+4%)".
func Growth(t report.Target) string {
	change := t.Size.New - t.Size.Old
	if t.Status == instructions.Unchanged {
		return words.Count(t.Size.New, "byte")
	}
	text := words.Number(change) + " bytes"
	if change > 0 {
		text = "+" + text
	}
	if t.Size.Old == 0 || change == 0 {
		return text
	}
	return fmt.Sprintf("%s (%s)", text, percentChange(t.Size.Old, t.Size.New))
}

// AnswerGrowth says how the length of answers changed in the first trial of each case, or "" without answers.
// A run that reached the step limit has none, which is not brevity.
func AnswerGrowth(c *report.Comparison) string {
	var old, new int
	for _, rc := range c.Cases {
		if len(rc.Trials) > 0 && rc.Trials[0].Status == report.Evaluated && !outOfSteps(rc.Trials[0]) {
			old, new = old+len(rc.Trials[0].Answers[report.Old]), new+len(rc.Trials[0].Answers[report.New])
		}
	}
	if old == 0 {
		return ""
	}
	return percentChange(old, new)
}

func outOfSteps(t report.Trial) bool {
	for _, run := range t.Runs {
		if run != nil && run.OutOfSteps {
			return true
		}
	}
	return false
}

// FirstRound says how many calls a budget's first round makes. With agent runs that is a range.
func FirstRound(b report.Budget) string {
	if b.Expected == 0 {
		return "at most " + words.Count(b.FirstRound, "call")
	}
	text := words.Number(b.Least) + " to " + words.Count(b.FirstRound, "call")
	if b.Planned() < b.FirstRound {
		text += fmt.Sprintf(" (about %s if agents take a usual number of steps)", words.Number(b.Planned()))
	}
	return text
}

func percentChange(old, new int) string {
	text := fmt.Sprintf("%+.0f%%", 100*float64(new-old)/float64(old))
	if text[1:] == "0%" {
		return "0%"
	}
	return text
}

// Usage says which models ran and what they used, a fact to an element. For a dry run it says what
// they would use, and else it is empty when none ran.
func Usage(r report.Report) []string {
	g := r.Common()
	if g.DryRun {
		return forecast(g.Budget)
	} else if g.Model == "" {
		return nil
	}
	facts := []string{"Model: " + g.Model}
	if g.JudgeModel != g.Model {
		facts = append(facts, "Judge: "+g.JudgeModel)
	}
	calls := words.Count(g.Usage.Calls, "call")
	if g.Usage.CacheHits > 0 {
		calls += ", and " + words.Number(g.Usage.CacheHits) + " from the cache"
	}
	facts = append(facts, calls)
	for i, u := range []adapters.Usage{g.Usage.Answers, g.Usage.Judge} {
		cached := words.Number(u.CachedTokens) + " cached"
		if u.CacheWriteTokens > 0 {
			cached += ", " + words.Number(u.CacheWriteTokens) + " written to the prompt cache"
		}
		if u.InputTokens+u.OutputTokens > 0 {
			facts = append(facts, fmt.Sprintf("%s tokens: %s in (%s), %s out", []string{"Answer", "Judge"}[i],
				words.Number(u.InputTokens), cached, words.Number(u.OutputTokens)))
		}
	}
	if text := cost(g); text != "" {
		facts = append(facts, text)
	}
	return facts
}
