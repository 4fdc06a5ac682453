package instructions

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/ruletrial/ruletrial/internal/repo"
)

// Skill is what an agent knows of a skill before it loads it. It is zero for no skill.
type Skill struct {
	// Name falls back on that of Dir. Neither it nor Description has a line break.
	Name, Description string
	Dir               string
	// Origin is where the description stands.
	Origin Origin
}

// skill is a SKILL.md as one revision has it.
type skill struct {
	// dir holds its supporting files and cases; file has its text.
	dir, file string
	doc       *document
	err       error
}

func (sk *skill) summary() Skill {
	if sk == nil {
		return Skill{}
	}
	name, description := sk.doc.meta.fields["name"], sk.doc.meta.fields["description"]
	return Skill{
		Name:        cmp.Or(name.value, oneLine(path.Base(sk.dir))),
		Description: description.value,
		Dir:         sk.dir,
		Origin:      Origin{sk.file, cmp.Or(description.line, name.line, 1)},
	}
}

// locate follows the links to the SKILL.md of a directory. A link to another SKILL.md is that skill.
func (s *side) locate(dir string) (home, file string) {
	entry := path.Join(dir, skillFile)
	if s.has(entry) && !s.skillDirs[dir] {
		return "", ""
	}
	if file = s.follow(entry); !s.has(file) {
		return "", ""
	}
	s.seen[entry], s.seen[file] = true, true
	if isSkillFile(file) {
		dir = path.Dir(file)
	}
	return dir, file
}

// skill reads the skill that a directory leads to, or returns nil. One that cannot be read has no text.
func (s *side) skill(dir string) *skill {
	home, file := s.locate(dir)
	if file == "" {
		return nil
	}
	sk := &skill{dir: home, file: file}
	if sk.doc, sk.err = s.read(file); sk.err != nil {
		sk.doc = &document{}
	}
	return sk
}

// Skills returns the skills that a model may choose from, sorted by name, each name once.
func Skills(tree *repo.Tree, opts Options) ([]Skill, error) {
	s := newSide(tree, opts, documents{})
	var skills []Skill
	err := repo.Batch(func() {
		s.reset()
		skills = nil
		for _, dir := range slices.Sorted(maps.Keys(s.skillDirs)) {
			if sk := s.skill(dir); sk != nil && sk.err == nil &&
				sk.doc.meta.fields["disable-model-invocation"].value != "true" {
				skills = append(skills, sk.summary())
			}
		}
	}, tree)
	slices.SortStableFunc(skills, func(a, b Skill) int { return cmp.Compare(a.Name, b.Name) })
	return slices.CompactFunc(skills, func(a, b Skill) bool { return a.Name == b.Name }), err
}
