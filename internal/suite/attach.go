package suite

import (
	"cmp"
	"errors"
	"fmt"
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
	files  []File
	bytes  int
}

// attachment is one file or directory that a case asks for.
type attachment struct {
	at place
	// ref is its path, and label the name that the model sees, where that is another.
	ref, label string
	// content is set if the suite has the text itself.
	content *document.Node
	// from are the directories that its format starts ref from. The usual ones are tried after them.
	from []string
}

// attach appends the files of a list of paths, of {path, content}, or of maps from paths to contents.
func (l *loader) attach(c *Case, list *document.Node) error {
	var files []attachment
	for _, file := range list.Items() {
		a := attachment{at: l.at(file), ref: file.Text() + file.Get("path", "name", "filename", "source").Text(),
			content: file.Get("content", "contents")}
		if file.IsScalar() || a.ref != "" || a.content != nil {
			files = append(files, a)
			continue
		}
		for _, f := range file.Fields() {
			files = append(files, attachment{at: a.at, label: f.Key, content: f.Value})
		}
	}
	return l.attachAll(c, files)
}

// attachAll appends a case's files to its context. A file that cannot be had is a
// finding, and the case runs without it on both sides.
func (l *loader) attachAll(c *Case, files []attachment) error {
	a := attachments{loader: l, caseID: c.ID}
	for _, file := range files {
		var err error
		if file.content != nil {
			content := plain(file.content)
			err = a.addText(file.at, File{cmp.Or(file.label, file.ref), content}, content)
		} else {
			err = cmp.Or(a.addPath(file), l.spend(file.at, 64))
		}
		if err != nil {
			return err
		}
	}
	c.Files = append(c.Files, a.files...)
	placeFiles(c.Files)
	if len(a.blocks) > 0 {
		c.show(append([]string{c.attached}, a.blocks...))
	}
	// The case is charged for them when it is added.
	l.spent -= a.bytes
	return nil
}

// addText takes a file as the context shows it, and its exact text for the workspace.
func (a *attachments) addText(at place, shown File, exact string) error {
	block := shown.block()
	a.blocks, a.bytes = append(a.blocks, block), a.bytes+len(block)
	a.files = append(a.files, File{shown.Path, exact})
	return a.spend(at, len(block))
}

func (a *attachments) addPath(file attachment) error {
	at, ref, dir := file.at, slashes(file.ref), path.Dir(a.name)
	label := cmp.Or(slashes(file.label), ref)
	for _, base := range append(file.from, dir, a.skillDir(), path.Dir(dir), path.Join(dir, "files"),
		path.Join(dir, fixturesDir), path.Dir(path.Dir(dir)), ".") {
		name, inside := resolve(base, ref)
		if !inside || base == "" {
			continue
		}
		if info, err := fs.Stat(a.fsys, name); err == nil && info.IsDir() {
			return a.addDirectory(at, name, label)
		} else if err == nil {
			return a.addFile(at, name, label)
		}
	}
	a.runWithout(at, MissingAttachment, a.caseID, ref, noSuchFile)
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
			a.runWithout(at, SkippedAttachment, a.caseID, ref, fmt.Sprintf("only its first %d files are attached", files))
			return fs.SkipAll
		}
		files++
		return a.addFile(at, name, path.Join(ref, strings.TrimPrefix(name, dir+"/")))
	})
}

func (a *attachments) addFile(at place, name, label string) error {
	if isSuite := name == a.name || name == at.file; isSuite || a.isUnderTest(name) {
		// Suites list their own SKILL.md to have it loaded, which it is.
		if name != path.Join(a.opts.SkillDir, "SKILL.md") {
			a.runWithout(at, SkippedAttachment, a.caseID, label, pick(isSuite, "it is the suite itself", partOfChange))
		}
		return nil
	}
	content, err := a.read(name)
	if _, notText := errors.AsType[errNotText](err); notText {
		a.runWithout(at, BinaryAttachment, a.caseID, label, "it is not text, or is too large")
		// It is no suite that failed to load, whatever its name.
		a.binary = append(a.binary, name)
		return nil
	} else if err != nil {
		a.runWithout(at, MissingAttachment, a.caseID, label, err.Error())
		return nil
	}
	return a.addText(at, File{label, content}, cmp.Or(a.verbatim[name], content))
}

func (l *loader) isUnderTest(name string) bool {
	dir := l.skillDir()
	return slices.Contains(l.opts.UnderTest, name) || dir != "" && name == path.Join(dir, "SKILL.md")
}

// resolve returns the name that ref has from dir, and whether a suite may read it.
// Git's own directory can hold a token, and is no part of any revision.
func resolve(dir, ref string) (name string, inside bool) {
	name = path.Join(dir, ref)
	return name, !isBlank(ref) && !path.IsAbs(ref) && fs.ValidPath(name) &&
		!slices.Contains(strings.Split(strings.ToLower(name), "/"), ".git")
}
