package render

import (
	"regexp"
	"strings"
)

// Span is a piece of a sentence: prose, or Code that is quoted from a run or is to be typed.
type Span struct {
	Text string
	Code bool
}

// Prose is sentences with code in them.
type Prose []Span

// String has the code between backticks.
func (p Prose) String() string {
	var b strings.Builder
	for _, s := range p {
		if s.Code {
			s.Text = "`" + s.Text + "`"
		}
		b.WriteString(s.Text)
	}
	return b.String()
}

// plainly is prose with no code.
func plainly(text string) Prose {
	if text == "" {
		return nil
	}
	return Prose{{Text: text}}
}

// say takes a sentence of our own, with code between backticks, and puts an argument in place of each "{}".
func say(sentence string, args ...Prose) (p Prose) {
	for i, part := range strings.Split(sentence, "{}") {
		if i > 0 {
			p = append(p, args[i-1]...)
		}
		for k, text := range strings.Split(part, "`") {
			if text != "" {
				p = append(p, Span{text, k%2 == 1})
			}
		}
	}
	return p
}

var capitalized = regexp.MustCompile(`^[A-Z][a-z]* `)

// midSentence lowers the first letter, unless the first word is a name like GitHub.
func (p Prose) midSentence() Prose {
	if len(p) == 0 || p[0].Code || !capitalized.MatchString(p[0].Text) {
		return p
	}
	return append(Prose{{Text: strings.ToLower(p[0].Text[:1]) + p[0].Text[1:]}}, p[1:]...)
}

// then adds sentences.
func (p Prose) then(next Prose) Prose {
	if len(p) == 0 || len(next) == 0 {
		return append(p[:len(p):len(p)], next...)
	}
	return say("{} {}", p, next)
}
