// Package words turns numbers and lists into pieces of English sentences.
package words

import (
	"strconv"
	"strings"
)

// Number writes n with commas between thousands.
func Number(n int) string {
	s := strconv.Itoa(n)
	for i := len(s) - 3; i > 0 && s[i-1] != '-'; i -= 3 {
		s = s[:i] + "," + s[i:]
	}
	return s
}

// Count writes "1 case" or "2 cases".
func Count(n int, noun string) string {
	switch {
	case n == 1, n == -1:
	case strings.HasSuffix(noun, "s"):
		noun += "es"
	default:
		noun += "s"
	}
	return Number(n) + " " + noun
}

// Enumerate writes words as "a, b and c".
func Enumerate(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " and " + words[len(words)-1]
}

// Some is Enumerate for a list of any length: past a few words, it counts the rest.
func Some(words []string, shown int) string {
	if len(words) > shown+1 {
		words = append(words[:shown:shown], strconv.Itoa(len(words)-shown)+" more")
	}
	return Enumerate(words)
}

// List writes "a, b and c", or "a, b, c, d, e and 7 more".
func List(items []string) string { return Some(items, 5) }

// Clip shortens text to at most limit characters, and marks the cut.
func Clip(text string, limit int) string {
	n, end := 0, 0
	for i := range text {
		if n++; n == limit {
			end = i
		} else if n > limit {
			return text[:end] + "…"
		}
	}
	return text
}
