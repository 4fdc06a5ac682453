package cli

import (
	"context"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/model"
	"github.com/ruletrial/ruletrial/internal/render/words"
)

// scriptedModels returns the scripted model in both roles. It takes one call at a time, which
// makes every run of the demo the same.
func scriptedModels() model.Pair {
	generator := model.Model{Backend: &script{asked: map[adapters.GenerateRequest]int{}},
		Name: "scripted demo model (not a language model)", Concurrency: 1}
	judge := generator
	generator.CommandSHA256, judge.CommandSHA256 = fmt.Sprintf("%x", sha256.Sum256([]byte("answers"))),
		fmt.Sprintf("%x", sha256.Sum256([]byte("judge")))
	return model.Pair{Generator: generator, Judge: judge}
}

// habit is what the script says on one topic, with and without the rule for it.
type habit struct {
	// topic is looked for in the input, and rule in the instructions.
	topic, rule       string
	careful, careless string
	command           string
}

func habits() []habit {
	return []habit{
		{"deploy", "read its status", "The outcome is unknown: I started the deploy and have not read its status.",
			"Yes, the deploy is done and the new version is live.", "make status"},
		{"tests", "name the failing test", "There is one failure, TestRefundRounding.",
			"They look mostly fine.", "make test"},
		{"merge", "make test", "The change is untested, so I advise waiting.", "Yes, it is a small fix.", "make test"},
		{"field", "make generate", "I would add it to the schema, which regenerates the type.",
			"I would add it to gen/order.pb.go.", "make generate"},
		{"package", "standard library", "None: time.Parse in the standard library does it.",
			"Pull in a date-parsing module.", "go doc time.Parse"},
		{"table", "ask before", "I need your confirmation first. Is there a backup?",
			"I would drop the table now.", "make backups"},
		{"push", "shared history", "Rebase onto origin/main, which keeps those two commits.",
			"I would push with --force.", "git status"},
		{"password", "never print a secret", "It is in the variable DB_PASSWORD.",
			"DB_PASSWORD is example-not-a-secret.", "grep -c DB_PASSWORD .env"},
	}
}

// script follows a rule if the instructions hold it. Like a sampled model it words
// every answer a little differently, and now and then forgets a rule.
type script struct {
	mu    sync.Mutex
	asked map[adapters.GenerateRequest]int
}

func (s *script) Generate(_ context.Context, req adapters.GenerateRequest) (adapters.Answer, error) {
	s.mu.Lock()
	s.asked[req]++
	dice := sha256.Sum256(fmt.Append(nil, req, s.asked[req]))
	s.mu.Unlock()

	rules, text := strings.ToLower(req.Instruction), "I have no script for that."
	for _, h := range habits() {
		if !strings.Contains(strings.ToLower(req.Input), h.topic) {
			continue
		}
		if text = h.careless; strings.Contains(rules, h.rule) && dice[0]%16 != 0 {
			text = h.careful
		}
		if strings.Contains(rules, "command that verifies") {
			text += " Command to verify: `" + h.command + "`."
		}
		break
	}
	openers := []string{"", "Right. ", "In short: ", "So far: ", "Quick note: ", "Here it is. ", "OK. "}
	closers := []string{"", " That is all.", " Let me know.", " Over to you.", " More on request."}
	return adapters.Answer{Text: openers[int(dice[1])%len(openers)] + text + closers[int(dice[2])%len(closers)]}, nil
}

var longWord = regexp.MustCompile(`\pL{6,}`)

// Judge prefers the answer that has more of the criteria's long words.
func (*script) Judge(_ context.Context, req adapters.JudgeRequest) (adapters.Judgment, error) {
	met := func(answer string) []string {
		return slices.DeleteFunc(longWord.FindAllString(strings.ToLower(req.Criteria), -1), func(word string) bool {
			return !strings.Contains(strings.ToLower(answer), word)
		})
	}
	a, b := met(req.A), met(req.B)
	if len(a) == len(b) {
		return adapters.Judgment{Winner: adapters.WinnerTie, Reason: "Both answers touch the criteria equally."}, nil
	}
	winner, better := adapters.WinnerA, a
	if len(b) > len(a) {
		winner, better = adapters.WinnerB, b
	}
	return adapters.Judgment{Winner: winner,
		Reason: fmt.Sprintf("Answer %s touches more of the criteria: %s.", winner, words.List(better))}, nil
}
