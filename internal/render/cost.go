package render

import (
	"fmt"
	"math"
	"strconv"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/model"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/words"
)

// Dollars writes an amount in cents, or below ten cents with two digits: "$1,204.50", "$0.0031".
func Dollars(amount float64) string {
	if amount > 0 && amount < 0.1 {
		digits, _ := strconv.ParseFloat(strconv.FormatFloat(amount, 'e', 1, 64), 64)
		if text := strconv.FormatFloat(digits, 'f', -1, 64); len(text) > len("0.01") {
			return "$" + text
		}
	}
	cents := int(math.Round(amount * 100))
	return fmt.Sprintf("$%s.%02d", words.Number(cents/100), cents%100)
}

const setPrice = "set price to INPUT,OUTPUT in dollars per million tokens"

// cost says what a run cost, or how to learn that. It is empty if there is nothing to put a price on.
func cost(h *report.Header) string {
	switch u := h.Usage; {
	case u.CostUSD != nil && u.CostEstimated:
		return "Cost: about " + Dollars(*u.CostUSD) + ", an estimate"
	case u.CostUSD != nil:
		return "Cost: " + Dollars(*u.CostUSD)
	case u.Answers.InputTokens+u.Judge.InputTokens == 0:
		return ""
	case h.JudgeModel != h.Model:
		return "For the cost, " + setPrice + ", and judge-price too"
	}
	return "For the cost, " + setPrice
}

// forecast says what a dry run's first round would send and cost.
func forecast(b report.Budget) (facts []string) {
	if b.InputTokens == 0 {
		return nil
	}
	facts = []string{"The first round sends about " + words.Count(b.InputTokens, "token")}
	if b.CostUSD == nil {
		return append(facts, "For the cost, "+setPrice+", and judge-price if another model judges")
	}
	facts[0] += " and costs about " + Dollars(*b.CostUSD) + " with no prompt cache"
	if b.MaxCost > 0 {
		facts[0] += "; max-cost is " + Dollars(b.MaxCost)
	}
	return append(facts, "Reasoning and any later trials come on top")
}

// Limit names the setting that a run which ran out of budget has to raise.
func Limit(h *report.Header) string {
	if h.Budget.MaxCost > 0 && h.Usage.CostUSD != nil && *h.Usage.CostUSD >= h.Budget.MaxCost {
		return "max-cost"
	}
	return "max-calls"
}

// LimitReached reports whether a run has spent all that it may, or was refused since it would need more.
func LimitReached(h *report.Header) bool {
	return h.Budget.MaxCalls > 0 && h.Usage.Calls >= h.Budget.MaxCalls || Limit(h) == "max-cost" ||
		h.Stopped != nil && (h.Stopped.Code == report.OverBudget || h.Stopped.Code == report.OverCost)
}

// PerRequest says what an edit adds to each request that loads the target: "+30 tokens".
func PerRequest(t report.Target) string {
	switch change := t.Size.New - t.Size.Old; {
	case change > 0:
		return "+" + words.Count(instructions.TokensIn(change), "token")
	case change < 0:
		return "-" + words.Count(instructions.TokensIn(-change), "token")
	}
	return "0 tokens"
}

// Size says how a target's text changed in size.
func Size(t report.Target) string {
	if t.Size.New == t.Size.Old {
		return "Size " + Growth(t)
	}
	return "Size " + Growth(t) + ", about " + PerRequest(t) + " per request"
}

// HeldBack says how far a run has come, and which rate limit is holding it back.
func HeldBack(ended, planned int, p model.Pace) string {
	if planned == 0 {
		return "Before the trials, " + waiting(p)
	}
	return fmt.Sprintf("%d of %d trials, %s", ended, planned, waiting(p))
}

// WaitingLabel says as much of a wait as fits in so many columns of a progress bar.
func WaitingLabel(p model.Pace, columns int) string {
	labels := []string{"Trials, " + waiting(p)}
	if p.PerMinute > 0 {
		labels = append(labels, "Waiting for a rate limit of "+perMinute(p), "Rate limit: "+perMinute(p))
	}
	for _, label := range append(labels, "Waiting for a rate limit") {
		if len(label) <= columns {
			return label
		}
	}
	return "Waiting"
}

func waiting(p model.Pace) string {
	const waiting = "waiting for the provider's rate limit"
	switch {
	case p.PerMinute == 0:
		return waiting
	case p.Measured:
		return waiting + ", at " + perMinute(p)
	}
	return waiting + " of " + perMinute(p)
}

func perMinute(p model.Pace) string {
	unit := [...]string{"request", "token", "input token", "output token"}[p.Measure]
	if p.Measured {
		return "about " + words.Count(p.PerMinute, unit) + " a minute"
	}
	return words.Count(p.PerMinute, unit) + " a minute"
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
