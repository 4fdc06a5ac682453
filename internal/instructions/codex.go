package instructions

import (
	"path"
	"strings"
)

// codexBudget is what Codex reads of the AGENTS.md files from the root down. It follows no imports.
const codexBudget = 32 << 10

// checkCodexLimit reports the file in which the chain comes to pass the budget, or a new one beyond it.
func (c *comparison) checkCodexLimit(e slotEdit) {
	if e.after.family != agents && e.after.family != override {
		return
	}
	file, text := c.head.codexFile(e.after.dir)
	_, oldText := c.base.codexFile(e.before.dir)
	above := c.head.codexBytesAbove(e.after.dir)
	wasCut := oldText != "" && c.base.codexBytesAbove(e.before.dir)+len(oldText) > codexBudget
	reportedAbove := above > codexBudget && oldText != ""
	if text == "" || above+len(text) <= codexBudget || wasCut || reportedAbove {
		return
	}
	line := 1 + strings.Count(text[:max(0, codexBudget-above)], "\n")
	c.head.note(Origin{file, line}, codexLimit, "",
		"The AGENTS.md files from the root down to this one have %d bytes. By default Codex reads %d, "+
			"and drops everything from this line on.",
		above+len(text), codexBudget)
}

// codexFile returns the one file that Codex reads in a directory.
func (s *side) codexFile(dir string) (file, text string) {
	for _, name := range []string{"AGENTS.override.md", "AGENTS.md"} {
		if file, _ := s.tree.Resolve(path.Join(dir, name)); s.has(file) {
			if doc, err := s.read(file); err == nil {
				return file, doc.text
			}
		}
	}
	return "", ""
}

func (s *side) codexBytesAbove(dir string) (n int) {
	for above := range ancestors(dir) {
		_, text := s.codexFile(above)
		n += len(text)
	}
	return n
}
