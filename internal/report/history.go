package report

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

const (
	// HistoryKind is the kind of a report on how the instructions did at past commits.
	HistoryKind Kind = "history"
	// HistorySchema is the version of its format.
	HistorySchema = 1
)

// The notes on a target's history.
const (
	UncommittedEdits diag.Code = "uncommitted_edits"
	ShallowClone     diag.Code = "shallow_clone"
	UnreadablePast   diag.Code = "unreadable_commit"
	NoCommits        diag.Code = "no_commits"
	JudgedInPairs    diag.Code = "judged_in_pairs"
	NeverPasses      diag.Code = "never_passes"
	JudgeCannotTell  diag.Code = "judge_cannot_tell"
)

// History is how today's cases do under the texts of past commits.
type History struct {
	Header
	// Since is the commit that the user asked to start from, or "".
	Since string `json:"since,omitempty"`
	// Config is the rule that confirms a turn. Its Targets counts the pairs of a commit and a case that share Alpha.
	Config  verdict.Rule    `json:"config"`
	Targets []HistoryTarget `json:"targets"`
}

// HistoryTarget is one target's commits, and the evidence on each of its cases.
type HistoryTarget struct {
	Path string `json:"path"`
	// Reasons say what is not tried, and why.
	Reasons []diag.Diagnostic `json:"reasons,omitempty"`
	Notes   []diag.Diagnostic `json:"notes,omitempty"`
	// Commits are oldest first.
	Commits []Commit `json:"commits"`
	// Texts has what the cases were given, by a key that is equal for texts that say the same.
	Texts       map[string]string `json:"texts"`
	SuiteSHA256 string            `json:"suite_sha256"`
	Suite       []suite.Case      `json:"suite"`
	// Cases are in the order of Suite.
	Cases []Course `json:"cases"`
}

// Commit is how the text of one commit did.
type Commit struct {
	ID      string    `json:"commit"`
	Subject string    `json:"subject"`
	Author  string    `json:"author"`
	Date    time.Time `json:"date"`
	// Path is the target's file at that commit, or "" if it had none.
	Path string `json:"path"`
	// Size is that of the loaded text, in bytes.
	Size int `json:"size"`
	// Score counts the first answers to each case, so that every commit has as many.
	Score
	// Verdict is against the commit before. That of the first is not_evaluated.
	Verdict verdict.Verdict `json:"verdict"`
	Turns   []Turn          `json:"cases,omitempty"`
	// Hunks are its changes to the loaded text.
	Hunks []instructions.Hunk `json:"hunks,omitempty"`
}

// Turn is what a commit did to a case.
type Turn struct {
	ID       string       `json:"id"`
	Standing verdict.Turn `json:"standing"`
	// Tally counts the trials against the commit before, in which a loss is one of the worse text.
	verdict.Tally
}

// Course is the evidence on one case.
type Course struct {
	ID string `json:"id"`
	// Texts has for each commit the key of the text that the case got.
	Texts []string `json:"texts"`
	// Samples has the answers that were graded alone, for each of those texts once.
	Samples []Sampled `json:"samples"`
	Pairs   []Paired  `json:"pairs,omitempty"`
}

// Sampled is a case's answers under one text.
type Sampled struct {
	Text string `json:"text"`
	CaseScore
}

// Paired is a case's trials of one text against another. To confirm a recovery, Old is the later one.
type Paired struct {
	Old    string  `json:"old"`
	New    string  `json:"new"`
	Trials []Trial `json:"trials"`
}

// Index returns the place of a text in Samples, or -1.
func (c Course) Index(text string) int {
	return slices.IndexFunc(c.Samples, func(s Sampled) bool { return s.Text == text })
}

// At returns the answers under a commit's text.
func (c Course) At(commit int) CaseScore { return c.Samples[c.Index(c.Texts[commit])].CaseScore }

// Between returns the trials of one commit's text as the new side against another's, if there are any.
func (c Course) Between(old, new int) []Trial {
	i := slices.IndexFunc(c.Pairs, func(p Paired) bool { return p.Old == c.Texts[old] && p.New == c.Texts[new] })
	if i >= 0 {
		return c.Pairs[i].Trials
	}
	return nil
}

// Trials returns all of them, alone and in pairs.
func (c Course) Trials() (all []Trial) {
	for _, s := range c.Samples {
		all = append(all, s.Evidence...)
	}
	for _, p := range c.Pairs {
		all = append(all, p.Trials...)
	}
	return all
}

func (h *History) validate() error {
	if r := h.Config; !r.Graded() || r.Version > verdict.LatestVersion || r.Repeats < 1 || r.Repeats > 1000 ||
		r.Alpha <= 0 || r.Alpha >= 1 {
		return errors.New("config is not a rule that this version knows")
	}
	for _, t := range h.Targets {
		if err := oneForEach(t.Suite, t.Cases); err != nil {
			return err
		}
		for _, c := range t.Cases {
			texts := slices.Clone(c.Texts)
			for _, p := range c.Pairs {
				texts = append(texts, p.Old, p.New)
			}
			if len(c.Texts) != len(t.Commits) ||
				slices.ContainsFunc(texts, func(key string) bool { return c.Index(key) < 0 }) {
				return fmt.Errorf("case %q does not have the samples of one text for each commit", c.ID)
			}
		}
		for k, commit := range t.Commits {
			if slices.ContainsFunc(commit.Turns, func(turn Turn) bool {
				return t.Case(turn.ID) < 0 || k == 0 && turn.Standing != verdict.Unreached
			}) {
				return fmt.Errorf("commit %.12q names a case that it cannot have changed", commit.ID)
			}
		}
	}
	return nil
}

// Case returns the index of the case with an id, or -1.
func (t HistoryTarget) Case(id string) int {
	return slices.IndexFunc(t.Cases, func(c Course) bool { return c.ID == id })
}

// With returns the ids of the cases that stand so at the commit.
func (c Commit) With(standing verdict.Turn) (ids []string) {
	for _, t := range c.Turns {
		if t.Standing == standing {
			ids = append(ids, t.ID)
		}
	}
	return ids
}
