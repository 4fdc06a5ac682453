package render

import (
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff/lcs"
	"github.com/rivo/uniseg"

	"github.com/ruletrial/ruletrial/internal/report"
)

// Piece is a stretch of an answer that the other answer has too, or that Differs from it.
type Piece struct {
	Text    string
	Differs bool
}

// Contrast cuts two answers into pieces, at the boundaries of words. The sides' pieces correspond by their
// index, so one that differs may be empty, and each side's add up to its answer. Answers that have little in
// common get one piece that differs, between their shared beginning and end. Identical answers get none that does.
func Contrast(old, new string) (pieces report.Sides[[]Piece]) {
	a, b := wordsOf(old), wordsOf(new)
	add := func(old, new []string, differs bool) {
		if len(old)+len(new) > 0 {
			pieces.Old = append(pieces.Old, Piece{strings.Join(old, ""), differs})
			pieces.New = append(pieces.New, Piece{strings.Join(new, ""), differs})
		}
	}
	at := 0
	for _, d := range differences(a, b) {
		add(a[at:d.Start], a[at:d.Start], false)
		add(a[d.Start:d.End], b[d.ReplStart:d.ReplEnd], true)
		at = d.End
	}
	add(a[at:], a[at:], false)
	return pieces
}

// wordsOf splits a text as Unicode does: an ideograph is a word, and an emoji stays whole.
func wordsOf(text string) (all []string) {
	for word, state := "", -1; text != ""; all = append(all, word) {
		word, text, state = uniseg.FirstWordInString(text, state)
	}
	return all
}

// differences joins those that only a space or a short word keeps apart. The library bounds its search.
func differences(a, b []string) (joined []lcs.Diff) {
	const gap = 4
	shared := 0
	for _, d := range lcs.DiffLines(a, b) {
		if len(joined) > 0 {
			last := &joined[len(joined)-1]
			if length(a[last.End:d.Start]...) <= gap {
				last.End, last.ReplEnd = d.End, d.ReplEnd
				continue
			}
			shared += length(a[last.End:d.Start]...)
		}
		joined = append(joined, d)
	}
	if len(joined) < 2 {
		return joined
	}
	first, last := joined[0], joined[len(joined)-1]
	whole := lcs.Diff{Start: first.Start, End: last.End, ReplStart: first.ReplStart, ReplEnd: last.ReplEnd}
	if 3*shared < min(length(a[whole.Start:whole.End]...), length(b[whole.ReplStart:whole.ReplEnd]...)) {
		return []lcs.Diff{whole}
	}
	return joined
}

func length(texts ...string) (runes int) {
	for _, text := range texts {
		runes += utf8.RuneCountInString(text)
	}
	return runes
}

// Excerpts shortens two answers to about so many characters each. What they share gives way first, so that the
// place where they part stays in view, and "…" stands for what is left out.
func Excerpts(old, new string, width int) report.Sides[string] {
	if max(length(old), length(new)) <= width || old == new {
		return report.Sides[string]{Old: start(old, width), New: start(new, width)}
	}
	pieces := Contrast(old, new)
	excerpt := func(side []Piece) string {
		var b strings.Builder
		for i, p := range side {
			head, tail := min(width/5, 200), min(width/5, 200)
			if i == 0 {
				head = 0
			} else if i == len(side)-1 {
				tail = 0
			}
			if p.Differs || length(p.Text) <= head+tail+20 {
				b.WriteString(p.Text)
			} else {
				b.WriteString(start(p.Text, head) + end(p.Text, tail))
			}
		}
		return start(b.String(), width)
	}
	return report.Sides[string]{Old: excerpt(pieces.Old), New: excerpt(pieces.New)}
}

// start keeps the first characters of a text and marks the cut. It cuts no word that it could leave out whole.
func start(text string, width int) string {
	if length(text) <= width {
		return text
	}
	const longWord = 30
	kept, rest := 0, text
	for word, state := "", -1; ; kept, width = kept+len(word), width-length(word) {
		if word, rest, state = uniseg.FirstWordInString(rest, state); length(word) > width {
			if width > longWord {
				kept += len(string([]rune(word)[:width]))
			}
			return text[:kept] + "…"
		}
	}
}

// end keeps the last whole words of a text that fit in so many characters.
func end(text string, width int) string {
	all := wordsOf(text)
	from := len(all)
	for ; from > 0 && length(all[from-1]) <= width; from-- {
		width -= length(all[from-1])
	}
	return strings.Join(all[from:], "")
}

// Likeness says that the two answers of a trial are the same, or as good as, or is "".
func Likeness(t report.Trial) string {
	switch old, new := t.Answers[report.Old], t.Answers[report.New]; {
	case NoAnswer(t, report.Old) != "" || NoAnswer(t, report.New) != "":
		return ""
	case old == new:
		return "The answers are identical."
	case strings.Join(strings.Fields(old), " ") == strings.Join(strings.Fields(new), " "):
		return "The answers differ only in white space."
	}
	return ""
}
