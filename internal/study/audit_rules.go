package study

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/repo"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/verdict/audit"
)

// rulebook is the rules of an audit. Each is at its number less one.
type rulebook struct {
	rules []instructions.Rule
	// texts has the files that hold them.
	texts map[string]string
	// copies has for some of those files the others that have the same text and count as the same target.
	copies map[string][]string
}

// ownFiles returns the files that are audited under a target. It has none if the paths take it in only
// for what it inherits.
func ownFiles(t plan.Target, owner map[string]string, tree *repo.Tree, paths []string) (own []string) {
	named := map[bool]bool{}
	for _, name := range t.Text.New.AtStart().Paths() {
		isOwn := owner[name] == t.Path
		if isOwn && (name == t.Path || instructions.HoldsRules(name)) {
			own = append(own, name)
		}
		named[isOwn] = named[isOwn] || slices.ContainsFunc(paths, func(pattern string) bool {
			resolved, err := tree.Resolve(pattern)
			return instructions.Match(pattern, name) || err == nil && resolved == name
		})
	}
	if named[false] && !named[true] {
		return nil
	}
	return own
}

// add cuts some of a target's files into rules, and returns what the report says of it before any call.
func (b *rulebook) add(t plan.Target, files []string, tree *repo.Tree) (report.AuditTarget, error) {
	target := report.AuditTarget{Path: t.Path, Tokens: instructions.Tokens(t.Text.New.AtStart().Content)}
	loaded, others := originsOf(t.Text.New), t.Text.New.Paths()
	for _, name := range files {
		text, err := tree.Text(name)
		if err != nil {
			return target, err
		}
		b.texts[name], target.Files = text, append(target.Files, report.AuditFile{Path: name, Text: text})
		b.copies[name] = copiesOf(name, text, t.Names, tree)
		for _, r := range instructions.CutRules(name, text) {
			if !loaded[instructions.Origin{Path: name, Line: r.Line}] {
				continue
			}
			b.rules = append(b.rules, r)
			target.Rules = append(target.Rules, report.AuditRule{
				Number: len(b.rules), Path: name, Lines: r.Lines, Text: r.Text, Tokens: instructions.Tokens(r.Text + "\n"),
				Stays: mustStay(r, others),
			})
		}
	}
	return target, nil
}

// copiesOf returns the other files with a file's text, among those that some names lead to.
func copiesOf(file, text string, names []string, tree *repo.Tree) (copies []string) {
	for _, name := range names {
		name, err := tree.Resolve(name)
		if err != nil || name == file || slices.Contains(copies, name) {
			continue
		}
		if other, err := tree.Text(name); err == nil && other == text {
			copies = append(copies, name)
		}
	}
	return copies
}

// mustStay says which other text depends on a rule, if any does.
func mustStay(r instructions.Rule, loaded []string) audit.Reason {
	names := func(file string) bool { return file != r.Path && strings.Contains(r.Text, path.Base(file)) }
	switch {
	case slices.ContainsFunc(loaded, names):
		return audit.LoadsFile
	case r.Introduces:
		return audit.IntroducesList
	}
	return ""
}

func originsOf(text instructions.Text) map[instructions.Origin]bool {
	has := map[instructions.Origin]bool{}
	for _, o := range text.Origins {
		has[o] = true
	}
	return has
}

// seenBy returns the rules that a case is given. An agent may come upon any.
func seenBy(c plan.Case, text instructions.Text, rules []report.AuditRule) (seen audit.Set) {
	loaded := originsOf(text)
	for _, r := range rules {
		if c.NeedsTools() || loaded[instructions.Origin{Path: r.Path, Line: r.Line}] {
			seen = append(seen, r.Number)
		}
	}
	return seen
}

// filesWithout returns the new text of each file that holds one of some rules, its copies too, and the lines that go.
func (b *rulebook) filesWithout(rules audit.Set) (map[string]string, instructions.Removal) {
	removal := instructions.Remove(b.rules, func(i int) bool { return rules.Has(i + 1) })
	files := map[string]string{}
	for _, rule := range rules {
		name := b.rules[rule-1].Path
		if _, done := files[name]; !done {
			files[name] = removal.FromFile(name, b.texts[name])
			for _, twin := range b.copies[name] {
				files[twin] = files[name]
			}
		}
	}
	return files, removal
}

// without takes rules out of a text, and out of the files that an agent with tools could read them in.
func (b *rulebook) without(text instructions.Text, rules audit.Set) instructions.Text {
	files, removal := b.filesWithout(rules)
	if text = removal.From(text); text.Files != nil {
		text.Files = maps.Clone(text.Files)
		for name, content := range files {
			text.Files[name] = instructions.File{Content: content}
		}
	}
	text.Origins = nil // thousands of trials keep their texts, and none needs these
	return text
}

// asHunks presents rules to the coverage map as a change that removes each, with the words that lead up to it.
func (b *rulebook) asHunks(rules audit.Set) (hunks []instructions.Hunk) {
	for _, rule := range rules {
		r := b.rules[rule-1]
		hunks = append(hunks, r.Removed(b.texts[r.Path]))
	}
	return hunks
}
