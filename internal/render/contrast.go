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

// contrast cuts two answers into pieces, at the boundaries of words. The sides' pieces correspond by their
// index, so one that differs may be empty, and each side's add up to its answer. Answers that have little in
// common get one piece that differs, between their shared beginning and end. Identical answers get none that does.
func contrast(old, new string) (pieces report.Sides[[]Piece]) {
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

// wordsOf splits a text as Unicode does: an ideograph is a word, and an emoji stays whole. A very long word counts
// as several, since two may differ only at their ends.
func wordsOf(text string) (all []string) {
	const longest = 30
	for word, state := "", -1; text != ""; {
		word, text, state = uniseg.FirstWordInString(text, state)
		from, runes := 0, 0
		for i := range word {
			if runes++; runes > longest {
				all, from, runes = append(all, word[from:i]), i, 1
			}
		}
		all = append(all, word[from:])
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

// Abridged is contrast for a view with room for about so many characters of each answer. What they share gives way
// first, so that the place where they part stays in view, and "…" stands for what is left out. No piece differs
// unless the answers are alike, since marks on nearly every word point to nothing.
func Abridged(old, new string, width int) report.Sides[[]Piece] {
	pieces, longest := contrast(old, new), max(length(old), length(new))
	marked, margin := isAlike(pieces.Old, longest), min(width/5, 200)
	abridge := func(side []Piece) (kept []Piece) {
		room := width
		for i, p := range side {
			head, tail := margin, margin
			if i == 0 {
				head = 0
			} else if i == len(side)-1 {
				tail = 0
			}
			if longest > width && old != new && !p.Differs && length(p.Text) > head+tail+20 {
				p.Text = start(p.Text, head) + end(p.Text, tail)
			}
			kept = append(kept, Piece{start(p.Text, room), p.Differs && marked})
			if room -= length(p.Text); room < 0 {
				break
			}
		}
		return kept
	}
	return report.Sides[[]Piece]{Old: abridge(pieces.Old), New: abridge(pieces.New)}
}

// isAlike reports whether two answers share a sentence or so at their beginning, or a third of the longer one.
func isAlike(side []Piece, longest int) bool {
	const beginning = 40
	shared := 0
	for _, p := range side {
		if !p.Differs {
			shared += length(p.Text)
		}
	}
	return 3*shared >= longest || len(side) > 0 && !side[0].Differs && length(side[0].Text) >= beginning
}

// Excerpts is Abridged for a view that cannot mark text.
func Excerpts(old, new string, width int) report.Sides[string] {
	pieces := Abridged(old, new, width)
	return report.Sides[string]{Old: textOf(pieces.Old), New: textOf(pieces.New)}
}

func textOf(pieces []Piece) string {
	var b strings.Builder
	for _, p := range pieces {
		b.WriteString(p.Text)
	}
	return b.String()
}

// start keeps the first whole words of a text that fit in so many characters, and marks the cut.
func start(text string, width int) string {
	if length(text) <= width {
		return text
	}
	all, to := wordsOf(text), 0
	for ; length(all[to]) <= width; to++ {
		width -= length(all[to])
	}
	return strings.Join(all[:to], "") + "…"
}

// end keeps the last whole words of a text that fit in so many characters.
func end(text string, width int) string {
	all := wordsOf(text)
	from := len(all)
	for ; from > 0 && length(all[from-1]) <= width; from-- {
		width -= length(all[from-1])
	}
	return strings.TrimLeft(strings.Join(all[from:], ""), ".,;:")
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
