package suite

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/document"
)

// maxDirectoryFiles is the most files that one attached directory gives.
const maxDirectoryFiles = 100

// attachments gathers the files of one case.
type attachments struct {
	*loader
	caseID string
	blocks []string
	bytes  int
}

// attach appends a case's files to its context. A file that cannot be had is a
// finding, and the case runs without it on both sides.
func (l *loader) attach(c *Case, files *document.Node) error {
	a := attachments{loader: l, caseID: c.ID}
	for _, file := range files.Items() {
		if err := a.addEntry(file); err != nil {
			return err
		}
	}
	if len(a.blocks) > 0 {
		c.Context, c.emptyContext = paragraphs(c.Context, paragraphs(a.blocks...)), false
	}
	// The case is charged for them when it is added.
	l.spent -= a.bytes
	return nil
}

func (a *attachments) addEntry(file *document.Node) error {
	at, label := a.at(file), file.Get("path", "name", "filename", "source").Text()
	switch content := file.Get("content", "contents"); {
	case file.IsScalar():
		return a.addPath(at, file.Text())
	case content != nil:
		return a.addText(at, label, plain(content))
	case label != "":
		return a.addPath(at, label)
	}
	// What is left is a map from paths to contents.
	for _, f := range file.Fields() {
		if err := a.addText(at, f.Key, plain(f.Value)); err != nil {
			return err
		}
	}
	return nil
}

func (a *attachments) addText(at place, label, content string) error {
	fence := "```"
	for strings.Contains(content, fence) {
		fence += fence
	}
	block := "File " + label + ":\n" + fence + "\n" + strings.TrimSuffix(content, "\n") + "\n" + fence
	a.blocks, a.bytes = append(a.blocks, block), a.bytes+len(block)
	return a.spend(at, len(block))
}

func (a *attachments) addPath(at place, ref string) error {
	ref = strings.ReplaceAll(ref, `\`, "/")
	dir := path.Dir(a.name)
	for _, base := range []string{dir, a.opts.SkillDir, path.Dir(dir), path.Join(dir, "files"),
		path.Join(dir, fixturesDir),
		path.Dir(path.Dir(dir)), "."} {
		name, inside := resolve(base, ref)
		if !inside || base == "" {
			continue
		}
		if info, err := fs.Stat(a.fsys, name); err == nil && info.IsDir() {
			return a.addDirectory(at, name, ref)
		} else if err == nil {
			return a.addFile(at, name, ref)
		}
	}
	a.warn(at, MissingAttachment, "case %q runs without %.200q: there is no such file in the repository", a.caseID, ref)
	return nil
}

func (a *attachments) addDirectory(at place, dir, ref string) error {
	files := 0
	return fs.WalkDir(a.fsys, dir, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules"):
			return fs.SkipDir
		case entry.IsDir():
			return nil
		case files == maxDirectoryFiles:
			a.warn(at, SkippedAttachment, "case %q gets only the first %d files of %q", a.caseID, files, ref)
			return fs.SkipAll
		}
		files++
		return a.addFile(at, name, path.Join(ref, strings.TrimPrefix(name, dir+"/")))
	})
}

func (a *attachments) addFile(at place, name, label string) error {
	if name == a.name || a.isUnderTest(name) {
		// Suites list their own SKILL.md to have it loaded, which it is.
		if name != path.Join(a.opts.SkillDir, "SKILL.md") {
			a.warn(at, SkippedAttachment, "case %q runs without %q: it is the suite itself, or part of the change",
				a.caseID, label)
		}
		return nil
	}
	content, err := a.read(name)
	if _, notText := errors.AsType[errNotText](err); notText {
		a.warn(at, BinaryAttachment, "case %q runs without %q, which is binary or too large (%v)", a.caseID, label, err)
		return nil
	} else if err != nil {
		a.warn(at, MissingAttachment, "case %q runs without %q: %v", a.caseID, label, err)
		return nil
	}
	return a.addText(at, label, content)
}

func (l *loader) isUnderTest(name string) bool {
	return slices.Contains(l.opts.UnderTest, name) ||
		l.opts.SkillDir != "" && name == path.Join(l.opts.SkillDir, "SKILL.md")
}

// resolve returns the name that ref has from dir, and whether a suite may read it.
// Git's own directory can hold a token, and is no part of any revision.
func resolve(dir, ref string) (name string, inside bool) {
	name = path.Join(dir, ref)
	return name, !isBlank(ref) && !path.IsAbs(ref) && fs.ValidPath(name) &&
		!slices.Contains(strings.Split(strings.ToLower(name), "/"), ".git")
}

// plain returns a scalar as it was written, and a list or an object as JSON.
func plain(n *document.Node) string {
	if n.Kind() == document.List || n.Kind() == document.Object {
		return jsonText(n.Value())
	}
	return n.Text()
}
