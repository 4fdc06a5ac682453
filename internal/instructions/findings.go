package instructions

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/repo"
)

// UnreadableFile is the finding for instructions that are not text, or are too large.
const UnreadableFile diag.Code = "unreadable_file"

// The other findings about instructions.
const (
	missingImport      diag.Code = "missing_import"
	importLoop         diag.Code = "import_loop"
	importOutside      diag.Code = "import_outside_repository"
	tooManyImports     diag.Code = "too_many_imports"
	brokenLink         diag.Code = "broken_link"
	invalidFrontMatter diag.Code = "invalid_front_matter"
	skillName          diag.Code = "invalid_skill_name"
	skillDescription   diag.Code = "invalid_skill_description"
	misnamedSkill      diag.Code = "misnamed_skill"
	codexLimit         diag.Code = "codex_size_limit"
	filesLeftOut       diag.Code = "supporting_files_left_out"
)

// problem is a finding, with what makes it the same one in another revision where lines and counts differ.
type problem struct {
	diag.Diagnostic
	subject string
}

func (s *side) note(at Origin, code diag.Code, subject, format string, args ...any) {
	f := diag.Diagnostic{Path: at.Path, Line: max(at.Line, 1), Level: diag.Warning,
		Code: code, Message: fmt.Sprintf(format, args...)}
	s.problems = append(s.problems, problem{f, subject})
}

// maxAlike bounds the findings of one kind in one file.
const maxAlike = 20

// introduced returns the head's problems that the base does not have.
func (c *comparison) introduced() []diag.Diagnostic {
	type key struct {
		path, subject string
		code          diag.Code
	}
	known, counts := map[key]bool{}, map[key]int{}
	for _, p := range c.base.problems {
		known[key{cmp.Or(c.renamed[p.Path], p.Path), p.subject, p.Code}] = true
	}
	var findings []diag.Diagnostic
	for _, p := range c.head.problems {
		k, kind := key{p.Path, p.subject, p.Code}, key{path: p.Path, code: p.Code}
		if !known[k] && counts[kind] < maxAlike {
			known[k] = true
			counts[kind]++
			findings = append(findings, p.Diagnostic)
		}
	}
	slices.SortStableFunc(findings, func(a, b diag.Diagnostic) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line)
	})
	return findings
}

func (s *side) noteBrokenImport(from string, ref importRef, err error) {
	code, why := missingImport, "names no file; the path is relative to this file"
	switch {
	case errors.Is(err, repo.ErrLoop):
		code, why = importLoop, "forms a loop"
	case errors.Is(err, repo.ErrOutside):
		code, why = importOutside, "leads out of the repository"
	}
	s.note(Origin{from, ref.line}, code, ref.path, "The import %q %s. It is not followed.", ref.path, why)
}

func (s *side) noteTooManyImports(from string, ref importRef) {
	s.note(Origin{from, ref.line}, tooManyImports, "",
		"More than %d files are imported. Those from %q on are not tested.", maxImports, ref.path)
}

func (s *side) noteBrokenLink(link string, err error) {
	why := "leads to no file"
	switch {
	case errors.Is(err, repo.ErrLoop):
		why = "is part of a loop"
	case errors.Is(err, repo.ErrOutside):
		why = "leads out of the repository"
	case errors.Is(err, repo.ErrSubmodule):
		why = "leads into a submodule"
	}
	s.note(Origin{Path: link}, brokenLink, "", "This link %s, so nothing is loaded through it.", why)
}

func (s *side) noteUnreadable(file string, err error) {
	s.note(Origin{Path: file}, UnreadableFile, "", "This file is left out of the loaded text: %v.", err)
}

func (s *side) noteUnreadableBase(file string, err error) {
	s.note(Origin{Path: file}, UnreadableFile, "base", "The base's version counts as empty: %v.", err)
}

func (s *side) noteFilesLeftOut(file string, left []string) {
	s.note(Origin{Path: file}, filesLeftOut, "",
		"This new skill is tried without %d of its supporting files, such as %q: the limit is %d files and %d KiB.",
		len(left), left[0], maxContextFiles, maxContextBytes>>10)
	s.problems[len(s.problems)-1].Level = diag.Notice
}

// checkRule looks at a rule's front matter. Cursor's is not YAML: its globs go unquoted.
func (s *side) checkRule(entry, file string) {
	if at, _, _ := recognise(entry); at.file != "" && path.Ext(entry) == ".md" {
		doc, _ := s.read(file)
		s.checkFrontMatter(file, doc.meta)
	}
}

func (s *side) checkFrontMatter(file string, meta frontMatter) {
	if meta.invalid.value != "" {
		s.note(Origin{file, meta.invalid.line}, invalidFrontMatter, "",
			"The front matter is not valid YAML (%s), and some agents drop such a file. "+
				"Put quotes around a value that has a colon or starts with a symbol.",
			meta.invalid.value)
	}
}

// The limits of the Agent Skills specification.
const (
	maxNameLength        = 64
	maxDescriptionLength = 1024
)

var validName = regexp.MustCompile(`^[\p{Ll}\p{Lo}\p{Nd}]+(-[\p{Ll}\p{Lo}\p{Nd}]+)*$`)

func (s *side) checkSkill(sk *skill) {
	if sk.err != nil {
		return
	}
	meta := sk.doc.meta
	s.checkFrontMatter(sk.file, meta)
	name, description := meta.fields["name"], meta.fields["description"]
	switch at := (Origin{sk.file, name.line}); {
	case name.value == "":
		s.note(at, skillName, "missing", "The skill has no name in its front matter.")
	case !validName.MatchString(name.value) || utf8.RuneCountInString(name.value) > maxNameLength:
		s.note(at, skillName, "form", "The name %.80q is not 1 to %d lowercase letters, digits and single hyphens.",
			name.value, maxNameLength)
	case sk.dir != "." && name.value != path.Base(sk.dir):
		s.note(at, skillName, "directory", "The name %q differs from that of the skill's directory, %q.",
			name.value, path.Base(sk.dir))
	}
	switch at, length := (Origin{sk.file, description.line}), utf8.RuneCountInString(description.value); {
	case length == 0:
		s.note(at, skillDescription, "missing",
			"The skill has no description in its front matter, so an agent cannot tell when to use it.")
	case length > maxDescriptionLength:
		s.note(at, skillDescription, "length", "The description has %d characters; the limit is %d.",
			length, maxDescriptionLength)
	}
}

// checkAddedFiles looks for new files that were meant as skills and that no agent will find.
func (c *comparison) checkAddedFiles() {
	for _, name := range c.changed {
		base := path.Base(name)
		if base == skillFile || !strings.EqualFold(base, skillFile) && !strings.EqualFold(base, "skills.md") ||
			c.base.has(name) || c.head.ignored(name) || c.head.seen[name] ||
			c.head.has(path.Join(path.Dir(name), skillFile)) {
			continue
		}
		doc, err := c.head.read(name)
		if err == nil && (inSkillsDir(path.Dir(name)) ||
			doc.meta.fields["name"].value != "" && doc.meta.fields["description"].value != "") {
			c.head.note(Origin{Path: name}, misnamedSkill, "",
				"This looks like a skill, but agents load only a file named %s, in capitals.", skillFile)
		}
	}
}

func inSkillsDir(name string) bool { return path.Base(path.Dir(name)) == "skills" }
