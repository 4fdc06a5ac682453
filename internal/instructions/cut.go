package instructions

import (
	"path"
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/yuin/goldmark/ast"
)

// Lines is a run of a file's lines, counted from 1.
type Lines struct {
	Line    int `json:"line"`
	EndLine int `json:"end_line"`
}

// Rule is a list item, a paragraph, or a block with the sentence that introduces it.
type Rule struct {
	Path string
	Lines
	Text string
	// Under are the lines that introduce the lists which hold it. Each goes with the last of its rules.
	Under []Lines
	// Introduces marks a paragraph of several sentences that ends by leading up to a list.
	Introduces bool
}

// Removed presents the rule as a change that removes it from its file's text, with the words that lead up to it.
func (r Rule) Removed(text string) Hunk {
	leadIn := ""
	for _, l := range r.Under {
		leadIn += strings.Join(strings.SplitN(text, "\n", l.EndLine+1)[l.Line-1:l.EndLine], "\n") + "\n"
	}
	return Hunk{Path: r.Path, Line: r.Line, EndLine: r.EndLine, Removed: leadIn + r.Text + "\n", Added: leadIn}
}

var (
	// loneTag is a line such as <rules>, which Markdown would join with the list below it.
	loneTag = regexp.MustCompile(`(?m)^[ \t]*(?:</?[A-Za-z][\w:-]*(?:[ \t][^<>\n]*)?>|<summary>.*</summary>)[ \t]*$`)
	// boldLabel is a paragraph that stands for a heading, and leadIn one that leads up to what follows.
	boldLabel = regexp.MustCompile(`^(?:\*\*[^*\n]*[^*\n.!]\*\*|__[^_\n]*[^_\n.!]__):?$`)
	leadIn    = regexp.MustCompile(`[:：][*_]*$`)
	// furtherSentence finds the end of one that more words follow.
	furtherSentence = regexp.MustCompile(`[.!?]\s|[。！？].`)
	// noRule is a paragraph of imports, or of the addresses behind links.
	noRule = regexp.MustCompile(`^(?:(?:@\S+|\[[^\]\n]+\]:[ \t]*\S+(?:[ \t]+".*")?)\s*)+$`)
	// forPeople are files that an agent may load, but that are not there for it.
	forPeople = regexp.MustCompile(`(?i)^(readme|contributing|changelog|license|security|code_of_conduct)(\.|$)`)
)

// HoldsRules reports whether a loaded file is prose that is written for agents, unlike a README or a package.json.
func HoldsRules(name string) bool {
	ext := strings.ToLower(path.Ext(name))
	prose := isMarkdown(name) || ext == ".txt" || !slices.Contains(documentTypes, ext) && IsInstructions(name)
	return prose && !forPeople.MatchString(path.Base(name))
}

// cutter takes one file apart.
type cutter struct {
	path string
	// lines are the file's. In bare, which is what is parsed, those that cannot be a rule are blank.
	lines, bare []string
	starts      []int
	rules       []Rule
	// staying are the lines that introduce an item which is no rule.
	staying []Lines
}

// CutRules returns the rules of a file's text. Front matter, headings, comments and imports are none.
func CutRules(name, text string) []Rule {
	body := parseFrontMatter(text).end
	bare := strings.Repeat("\n", strings.Count(text[:body], "\n")) + text[body:]
	found := findMarkup(bare)
	prose, hidden := blank(bare, found.codeBlocks), blank(bare, found.blockComments)
	for _, m := range loneTag.FindAllIndex(prose, -1) {
		copy(hidden[m[0]:], strings.Repeat(" ", m[1]-m[0]))
	}
	c := cutter{path: name, lines: strings.Split(text, "\n"), bare: strings.Split(string(hidden), "\n")}
	offset := 0
	for _, line := range c.bare {
		c.starts, offset = append(c.starts, offset), offset+len(line)+1
	}
	c.blocks(c.children(parseMarkdown(string(hidden)), len(c.bare)), nil)
	stays := func(l Lines) bool { return slices.Contains(c.staying, l) }
	for i, r := range c.rules {
		c.rules[i].Under = slices.DeleteFunc(slices.Clone(r.Under), stays)
	}
	return c.rules
}

// piece is a block of the Markdown, with its lines.
type piece struct {
	ast.Node
	Lines
}

// children returns the blocks in a node that ends at a line. Each runs up to the next, less the blank lines between.
func (c *cutter) children(parent ast.Node, end int) (blocks []piece) {
	for node := parent.LastChild(); node != nil; node = node.PreviousSibling() {
		at := node.Pos()
		if node.Kind() != ast.KindFencedCodeBlock && node.Lines().Len() > 0 {
			at = node.Lines().At(0).Start
		}
		line := sort.SearchInts(c.starts, at+1)
		if at < 0 || line > end {
			continue
		}
		for end > line && strings.TrimSpace(c.bare[end-1]) == "" {
			end--
		}
		blocks, end = append(blocks, piece{node, Lines{line, end}}), line-1
	}
	slices.Reverse(blocks)
	return blocks
}

func (c *cutter) text(l Lines) string { return strings.Join(c.lines[l.Line-1:l.EndLine], "\n") }

