package instructions

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/document/textfile"
	"github.com/ruletrial/ruletrial/internal/repo"
)

// supportFiles maps a supporting file's path from its skill to the file that has its text.
// The path of a guide outside the skill is from the root, and starts with a slash.
type supportFiles map[string]string

// support is a skill's supporting files in both revisions.
type support struct {
	before, after supportFiles
	// edited are the sorted keys of those whose text differs. It is empty for a skill that comes or goes.
	edited []string
	// changed are the paths in the repository that make them differ.
	changed []string
}

// supportFiles lists the files that an agent may read for a skill.
func (s *side) supportFiles(sk *skill) supportFiles {
	files := supportFiles{}
	if sk == nil {
		return files
	}
	for _, e := range s.tree.Under(sk.dir) {
		if !s.supports(sk, e.Path) {
			continue
		}
		s.seen[e.Path] = true
		names := []string{e.Path}
		if e.Kind == repo.Link {
			names = append(names, s.through(e.Path)...)
		}
		for _, name := range names {
			file, _ := s.tree.Resolve(name)
			if held, ok := s.tree.Lookup(file); ok && held.Kind != repo.Submodule &&
				file != sk.file && s.supports(sk, name) && !s.holdsCases(file) {
				files[relative(sk.dir, name)], s.seen[file] = file, true
			}
		}
	}
	for _, file := range s.outsideGuides(sk) {
		files["/"+file], s.seen[file] = file, true
	}
	return files
}

// outsideGuides returns the documents beyond its directory that a skill attaches or tells the agent to read.
// Instructions among them are tried as such.
func (s *side) outsideGuides(sk *skill) []string {
	return slices.DeleteFunc(s.guidesOf(sk.file, sk.doc, suggested, false), func(file string) bool {
		// A bare name is most likely a file of the project in which the skill is used.
		return IsInstructions(file) || within(file, sk.dir) || path.Dir(file) == "." && !isProjectSkill(sk) &&
			!strings.Contains(sk.doc.text, "../"+file)
	})
}

// isProjectSkill reports whether a skill is there for work in this repository.
func isProjectSkill(sk *skill) bool {
	return skillFolders[path.Base(path.Dir(path.Dir(sk.dir)))] != nil
}

// skillsReading returns the directories of the skills that have one of these documents as an outside guide.
func (s *side) skillsReading(documents []string) (dirs []string) {
	if len(documents) == 0 {
		return nil
	}
	for dir := range s.skillDirs {
		file, _ := s.tree.Resolve(path.Join(dir, skillFile))
		sk := &skill{dir: dir, file: file, doc: s.supportText(file)}
		if sk.doc != nil && slices.ContainsFunc(documents, func(name string) bool {
			named := strings.Contains(sk.doc.text, path.Base(name)) || strings.Contains(sk.doc.text, path.Dir(name)+"/")
			return named && slices.Contains(s.outsideGuides(sk), name)
		}) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

var supportDirs = []string{"references", "reference", "scripts", "assets"}

// supports reports whether a file belongs to a skill. A skill that shares its directory
// with a project has only its usual subdirectories and the files that it mentions.
func (s *side) supports(sk *skill, name string) bool {
	rel := relative(sk.dir, name)
	top, _, nested := strings.Cut(rel, "/")
	if nearest, _ := s.nearestSkill(name); nearest != sk.dir && s.skillDirs[sk.dir] ||
		rel == skillFile || top == EvalsDir || Foreign(rel) || s.opts.Excluded(name) || s.holdsCases(name) {
		return false
	}
	switch {
	case strings.HasPrefix(rel, ".") || strings.Contains(rel, "/."):
		return IsInstructions(name) && s.isSample(name)
	case slices.Contains(supportDirs, top) || mentions(sk.doc.text, rel):
		return true
	case sk.dir == "." || isHousekeeping(rel):
		return false
	}
	return isMarkdown(rel) || strings.Contains("/"+sk.dir, "/skills/") || nested && mentions(sk.doc.text, top+"/")
}

// mentions reports whether text has name at the start of a path.
func mentions(text, name string) bool {
	for before, after, found := strings.Cut(text, name); found; before, after, found = strings.Cut(after, name) {
		if before == "" ||
			!strings.ContainsAny(strings.ToLower(before[len(before)-1:]), "abcdefghijklmnopqrstuvwxyz0123456789_-.") {
			return true
		}
	}
	return false
}

var housekeeping = []string{"", "readme", "license", "licence", "notice", "changelog",
	"contributing", "agents", "claude", "gemini", "test", "tests"}

// isHousekeeping reports whether a path in a skill is there for its maintainers, not for an agent that uses it.
func isHousekeeping(rel string) bool {
	top, _, _ := strings.Cut(rel, "/")
	stem, _, _ := strings.Cut(top, ".")
	return slices.Contains(housekeeping, strings.ToLower(stem))
}

func relative(dir, name string) string {
	if dir == "." {
		return name
	}
	return strings.TrimPrefix(name, dir+"/")
}

// supportText returns a supporting file's text, or nil if it has none.
func (s *side) supportText(file string) *document {
	if file == "" || textfile.IsBinaryName(file) {
		return nil
	}
	doc, _ := s.read(file)
	return doc
}

func (c *comparison) compareSupport(e skillEdit) support {
	s := support{before: c.base.supportFiles(e.before), after: c.head.supportFiles(e.after)}
	if e.before == nil || e.after == nil {
		s.changed = slices.AppendSeq(slices.Collect(maps.Values(s.before)), maps.Values(s.after))
		return s
	}
	for _, rel := range sortedSet(slices.AppendSeq(slices.Collect(maps.Keys(s.before)), maps.Keys(s.after))) {
		names := []string{s.before[rel], s.after[rel], path.Join(e.before.dir, rel), path.Join(e.after.dir, rel)}
		was, _ := c.base.tree.Lookup(s.before[rel])
		is, _ := c.head.tree.Lookup(s.after[rel])
		switch {
		case was.ID != "" && was.ID == is.ID:
			if e.before.dir != e.after.dir {
				s.changed = append(s.changed, names...)
			}
		case plainText(c.base.supportText(was.Path)) != plainText(c.head.supportText(is.Path)):
			s.edited, s.changed = append(s.edited, rel), append(s.changed, names...)
		}
	}
	return s
}

// plainText keeps front matter, which in a supporting file may be a template's content.
func plainText(doc *document) string {
	if doc == nil {
		return ""
	}
	return trimLines(doc.text)
}
