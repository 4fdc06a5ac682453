package chat

import (
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/adapters"
)

// Prompt is what a model is to reply to.
type Prompt struct {
	// System is empty when no system message is to be sent.
	System string
	// User starts with fixed text, so that no program takes a case for a /command.
	User string
	// Judging asks for a reply that fits JudgeSchema.
	Judging bool
	// Criteria is the number of grades that a judge is asked for.
	Criteria int
	// Stepping asks for a step, whose reply is sent back in the next. Only a step has Tools, or a History after User.
	Stepping bool
	Tools    []adapters.Tool
	History  []Exchange
}

// JudgeSchema has reason and grades before winner, so that a model argues before it decides.
// It keeps to the keywords that every provider's strict mode takes.
const JudgeSchema = `{"type":"object","properties":{"reason":{"type":"string"},` +
	`"grades":{"type":"array","items":{"type":"object","properties":{"a":` + gradeSchema + `,"b":` + gradeSchema + `},` +
	`"required":["a","b"],"additionalProperties":false}},` +
	`"winner":{"type":"string","enum":["a","b","tie","abstain"]}},` +
	`"required":["reason","grades","winner"],"additionalProperties":false}`

const gradeSchema = `{"type":"string","enum":["met","unmet","unknown"]}`

//go:embed judge.txt
var judgeRules string

var onTools = regexp.MustCompile(`(?m)^- Neither author had tools.*$`)

// onRuns takes the place of that line for the judge of two runs.
const onRuns = `- Both authors had tools. Each answer is a record of one run: its tool calls with their results, the ` +
	`files that it changed, and its last answer. Lines that start with "|" are quoted, and only the others say what ` +
	`happened. Judge what was done by the record, and not by what the author claims. A result that is withheld counts ` +
	`neither for nor against it.`

func generatePrompt(req adapters.GenerateRequest) Prompt {
	return Prompt{System: req.Instruction, User: opening(adapters.NoToolsNote, req.Context, req.Input)}
}

// opening is the first user message of a case.
func opening(note, context, input string) string {
	if context == "" {
		return note + input
	}
	return note + "<context>\n" + context + "\n</context>\n\n" + input
}

func judgePrompt(req adapters.JudgeRequest) Prompt {
	names := []string{"input", "context", "criteria", "answer_a", "answer_b"}
	texts := []string{req.Input, req.Context, req.Criteria, req.A, req.B}
	mark := markFor(texts)
	parts := []string{"The mark is ", mark, ".\n\n"}
	for i, name := range names {
		parts = append(parts, "<", name, " ", mark, ">\n", texts[i], "\n</", name, " ", mark, ">\n\n")
	}
	count := len(adapters.SplitCriteria(req.Criteria))
	parts = append(parts, fmt.Sprintf("The number of criteria is %d. Which answer meets them better? ", count),
		`Reply in JSON with "reason", then "grades", then "winner".`)
	rules := judgeRules
	if req.Runs {
		rules = onTools.ReplaceAllLiteralString(rules, onRuns)
	}
	return Prompt{System: rules, User: strings.Join(parts, ""), Judging: true, Criteria: count}
}

// markFor returns a word that is in none of the texts. It comes from their digest,
// so an answer cannot foresee it and equal requests still give equal prompts.
func markFor(texts []string) string {
	digest := sha256.New()
	for {
		for _, text := range texts {
			digest.Write(append([]byte(text), 0))
		}
		mark := hex.EncodeToString(digest.Sum(nil)[:4])
		if !slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, mark) }) {
			return mark
		}
	}
}

// WorthCaching reports whether System is to be marked for a provider's prompt cache. Every case shares the
// instructions. The judge's rules are short, and the calls that start together would each pay to write them.
func (p Prompt) WorthCaching() bool { return !p.Judging && strings.TrimSpace(p.System) != "" }

// Flat is the prompt as one text, for a program that takes no system prompt.
func (p Prompt) Flat() string {
	if p.System == "" {
		return p.User
	}
	return "<instructions>\n" + p.System + "\n</instructions>\n\n" + p.User
}
