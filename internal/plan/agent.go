package plan

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/repo"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/workspace"
)

// Site is what both arms of a target's agent runs share. Its zero value is an empty repository.
type Site struct {
	// Base is the head's files, so that an edit to code is not taken for the instructions' effect.
	Base *workspace.Base
	// Instructions has the files that the run's texts come from, and directories that hold only such.
	Instructions map[string]bool
	// Nested are the names, best first, of the file that arrives when an agent first touches its folder.
	Nested []string
}

// IsPrivate reports whether a file instructs the agent, so that no judge may see its text.
func (s Site) IsPrivate(name string) bool {
	return instructions.IsInstructions(name) || inOneOf(s.Instructions, name)
}

// inOneOf reports whether a set has a path, or a directory above it.
func inOneOf(set map[string]bool, name string) bool {
	for ; name != "." && name != "/"; name = path.Dir(name) {
		if set[name] {
			return true
		}
	}
	return false
}

// equip turns the cases that get tools into agent runs, and gives their targets what those need.
func (p *planner) equip(targets []Target, changes []instructions.Change) error {
	if p.survey && !p.forTrials {
		return nil
	}
	var equipped []int
	for i := range targets {
		if p.findings = append(p.findings, targets[i].UseTools(p.opts.Tools)...); targets[i].HasAgentRuns() {
			equipped = append(equipped, i)
		}
	}
	if len(equipped) == 0 {
		return nil
	}
	private := p.instructionFiles(changes)
	var hidden map[string]bool
	if err := repo.Batch(func() {
		p.base.forget()
		p.head.forget()
		hidden = p.suiteFiles(changes)
		// An agent may come upon any instructions, so each arm has all of them as its revision does.
		old, new := changedFiles(p.base.tree, changes), changedFiles(p.head.tree, changes)
		for _, i := range equipped {
			for _, c := range targets[i].Cases {
				if _, known := targets[i].Views[c.View]; c.NeedsTools() && !known {
					targets[i].setView(c.View, startingTexts(changes[i], c.View))
				}
			}
			for _, name := range []string{AgentView, aboveView} {
				if view, used := targets[i].Views[name]; used {
					view.Old.Files, view.New.Files = old, new
					targets[i].Views[name] = view
				}
			}
		}
	}, p.base.tree, p.head.tree); err != nil {
		return err
	}
	base := workspace.NewBase(p.head.tree, func(name string) bool {
		return inOneOf(hidden, name) || slices.Contains(strings.Split(name, "/"), instructions.CasesDir)
	})
	for _, i := range equipped {
		targets[i].Site = Site{Base: base, Instructions: private, Nested: nestedNames(changes[i])}
	}
	return nil
}

// casesFromAbove returns the agent runs of the directories above a nested file, which may enter its
// folder. Those of a directory whose own instructions changed are tried there.
func (p *planner) casesFromAbove(c instructions.Change, all []instructions.Change) []entry {
	arrives := func(name string) bool { return slices.Contains(nestedNames(c), path.Base(name)) }
	if p.survey || !slices.ContainsFunc(c.Names, arrives) {
		return nil
	}
	above := instructions.Change{Path: c.Path, Status: c.Status, ChangedFiles: c.ChangedFiles}
	for dir := c.Dirs[0]; dir != "."; {
		dir = path.Dir(dir)
		if !slices.ContainsFunc(all, func(other instructions.Change) bool {
			return other.Skill == nil && slices.Contains(other.Dirs, dir)
		}) {
			above.Dirs = append(above.Dirs, dir)
		}
	}
	return slices.DeleteFunc(entriesOf(p.bar().suitesFor(above)), func(e entry) bool { return !e.NeedsTools() })
}

// startingTexts is what an agent with tools starts with. One that works above a nested file starts without it.
func startingTexts(c instructions.Change, view string) Sides {
	skill := cmp.Or(c.Skill, &instructions.SkillChange{})
	start := func(whole instructions.Text, skillDir string) instructions.Text {
		text := whole.AtStart()
		if view == aboveView {
			text = text.Before(c.Dirs)
		}
		if skillDir != "" {
			text.Content = strings.TrimSuffix(text.Content, "\n") +
				fmt.Sprintf("\n\nThis skill's files are in %q.\n", skillDir)
			added := strings.Count(text.Content, "\n") - len(text.Origins)
			text.Origins = append(text.Origins, make([]instructions.Origin, added)...)
		}
		return text
	}
	return Sides{start(c.Old, skill.Old.Dir), start(c.New, skill.New.Dir)}
}

