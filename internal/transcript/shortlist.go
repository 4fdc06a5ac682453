package transcript

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/secret"
)

// surplus is how many times its final size an excerpt has when it is cleaned, so that what gives a secret away
// is still around it. Cleaning is slow and most candidates are displaced, so it waits until the end.
const surplus = 3

// shortlist keeps the clearest corrections of those that it is offered.
type shortlist struct {
	most    int
	secrets *secret.Remover
	counts  *Counts
	seen    recent
	best    []*candidate
	// bare counts the follow-ups with no sign either way.
	bare int
}

type candidate struct {
	Excerpt
	clarity clarity
	// root is the folder that its paths are to be relative to, and labelled the secrets of its conversation.
	root     string
	labelled map[string]bool
}

func (s *shortlist) offer(c *candidate) {
	// A resumed or forked session repeats its past, in the same file or another.
	if s.seen.again(c.Turn.Request + "\x00" + c.Correction) {
		return
	}
	s.counts.FollowUps++
	if c.clarity = clarityOf(c.Correction, c.Manner); c.clarity == unlikely {
		return
	}
	if s.counts.Corrections++; c.clarity == bare {
		s.bare++
	}
	c.clip(surplus)
	// Of two that are equal in both, the later in a file is the newer.
	i, _ := slices.BinarySearchFunc(s.best, c, func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(b.clarity, a.clarity), b.Time.Compare(a.Time))
	})
	if s.best = slices.Insert(s.best, i, c); len(s.best) > s.most {
		s.best = slices.Delete(s.best, s.most, len(s.best))
	}
}

// clean takes the secrets out of a candidate, and only then clips it to its size.
func (s *shortlist) clean(c *candidate) {
	for i := range c.Turn.Actions {
		a := &c.Turn.Actions[i]
		for _, name := range []*string{&a.Path, &a.Dir} {
			if rest, ok := inside(c.root, *name); ok {
				*name = rest
			}
		}
	}
	relative := relativeTo(c.root)
	for _, text := range c.texts() {
		*text = s.secrets.Clean(relative(strings.ToValidUTF8(*text, "\uFFFD")))
	}
	c.clip(1)
}

// excerpts returns the shortlist, once every transcript has been read.
func (s *shortlist) excerpts() (all []Excerpt) {
	// Most turns have no sign, so with them most of a conversation would be sent. They are the last resort.
	if s.bare < s.counts.Corrections {
		s.best = slices.DeleteFunc(s.best, func(c *candidate) bool { return c.clarity == bare })
		s.counts.Corrections -= s.bare
	}
	s.counts.Left = s.counts.Corrections - len(s.best)
	for _, c := range s.best {
		for value := range c.labelled {
			if slices.ContainsFunc(c.texts(), func(text *string) bool { return strings.Contains(*text, value) }) {
				s.secrets.Remember(value)
			}
		}
		s.clean(c)
	}
	for _, c := range s.best {
		// A secret may have been given away only by a later text.
		for _, text := range c.texts() {
			*text = s.secrets.Clean(*text)
		}
		all = append(all, c.Excerpt)
	}
	return all
}
