package document

import (
	"fmt"
	"strings"
)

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
		words = append(words[:shown:shown], fmt.Sprintf("%d more", len(words)-shown))
	}
	return Enumerate(words)
}
