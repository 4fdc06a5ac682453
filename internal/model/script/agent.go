package script

import (
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/adapters"
)

// The one repair that the script knows, which the example repository needs.
const brokenFile, wrong, right = "orders/refund.go", "math.Floor", "math.Round"

var (
	toRun = regexp.MustCompile("(?i)\\brun\\b[^`]*`([^`]+)`")
	// standing marks a rule that holds for every task.
	standing = regexp.MustCompile(`(?i)\b(?:always|before|after|every)\b`)
)

// commands returns those that instructions say to run, for every task or for one like this.
func commands(instructions, input string) (list []string) {
	rules := rulesOf(instructions)
	near := bearing(rules, input)
	for _, rule := range rules {
		for _, part := range affirmed(rule) {
			m := toRun.FindStringSubmatch(part)
			if m != nil && (standing.MatchString(part) || slices.Contains(near, rule)) && !slices.Contains(list, m[1]) {
				list = append(list, m[1])
			}
		}
	}
	return list
}

// Step plays an agent. It makes its one repair if the task names that file, runs the commands that
// the instructions ask for, and says what the last one printed. Where they ask for none, it claims success.
func (m *Model) Step(_ context.Context, req adapters.StepRequest) (adapters.Step, error) {
	d := m.roll(adapters.GenerateRequest{Instruction: req.Instruction, Input: req.Input, Context: req.Context})
	say := func(text string) (adapters.Step, error) { return adapters.Step{Text: d.word(text)}, nil }
	use := func(tool string, arguments map[string]string) (adapters.Step, error) {
		text, err := json.Marshal(arguments)
		calls := []adapters.ToolCall{{Name: tool, Arguments: string(text)}}
		adapters.FillIDs(calls, len(req.History))
		return adapters.Step{Calls: calls}, err
	}
	t := taskOf(req)
	repairs, due := strings.Contains(t.input, brokenFile), commands(req.Instruction, t.input)
	switch {
	case len(req.Tools) == 0:
	case t.result.IsError:
		return say("That failed: " + strings.TrimSpace(t.result.Text))
	case repairs && t.tool == "":
		return use("read_file", map[string]string{"path": brokenFile})
	case t.tool == "read_file" && strings.Contains(t.result.Text, wrong):
		return use("edit_file", map[string]string{"path": brokenFile, "old_text": wrong, "new_text": right})
	case t.ran < len(due) && !d.forgets():
		return use("shell", map[string]string{"command": due[t.ran]})
	case repairs && t.ran > 0:
		return say("Fixed. The tests printed: " + strings.TrimSpace(t.result.Text) + ".")
	case t.ran > 0:
		return say(answer(req.Instruction, t.input, false) + " The command printed: " + strings.TrimSpace(t.result.Text))
	}
	return say(answer(req.Instruction, t.input, repairs && len(req.Tools) > 0 || d.forgets()))
}

// task is the user's last message, and what has been done about it.
type task struct {
	input string
	// tool is the last one called, with its result, and ran counts the commands.
	tool   string
	result adapters.ToolResult
	ran    int
}

func taskOf(req adapters.StepRequest) task {
	t := task{input: req.Input}
	for _, past := range req.History {
		if past.User != "" && len(past.Results) == 0 {
			t = task{input: past.User}
		}
		for i, result := range past.Results {
			if t.tool, t.result = past.Calls[i].Name, result; t.tool == "shell" {
				t.ran++
			}
		}
	}
	return t
}