func changedFiles(tree *repo.Tree, changes []instructions.Change) map[string]instructions.File {
	files := map[string]instructions.File{}
	for _, c := range changes {
		for _, name := range c.ChangedFiles {
			files[name] = fileAt(tree, name)
		}
	}
	return files
}

func fileAt(tree *repo.Tree, name string) instructions.File {
	e, listed := tree.Lookup(name)
	target, err := tree.Resolve(name)
	switch {
	case !listed || err != nil:
		return instructions.File{Absent: true}
	case e.Kind == repo.Link:
		return instructions.File{Link: true, Content: strings.Repeat("../", strings.Count(name, "/")) + target}
	}
	text, err := tree.Text(name)
	if err != nil {
		data, _ := fs.ReadFile(tree, name)
		text = string(data)
	}
	return instructions.File{Content: text}
}

// instructionFiles returns the files of every target's texts, and the directories of all skills.
func (p *planner) instructionFiles(changes []instructions.Change) map[string]bool {
	files := map[string]bool{}
	for _, c := range changes {
		for _, origin := range slices.Concat(c.Old.Origins, c.New.Origins) {
			files[origin.Path] = true
		}
		for _, name := range slices.Concat(c.Names, c.ChangedFiles) {
			files[name] = true
		}
	}
	for _, dir := range slices.Concat(p.base.allSkillDirs(), p.head.allSkillDirs()) {
		files[dir] = true
	}
	return files
}

func nestedNames(c instructions.Change) []string {
	switch {
	case c.Skill != nil || len(c.Dirs) == 0:
		return nil
	case path.Base(c.Path) == "GEMINI.md" || strings.Contains(c.Path, ".gemini/"):
		return []string{"GEMINI.md"}
	case strings.HasPrefix(path.Base(c.Path), "CLAUDE") || strings.Contains(c.Path, ".claude/"):
		return []string{"CLAUDE.md", "AGENTS.md"}
	}
	return []string{"AGENTS.override.md", "AGENTS.md"}
}

// HasAgentRuns reports whether any case of the target gets tools.
func (t Target) HasAgentRuns() bool {
	return slices.ContainsFunc(t.Cases, func(c Case) bool { return c.NeedsTools() })
}

// opensItsOwnFiles reports whether every case that tries the target's instructions is an agent run.
func (t Target) opensItsOwnFiles() bool {
	return t.HasAgentRuns() && !slices.ContainsFunc(t.Cases, func(c Case) bool { return c.View == "" })
}

// UseTools applies a choice of tools to the cases, and tells of those that lose by it.
func (t *Target) UseTools(mode config.ToolUse) []diag.Diagnostic {
	var kept []Case
	var lost []string
	for _, c := range t.Cases {
		switch answers := c.View == "" || c.View == AgentView; {
		case mode == config.ToolsNever && c.View == aboveView:
			continue
		case mode == config.ToolsNever && c.NeedsTools():
			var runs bool
			c.Case, runs = c.WithoutTools()
			if c.View, lost = "", append(lost, c.ID); !runs {
				continue
			}
		case answers && (c.NeedsTools() || mode == config.ToolsAlways):
			c.Tools = c.Tools || !c.NeedsTools()
			if t.Path != "" {
				c.View = AgentView
			}
		}
		kept = append(kept, c)
	}
	if t.Cases = kept; !t.HasAgentRuns() {
		delete(t.Views, AgentView)
		delete(t.Views, aboveView)
	}
	if len(lost) == 0 {
		return nil
	}
	if !slices.ContainsFunc(kept, func(c Case) bool { return c.View != TriggerView }) {
		t.NoCases = &diag.Diagnostic{Code: NoTools, Path: t.CasesPath}
	}
	return []diag.Diagnostic{{Path: t.CasesPath, Line: 1, Level: diag.Warning, Code: suite.CheckNotRun, Cases: lost,
		Counts: diag.Counts{"cases": len(lost)},
		Message: fmt.Sprintf("The model has no tools here, so no action is checked and no command is scripted for %s. "+
			"Use an openai/ or anthropic/ model, with tools set to auto.", suite.Quote(lost))}}
}
