package instructions

import (
	"bytes"
	"io/fs"

	"github.com/ruletrial/ruletrial/internal/document/textfile"
	"github.com/ruletrial/ruletrial/internal/repo"
)

// SkipReason says why an edit needs no model.
type SkipReason string

// The reasons.
const (
	// WhitespaceOnly covers trailing white space, line ends, a byte-order mark and the encoding.
	WhitespaceOnly  SkipReason = "whitespace_only"
	FrontMatterOnly SkipReason = "front_matter_only"
	ModeOnly        SkipReason = "mode_only"
	// SameText is a link, a stub or a move that leads to the text that agents already load.
	SameText SkipReason = "same_text"
	// NotText is a supporting or imported file that is binary or too large.
	NotText  SkipReason = "not_text"
	Excluded SkipReason = "excluded"
	// OnlyMentioned is a document that instructions name and do not tell the agent to read.
	OnlyMentioned SkipReason = "only_mentioned"
)

// Skipped is an edited file that changes nothing for an agent.
type Skipped struct {
	Path   string     `json:"path"`
	Reason SkipReason `json:"reason"`
}

// skipped lists the edited files that play a part in loaded text, or are named as if they did, and are in no target.
func (c *comparison) skipped(changes []Change) []Skipped {
	covered := map[string]bool{}
	for _, change := range changes {
		for _, name := range change.ChangedFiles {
			covered[name] = true
		}
	}
	for _, p := range c.head.problems {
		covered[p.Path] = covered[p.Path] || p.subject == untriedGuide
	}
	var skipped []Skipped
	for _, name := range c.changed {
		var reason SkipReason
		switch {
		case covered[name]:
		case c.base.seen[name] || c.head.seen[name]:
			reason = c.skipReason(name)
		case IsInstructions(name) && !c.base.inCasesDir(name) && !c.head.inCasesDir(name) &&
			(c.base.ignored(name) || c.head.ignored(name) || isSkillFile(name)):
			reason = Excluded
		case c.head.mentioned[name] && !IsInstructions(name) && c.skipReason(name) != "":
			reason = OnlyMentioned
		}
		if reason != "" {
			skipped = append(skipped, Skipped{name, reason})
		}
	}
	return skipped
}

// skipReason is "" for a work-tree file that turns out not to differ.
func (c *comparison) skipReason(name string) SkipReason {
	was, inBase := c.base.tree.Lookup(name)
	is, inHead := c.head.tree.Lookup(name)
	if c.isLink(name) {
		return SameText
	}
	if inBase && inHead && c.sameBytes(was, is) {
		if was.Kind != is.Kind {
			return ModeOnly
		}
		return ""
	}
	if textfile.IsBinaryName(name) {
		return NotText
	}
	before, errBefore := c.base.read(name)
	after, errAfter := c.head.read(name)
	switch {
	case inBase && errBefore != nil || inHead && errAfter != nil:
		return NotText
	case !inBase || !inHead || before.essence != after.essence:
		return SameText
	case trimLines(before.text) == trimLines(after.text):
		return WhitespaceOnly
	}
	return FrontMatterOnly
}

func (c *comparison) sameBytes(was, is repo.Entry) bool {
	if was.ID != "" && is.ID != "" {
		return was.ID == is.ID
	}
	before, errBefore := fs.ReadFile(c.base.tree, was.Path)
	after, errAfter := fs.ReadFile(c.head.tree, is.Path)
	return errBefore == nil && errAfter == nil && bytes.Equal(before, after)
}
