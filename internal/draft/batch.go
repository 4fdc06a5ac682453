package draft

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/words"
)

// batch gathers the cases of one new suite, with notes on what did not get in.
type batch struct {
	cases []suite.Case
	notes []diag.Diagnostic
	// tools says that agent runs are welcome.
	tools bool
	// ids are those that are taken. Seen has what identity gives for the cases that exist.
	ids, seen map[string]bool
	identity  func(suite.Case) string
	// leaks, if set, reports whether a text would give the agent the answer.
	leaks func(text string) bool
}

func newBatch(ids map[string]bool, tools bool, existing []suite.Case, identity func(suite.Case) string) batch {
	b := batch{tools: tools, ids: ids, seen: map[string]bool{}}
	b.identity = func(c suite.Case) string { return slug(identity(c)) }
	for _, c := range existing {
		b.seen[b.identity(c)] = true
	}
	return b
}

var notInWord = regexp.MustCompile(`[^\p{L}\p{N}]+`)

// slug is a text's words in lower case, joined by hyphens.
func slug(text string) string {
	return strings.Trim(notInWord.ReplaceAllString(strings.ToLower(text), "-"), "-")
}

func plainID(id string) string { return cmp.Or(slug(words.Clip(id, 48)), "case") }

// add gives a valid case a plain id of its own, unless it is a repeat.
func (b *batch) add(c suite.Case) (id string, added bool) {
	stem := plainID(c.ID)
	if b.seen[b.identity(c)] {
		b.note(report.CaseDropped, stem, errors.New("it repeats another case"))
		return "", false
	}
	c.ID = stem
	for n := 2; b.ids[c.ID]; n++ {
		c.ID = fmt.Sprintf("%s-%d", stem, n)
	}
	b.ids[c.ID], b.seen[b.identity(c)], b.cases = true, true, append(b.cases, c)
	return c.ID, true
}

func (b *batch) note(code diag.Code, id string, cause error) {
	b.notes = append(b.notes,
		diag.Diagnostic{Level: diag.Notice, Code: code, Cases: []string{id}, Message: words.Clip(cause.Error(), 300)})
}

func (b *batch) lastLoss() string {
	if len(b.notes) == 0 {
		return ""
	}
	return b.notes[len(b.notes)-1].Message
}

// take adds the case that a model wrote, less each part that the reader refuses or that is not safe to keep.
func (b *batch) take(written object, source string) {
	if written.text("input") == "" {
		return
	}
	id := plainID(written.text("id"))
	kept, faults := b.sift(written)
	kept["id"], kept["source"] = id, source
	c, err := load(kept)
	if err != nil {
		b.note(report.CaseDropped, id, cmp.Or(append(faults, err)...))
	} else if id, added := b.add(c); added {
		for _, fault := range faults {
			b.note(report.PartDropped, id, fault)
		}
	}
}
