package fakemodel

import (
	"encoding/json"
	"strings"

	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/study/propose"
)

// Propose answers the question of fix, which may stand among other text.
//
// It rewrites a hunk by turning HARM into "care", and only rewords one that says HURT, which does not help.
// For a failing case it adds a rule that says HELP and the value of each check that failed,
// or adds those to the description.
func Propose(material string) string {
	var q propose.Question
	start := max(strings.Index(material, `{"task"`), 0)
	if json.NewDecoder(strings.NewReader(material[start:])).Decode(&q) != nil {
		return "I see no question."
	}
	rule := "HELP"
	for _, c := range q.Cases {
		for _, fault := range c.Faults {
			if _, value, _ := strings.Cut(fault, ": "); strings.HasPrefix(fault, "fails ") {
				rule += " " + value
			}
		}
	}
	p := propose.Proposal{Reason: "It says what was missing."}
	for _, h := range q.Hunks {
		text := strings.NewReplacer("HARM", "care", "HURT", "HURT a little").Replace(h.Now)
		p.Hunks = append(p.Hunks, propose.NewHunk{Number: h.Number, Text: text})
	}
	switch f := q.Files[0]; q.Task {
	case propose.Edit:
		p.Edits = []propose.Replacement{{Path: f.Path, Replace: "- " + rule + "."}}
	case propose.Describe:
		p.Descriptions = []propose.File{{Path: f.Path, Text: instructions.Description(f.Text) + " " + rule + "."}}
	}
	reply, _ := json.Marshal(propose.Reply{Proposals: []propose.Proposal{p}})
	return string(reply)
}
