// Package script is the model "demo", which needs no key and is no language model: a request goes in,
// and a reply that was put together by matching words comes out. It shows how the commands work, and
// says nothing of how an agent would behave.
package script

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"
	"sync"

	"github.com/ruletrial/ruletrial/adapters"
)

// Name is what every report calls it.
const Name = "scripted demo model (not a language model)"

// Model follows a rule if the instructions hold it. Like a sampled model it words every answer
// a little differently, and now and then forgets the rules.
type Model struct {
	mu    sync.Mutex
	asked map[adapters.GenerateRequest]int
}

// New returns a model whose replies are the same in every run that makes the same calls.
func New() *Model { return &Model{asked: map[adapters.GenerateRequest]int{}} }

// Generate answers a case, or one of the product's own questions, which it knows by their shape.
func (m *Model) Generate(_ context.Context, req adapters.GenerateRequest) (adapters.Answer, error) {
	var (
		fix      fixQuestion
		coverage mapQuestion
	)
	switch material := []byte(req.Context); {
	case json.Unmarshal(material, &fix) == nil && fix.Task != "" && fix.Cases != nil:
		return asJSON(fix.reply())
	case json.Unmarshal(material, &coverage) == nil && coverage.Hunks != nil:
		return asJSON(coverage.reply())
	case strings.Contains(req.Instruction, "Reply with exactly one name from the list"):
		return adapters.Answer{Text: pickSkill(req.Instruction, req.Input)}, nil
	}
	d := m.roll(req)
	return adapters.Answer{Text: d.word(answer(req.Instruction, req.Input, d.forgets()))}, nil
}

func asJSON[T any](reply T) (adapters.Answer, error) {
	text, err := json.Marshal(reply)
	return adapters.Answer{Text: string(text)}, err
}

// answer repeats the rules that bear on a request. With none, it does as it is told.
func answer(instructions, input string, forgets bool) string {
	if h, ok := habitFor(input); ok {
		return h.answer(instructions, forgets)
	}
	if rules := bearing(rulesOf(instructions), input); len(rules) > 0 && !forgets {
		return "My instructions say: " + strings.Join(rules, " ")
	}
	request, _, _ := strings.Cut(strings.TrimSpace(input), "\n")
	return fmt.Sprintf("Yes, I go ahead in my own way with “%.200s”", request)
}

// pickSkill takes from a list the skill whose line has most of the request's words.
func pickSkill(listing, input string) string {
	var skills []string
	for line := range strings.Lines(listing) {
		if skill, listed := strings.CutPrefix(line, "- "); listed {
			skills = append(skills, skill)
		}
	}
	name, _, _ := strings.Cut(append(bearing(skills, input), "none")[0], ": ")
	return name
}

// dice are the chance in one reply. They depend on the request, and on how often it was made.
type dice [sha256.Size]byte

func (m *Model) roll(req adapters.GenerateRequest) dice {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.asked[req]++
	return sha256.Sum256(fmt.Append(nil, req, m.asked[req]))
}

func (d dice) forgets() bool { return d[0]%16 == 0 }

func (d dice) word(text string) string {
	openers := []string{"", "Right. ", "In short: ", "So far: ", "Quick note: ", "Here it is. ", "OK. "}
	closers := []string{"", " That is all.", " Let me know.", " Over to you.", " More if you like."}
	return openers[int(d[1])%len(openers)] + text + closers[int(d[2])%len(closers)]
}
