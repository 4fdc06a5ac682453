package propose

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/suite"
)

const (
	// allowance is the characters that an edit may add, or remove, for each case.
	allowance = 600
	// maxDescription is the limit of the Agent Skills format.
	maxDescription = 1024
	// A run of an input counts as pasted from so many words and bytes. All of an input does from two words.
	runWords, runBytes = 6, 24
)

// Allowance is the most Size that an answer to the question may have. A rewrite may be twice as long as its hunks.
func (q Question) Allowance() int {
	most := allowance * len(q.Cases)
	switch q.Task {
	case Describe:
		most = maxDescription * len(q.Files)
	case Rewrite:
		most = allowance
	}
	for _, h := range q.Hunks {
		most += 2 * max(utf8.RuneCountInString(h.Before), utf8.RuneCountInString(h.Now))
	}
	return most
}

// Change is a file's text under a proposal, as it is now, and as the base has it.
type Change struct{ Proposed, Now, Base string }

// Size is the characters that it adds or that it removes, whichever are more.
func (c Change) Size() int {
	added, removed := 0, 0
	for _, e := range instructions.Edits(c.Now, c.Proposed) {
		// A paragraph is often one line, of which an edit changes a few words.
		was, is := []rune(c.Now[e.Start:e.End]), []rune(e.New)
		for range 2 {
			for len(was) > 0 && len(is) > 0 && was[0] == is[0] {
				was, is = was[1:], is[1:]
			}
			slices.Reverse(was)
			slices.Reverse(is)
		}
		added, removed = added+len(is), removed+len(was)
	}
	return max(added, removed)
}

// Refuse says why a change may not be tried, or returns nil. What the file said before is never held against it.
func (c Change) Refuse(cases []suite.Case) error {
	known := c.Now + "\n" + c.Base
	if err := refuseControls(c.Proposed, known); err != nil {
		return err
	}
	description := instructions.Description(c.Proposed)
	if !instructions.KeepsFrontMatter(c.Proposed, c.Now, c.Base) {
		return errors.New("it breaks the front matter, or changes more of it than the description")
	} else if utf8.RuneCountInString(description) > maxDescription && description != instructions.Description(c.Now) {
		return fmt.Errorf("its description has more than %d characters", maxDescription)
	}
	pointers := slices.Concat(pointersIn(c.Now), pointersIn(c.Base))
	for _, to := range pointersIn(c.Proposed) {
		if !slices.Contains(pointers, to) {
			return fmt.Errorf("it adds an import of %.80q, or a link to it", to)
		}
	}
	proposed, now, base := wordsOf(c.Proposed), wordsOf(c.Now), wordsOf(c.Base)
	for _, tried := range cases {
		for _, input := range append([]string{tried.Input}, tried.Turns...) {
			if slices.ContainsFunc(runsOf(input), func(run string) bool {
				n := proposed.count(run)
				return n > 0 && n > max(now.count(run), base.count(run))
			}) {
				// It names no case: the proposer reads this, and the case may be held out.
				return errors.New("it pastes a case's input")
			}
		}
	}
	return nil
}

// refuseControls keeps out what a terminal obeys and what a reviewer cannot see. Joiners belong to some scripts.
func refuseControls(text, known string) error {
	for _, r := range text {
		hidden := unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp)
		if hidden && !strings.ContainsRune("\n\t\u200c\u200d", r) &&
			strings.Count(text, string(r)) > strings.Count(known, string(r)) {
			return fmt.Errorf("it holds the control character %U", r)
		}
	}
	return nil
}

var link = regexp.MustCompile(`(?im)\]\(\s*<?([^\s)>#]+)|^ {0,3}\[[^\]]+\]:\s*<?([^\s>#]+)|` +
	`(\w+://[^\s)>"'` + "`]*[\\w/])")

// pointersIn returns what a text imports or links to.
func pointersIn(text string) []string {
	all := instructions.Imports(text)
	for _, m := range link.FindAllStringSubmatch(text, -1) {
		all = append(all, m[1]+m[2]+m[3])
	}
	return all
}

// letters is a text without its case, accents, spacing and punctuation, and where its words start and end.
type letters struct {
	text   string
	bounds []int
}

// In these scripts no space stands between words, so each letter counts as one.
const unspaced = `\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}`

var word = regexp.MustCompile(`[` + unspaced + `]|[^\PL` + unspaced + `]+|\pN+`)

func wordsOf(text string) letters {
	plain := strings.Map(func(r rune) rune {
		if unicode.IsMark(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(text))
	found, bounds := word.FindAllString(plain, -1), []int{0}
	for i, w := range found {
		bounds = append(bounds, bounds[i]+len(w))
	}
	return letters{strings.Join(found, ""), bounds}
}

// count returns how often some letters stand in the text, from the start of a word to the end of one.
func (l letters) count(run string) (n int) {
	isBound := func(at int) bool { _, found := slices.BinarySearch(l.bounds, at); return found }
	for at := 0; ; at++ {
		i := strings.Index(l.text[at:], run)
		if i < 0 {
			return n
		}
		if at += i; isBound(at) && isBound(at+len(run)) {
			n++
		}
	}
}

// runsOf returns the letters of an input, and of its long runs of words. A single word cannot be pasted.
func runsOf(input string) (runs []string) {
	l := wordsOf(input)
	if len(l.bounds) > 2 {
		runs = []string{l.text}
	}
	for i, start := range l.bounds {
		end, _ := slices.BinarySearch(l.bounds, start+runBytes)
		if end = max(end, i+runWords); end < len(l.bounds) {
			runs = append(runs, l.text[start:l.bounds[end]])
		}
	}
	return runs
}
