// Package instructions takes two revisions and returns the targets that changed:
// the text that an agent loads on each side, with the file and line of every line.
package instructions

import (
	"fmt"
	"slices"
	"strings"
)

// MaxText is the most bytes of loaded text that a model is asked to follow.
const MaxText = 1 << 20

// Origin is where a line of loaded text stands in the repository. It is zero for
// a line that ruletrial added, such as the heading above an imported file.
type Origin struct {
	Path string
	Line int
}

// Text is what an agent loads, with LF line ends. It is zero where there is nothing to load.
type Text struct {
	Content string
	// Origins has one element for each line of Content.
	Origins []Origin
	// OnDemand counts the last lines, which hold guides and supporting files. An agent with tools opens those itself.
	OnDemand int
	// Files is set for an agent with tools: the changed files by path, as this side has them.
	Files map[string]File
}

// File is one path of a revision.
type File struct {
	// Content is the text, or a link's target.
	Content      string
	Link, Absent bool
}

// AtStart returns the text without what an agent opens on demand.
func (t Text) AtStart() Text {
	lines := slices.Collect(strings.Lines(t.Content))
	n := len(lines) - t.OnDemand
	return Text{Content: strings.Join(lines[:n], ""), Origins: slices.Clip(t.Origins[:n])}
}

// Paths returns the files of the text, in the order in which it first has them.
func (t Text) Paths() (names []string) {
	for _, o := range t.Origins {
		names = appendNew(names, o.Path)
	}
	return names
}

// Before returns the start of the text, up to the first file that lies in one of some directories.
func (t Text) Before(dirs []string) Text {
	end := slices.IndexFunc(t.Origins, func(o Origin) bool {
		return slices.ContainsFunc(dirs, func(dir string) bool { return strings.HasPrefix(o.Path, dir+"/") })
	})
	if end < 0 {
		return t
	}
	for end > 0 && t.Origins[end-1].Path == "" {
		end--
	}
	t.OnDemand = len(t.Origins) - end
	return t.AtStart()
}

// Builder puts a Text together.
type Builder struct {
	content  strings.Builder
	origins  []Origin
	onDemand int
	open     bool // the last line has no line end yet
}

// Add appends text on a new line. Its first line stands at start, and the others below that.
func (b *Builder) Add(text string, start Origin) {
	for line := range strings.Lines(text) {
		if b.open {
			b.content.WriteByte('\n')
		}
		b.content.WriteString(line)
		b.origins, b.open = append(b.origins, start), !strings.HasSuffix(line, "\n")
		if start.Path != "" {
			start.Line++
		}
	}
}

// addDocument appends a file's text, each line with its number in the file.
func (b *Builder) addDocument(file string, doc *document) {
	first := len(b.origins)
	b.Add(doc.text, Origin{file, 1})
	for i, number := range doc.numbers {
		b.origins[first+i].Line = number
	}
}

// Text returns what has been added.
func (b *Builder) Text() Text {
	return Text{Content: b.content.String(), Origins: b.origins, OnDemand: b.onDemand}
}

// heading announces a further file. The first has none, so that a file on its own is loaded as it is.
func (b *Builder) heading(name string) {
	if len(b.origins) > 0 {
		b.Add(fmt.Sprintf("\nContents of %q:\n\n", name), Origin{})
	}
}
