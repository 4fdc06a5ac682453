package instructions

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/text"
)

// pointer is the path of a document, or of a directory of them, as a text writes it.
type pointer struct {
	path string
	urge urge
	// attached is true for an `@path` outside code.
	attached bool
}

var (
	pathWord = regexp.MustCompile("(?i)<([^<>\n]+\\.mdx?)>|\\]\\([\\w./-]*[\\w-]\\)|[^\\s()\\[\\]<>`\"',;|=，。、：（）]*" +
		`(?:\.(?:md|mdc|mdx|markdown|txt|rst|adoc)(?:\b|_\b)|/\B)`)
	// pathStart is what may stand before a path: emphasis, Cursor's scheme, or a variable for the root.
	pathStart   = regexp.MustCompile(`^(?:\*\*?([^*/.])|mdc:|\$\{?\w+\}?/|\{)`)
	afterScript = regexp.MustCompile(`[[:ascii:]]+$`)
	sentenceEnd = regexp.MustCompile(`[.!?]\s+|[。！？]`)
	itemStart   = regexp.MustCompile(`^([-*+]\s|\d+[.)]\s|\|)`)
	definition  = regexp.MustCompile(`(?m)^ {0,3}(\[[^\]\n]+\]):[ \t]*(\S{1,200}).*$`)
	label       = regexp.MustCompile(`\[[^\[\]\n]+\]`)
	// noGuide matches files that have a document's extension and tell an agent nothing about how to work.
	noGuide = regexp.MustCompile(`(?i)^((changelog|changes|licen[cs]e|notice|authors|cmakelists|robots)\.|` +
		`.*requirements.*\.txt$)`)
)

// isDocument reports whether a file may be a guide.
func isDocument(name string) bool {
	ext := strings.ToLower(path.Ext(name))
	return (isMarkdown(name) || ext == ".txt" || ext == ".rst" || ext == ".adoc") && !noGuide.MatchString(path.Base(name))
}

// block is a heading, a paragraph, an item or a row, on one line.
type block struct {
	text string
	// depth orders what a block can stand under: headings by level, then paragraphs, then items by indentation.
	depth int
	// urge is found when a path first stands under the block. Most blocks have none, and the patterns are slow.
	urge func() urge
}

const paragraphDepth = 7

// pointsTo returns the documents that the text names outside code and comments, in order.
func (d *document) pointsTo() []pointer {
	if d.pointers != nil || len(d.text) > MaxText {
		return d.pointers
	}
	d.pointers = []pointer{}
	body := d.text[d.meta.end:]
	found := findMarkup(body)
	// A line of a code block that is only a path is an item of a list.
	code := slices.DeleteFunc(found.codeBlocks, func(line text.Segment) bool {
		return onlyPath(body[line.Start:line.Stop])
	})
	var above []block
	for _, b := range blocksOf(inlineDefinitions(string(blank(body, code, found.comments)))) {
		for len(above) > 0 && above[len(above)-1].depth >= b.depth {
			above = above[:len(above)-1]
		}
		// A block inherits the urge of what introduces it. The title is about the whole file, and introduces nothing.
		inherited := func() urge {
			u := mentioned
			for _, parent := range above {
				if parent.depth > 1 {
					u = max(u, parent.urge())
				}
			}
			return u
		}
		d.pointers = append(d.pointers, pointersIn(b.text, inherited)...)
		b.urge = sync.OnceValue(func() urge { return urgeOf(b.text) })
		above = append(above, b)
	}
	return d.pointers
}

func onlyPath(line string) bool {
	line = strings.Trim(line, " \t\n`")
	return line != "" && pathWord.FindString(line) == line
}

// inlineDefinitions moves the address of each reference-style link to where it is used.
func inlineDefinitions(markdown string) string {
	addresses := map[string]string{}
	for _, m := range definition.FindAllStringSubmatch(markdown, -1) {
		addresses[strings.ToLower(m[1])] = "(" + m[2] + ")"
	}
	if len(addresses) == 0 {
		return markdown
	}
	room := MaxText
	return label.ReplaceAllStringFunc(definition.ReplaceAllString(markdown, ""), func(name string) string {
		address := addresses[strings.ToLower(name)]
		if room -= len(address); address == "" || room < 0 {
			return name
		}
		return address
	})
}

func blocksOf(markdown string) (blocks []block) {
	var lines []string
	depth, inTable := 0, false
	for line := range strings.Lines(markdown + "\n\n") {
		indent := len(line) - len(strings.TrimLeft(line, "> \t"))
		if line = strings.TrimSpace(line[indent:]); strings.HasPrefix(line, "```") {
			line = ""
		}
		item := itemStart.MatchString(line) || onlyPath(line) && (len(lines) == 0 || depth > paragraphDepth)
		if len(lines) > 0 && (line == "" || line[0] == '#' || item || depth < paragraphDepth) {
			blocks, lines = append(blocks, block{text: strings.Join(lines, " "), depth: depth}), nil
		}
		isRow := strings.HasPrefix(line, "|")
		switch {
		case line == "" || len(lines) > 0:
		case line[0] == '#':
			depth = min(len(line)-len(strings.TrimLeft(line, "#")), paragraphDepth-1)
		case isRow && inTable: // it stands under the table's header
			depth = paragraphDepth + 2 + indent
		case item:
			depth = paragraphDepth + 1 + indent
		default:
			depth = paragraphDepth
		}
		if inTable = isRow; line != "" {
			lines = append(lines, line)
		}
	}
	return blocks
}

func pointersIn(block string, inherited func() urge) (pointers []pointer) {
	sentences := sentenceEnd.Split(strings.NewReplacer("e.g. ", "", "i.e. ", "", "cf. ", "see ").Replace(block), -1)
	for i, sentence := range sentences {
		matches := pathWord.FindAllStringIndex(sentence, -1)
		if matches == nil {
			continue
		}
		u, saysRead := max(inherited(), urgeOf(sentence)), readWord.MatchString(sentence)
		if slices.ContainsFunc(sentences[i+1:min(i+2, len(sentences))], backReference.MatchString) {
			u = max(u, urgeOf(sentences[i+1]))
		}
		for _, m := range matches {
			before := sentence[:m[0]]
			p := pointerAt(sentence[m[0]:m[1]])
			p.urge, p.attached = urgeAfter(before, u), p.attached && !strings.HasSuffix(before, "`")
			// Directories and plain text files are named for many reasons, so it takes more to make guides of them.
			if !isDocument(p.path) && !saysRead || path.Clean("/"+p.path) == "/" {
				continue
			}
			if path.Ext(p.path) == ".txt" && p.urge == suggested {
				p.urge = mentioned
			}
			pointers = append(pointers, p)
			// Chinese and Japanese put no space before a path.
			if tail := afterScript.FindString(p.path); tail != p.path && tail != "" && tail[0] != '.' && tail[0] != '/' {
				pointers = append(pointers, pointer{tail, p.urge, p.attached})
			}
		}
	}
	return pointers
}

func pointerAt(word string) pointer {
	name := strings.Trim(word, "<>]()")
	if strings.HasSuffix(name, "_") {
		name = strings.Trim(name, "_")
	}
	name, attached := strings.CutPrefix(pathStart.ReplaceAllString(name, "$1"), "@")
	name = strings.ReplaceAll(pathStart.ReplaceAllString(name, "$1"), `\`, "/")
	unescaped, _ := url.PathUnescape(name)
	return pointer{path: cmp.Or(unescaped, name), attached: attached}
}
