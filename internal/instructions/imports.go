package instructions

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// importRef is an `@path` outside code and comments. It is an import if the path exists.
type importRef struct {
	path string
	line int
}

var (
	importWord = regexp.MustCompile(`(?m)(?:^|[\s*>\[])_{0,2}@((?:[^\s\\\]]|\\ )+)`)
	// stubTrim is what may stand beside the imports of a stub: bullets, and a title that names the file.
	stubTrim = regexp.MustCompile(`(?im)^#+ *(claude|agents|gemini)( code)?(\.md)? *$|^ *[-*+] `)
)

// references returns the document's imports, and whether it has nothing else to say.
func (d *document) references() (refs []importRef, stub bool) {
	if !d.scanned && len(d.text) <= MaxText && importWord.MatchString(d.text) {
		d.imports, d.stub = scanImports(d.text, d.meta.end)
	}
	d.scanned = true
	return d.imports, d.stub
}

func scanImports(file string, body int) (refs []importRef, stub bool) {
	prose, hasCode := blankCode(file[body:])
	line, counted := 1+strings.Count(file[:body], "\n"), 0
	for _, m := range importWord.FindAllSubmatchIndex(prose, -1) {
		line, counted = line+bytes.Count(prose[counted:m[2]], []byte("\n")), m[2]
		name, _, _ := strings.Cut(strings.ReplaceAll(string(prose[m[2]:m[3]]), `\ `, " "), "#")
		if name = strings.TrimRight(name, ".,;:!?)*_'\"。，、；：）"); name != "" {
			refs = append(refs, importRef{name, line})
		}
	}
	rest := importWord.ReplaceAll(stubTrim.ReplaceAll(prose, nil), nil)
	return refs, !hasCode && len(refs) > 0 && len(bytes.TrimSpace(rest)) == 0
}

// blankCode returns Markdown with spaces in place of code and HTML comments.
func blankCode(markdown string) (prose []byte, hasCode bool) {
	prose = []byte(markdown)
	blank := func(segments ...text.Segment) {
		for _, s := range segments {
			for i := s.Start; i < s.Stop; i++ {
				if prose[i] != '\n' {
					prose[i] = ' '
				}
			}
		}
	}
	_ = ast.Walk(parseMarkdown(markdown), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := node.(type) {
		case *ast.CodeBlock, *ast.FencedCodeBlock:
			hasCode = true
			blank(n.Lines().Sliced(0, n.Lines().Len())...)
		case *ast.Text:
			if n.Parent().Kind() == ast.KindCodeSpan {
				hasCode = true
				blank(n.Segment)
			}
		}
		return ast.WalkContinue, nil
	})
	for _, m := range htmlComment.FindAllIndex(prose, -1) {
		blank(text.NewSegment(m[0], m[1]))
	}
	return prose, hasCode
}

var (
	htmlComment = regexp.MustCompile(`(?s)<!--.*?-->`)
	// deepNesting is where a line's quotes and lists are cut short, since their cost grows with the
	// square of their depth.
	deepNesting = regexp.MustCompile(`(?m)^[-+*>0-9.) \t]{80}`)
)

// parseMarkdown finds blocks and code spans. Links and emphasis are of no use here, and slow on odd input.
func parseMarkdown(markdown string) ast.Node {
	source := []byte(markdown)
	for _, m := range deepNesting.FindAllIndex(source, -1) {
		source[m[1]-1] = 'x'
	}
	return parser.NewParser(
		parser.WithBlockParsers(parser.DefaultBlockParsers()...),
		parser.WithInlineParsers(util.Prioritized(parser.NewCodeSpanParser(), 100)),
	).Parse(text.NewReader(source))
}

var documentTypes = []string{".md", ".mdc", ".mdx", ".markdown", ".txt", ".rst", ".json", ".yaml", ".yml", ".toml"}

// meantAsFile tells a path from a person, a package or a decorator, which are not missing imports.
func (r importRef) meantAsFile() bool {
	return strings.HasPrefix(r.path, "./") || strings.HasPrefix(r.path, "../") || strings.HasPrefix(r.path, "~/") ||
		slices.Contains(documentTypes, strings.ToLower(path.Ext(r.path)))
}
