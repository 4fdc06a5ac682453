package instructions

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/repo"
	"github.com/ruletrial/ruletrial/internal/words"
)

// The findings about a change that an agent would see, and that no trial does in full.
const (
	// UnreadableFile is for instructions that are not text, or are too large.
	UnreadableFile diag.Code = "unreadable_file"
	NotTried       diag.Code = "not_tried"
	NoLongerLoaded diag.Code = "no_longer_loaded"
	ScopeChanged   diag.Code = "scope_changed"
)

// FilesLeftOut is the finding for references and guides that a model without tools is not given.
const FilesLeftOut diag.Code = "supporting_files_left_out"

// The other findings about instructions.
const (
	missingImport      diag.Code = "missing_import"
	importLoop         diag.Code = "import_loop"
	importOutside      diag.Code = "import_outside_repository"
	tooManyImports     diag.Code = "too_many_imports"
	importPunctuation  diag.Code = "import_before_punctuation"
	newlyLoaded        diag.Code = "newly_loaded"
	misspeltKey        diag.Code = "misspelt_key"
	brokenLink         diag.Code = "broken_link"
	invalidFrontMatter diag.Code = "invalid_front_matter"
	skillName          diag.Code = "invalid_skill_name"
	skillDescription   diag.Code = "invalid_skill_description"
	misnamedSkill      diag.Code = "misnamed_skill"
	codexLimit         diag.Code = "codex_size_limit"
)

// problem is a finding, with what makes it the same one in another revision where lines and counts differ.
type problem struct {
	diag.Diagnostic
	subject string
}

func (s *side) report(at Origin, level diag.Level, code diag.Code, subject, format string, args ...any) {
	f := diag.Diagnostic{Path: at.Path, Line: max(at.Line, 1), Level: level,
		Code: code, Message: fmt.Sprintf(format, args...)}
	s.problems = append(s.problems, problem{f, subject})
}

func (s *side) note(at Origin, code diag.Code, subject, format string, args ...any) {
	s.report(at, diag.Warning, code, subject, format, args...)
}

func (c *comparison) notTried(file, subject, format string, args ...any) {
	if !c.opts.Survey {
		c.head.note(Origin{Path: file}, NotTried, subject, format, args...)
	}
}

// some lists the first few names, and counts the rest.
func some(names []string) string { return words.Some(names, 3) }

// maxAlike bounds the findings of one kind in one file. The last counts the rest.
const maxAlike = 4

// introduced returns the head's problems that the base does not have.
func (c *comparison) introduced() []diag.Diagnostic {
	type key struct {
		path, subject string
		code          diag.Code
	}
	known, alike := map[key]bool{}, map[key][]diag.Diagnostic{}
	for _, p := range c.base.problems {
		known[key{cmp.Or(c.renamed[p.Path], p.Path), p.subject, p.Code}] = true
	}
	for _, p := range c.head.problems {
		if k, kind := (key{p.Path, p.subject, p.Code}), (key{path: p.Path, code: p.Code}); !known[k] {
			known[k], alike[kind] = true, append(alike[kind], p.Diagnostic)
		}
	}
	var findings []diag.Diagnostic
	for _, all := range alike {
		if more := len(all) - maxAlike; more > 0 {
			all[maxAlike-1].Message += fmt.Sprintf(" This file has %d more of the kind.", more)
		}
		findings = append(findings, all[:min(len(all), maxAlike)]...)
	}
	slices.SortStableFunc(findings, func(a, b diag.Diagnostic) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line, cmp.Compare(a.Code, b.Code))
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

func (s *side) notePunctuation(from string, ref importRef, loaded bool) {
	level, result := diag.Warning, ", so it is tried without the file"
	if loaded {
		level, result = diag.Notice, ""
	}
	s.report(Origin{from, ref.line}, level, importPunctuation, ref.path,
		"Some agents take the %q after the import %q as a part of its path and load nothing%s. Put a space between them.",
		ref.trailing, ref.path, result)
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
	s.report(Origin{Path: file}, diag.Notice, FilesLeftOut, "",
		"It is tried without %s: of the files that it sends an agent to, a model is given at most %d, and %d KiB.",
		some(left), maxContextFiles, maxContextBytes>>10)
}

// checkRule looks at a rule's front matter. Cursor's is not YAML: its globs go unquoted.
func (s *side) checkRule(entry, file string) {
	if at, _, _ := recognise(entry); at.file != "" && at.family != prompt && path.Ext(entry) == ".md" {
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
