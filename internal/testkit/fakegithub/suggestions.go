package fakegithub

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/ruletrial/ruletrial/internal/testkit/gittest"
)

// The rules here are not in GitHub's description. They follow the messages of its API and of its pages.

// row is a line of a diff as GitHub shows it. Its number is that on the right side, or 0 for a deleted line.
type row struct{ hunk, number int }

func rowsOf(diff string) (rows []row) {
	var hunk, next int
	for line := range strings.Lines(diff) {
		switch line[0] {
		case '@':
			hunk++
			_, _ = fmt.Sscanf(line[strings.Index(line, "+"):], "+%d", &next)
		case '-':
			rows = append(rows, row{hunk, 0})
		case '+', ' ':
			rows = append(rows, row{hunk, next})
			next++
		}
	}
	return rows
}

// within returns the places of a comment's first and last line among rows, or -1.
func (c LineComment) within(rows []row) (first, last int) {
	place := func(n int) int { return slices.IndexFunc(rows, func(r row) bool { return n > 0 && r.number == n }) }
	return place(cmp.Or(c.StartLine, c.Line)), place(c.Line)
}

// refusal is why GitHub would not post a comment, or "". The fake knows only the right side.
func (c LineComment) refusal(rows []row) string {
	const thread = "Pull request review thread "
	switch first, last := c.within(rows); {
	case !validBody(c.Body):
		return "Body is blank or too long (maximum is 65536 characters)"
	case last < 0 || c.Side != "RIGHT":
		return thread + "line must be part of the diff"
	case c.StartLine == 0:
	case c.StartLine >= c.Line:
		return thread + "start line must precede the end line."
	case first < 0 || c.StartSide != "RIGHT" || rows[first].hunk != rows[last].hunk:
		return thread + "start line must be part of the same hunk as the line."
	}
	return ""
}

// Suggested returns the contents of the blocks that GitHub shows as suggestions in a comment.
func Suggested(body string) (blocks []string) {
	source := []byte(body)
	document := goldmark.DefaultParser().Parse(text.NewReader(source))
	_ = ast.Walk(document, func(n ast.Node, in bool) (ast.WalkStatus, error) {
		if block, ok := n.(*ast.FencedCodeBlock); ok && in && string(block.Language(source)) == "suggestion" {
			blocks = append(blocks, string(block.Lines().Value(source)))
		}
		return ast.WalkContinue, nil
	})
	return blocks
}

// Apply returns a file after its suggestions were committed as one batch, or why GitHub would post or
// commit none. The diff is the file's hunks in the pull request.
func Apply(file, diff string, comments []LineComment) (string, error) {
	rows, lines := rowsOf(diff), strings.Split(file, "\n")
	end := len(lines) + 1
	for _, c := range slices.SortedFunc(slices.Values(comments), func(a, b LineComment) int { return b.Line - a.Line }) {
		if why := c.refusal(rows); why != "" {
			return "", errors.New(why)
		}
		first, last := c.within(rows)
		start, blocks := rows[first].number, Suggested(c.Body)
		switch {
		case len(blocks) != 1:
			return "", fmt.Errorf("the comment has %d suggestions", len(blocks))
		case last-first != c.Line-start:
			return "", errors.New("applying suggestions on deleted lines is not supported")
		case c.Line >= end:
			return "", errors.New("only one suggestion per line can be applied in a batch")
		case blocks[0] == strings.Join(lines[start-1:c.Line], "\n")+"\n":
			return "", errors.New("this suggestion is invalid because no changes were made to the code")
		}
		// A block of blank lines deletes, as an empty one does.
		var with []string
		if strings.TrimSpace(blocks[0]) != "" {
			with = strings.Split(strings.TrimSuffix(blocks[0], "\n"), "\n")
		}
		lines, end = slices.Replace(lines, start-1, c.Line, with...), start
	}
	return strings.Join(lines, "\n"), nil
}

// CommitSuggestions commits a review's suggestions to the pull request's branch, as its author would.
func (s *Server) CommitSuggestions(p *Pull, r Review) {
	s.t.Helper()
	files := gittest.Files{}
	for _, f := range s.changedFiles(p, p.HeadCommit) {
		comments := slices.DeleteFunc(slices.Clone(r.Comments), func(c LineComment) bool { return c.Path != f.path })
		if len(comments) == 0 {
			continue
		}
		content, _ := s.git("", "show", p.HeadCommit+":"+f.path)
		var err error
		if files[f.path], err = Apply(content, f.diff, comments); err != nil {
			s.t.Fatalf("%s: %v", f.path, err)
		}
	}
	s.repo.Switch(p.Head)
	s.repo.Commit(files)
	s.Synchronize(p)
}
