package plan

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/repo"
	"github.com/ruletrial/ruletrial/internal/suite"
)

func (t *Target) setView(name string, view Sides) {
	if t.Views == nil {
		t.Views = map[string]Sides{}
	}
	t.Views[name] = view
}

// triggerNames are the replies that count as picking the skill, on one side or the other.
func triggerNames(c *instructions.SkillChange) []string {
	return slices.Compact([]string{cmp.Or(c.New.Name, c.Old.Name), cmp.Or(c.Old.Name, c.New.Name)})
}

// addTriggerViews lists the skills for the targets that have trigger cases to run. Only then is every skill read.
func (p *planner) addTriggerViews(targets []Target, changes []instructions.Change) (err error) {
	var before, after []instructions.Skill
	listed := false
	for i := range targets {
		if !slices.ContainsFunc(targets[i].Cases, func(c Case) bool { return c.View == TriggerView }) {
			continue
		}
		if !listed {
			if before, err = instructions.Skills(p.base.tree, p.scope); err != nil {
				return err
			}
			if after, err = instructions.Skills(p.head.tree, p.scope); err != nil {
				return err
			}
			listed = true
		}
		skill := changes[i].Skill
		targets[i].setView(TriggerView, Sides{listing(before, skill.Old), listing(after, skill.New)})
	}
	return nil
}

// maxListed is where Claude Code cuts a description in its list of skills.
const maxListed = 1536

// listing is the text that trigger cases are answered under. Of skills with one name, own is the one listed.
func listing(skills []instructions.Skill, own instructions.Skill) instructions.Text {
	if own.Name != "" {
		skills = append(slices.DeleteFunc(slices.Clone(skills), func(s instructions.Skill) bool {
			return s.Name == own.Name
		}), own)
		slices.SortFunc(skills, func(a, b instructions.Skill) int { return cmp.Compare(a.Name, b.Name) })
	}
	var items []suite.Skill
	for _, s := range skills {
		description := []rune(s.Description)
		items = append(items,
			suite.Skill{Name: s.Name, Description: string(description[:min(len(description), maxListed)])})
	}
	var b instructions.Builder
	for line := range strings.Lines(suite.TriggerInstruction(items)) {
		var origin instructions.Origin
		if strings.HasPrefix(line, "- ") {
			origin, skills = skills[0].Origin, skills[1:]
		}
		b.Add(line, origin)
	}
	return b.Text()
}

// stepView adds the view of a fixture case's step, and reports whether that section changed.
// The head may have given the section another heading, but not another output spec.
func (p *planner) stepView(t *Target, c instructions.Change, e entry) (name string, runs bool) {
	name = "step " + e.step.Name
	view, known := t.Views[name]
	if !known {
		headings := []string{e.step.Heading, cmp.Or(e.headStep, e.step).Heading}
		var oldFound, newFound bool
		view.Old, oldFound = stepText(p.base.tree, c, e.step, headings)
		view.New, newFound = stepText(p.head.tree, c, e.step, headings)
		if !newFound && c.Status != instructions.Removed {
			p.note(path.Join(e.step.Dir, "step-config.json"), 1, diag.Warning, missingSection,
				"%s has no heading %q, which this step tests. Correct step_heading.", e.step.SkillMD, e.step.Heading)
		}
		if !oldFound && !newFound {
			view = Sides{}
		}
		t.setView(name, view)
	}
	return name, !instructions.Same(view.Old, view.New)
}

// stepText is what a step's cases are answered under in one revision. Where the heading
// is missing the whole file stands in, so that renaming a section does not read as deleting it.
func stepText(
	tree *repo.Tree, c instructions.Change, step *suite.Step, headings []string,
) (text instructions.Text, found bool) {
	var b instructions.Builder
	for i, name := range append([]string{step.SkillMD}, step.AlsoInclude...) {
		file := findMoved(tree, c, name)
		content, err := tree.Text(file)
		if err != nil {
			continue
		}
		line := 1
		for _, heading := range headings {
			if section, at := instructions.Section(content, heading); i == 0 && !found && at > 0 {
				content, line, found = section, at, true
			}
		}
		b.Add(strings.TrimRight(content, "\n")+"\n", instructions.Origin{Path: file, Line: line})
		b.Add("\n", instructions.Origin{})
	}
	b.Add(step.OutputSpec, instructions.Origin{})
	return b.Text(), found
}

// findMoved resolves a path in a revision where the skill that holds it may be under its other directory.
func findMoved(tree *repo.Tree, c instructions.Change, name string) string {
	candidates := []string{name}
	for _, from := range c.Dirs {
		if rest, ok := strings.CutPrefix(name, from+"/"); ok && c.Skill != nil {
			for _, to := range c.Dirs {
				candidates = append(candidates, path.Join(to, rest))
			}
		}
	}
	for _, candidate := range candidates {
		if file, err := tree.Resolve(candidate); err == nil {
			return file
		}
	}
	return name
}
