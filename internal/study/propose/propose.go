// Package propose has a model write candidates for a fix: instructions and failing cases go in, and new
// texts come out, or the reason for which a proposal is refused. It tries none of them.
package propose

import (
	_ "embed"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/document/loose"
	"github.com/ruletrial/ruletrial/internal/model"
	"github.com/ruletrial/ruletrial/internal/render"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/words"
)

// Opening is how the proposer's instruction starts. Its context is a Question, and it answers with a Reply.
const Opening = "You repair the standing instructions"

const (
	// mostProposals is how many of one reply are read.
	mostProposals = 5
	// maxField is the most characters of each text of a case, and mostSteps the most steps of a run.
	maxField, mostSteps = 4000, 40
)

//go:embed brief.txt
var brief string

// Task is what the model is to write.
type Task string

// The tasks, and the field of a Proposal that answers each.
const (
	Rewrite  Task = "rewrite"  // Hunks
	Edit     Task = "edit"     // Edits
	Describe Task = "describe" // Descriptions
)

// Question is what the model is shown, as JSON.
type Question struct {
	Task  Task   `json:"task"`
	Files []File `json:"files"`
	Hunks []Hunk `json:"hunks,omitempty"`
	// Skills is the list from which an agent picks, where a case is about that.
	Skills   string      `json:"skills,omitempty"`
	Cases    []Case      `json:"cases"`
	Rejected []Rejection `json:"rejected,omitempty"`
}

// File is a file's text, or in a proposal its description.
type File struct {
	Path string `json:"path"`
	Text string `json:"text"`
}

// Hunk is a harmful part of a change, numbered from 1.
type Hunk struct {
	Number int    `json:"hunk"`
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Before string `json:"before"`
	Now    string `json:"now"`
}

// Case is a case with one bad answer to it.
type Case struct {
	ID       string   `json:"id"`
	Input    string   `json:"input"`
	Turns    []string `json:"later_turns,omitempty"`
	Context  string   `json:"context,omitempty"`
	Criteria string   `json:"criteria,omitempty"`
	// Steps are what an agent with tools did. Faults are the checks and criteria that the answer fails.
	Steps  []string `json:"steps,omitempty"`
	Answer string   `json:"answer"`
	Faults []string `json:"faults"`
}

// Rejection is an earlier proposal, and what was wrong with it.
type Rejection struct {
	Proposal Proposal `json:"proposal"`
	Why      string   `json:"why"`
}

// Reply is what the model answers.
type Reply struct {
	Proposals []Proposal `json:"proposals"`
}

// Proposal is one way to do the task.
type Proposal struct {
	Reason       string        `json:"reason"`
	Hunks        []NewHunk     `json:"hunks,omitempty"`
	Edits        []Replacement `json:"edits,omitempty"`
	Descriptions []File        `json:"descriptions,omitempty"`
}

// NewHunk is the text that takes the place of a hunk.
type NewHunk struct {
	Number int    `json:"hunk"`
	Text   string `json:"text"`
}

// Replacement is an edit to a passage that stands once in a file, or with no passage, to the file's end.
type Replacement struct {
	Path    string `json:"path"`
	Find    string `json:"find"`
	Replace string `json:"replace"`
}

// CaseOf shows a case with the new answer of a trial.
func CaseOf(c suite.Case, t report.Trial) Case {
	clip := func(text string) string { return words.Clip(text, maxField) }
	shown := Case{ID: c.ID, Input: clip(c.Input), Turns: c.Turns, Context: clip(c.Context), Criteria: clip(c.Criteria),
		Answer: clip(render.Answer(t, report.New)), Faults: []string{}}
	if run := t.Runs[report.New]; run != nil {
		shown.Steps = render.Steps(run, mostSteps)
	}
	for _, g := range render.Grounds(t, report.New, c) {
		if g.Mark == render.Failing {
			shown.Faults = append(shown.Faults, g.Text)
		}
	}
	if len(shown.Faults) == 0 && len(t.Judgments) > 0 {
		shown.Faults = append(shown.Faults, "a judge preferred another answer: "+clip(t.Judgments[0].Reason))
	}
	return shown
}

// ErrUnusable is a reply that holds no proposal.
var ErrUnusable = errors.New("the model's reply is not the JSON that was asked for")

// Ask makes one call, which the run can do without. Equal questions get the same reply if their samples are equal.
func Ask(client *model.Client, proposer model.Model, q Question, sample string) ([]Proposal, error) {
	var material strings.Builder
	encoder := json.NewEncoder(&material)
	encoder.SetEscapeHTML(false) // a passage has to be copied as it stands
	if err := encoder.Encode(q); err != nil {
		return nil, err
	}
	req := adapters.GenerateRequest{Instruction: brief, Context: strings.TrimSpace(material.String()),
		Input: "What do you propose?"}
	res := client.Do(proposer.Generation(req, "fix/"+sample).Optional())
	if res.Err != nil {
		return nil, res.Err
	}
	return read(res.Text)
}

// read finds the proposals of a reply. The JSON may stand in a fence or among sentences.
func read(text string) ([]Proposal, error) {
	var reply Reply
	err := json.Unmarshal(suite.JSONIn(text), &reply)
	if repaired, ok := loose.Repair(text); ok && len(reply.Proposals) == 0 {
		err = json.Unmarshal(repaired, &reply)
	}
	proposals := slices.DeleteFunc(reply.Proposals, func(p Proposal) bool {
		return len(p.Hunks)+len(p.Edits)+len(p.Descriptions) == 0
	})
	if err != nil || len(proposals) == 0 {
		return nil, ErrUnusable
	}
	return proposals[:min(len(proposals), mostProposals)], nil
}