// words returns a paragraph without the bullet before it, and "" for any other block.
func (c *cutter) words(b piece) string {
	if b.Kind() != ast.KindParagraph && b.Kind() != ast.KindTextBlock || b.Node.Lines().Len() == 0 {
		return ""
	}
	text := strings.Join(c.bare[b.Line-1:b.EndLine], "\n")
	return strings.TrimSpace(text[b.Node.Lines().At(0).Start-c.starts[b.Line-1]:])
}

func (c *cutter) add(l Lines, under []Lines) {
	c.rules = append(c.rules, Rule{Path: c.path, Lines: l, Text: c.text(l), Under: under})
}

func (c *cutter) blocks(blocks []piece, under []Lines) {
	for i := 0; i < len(blocks); i++ {
		b, words := blocks[i], c.words(blocks[i])
		switch more := i+1 < len(blocks); {
		case b.Kind() == ast.KindHeading || b.Kind() == ast.KindThematicBreak || noRule.MatchString(words):
		case b.Kind() == ast.KindList:
			c.list(b, under)
		case more && blocks[i+1].Kind() == ast.KindList && leadIn.MatchString(words):
			if furtherSentence.MatchString(words) {
				c.add(b.Lines, under)
				c.rules[len(c.rules)-1].Introduces = true
				continue
			}
			i++
			c.list(blocks[i], append(slices.Clip(under), b.Lines))
		case more && boldLabel.MatchString(words) && !c.continues(words, blocks[i+1]):
		default:
			for ; i+1 < len(blocks) && c.continues(words, blocks[i+1]); words = "" {
				i++
			}
			c.add(Lines{b.Line, blocks[i].EndLine}, under)
		}
	}
}

// continues reports whether a block belongs to the paragraph before it: code does, and what a colon leads up to.
func (c *cutter) continues(words string, next piece) bool {
	switch next.Kind() {
	case ast.KindFencedCodeBlock, ast.KindCodeBlock:
		return true
	case ast.KindBlockquote, ast.KindHTMLBlock:
		return leadIn.MatchString(words)
	}
	// Without its extension, the parser takes a table for a paragraph.
	return words != "" && strings.HasPrefix(c.words(next), "|") && !strings.HasPrefix(words, "|")
}

// list takes an item with all that is nested in it, unless its own words only introduce a nested list.
func (c *cutter) list(list piece, under []Lines) {
	for _, item := range c.children(list.Node, list.EndLine) {
		parts := c.children(item.Node, item.EndLine)
		if len(parts) == 0 {
			continue
		}
		switch words := c.words(parts[0]); {
		case len(parts) == 1 && noRule.MatchString(words):
			c.staying = append(c.staying, under...)
		case len(parts) == 2 && parts[1].Kind() == ast.KindList && !furtherSentence.MatchString(words) &&
			(leadIn.MatchString(words) || boldLabel.MatchString(words)):
			c.list(parts[1], append(slices.Clip(under), Lines{item.Line, parts[0].EndLine}))
		default:
			c.add(item.Lines, under)
		}
	}
}

// Removal is the lines that go from some files.
type Removal map[Origin]bool

// Remove returns the lines that go with the rules for which removed is true.
func Remove(rules []Rule, removed func(i int) bool) Removal {
	gone := Removal{}
	mark := func(name string, l Lines, goes bool) {
		for line := l.Line; line <= l.EndLine; line++ {
			if was, marked := gone[Origin{name, line}]; was || !marked {
				gone[Origin{name, line}] = goes
			}
		}
	}
	for i, r := range rules {
		for _, l := range append(slices.Clip(r.Under), r.Lines) {
			mark(r.Path, l, removed(i))
		}
	}
	return gone
}

// kept returns the indexes of the lines that stay. The blank lines that set apart what goes, go with it.
func (r Removal) kept(lines []string, origin func(i int) Origin) (kept []int) {
	blank := func(i int) bool { return strings.TrimSpace(lines[i]) == "" }
	afterBlank := func() bool { return len(kept) == 0 || blank(kept[len(kept)-1]) }
	cut := false
	for i := range lines {
		if cut = r[origin(i)] || cut && blank(i) && afterBlank(); !cut {
			kept = append(kept, i)
		}
	}
	for cut && len(kept) > 0 && afterBlank() {
		kept = kept[:len(kept)-1]
	}
	return kept
}

// FromFile returns a file's text without the lines.
func (r Removal) FromFile(name, text string) string {
	var b strings.Builder
	lines := slices.Collect(strings.Lines(text))
	for _, i := range r.kept(lines, func(i int) Origin { return Origin{name, i + 1} }) {
		b.WriteString(lines[i])
	}
	return b.String()
}

// From returns a loaded text without the lines. Its files are left as they are.
func (r Removal) From(t Text) Text {
	var b Builder
	lines := slices.Collect(strings.Lines(t.Content))
	for _, i := range r.kept(lines, func(i int) Origin { return t.Origins[i] }) {
		if b.Add(lines[i], t.Origins[i]); i >= len(lines)-t.OnDemand {
			b.onDemand++
		}
	}
	rest := b.Text()
	rest.Files = t.Files
	return rest
}
