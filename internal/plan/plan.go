// Package plan is the half of the gate that needs no model: two revisions go in,
// and the changed targets come out, each with the cases that it is tried on.
package plan

import (
	"slices"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/suite"
)

// Options narrow a plan and say how far the head is trusted.
type Options struct {
	CasesFrom config.CasesFrom
	// Fork keeps the cases and settings that the head adds from counting under FromBase.
	Fork bool
	// Paths are files, directories or globs from the root. If there are any, only
	// targets whose path or changed files match one are planned.
	Paths []string
	// Cases are globs of ids. If there are any, Revision plans only the cases that match one.
	Cases []string
	// Room, if set, says how many trigger cases of other skills fit beside the targets' own cases.
	Room func([]Target) int
	// Tools says which cases are agent runs. Unseen are further paths that no agent finds, such as a report's.
	Tools  config.ToolUse
	Unseen []string
}

// Plan is what there is to try, in an order that depends on the revisions alone.
type Plan struct {
	Targets  []Target
	Skipped  []instructions.Skipped
	Findings []diag.Diagnostic
	// Tally is set by a survey.
	Tally Tally

	// planner is kept by Revision, for Trace.
	planner *planner
}

// Sides is a text on both revisions.
type Sides struct{ Old, New instructions.Text }

// Target is instructions that changed for an agent.
type Target struct {
	Path string
	// OldPath is set for a renamed target.
	OldPath      string
	Status       instructions.Status
	ChangedFiles []string
	// Names are all the paths by which agents reach the text: links, stubs that import it, and copies.
	Names []string
	// Skill is the skill's name, and "" for other instructions.
	Skill string
	Text  Sides
	// Views are texts that some cases get in place of Text: the list of skills for
	// trigger cases, or one section of a skill. Each is keyed by a short name.
	Views map[string]Sides
	// Cases has the base's cases first. Ids are unique. It is empty where there are none.
	Cases []Case
	// NoCases is set when no case would be given the edited instructions. Its code says why, and
	// its path where to add cases. There may still be trigger cases to run.
	NoCases *diag.Diagnostic
	// CasesPath is the file in which a person would add cases for this target.
	CasesPath string
	// Edited and Removed are ids of cases that the head changes and that run as the base has them.
	Edited, Removed []string
	// Site is where its agent runs take place.
	Site Site
}

const (
	// TriggerView is the view of cases that test whether a skill gets picked.
	TriggerView = "triggers"
	// AgentView is that of agent runs, which get guides and supporting files in their workspace.
	AgentView = "agent"
	// aboveView is that of the agent runs of a directory above a nested file.
	aboveView = AgentView + " from above"
)

// IsAgentView reports whether a view is a part of the target's own text, as agent runs start with it.
func IsAgentView(name string) bool { return name == AgentView || name == aboveView }

// Case is a case as it will run.
type Case struct {
	suite.Case
	// Added is true when the base does not have the case.
	Added bool
	// View is a key of the target's Views, or "".
	View string
	// FocusTrials is how many trials the case gets for being in focus. A plan leaves it 0.
	FocusTrials int
}

// The findings about settings and suites.
const (
	// InvalidSuite is a suite that cannot be read and that does not stop the plan.
	InvalidSuite diag.Code = "invalid_suite"
	// MissingSuite is a glob of cases in the settings that matches no file.
	MissingSuite diag.Code = "missing_suite"
	// SettingsFromHead says that a change is tried under settings that it brings.
	SettingsFromHead diag.Code = "settings_from_head"

	neighboursLeftOut diag.Code = "neighbours_left_out"
	missingTarget     diag.Code = "missing_target"
	missingSection    diag.Code = "missing_section"
	untestedEdit      diag.Code = "untested_edit"
	notASuite         diag.Code = "not_a_suite"
	strayTrigger      diag.Code = "trigger_without_skill"
	casesFromHead     diag.Code = "cases_from_head"
	settingsPending   diag.Code = "settings_apply_after_merge"
)

// The reasons for which a target has no cases.
const (
	NoSuite         diag.Code = "no_suite"
	NoNamedSuite    diag.Code = "no_named_suite"
	OnlyForkCases   diag.Code = "only_fork_cases"
	NoTriggerCases  diag.Code = "no_trigger_cases"
	NoStepChanged   diag.Code = "no_step_changed"
	OnlyTriggers    diag.Code = "only_trigger_cases"
	BodyNotReached  diag.Code = "body_not_reached"
	CasesAreIgnored diag.Code = "cases_ignored_by_git"
	NeverCalled     diag.Code = "never_called"
	NoTools         diag.Code = "no_tools"
)

// TextOf returns the text that a case of the target is answered under.
func (t Target) TextOf(c Case) Sides {
	if c.View == "" {
		return t.Text
	}
	return t.Views[c.View]
}

// HasCases reports whether there is anything to run.
func (p Plan) HasCases() bool {
	return slices.ContainsFunc(p.Targets, func(t Target) bool { return len(t.Cases) > 0 })
}
