package render

import (
	"regexp"
	"strings"
	"unicode"
)

// visible replaces what would move a cursor, start an escape code or reorder text.
// It keeps line feeds and tabs.
func visible(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t':
			return r
		case r == '\r':
			return ' '
		case unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			return unicode.ReplacementChar
		default:
			return r
		}
	}, text)
}

func oneLine(text string) string { return strings.Join(strings.Fields(visible(text)), " ") }

// A GitHub runner takes "::" for a command after any leading space, and "##[" anywhere in a line.
var leadingColons = regexp.MustCompile(`(?m)^[^0-9A-Za-z\n]*::`)

// Inert makes text such that neither a terminal nor a GitHub runner obeys it.
func Inert(text string) string {
	return leadingColons.ReplaceAllString(strings.ReplaceAll(visible(text), "##[", "## ["), "| $0")
}

// Line makes text one inert line.
func Line(text string) string { return Inert(oneLine(text)) }

// GitHub finds mentions, references and bare links after it has rendered Markdown, so
// escaping does not stop them. A zero-width space inside the pattern does.
var (
	linkStart = regexp.MustCompile(`(?i)@|#\d|\bgh-\d|://|\bwww\.`)
	// An underscore inside a word is no emphasis, and is left readable.
	markdownSyntax = regexp.MustCompile("[\\\\`*\\[\\]|~$]|\\b_+|_+\\b")
)

func unlink(text string) string {
	return linkStart.ReplaceAllStringFunc(text, func(s string) string { return s[:1] + "\u200b" + s[1:] })
}

// inHTML makes text safe between tags, on a line that starts with one.
func inHTML(text string) string { return entities(unlink(oneLine(text))) }

// inMarkdown makes text safe in a paragraph or a table cell, after other text.
func inMarkdown(text string) string {
	text = unlink(oneLine(text))
	return angleBrackets.Replace(markdownSyntax.ReplaceAllStringFunc(text, func(s string) string {
		return strings.Repeat(`\`+s[:1], len(s))
	}))
}

var ownCommand = regexp.MustCompile("(^| )\\\\`(ruletrial [a-zA-Z -]*[a-zA-Z])\\\\`")

// withCommands shows as code the plain commands of ours in text from inMarkdown, whoever wrote them.
func withCommands(text string) string { return ownCommand.ReplaceAllString(text, "$1`$2`") }

var blockMarker = regexp.MustCompile(`^(\d*)([-+#=.)])`)

// startingLine makes text from inMarkdown safe at the start of a line too, where it could open a list or a heading.
func startingLine(text string) string { return blockMarker.ReplaceAllString(text, `$1\$2`) }

// pre returns a block that shows text as it is, long lines folded. It is one line of
// source, so nothing in the text can end the block or be read as Markdown.
func pre(attributes, text string) string { return marked(attributes, []Piece{{Text: text}}) }

// marked is pre with the pieces that differ in bold.
func marked(attributes string, pieces []Piece) string {
	shown := make([]Piece, len(pieces))
	for i, p := range pieces {
		shown[i] = Piece{visible(p.Text), p.Differs}
	}
	// Folding keeps the number of characters.
	folded, block := []rune(fold(textOf(shown), 100)), "<pre"+attributes+">"
	for _, p := range shown {
		n := length(p.Text)
		text := strings.ReplaceAll(entities(string(folded[:n])), "\n", "&#10;")
		if p.Differs && n > 0 {
			text = "<b>" + text + "</b>"
		}
		folded, block = folded[n:], block+text
	}
	return block + "</pre>"
}

var (
	angleBrackets = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	// These would be harmless inside HTML, were it not for tools that search a comment's source.
	lookalikes = strings.NewReplacer("@", "&#64;", "[", "&#91;", "`", "&#96;")
)

func entities(text string) string { return lookalikes.Replace(angleBrackets.Replace(text)) }

// fold breaks lines at the last space before a width, where there is one.
func fold(text string, width int) string {
	runes := []rune(text)
	for i, start, space := 0, 0, -1; i < len(runes); i++ {
		switch {
		case runes[i] == '\n':
			start, space = i+1, -1
		case runes[i] == ' ':
			space = i
		case i-start >= width && space > start:
			runes[space], start, space = '\n', space+1, -1
		}
	}
	return string(runes)
}
