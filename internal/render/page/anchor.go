package page

import (
	"crypto/sha256"
	"fmt"
	"html/template"
	"strings"
)

// anchor is the address of a target, a case or a trial: their names, joined by colons. It depends on
// no position, so a link still holds in the report of a later run.
type anchor string

// Href is safe as it is, since an anchor has no character that a URL would need escaped.
func (a anchor) Href() template.URL { return template.URL("#" + a) }

// anchors are those that a page has given out.
type anchors map[anchor]bool

// under returns the anchor for a name within another's, which is "" for a target. A name that
// comes again, like a case that fell twice in a history, is numbered.
func (taken anchors) under(parent anchor, name string) anchor {
	first := anchor(spelled(name))
	if parent != "" {
		first = parent + ":" + first
	}
	a := first
	for n := 2; taken[a] || a == ""; n++ {
		a = anchor(fmt.Sprintf("%s~~%d", first, n))
	}
	taken[a] = true
	return a
}

// spelled writes each byte that a chat or a browser might change as "~" and two hex digits.
func spelled(name string) string {
	const longest = 200
	var b strings.Builder
	for _, c := range []byte(name) {
		switch {
		case b.Len() >= longest:
			sum := sha256.Sum256([]byte(name))
			return fmt.Sprintf("%s~~%x", b.String(), sum[:4])
		case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z', '0' <= c && c <= '9', strings.IndexByte("-_./", c) >= 0:
			b.WriteByte(c)
		default:
			fmt.Fprintf(&b, "~%02X", c)
		}
	}
	return b.String()
}
