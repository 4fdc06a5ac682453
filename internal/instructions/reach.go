package instructions

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/words"
)

// Agents load different files, and a target is one text. So after a rename, or a new link or
// import, an agent can lose lines that every target still has. This finds those lines.

// agent is what one agent loads without being asked.
type agent struct {
	name string
	// habit is the reason for which it most often loses a line.
	habit string
	// family is its chain, and file its one file in a directory, where it follows no import.
	family family
	file   func(s *side, dir string) string
}

const (
	readsAgents = "reads AGENTS.md and no CLAUDE.md, and follows no import"
	readsRules  = "loads AGENTS.md and its own rules that always apply"
)

var knownAgents = []agent{
	{codex, readsAgents, override, func(s *side, dir string) string { file, _ := s.codexFile(dir); return file }},
	{openCode, readsAgents, agents, (*side).agentsFile},
	{claudeCode, "loads a scoped rule only for its paths, and no AGENTS.md at or below a CLAUDE.md",
		claude, nil},
	{geminiCLI, "reads only GEMINI.md, unless context.fileName in its settings names another file", gemini, nil},
	{copilot, readsRules, agents, nil},
	{cursor, readsRules, agents, (*side).agentsFile},
}

func (s *side) agentsFile(dir string) string {
	file, _ := s.tree.Resolve(path.Join(dir, "AGENTS.md"))
	return file
}

// loadedBy returns the files that an agent loads for one directory, with their guides.
func (s *side) loadedBy(a agent, dir string, rules []slot) (parts []part) {
	levels := []*level{s.level(slot{dir: dir, family: a.family})}
	if settings := s.supportText(".gemini/settings.json"); a.name == geminiCLI && settings != nil &&
		strings.Contains(settings.text, `"AGENTS.md"`) {
		levels = append(levels, s.level(slot{dir: dir, family: agents}))
	}
	for _, at := range rules {
		if rule := (view{slot: at, own: s.level(at)}); at.owner == a.name && rule.alwaysApplies() {
			levels = append(levels, rule.own)
		}
	}
	for i, l := range levels {
		for _, p := range l.parts {
			if i > 0 || a.file == nil || p.path == a.file(s, dir) {
				parts = append(parts, p)
			}
		}
		for _, g := range l.guides {
			if g.doc = s.supportText(g.path); g.doc != nil {
				parts = append(parts, g)
			}
		}
	}
	return parts
}

// countLines counts what the lines of a text say, whatever comment they stand in and wherever their imports lead.
func countLines(text string) map[string]int {
	counts := map[string]int{}
	for line := range strings.Lines(text) {
		if strings.Contains(line, "@") {
			line = importWord.ReplaceAllString(line, "")
		}
		line = strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(line), "<!--"), "-->"))
		if line != "" {
			counts[line]++
		}
	}
	return counts
}

// reach is one way of looking at a change: from the base to the head, or back.
type reach struct {
	from, to *side
	rules    map[string][]slot
	// tried has the lines that some target has on the one side and lacks on the other.
	tried map[string]bool
	shifts
}

// checkReach reports the lines that an agent loses or gains and that no target does.
func (c *comparison) checkReach(changes []Change) {
	if !slices.ContainsFunc(c.changed, func(name string) bool {
		return c.base.seen[name] || c.head.seen[name] || c.isLink(name)
	}) {
		return
	}
	rules := map[string][]slot{}
	for _, at := range c.slots() {
		if at.file == "" {
			rules[at.dir] = append(rules[at.dir], nil...)
		} else if at.family < prompt {
			rules[at.dir] = append(rules[at.dir], at)
		}
	}
	lost := reach{c.base, c.head, rules, map[string]bool{}, shifts{}}
	gained := reach{c.head, c.base, rules, map[string]bool{}, shifts{}}
	for _, change := range changes {
		if change.Skill == nil {
			old, new := countLines(change.Old.Content), countLines(change.New.Content)
			lost.credit(old, new)
			gained.credit(new, old)
		}
	}
	arrived := slices.Collect(maps.Values(c.movedDirs))
	for dir := range rules {
		now, moved := c.movedDirs[dir]
		if !moved && slices.Contains(arrived, dir) {
			continue
		}
		for _, a := range knownAgents {
			lost.compare(a, dir, cmp.Or(now, dir))
			gained.compare(a, cmp.Or(now, dir), dir)
		}
	}
	for _, s := range lost.byAgents() {
		c.head.note(Origin{Path: s.files[0]}, NoLongerLoaded, s.agents,
			"Text of %s no longer reaches %s, and no trial shows what that does. %s %s.",
			some(s.files), s.agents, s.first.name, s.first.habit)
	}
	for _, s := range gained.byAgents() {
		c.head.report(Origin{Path: s.files[0]}, diag.Notice, newlyLoaded, s.agents,
			"Text of %s now reaches %s too.", some(s.files), s.agents)
	}
}

func (r reach) credit(from, to map[string]int) {
	for line, n := range from {
		r.tried[line] = r.tried[line] || n > to[line]
	}
}

// compare finds the files with a line that an agent has in dir on the one side, and not in other or above it.
func (r reach) compare(a agent, dir, other string) {
	had, has := r.from.loadedBy(a, dir, r.rules[dir]), r.to.loadedBy(a, other, r.rules[other])
	had = slices.DeleteFunc(had, func(p part) bool {
		return slices.ContainsFunc(has, func(q part) bool {
			return p.doc == q.doc || p.guide && q.guide && p.path == q.path
		})
	})
	if len(had) == 0 {
		return
	}
	for above := range ancestors(other) {
		has = append(has, r.to.loadedBy(a, above, r.rules[above])...)
	}
	kept := map[string]int{}
	for _, p := range has {
		maps.Copy(kept, countLines(p.doc.essence))
	}
	for _, p := range had {
		// What a comment holds is for Codex alone, and an edit to it is tried.
		for line := range countLines(p.doc.withoutComments().essence) {
			if kept[line] == 0 && !r.tried[line] {
				r.add(p.path, a.name)
				break
			}
		}
	}
}

// shifts has, for each file, the agents that lose it, or those that gain it.
type shifts map[string]map[string]bool

func (s shifts) add(file, agent string) {
	if s[file] == nil {
		s[file] = map[string]bool{}
	}
	s[file][agent] = true
}

// shift is the files that the same agents lose or gain.
type shift struct {
	agents string
	first  agent
	files  []string
}

func (s shifts) byAgents() (all []shift) {
	for _, file := range slices.Sorted(maps.Keys(s)) {
		touched := slices.DeleteFunc(slices.Clone(knownAgents), func(a agent) bool { return !s[file][a.name] })
		var names []string
		for _, a := range touched {
			names = append(names, a.name)
		}
		agents := words.Enumerate(names)
		if i := slices.IndexFunc(all, func(other shift) bool { return other.agents == agents }); i >= 0 {
			all[i].files = append(all[i].files, file)
		} else {
			all = append(all, shift{agents, touched[0], []string{file}})
		}
	}
	return all
}
