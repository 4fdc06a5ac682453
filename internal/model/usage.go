package model

import (
	"cmp"
	"math"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/config"
)

// BytesPerToken is the vendors' rule of thumb for English. Each model has its own tokenizer, and most are not public.
const BytesPerToken = 4

// Usage is what a run spent. Tokens are those of its own calls, not of cached ones.
type Usage struct {
	// Calls count towards --max-calls. Throttled requests were turned away unbilled, and do not.
	Calls     int            `json:"calls"`
	Throttled int            `json:"throttled"`
	CacheHits int            `json:"cache_hits"`
	Answers   adapters.Usage `json:"answers"`
	Judge     adapters.Usage `json:"judge"`
	// CostUSD is nil unless each billed call stated its cost or has a price.
	CostUSD *float64 `json:"cost_usd,omitempty"`
	// CostEstimated says that a part of it is a program's own estimate, rests on tokens reckoned
	// from bytes, or has cached input at the price of plain input.
	CostEstimated bool `json:"cost_estimated,omitempty"`
}

// Plus returns what two runs spent together.
func (u Usage) Plus(more Usage) Usage {
	total := Usage{Calls: u.Calls + more.Calls, Throttled: u.Throttled + more.Throttled,
		CacheHits: u.CacheHits + more.CacheHits, Answers: sum(u.Answers, more.Answers), Judge: sum(u.Judge, more.Judge),
		CostEstimated: u.CostEstimated || more.CostEstimated}
	// A run that made no call has no cost to state.
	known := func(u Usage) bool { return u.CostUSD != nil || u.Calls == 0 }
	if known(u) && known(more) && cmp.Or(u.CostUSD, more.CostUSD) != nil {
		total.CostUSD = new(total.Answers.CostUSD + total.Judge.CostUSD)
	}
	return total
}

func sum(a, b adapters.Usage) adapters.Usage {
	a.InputTokens, a.OutputTokens = a.InputTokens+b.InputTokens, a.OutputTokens+b.OutputTokens
	a.CachedTokens, a.CacheWriteTokens = a.CachedTokens+b.CachedTokens, a.CacheWriteTokens+b.CacheWriteTokens
	a.CostUSD += b.CostUSD
	return a
}

// Cost returns what some tokens cost, in dollars.
func Cost(p config.Price, u adapters.Usage) float64 {
	// That is what a token written to the prompt cache costs, in plain ones. Anthropic and OpenAI agree on it.
	const cacheWrite = 1.25
	plain := max(0, u.InputTokens-u.CachedTokens-u.CacheWriteTokens)
	return ((float64(plain)+cacheWrite*float64(u.CacheWriteTokens))*p.Input +
		float64(u.CachedTokens)*p.Cached + float64(u.OutputTokens)*p.Output) / 1e6
}

// bill adds up a run's calls.
type bill struct {
	Usage
	// priced and unpriced say whether there is a model or call whose cost is known, and a call whose cost is not.
	priced, unpriced bool
}

func (b *bill) cost() float64 { return b.Answers.CostUSD + b.Judge.CostUSD }

// add counts an attempt, and returns the usage that it stated. A timeout counts as billed,
// since the provider had the whole request and may have gone on with it.
func (b *bill) add(call Call, rep Response, fault *adapters.Error) adapters.Usage {
	used := rep.Usage()
	if fault != nil {
		used = fault.Usage
	}
	total := &b.Answers
	if call.judging {
		total = &b.Judge
	}
	*total = sum(*total, used)

	price, counted := call.model.Price, used.InputTokens+used.OutputTokens > 0
	// A refusal that counts no tokens is that of a filter in front of the model.
	billed := counted || fault == nil || fault.Fault == adapters.Invalid || fault.Fault == adapters.TimedOut ||
		fault.Fault == adapters.Declined && fault.Code != "reply_refused"
	switch {
	case used.CostUSD > 0:
		b.priced, b.CostEstimated = true, b.CostEstimated || call.model.Endpoint == "" && !call.model.External
	case !billed:
	case price == nil && !counted && fault != nil:
		// One lost reply does not make the sum of the stated costs worthless.
		b.CostEstimated = true
	case price == nil:
		b.unpriced = true
	default:
		// Some gateways count only the input, or only the output.
		whole := used
		whole.InputTokens = cmp.Or(used.InputTokens, call.size/BytesPerToken)
		whole.OutputTokens = cmp.Or(used.OutputTokens, len(rep.Text)/BytesPerToken)
		total.CostUSD += Cost(*price, whole)
		// Providers charge less for cached input, so with no price of its own for that the sum is too high.
		undiscounted := used.CachedTokens > 0 && price.Cached > 0 && price.Cached == price.Input
		b.CostEstimated = b.CostEstimated || whole != used || undiscounted
	}
	return used
}

// usage rounds the costs, whose last digits depend on the order in which calls ended.
func (b *bill) usage() Usage {
	round := func(dollars float64) float64 { return math.Round(dollars*1e9) / 1e9 }
	u := b.Usage
	if b.unpriced || !b.priced {
		u.Answers.CostUSD, u.Judge.CostUSD, u.CostEstimated = 0, 0, false
		return u
	}
	u.Answers.CostUSD, u.Judge.CostUSD, u.CostUSD = round(u.Answers.CostUSD), round(u.Judge.CostUSD), new(round(b.cost()))
	return u
}
