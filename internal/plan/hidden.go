package plan

import (
	"path"
	"slices"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/instructions"
)

// suiteFiles returns the files and directories from which an agent could learn its criteria, or another case's.
func (p *planner) suiteFiles(changes []instructions.Change) map[string]bool {
	hidden := map[string]bool{config.FileName: true}
	for _, name := range slices.Concat(p.opts.Unseen, p.head.reports()) {
		hidden[name] = true
	}
	for _, lib := range []*library{p.base, p.head} {
		for _, at := range lib.index() {
			hidden[at.path] = hidden[at.path] || at.certainty >= likely || at.home == inCasesDir
		}
		for _, dir := range lib.allSkillDirs() {
			hidden[path.Join(dir, instructions.EvalsDir)] = true
			for _, at := range lib.placesApart(instructions.Skill{Dir: dir}.Unchanged()) {
				hidden[at.path] = true
			}
		}
		for _, t := range lib.targets {
			for _, pattern := range t.Cases {
				for _, at := range lib.named(pattern) {
					hidden[at.path] = true
				}
			}
		}
		for _, c := range changes {
			for _, l := range lib.suitesFor(c) {
				for _, name := range l.parts(c) {
					resolved, _ := lib.tree.Resolve(name)
					hidden[name], hidden[resolved] = true, true
				}
			}
		}
	}
	return hidden
}

// reports returns the files that earlier runs left in the work tree.
func (lib *library) reports() (files []string) {
	for _, e := range lib.tree.Under(".") {
		dir, file := path.Split(e.Path)
		if file != "report.html" {
			continue
		}
		if _, beside := lib.tree.Lookup(dir + "report.json"); beside {
			files = append(files, e.Path, dir+"report.json", dir+"report.md", dir+"trim.patch", dir+"fix.patch")
		}
	}
	return files
}

// parts returns the files that hold a suite's cases and rubrics. Attachments and instructions are read with them.
func (l loaded) parts(c instructions.Change) []string {
	if l.err != nil {
		return nil
	}
	attached := map[string]bool{}
	for _, c := range l.Cases {
		for _, f := range c.Files {
			attached[path.Base(f.Path)] = true
		}
	}
	return append(slices.DeleteFunc(slices.Clone(l.Includes), func(name string) bool {
		return attached[path.Base(name)] || instructions.IsInstructions(name) || slices.Contains(c.ChangedFiles, name)
	}), l.path)
}
