package suite

import (
	"embed"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/document"
)

// Owners are the skills that a file says it tests.
type Owners struct {
	Skills []string
	// Whole is false if some of its cases name no skill.
	Whole bool
	// Expected are the skills whose pick is tested by cases that are not said to be for one skill.
	Expected []string
}

// OwnersOf reads one file and nothing that it refers to. A file that cannot be read names no skill.
func OwnersOf(fsys fs.FS, name string) Owners {
	l := newLoader(fsys, name, Options{})
	root, _ := l.readDocument(name)
	owners := Owners{Skills: l.skillsOfFile(root), Whole: true}
	covered := len(owners.Skills) > 0
	if len(owners.Skills) != 1 && root != nil {
		owners.Expected = l.expectedPicks()
	}
	for _, n := range slices.Concat(entriesOf(root), root.Get("stimuli").Items()) {
		own := l.skillsIn(n)
		owners.Skills, owners.Whole = append(owners.Skills, own...), owners.Whole && (covered || len(own) > 0)
	}
	slices.Sort(owners.Skills)
	owners.Skills = slices.Compact(owners.Skills)
	return owners
}

var mayTestPicks = regexp.MustCompile(`(?i)expected.?skill|trigger|routing|skill.invocation`)

// expectedPicks reads the cases of the file, as far as that can be done without any other.
func (l *loader) expectedPicks() (names []string) {
	text := l.texts[l.name]
	if !mayTestPicks.MatchString(l.name) && !mayTestPicks.MatchString(text) {
		return nil
	}
	l.fsys = embed.FS{}
	_ = l.readText(text) // Load reports the fault, and the cases before it still say whose file this is
	for _, c := range l.suite.Cases {
		if l.suite.CaseSkills[c.ID] == nil {
			names = append(names, c.PickedSkills()...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// PickedSkills returns the skills that a trigger case says should load, or else those that should not.
func (c Case) PickedSkills() []string {
	return pick(c.Checks.Triggers != nil, c.Checks.Triggers, c.Checks.NotTriggers)
}

// skillsOfFile returns the skills that a file names for all its cases.
func (l *loader) skillsOfFile(root *document.Node) []string {
	if names := append(l.skillsIn(root), l.skillsIn(root.Get("defaultTest"))...); len(names) > 0 {
		return names
	}
	// An environment also loads the neighbours of the skill under test, whose name is then in the path.
	loaded := l.skillNames(root.Get("environment", "agent_environment").Get("skills"))
	for _, dir := range slices.Backward(strings.Split(path.Dir(l.name), "/")) {
		if slices.Contains(loaded, dir) {
			return []string{dir}
		}
	}
	return loaded
}

// skillsIn returns the skills that a file or one of its entries is labelled with.
func (l *loader) skillsIn(n *document.Node) []string {
	for _, labels := range []*document.Node{n, n.Get("tags"), n.Get("metadata")} {
		names := l.skillNames(labels.Get("skill_name", "skill", "skillName", "skills", "__metadata:skill"))
		if len(names) > 0 {
			return names
		}
	}
	return nil
}

// skillNames reads names, and paths of skills from the suite's directory.
func (l *loader) skillNames(list *document.Node) []string {
	var names []string
	for _, item := range list.Items() {
		ref := slashes(strings.TrimSpace(item.Text() + item.Get("name", "path").Text()))
		if ref == "" {
			continue
		}
		name := path.Base(strings.TrimSuffix(path.Join(path.Dir(l.name), ref), "/SKILL.md"))
		if name != "." && name != ".." && name != "SKILL.md" {
			names = append(names, name)
		}
	}
	return names
}

// skillDir returns the directory of the skill under test, on which the suite's reading then depends.
func (l *loader) skillDir() string {
	l.suite.PerTarget = true
	return l.opts.SkillDir
}
