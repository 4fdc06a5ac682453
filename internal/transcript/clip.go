package transcript

import (
	"strings"
	"unicode/utf8"

	"github.com/ruletrial/ruletrial/internal/transcript/records"
)

// The most bytes of each part of an excerpt.
const (
	longestRequest, longestCorrection, longestAnswer = 4000, 2000, 2000
	longestEarlier, longestName                      = 600, 200
	// The actions of a turn share longestActions.
	longestAction, longestActions = 3000, 12000
)

// clip shortens every text of an excerpt to a multiple of its share.
func (e *Excerpt) clip(times int) {
	limit := func(text *string, most int) int {
		*text = clip(*text, most)
		return len(*text)
	}
	limit(&e.Turn.Request, times*longestRequest)
	limit(&e.Turn.Answer, times*longestAnswer)
	limit(&e.Correction, times*longestCorrection)
	for i := range e.Earlier {
		limit(&e.Earlier[i].Request, times*longestEarlier)
		limit(&e.Earlier[i].Answer, times*longestEarlier)
	}
	left := times * longestActions
	for i := range e.Turn.Actions {
		a := &e.Turn.Actions[i]
		share := min(left/(len(e.Turn.Actions)-i), times*longestAction)
		room := share
		for _, name := range []*string{&a.Tool, &a.Path, &a.Dir} {
			room -= limit(name, min(times*longestName, room/2))
		}
		for _, text := range []*string{&a.Command, &a.Input} {
			room -= limit(text, room-min(len(a.Output), room/2))
		}
		left -= share - room + limit(&a.Output, room)
	}
}

// clip returns at most so many bytes of a text: its start and its end, around a gap. It cuts through no run of
// ASCII letters and signs, so it leaves no part of a secret that would no longer be known for one.
func clip(text string, most int) string {
	if len(text) <= most {
		return text
	}
	room := most - len(records.Gap)
	if room < 0 {
		return ""
	}
	parts := func(i int) bool { return text[i] <= ' ' || text[i] >= utf8.RuneSelf && utf8.RuneStart(text[i]) }
	head, tail := room*2/3, len(text)-room/3
	// A cut between lines also parts no value from its name.
	if i := strings.LastIndexByte(text[:head], '\n'); i > head/2 {
		head = i
	}
	if i := strings.IndexByte(text[tail:], '\n'); i >= 0 && i < room/6 {
		tail += i
	}
	for head > 0 && !parts(head) {
		head--
	}
	for tail < len(text) && !parts(tail) {
		tail++
	}
	return text[:head] + records.Gap + strings.TrimLeft(text[tail:], " \r\n")
}
