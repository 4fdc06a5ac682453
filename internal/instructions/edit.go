package instructions

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Name returns that of a file's front matter, or "".
func Name(text string) string { return parseFrontMatter(text).fields["name"].value }

// Description returns that of a file's front matter, on one line.
func Description(text string) string { return parseFrontMatter(text).fields["description"].value }

// WithDescription returns a file with another description in its front matter. It reports false if there is none.
func WithDescription(text, description string) (string, bool) {
	meta := parseFrontMatter(text)
	if meta.end == 0 {
		return "", false
	}
	lines := slices.Collect(strings.Lines(text[:meta.end]))
	first, end := len(lines)-1, len(lines)-1
	if f, ok := meta.fields["description"]; ok {
		first = f.line - 1
		for end = f.line; end < len(lines)-1 && !keyLine.MatchString(lines[end]) && lines[end][0] != '#'; {
			end++
		}
	}
	line, _ := yaml.Marshal(map[string]string{"description": oneLine(description)}) // any string can be written
	return strings.Join(slices.Replace(lines, first, end, string(line)), "") + text[meta.end:], true
}

// KeepsFrontMatter reports whether an edited file's front matter is as valid as that of its earlier versions, and
// has no field but the description that is not as one of them has it. Such fields name a skill, and grant it tools.
func KeepsFrontMatter(edited string, earlier ...string) bool {
	is := parseFrontMatter(edited)
	fields, kept := maps.Clone(is.fields), false
	delete(fields, "description")
	for _, text := range earlier {
		was := parseFrontMatter(text)
		maps.DeleteFunc(fields, func(key string, f field) bool {
			old, had := was.fields[key]
			return had && old.value == f.value
		})
		whole := text != "" && (was.end > 0) == (is.end > 0) && (is.invalid.value == "" || was.invalid.value != "")
		for key, f := range was.fields {
			whole = whole && (f.value == "" || is.fields[key].value != "")
		}
		kept = kept || whole
	}
	return kept && len(fields) == 0
}

// Imports returns the paths that a file's text would import if they existed.
func Imports(text string) (paths []string) {
	refs, _ := scanImports(text, parseFrontMatter(text).end)
	for _, r := range refs {
		paths = append(paths, r.path)
	}
	return paths
}

// HasFrontMatter reports whether a file's text starts with any.
func HasFrontMatter(text string) bool { return parseFrontMatter(text).end > 0 }
