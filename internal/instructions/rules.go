package instructions

import (
	"cmp"
	"slices"
	"strings"
)

// An agent loads its rule files together. Trying one without the others would read a
// rule that moves between two of them, or out of CLAUDE.md, as a rule that is lost.

// agentOf names the agent whose rule files are loaded with a slot, or is "".
func agentOf(at slot) string {
	switch {
	case at.family == claude || at.family == claudeRule:
		return "claude"
	case at.family != otherRule:
		return ""
	case strings.HasPrefix(strings.TrimPrefix(at.file, at.dir+"/"), ".cursor"):
		return "cursor"
	default:
		return "copilot"
	}
}

// texts returns what an agent loads for a slot on each side: the chain, then the slot's
// file and the agent's rules that always apply or that the change edits, in a fixed order.
func (c *comparison) texts(e slotEdit, all []slotEdit) (before, after Text) {
	loaded := []slotEdit{e}
	for _, other := range all {
		at := other.after.slot
		governs := at.dir == e.after.dir || slices.Contains(slices.Collect(ancestors(e.after.dir)), at.dir)
		if at != e.after.slot && at.file != "" && governs && agentOf(at) != "" && agentOf(at) == agentOf(e.after.slot) &&
			(other.ownChange() || c.base.alwaysApplies(other.before)) {
			loaded = append(loaded, other)
		}
	}
	slices.SortFunc(loaded, func(a, b slotEdit) int { return cmp.Compare(a.after.file, b.after.file) })
	old, new := slices.Clone(e.before.chain), slices.Clone(e.after.chain)
	for _, l := range loaded {
		old, new = append(old, l.before.own), append(new, l.after.own)
	}
	return compose(old), compose(new)
}

// alwaysApplies reports whether a rule is loaded whichever files the agent works on.
func (s *side) alwaysApplies(rule view) bool {
	if len(rule.own.parts) == 0 {
		return false
	}
	doc, err := s.read(s.follow(rule.own.entries[0]))
	if err != nil {
		return false
	}
	switch fields := doc.meta.fields; {
	case rule.family == claudeRule:
		_, scoped := fields["paths"]
		return !scoped
	case strings.HasSuffix(rule.file, ".mdc"):
		return fields["alwaysApply"].value == "true"
	case strings.HasSuffix(rule.file, ".instructions.md"):
		return slices.Contains([]string{"**", "**/*"}, fields["applyTo"].value)
	default:
		return true
	}
}
