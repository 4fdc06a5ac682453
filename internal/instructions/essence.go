package instructions

import (
	"slices"
	"strings"
)

// Essence is what a text tells an agent. It leaves out what is no change to one: the names of the
// files, front matter, and white space that ends a line or a file.
func (t Text) Essence() string {
	var essence, part strings.Builder
	var start Origin
	atStart := len(t.Origins) - t.OnDemand
	flush := func(end int) {
		text := part.String()
		if start.Line == 1 && isMarkdown(start.Path) && end <= atStart {
			text = text[parseFrontMatter(text).end:]
		}
		if text = trimLines(text); text != "" {
			essence.WriteString(text + "\n")
		}
		part.Reset()
	}
	for i, line := range slices.Collect(strings.Lines(t.Content)) {
		if t.Origins[i].Path != start.Path {
			flush(i)
			start = t.Origins[i]
		}
		if start.Path != "" {
			part.WriteString(line)
		}
	}
	flush(len(t.Origins))
	return essence.String()
}

// Opened is the essence of the files that an agent with tools may open, in an order that their names do not set.
func (c Change) Opened(files map[string]File) string {
	var texts []string
	for _, name := range c.ChangedFiles {
		loaded := slices.ContainsFunc(c.New.Origins[:len(c.New.Origins)-c.New.OnDemand],
			func(o Origin) bool { return o.Path == name })
		if f := files[name]; !loaded && !f.Link && !f.Absent && !IsInstructions(name) {
			texts = append(texts, digestOf(trimLines(f.Content)))
		}
	}
	return strings.Join(sortedSet(texts), "")
}

// Same reports whether two texts differ at most in white space that ends a line or the text.
func Same(a, b Text) bool { return trimLines(a.Content) == trimLines(b.Content) }
