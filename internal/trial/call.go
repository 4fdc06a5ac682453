package trial

import (
	"context"
	"encoding/json"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/model"
	"github.com/ruletrial/ruletrial/internal/model/cache"
)

// reply is an answer, or a judgment with its reason as Text. It is what the cache stores.
type reply struct {
	Text     string          `json:"text"`
	Winner   adapters.Winner `json:"winner,omitempty"`
	Metadata json.RawMessage `json:"metadata,omitempty"`
}

func (r reply) metadata() json.RawMessage {
	if len(r.Metadata) == 0 {
		return json.RawMessage("{}")
	}
	return r.Metadata
}

func (r reply) usage() adapters.Usage {
	var m struct{ Usage adapters.Usage }
	// A command's metadata has any shape; without usage in ours it counts no tokens.
	_ = json.Unmarshal(r.Metadata, &m)
	return m.Usage
}

// call is one request to a model.
type call struct {
	model model.Model
	// identity, with the model's, is everything that shapes the reply.
	identity []string
	send     func(context.Context) (reply, error)
	// tokens is the runner's counter for this kind of call.
	tokens *adapters.Usage
	// placed is told when the call has its place in the pool.
	placed func()
	// keep, if set, is given the reply while the call still holds that place. A crash
	// thus loses no more replies than there were calls in flight.
	keep func(reply)
}

type result struct {
	reply
	err *adapters.Error
	// reasked has the fault of each paid reply that was asked for again.
	reasked []*adapters.Error
}

func (r result) declined() bool { return r.err != nil && r.err.Fault == adapters.Declined }

func (r *Runner) generation(req adapters.GenerateRequest, sample string) call {
	return call{
		model: r.Generator, tokens: &r.usage.Answers, placed: func() {},
		identity: []string{"generate", sample, req.Instruction, req.Input, req.Context},
		send: func(ctx context.Context) (reply, error) {
			a, err := r.Generator.Generate(ctx, req)
			return reply{Text: a.Text, Metadata: a.Metadata}, err
		},
	}
}

func (r *Runner) judgment(req adapters.JudgeRequest, sample string) call {
	return call{
		model: r.Judge, tokens: &r.usage.Judge, placed: func() {},
		identity: []string{"judge", sample, req.Input, req.Context, req.Criteria, req.A, req.B},
		send: func(ctx context.Context) (reply, error) {
			j, err := r.Judge.Judge(ctx, req)
			return reply{Text: j.Reason, Winner: j.Winner, Metadata: j.Metadata}, err
		},
	}
}

// Ask has the generator answer one request outside any trial. A reply that valid
// refuses is an invalid reply like any other: never cached, and perhaps asked for again.
func (r *Runner) Ask(req adapters.GenerateRequest, valid func(text string) error) (string, error) {
	c := r.generation(req, "ask")
	send := c.send
	c.send = func(ctx context.Context) (reply, error) {
		rep, err := send(ctx)
		if err != nil {
			return rep, err
		}
		if err := valid(rep.Text); err != nil {
			return reply{}, &adapters.Error{Code: "generation_invalid_response", Fault: adapters.Invalid, Message: err.Error(), Usage: rep.usage()}
		}
		return rep, nil
	}
	res := r.do(c)
	if res.err != nil {
		return "", res.err
	}
	return res.Text, nil
}

// do serves a call from the cache, or makes it and stores the reply. Equal calls that
// are under way together are made once, so that a rerun reads what this run saw.
func (r *Runner) do(c call) result {
	if r.cache == nil || c.model.External && !r.CacheCommands {
		return r.persist(c)
	}
	key := cache.NewKey(append([]string{c.model.Identity}, c.identity...)...)
	c.keep = func(rep reply) {
		if data, err := json.Marshal(rep); err == nil {
			r.cache.Put(key, data)
		}
	}
	paid := false
	shared, _, _ := r.flight.Do(string(key[:]), func() (any, error) {
		var res result
		if data, ok := r.cache.Get(key); ok && json.Unmarshal(data, &res.reply) == nil {
			return res, nil
		}
		paid = true
		return r.persist(c), nil
	})
	res := shared.(result)
	if !paid && res.err == nil {
		r.mu.Lock()
		r.usage.CacheHits++
		r.mu.Unlock()
	}
	return res
}
