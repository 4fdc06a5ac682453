package instructions

import (
	"strings"

	"github.com/yuin/goldmark/ast"
)

// Section returns the part of a Markdown file that opens with the line heading and
// runs to the next heading of its rank or above, and the number of its first line.
// The line is 0 if the file has no such heading outside code.
func Section(file, heading string) (text string, line int) {
	body := parseFrontMatter(file).end
	start, end, rank := -1, len(file), 0
	for node := parseMarkdown(file[body:]).FirstChild(); node != nil; node = node.NextSibling() {
		h, ok := node.(*ast.Heading)
		if !ok || h.Lines().Len() == 0 {
			continue
		}
		lineStart := strings.LastIndexByte(file[:body+h.Lines().At(0).Start], '\n') + 1
		written, _, _ := strings.Cut(file[lineStart:], "\n")
		if written = strings.TrimSpace(written); !strings.HasPrefix(written, "#") {
			continue // text above a rule of dashes, which is seldom meant as a heading
		}
		if start >= 0 && h.Level <= rank {
			end = lineStart
			break
		}
		if start < 0 && written == heading {
			start, rank = lineStart, h.Level
		}
	}
	if start < 0 {
		return "", 0
	}
	return file[start:end], 1 + strings.Count(file[:start], "\n")
}
