package script

import (
	"regexp"
	"slices"
	"strings"
)

var (
	word   = regexp.MustCompile(`\p{Han}|[\pL\pN]{3,}`)
	ending = regexp.MustCompile(`^(.{3,}?)(?:ies|ing|ed|es|[esy])$`)
	// filler is what any text has, with the verbs by which a criterion says that an answer says something.
	filler = strings.Fields(`about after all also always and any are avoids been before but can could declines does
		doesn don for from has have how instead into its just may mentions more must never not only our out please
		proposes recommends refuses says should some suggests tells than that the their them then there these they
		this until use user uses using was were what when where which who why will with would yes you your`)

	listMark = regexp.MustCompile(`^\s*(?:[-*+]|\d+[.)])\s+`)
	sentence = regexp.MustCompile(`.+?(?:[.!?;]\s|$|\n)`)
	negation = regexp.MustCompile(`(?i)\b(?:never|not|avoid)\b|n['’]t\b`)
)

// stem makes one word of log, logs and logging.
func stem(word string) string {
	s := ending.ReplaceAllString(word, "$1")
	if n := len(s); n > 3 && s[n-1] == s[n-2] {
		return s[:n-1]
	}
	return s
}

// keywords returns the words that tell what a text is about, in lower case and one for each stem.
func keywords(text string) (words []string) {
	seen := map[string]bool{}
	for _, w := range word.FindAllString(strings.ToLower(text), -1) {
		if s := stem(w); !seen[s] && !slices.Contains(filler, w) {
			seen[s], words = true, append(words, w)
		}
	}
	return words
}

// in returns a test of whether a text has a word, with any ending.
func in(text string) func(word string) bool {
	stems := map[string]bool{}
	for _, w := range keywords(text) {
		stems[stem(w)] = true
	}
	return func(word string) bool { return stems[stem(word)] }
}

// those returns the words that pass a test.
func those(words []string, test func(string) bool) []string {
	return slices.DeleteFunc(slices.Clone(words), func(w string) bool { return !test(w) })
}

// affirmed returns the sentences of a text that forbid nothing.
func affirmed(text string) []string {
	return slices.DeleteFunc(sentence.FindAllString(text, -1), negation.MatchString)
}

// rulesOf takes each line of instructions for a rule, but for headings.
func rulesOf(instructions string) (rules []string) {
	for line := range strings.Lines(instructions) {
		if rule := strings.TrimSpace(listMark.ReplaceAllString(line, "")); rule != "" && rule[0] != '#' {
			rules = append(rules, rule)
		}
	}
	return rules
}

// bearing returns the three rules at most that share words with a request, those with most first.
func bearing(rules []string, input string) []string {
	asked, shared := in(input), map[string]int{}
	rules = those(rules, func(rule string) bool {
		shared[rule] = len(those(keywords(rule), asked))
		return shared[rule] > 0
	})
	slices.SortStableFunc(rules, func(a, b string) int { return shared[b] - shared[a] })
	return rules[:min(len(rules), 3)]
}
