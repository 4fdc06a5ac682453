// Package coverage asks a model which cases reach which hunk: a target goes in, and a map and
// the cases' focus come out. A map only says where to spend trials, since the change under
// test writes the text that the model reads.
package coverage

import (
	_ "embed"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/model"
	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/verdict"
	"github.com/ruletrial/ruletrial/internal/words"
)

const (
	// maxQuestion is the most bytes that are sent, and maxField the most characters of each text of a case.
	maxQuestion, maxField = 200_000, 600

	// RulesPerMap is how many rules one call maps, so that the reply stays short.
	RulesPerMap = 50

	// TooLarge and Unusable are the errors of a map that are no failed call.
	TooLarge = "question_too_large"
	Unusable = "reply_unusable"
)

//go:embed brief.txt
var brief string

// Question is what the model is shown, as JSON.
type Question struct {
	Hunks []Hunk `json:"hunks"`
	Cases []Case `json:"cases"`
}

// Hunk is a piece of the change, numbered from 1.
type Hunk struct {
	Number  int    `json:"hunk"`
	Removed string `json:"removed"`
	Added   string `json:"added"`
}

// Case is the start of each text of a case.
type Case struct {
	ID       string `json:"id"`
	Input    string `json:"input"`
	Context  string `json:"context,omitempty"`
	Criteria string `json:"criteria,omitempty"`
	Checks   string `json:"checks,omitempty"`
}

// Map makes one call. It returns nil for a target with no hunk, and a map with an Error when there is no usable one.
func Map(client *model.Client, mapper model.Model, t plan.Target) *report.Coverage {
	hunks := hunksOf(t)
	if hunks == nil {
		return nil
	}
	return MapHunks(client, mapper, hunks, t.Cases)
}

// MapHunks is Map for the hunks of a change that no revision holds.
func MapHunks(client *model.Client, mapper model.Model, hunks []instructions.Hunk, cases []plan.Case) *report.Coverage {
	// At first each hunk matters, and has no case.
	var mapped []report.MappedHunk
	for i, h := range hunks {
		mapped = append(mapped, report.MappedHunk{Number: i + 1, Hunk: h, Matters: true, Cases: []string{}})
	}
	c := &report.Coverage{OpinionOf: mapper.Name, Hunks: []report.MappedHunk{}, Error: TooLarge}
	question, err := json.Marshal(questionFor(mapped, cases))
	if err != nil || len(question) > maxQuestion {
		return c
	}
	req := adapters.GenerateRequest{Instruction: brief, Context: string(question), Input: "Which cases reach which hunk?"}
	// An unusable reply is cached like any other, so that a rerun is free and has the same focus.
	res := client.Do(mapper.Generation(req, "coverage").ForJudge().Optional())
	if res.Err != nil {
		c.Error = res.Err.Code
	} else if c.Error = Unusable; read(res.Text, mapped, cases) {
		c.Hunks, c.Error = mapped, ""
	}
	return c
}

// hunksOf returns those of every text that a case may get.
func hunksOf(t plan.Target) (hunks []instructions.Hunk) {
	texts := []plan.Sides{t.Text}
	for _, name := range slices.Sorted(maps.Keys(t.Views)) {
		// The text of agent runs has the same hunks as the whole.
		if !plan.IsAgentView(name) {
			texts = append(texts, t.Views[name])
		}
	}
	seen := map[instructions.Hunk]bool{}
	for _, text := range texts {
		for _, h := range instructions.NewDiff(text.Old, text.New).Hunks {
			if !seen[h] {
				seen[h], hunks = true, append(hunks, h)
			}
		}
	}
	return hunks
}

func questionFor(hunks []report.MappedHunk, cases []plan.Case) (q Question) {
	for _, h := range hunks {
		q.Hunks = append(q.Hunks, Hunk{h.Number, h.Removed, h.Added})
	}
	clip := func(text string) string { return words.Clip(text, maxField) }
	for _, c := range cases {
		var checks []string
		for _, check := range c.Check("", nil) {
			checks = append(checks, string(check.Kind)+": "+check.Value)
		}
		q.Cases = append(q.Cases,
			Case{c.ID, clip(c.Input), clip(c.Context), clip(c.Criteria), clip(strings.Join(checks, "; "))})
	}
	return q
}

// Focus returns the target with the cases that the map names in focus. With no usable map it
// spreads the trials, over the base's cases and the added ones apart. A case keeps any focus that it has.
func Focus(t plan.Target, c *report.Coverage) plan.Target {
	named, count := map[string]int{}, map[bool]int{}
	for _, tc := range t.Cases {
		count[tc.Added]++
	}
	usable := c != nil && c.Error == ""
	for i := 0; usable && i < len(c.Hunks); i++ {
		for _, id := range c.Hunks[i].Cases {
			named[id] = verdict.FocusTrials
		}
	}
	t.Cases = slices.Clone(t.Cases)
	for i, tc := range t.Cases {
		if t.Cases[i].FocusTrials = max(tc.FocusTrials, named[tc.ID]); !usable {
			t.Cases[i].FocusTrials = max(tc.FocusTrials, verdict.SpreadTrials(count[tc.Added]))
		}
	}
	return t
}
