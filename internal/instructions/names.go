package instructions

import (
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

const (
	skillFile = "SKILL.md"
	// EvalsDir holds a skill's cases, and CasesDir those of the directory that it is in.
	EvalsDir = "evals"
	CasesDir = ".ruletrial"
)

// family is a way of loading instructions. Each of the first four is a chain with a link in any directory.
type family int

const (
	agents family = iota
	override
	claude
	gemini
	claudeRule
	otherRule
	// prompt is text that loads when it is called on: a subagent, a command or the like.
	prompt
	extra
)

// slot is a place from which an agent loads text, whichever files fill it.
type slot struct {
	// dir is the directory that the text governs.
	dir    string
	family family
	// file is set for a rule, a prompt or an extra file, each of which is a slot of its own.
	file string
	// owner is the agent that loads a rule, or the folder that a prompt is found in.
	owner string
}

// The agents, as findings name them.
const (
	claudeCode = "Claude Code"
	codex      = "Codex"
	openCode   = "OpenCode"
	geminiCLI  = "Gemini CLI"
	copilot    = "Copilot"
	cursor     = "Cursor"
)

// Imports are followed as deep as the agent that reads the file follows them.
const (
	claudeHops = 4
	geminiHops = 5
)

// fixedNames has the longer of two overlapping names first.
var fixedNames = []struct {
	name   string
	family family
	hops   int
	owner  string
}{
	{".claude/AGENTS.md", agents, claudeHops, ""},
	{"AGENTS.md", agents, claudeHops, ""},
	{"AGENTS.override.md", override, 0, ""},
	{".claude/CLAUDE.md", claude, claudeHops, ""},
	{"CLAUDE.md", claude, claudeHops, ""},
	{"CLAUDE.local.md", claude, claudeHops, ""},
	{"GEMINI.md", gemini, geminiHops, ""},
	{".github/copilot-instructions.md", otherRule, claudeHops, copilot},
	{".cursorrules", otherRule, 0, cursor},
}

var ruleDirs = []struct {
	dir, suffix string
	family      family
	hops        int
	owner       string
}{
	{".claude/rules/", ".md", claudeRule, claudeHops, claudeCode},
	{".github/instructions/", ".instructions.md", otherRule, 0, copilot},
	{".cursor/rules/", ".mdc", otherRule, 0, cursor},
	{".cursor/rules/", "/RULE.md", otherRule, 0, cursor},
}

// promptDirs has, for each folder of prompts, a glob of their files.
var promptDirs = [][2]string{
	{".claude/agents/", "**/*.md"}, {".claude/commands/", "**/*.md"}, {".claude/output-styles/", "*.md"},
	{".github/prompts/", "**/*.prompt.md"}, {".github/agents/", "*.md"}, {".github/chatmodes/", "*.chatmode.md"},
	{".gemini/agents/", "*.md"}, {".gemini/commands/", "**/*.toml"},
	{".codex/agents/", "*.toml"}, {".codex/prompts/", "*.md"},
	{".opencode/agents/", "**/*.md"}, {".opencode/agent/", "**/*.md"}, {".opencode/skills/", "*.md"},
	{".opencode/commands/", "**/*.md"}, {".opencode/command/", "**/*.md"},
	{".cursor/agents/", "*.md"}, {".cursor/commands/", "**/*.md"},
	{".cursor/", "BUGBOT.md"}, {".gemini/", "styleguide.md"},
}

// reviewFile instructs Claude Code's reviews, at the root only.
const reviewFile = "REVIEW.md"

// recognise returns the slot that a file fills by its name, and how deep its imports go.
func recognise(name string) (s slot, hops int, ok bool) {
	for _, r := range ruleDirs {
		if strings.HasSuffix(name, r.suffix) {
			if dir, ok := dirBefore(name, strings.Index(name, r.dir)); ok {
				return slot{dir, r.family, name, r.owner}, r.hops, true
			}
		}
	}
	for _, f := range fixedNames {
		if !strings.HasSuffix(name, f.name) {
			continue
		}
		if dir, ok := dirBefore(name, len(name)-len(f.name)); ok {
			if f.family == otherRule {
				return slot{dir, f.family, name, f.owner}, f.hops, true
			}
			return slot{dir: dir, family: f.family}, f.hops, true
		}
	}
	if name == reviewFile {
		return slot{".", prompt, name, ".claude/"}, 0, true
	}
	if !strings.HasPrefix(name, ".") && !strings.Contains(name, "/.") || !mayBePrompt(name) {
		return slot{}, 0, false
	}
	for _, p := range promptDirs {
		at := strings.Index(name, p[0])
		if dir, ok := dirBefore(name, at); ok && doublestar.MatchUnvalidated(p[1], name[at+len(p[0]):]) {
			return slot{dir, prompt, name, p[0]}, 0, true
		}
	}
	return slot{}, 0, false
}

func mayBePrompt(name string) bool {
	return !isSkillFile(name) && !strings.EqualFold(path.Base(name), "README.md")
}

// dirBefore returns the directory that ends where a path element starts at i.
func dirBefore(name string, i int) (string, bool) {
	switch {
	case i == 0:
		return ".", true
	case i > 0 && name[i-1] == '/':
		return name[:i-1], true
	}
	return "", false
}

func isSkillFile(name string) bool {
	return name == skillFile || strings.HasSuffix(name, "/"+skillFile)
}

// mayHoldRules reports whether a link to a directory could bring in rule files or prompts.
func mayHoldRules(link string) bool {
	leadsTo := func(dir string) bool {
		agentDir, _, _ := strings.Cut(dir, "/")
		return path.Base(link) == agentDir || strings.Contains("/"+link+"/", "/"+dir) && !inSkillsDir(link)
	}
	for _, r := range ruleDirs {
		if leadsTo(r.dir) {
			return true
		}
	}
	return slices.ContainsFunc(promptDirs, func(p [2]string) bool { return leadsTo(p[0]) })
}

// ancestors yields the directories above name, the nearest first and "." last.
func ancestors(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for name != "." && name != "/" {
			if name = path.Dir(name); !yield(name) {
				return
			}
		}
	}
}

// IsInstructions reports whether a file has a name by which agents load instructions.
func IsInstructions(name string) bool {
	if !strings.HasSuffix(name, ".md") && !strings.HasSuffix(name, ".mdc") && !strings.HasSuffix(name, ".toml") &&
		!strings.HasSuffix(name, ".cursorrules") {
		return false
	}
	_, _, ok := recognise(name)
	return ok || isSkillFile(name)
}
