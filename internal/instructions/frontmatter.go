package instructions

import (
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// frontMatter is the block between two lines of dashes that opens a Markdown file.
type frontMatter struct {
	// end is the offset of the body; 0 if there is no block.
	end    int
	fields map[string]field
	// invalid is YAML's complaint, if it has one. The fields are then read line by line, as agents do.
	invalid field
}

// field is a value on one line, and the line of the file that it starts on.
type field struct {
	value string
	line  int
}

var (
	keyLine   = regexp.MustCompile(`^["']?([\w.-]+)["']?[ \t]*:(.*)`)
	yamlError = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)
)

func parseFrontMatter(text string) frontMatter {
	block, end := cutFrontMatter(text)
	if end == 0 {
		return frontMatter{}
	}
	meta := frontMatter{end: end, fields: fieldsByLine(block)}
	// A node keeps aliases as they are, so a bomb of them is never expanded.
	var root yaml.Node
	if err := yaml.Unmarshal([]byte(block), &root); err != nil {
		meta.invalid = field{err.Error(), 1}
		if m := yamlError.FindStringSubmatch(err.Error()); m != nil {
			line, _ := strconv.Atoi(m[1])
			meta.invalid = field{err.Error()[len(m[0]):], max(1, min(line, strings.Count(block, "\n")))}
		}
		return meta
	}
	if len(root.Content) == 0 || root.Content[0].Kind != yaml.MappingNode {
		return meta
	}
	for pairs := root.Content[0].Content; len(pairs) >= 2; pairs = pairs[2:] {
		key, value := pairs[0], pairs[1]
		if value.Alias != nil {
			value = value.Alias
		}
		// The line comes from our own count: YAML also breaks lines at characters where git does not.
		if f, ok := meta.fields[key.Value]; ok && value.Kind == yaml.ScalarNode {
			meta.fields[key.Value] = field{oneLine(value.Value), f.line}
		}
	}
	return meta
}

// cutFrontMatter returns the text up to the closing dashes, so that its lines are the
// file's, and the offset after them. Prose between two rules is not front matter.
func cutFrontMatter(text string) (block string, end int) {
	opened, keyed := false, false
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		switch {
		case strings.TrimRight(line, " \t\n") == "---":
			if opened {
				return text[:end], end + len(line)
			}
			opened = true
		case trimmed == "" || opened && (keyed || trimmed[0] == '#'):
		case opened && keyLine.MatchString(trimmed):
			keyed = true
		default:
			return "", 0
		}
		end += len(line)
	}
	return "", 0
}

// fieldsByLine reads each unindented `key: value` with the lines that continue it.
func fieldsByLine(block string) map[string]field {
	fields := map[string]field{}
	lines := strings.Split(block, "\n")
	for i := 0; i < len(lines); i++ {
		m := keyLine.FindStringSubmatch(lines[i])
		if m == nil {
			continue
		}
		start := i
		for i+1 < len(lines) && !keyLine.MatchString(lines[i+1]) {
			i++
		}
		value := strings.TrimLeft(strings.TrimSpace(m[2]), "|>+-") + " " + strings.Join(lines[start+1:i+1], " ")
		fields[m[1]] = field{unquote(oneLine(value)), start + 1}
	}
	return fields
}

func unquote(s string) string {
	if len(s) >= 2 && (s[0] == '"' || s[0] == '\'') && s[len(s)-1] == s[0] {
		return s[1 : len(s)-1]
	}
	return s
}

func oneLine(s string) string { return strings.Join(strings.Fields(s), " ") }
