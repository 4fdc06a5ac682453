package fakemodel

import (
	"encoding/json"
	"strings"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/study/propose"
	"github.com/ruletrial/ruletrial/internal/testkit/mockllm"
)

// Learner plays every part between a correction and its rule. It drafts as Draft does, and acts as Obey does.
// The last `COMMAND` in a criterion is the one that is wanted: its judge looks for that, and it proposes to run it.
func Learner() *mockllm.Server {
	return &mockllm.Server{Step: Obey, Judge: gradeByCommand, Generate: func(system, user string) string {
		if strings.HasPrefix(system, propose.Opening) {
			return proposeCommand(user)
		} else if cases, asked := Draft(system, user); asked {
			return cases
		}
		return "Done."
	}}
}

func wanted(criteria string) (command string) {
	for _, m := range inTicks.FindAllStringSubmatch(criteria, -1) {
		command = m[1]
	}
	return command
}

func proposeCommand(material string) string {
	var q propose.Question
	_ = json.NewDecoder(strings.NewReader(material[strings.Index(material, `{"task"`):])).Decode(&q)
	rule := propose.Replacement{Path: q.Files[0].Path, Replace: "Run `" + wanted(q.Cases[0].Criteria) + "` for that."}
	reply, _ := json.Marshal(propose.Reply{Proposals: []propose.Proposal{
		{Reason: "No rule names the command.", Edits: []propose.Replacement{rule}}}})
	return string(reply)
}

func gradeByCommand(req adapters.JudgeRequest) adapters.Judgment {
	j := adapters.Judgment{Winner: adapters.WinnerTie, Reason: "By the commands."}
	grade := map[bool]adapters.Grade{true: adapters.Met, false: adapters.Unmet}
	for _, criterion := range adapters.SplitCriteria(req.Criteria) {
		a, b := strings.Contains(req.A, wanted(criterion)), strings.Contains(req.B, wanted(criterion))
		if j.Grades = append(j.Grades, adapters.Grades{A: grade[a], B: grade[b]}); a != b {
			j.Winner = map[bool]adapters.Winner{true: adapters.WinnerA, false: adapters.WinnerB}[a]
		}
	}
	return j
}
