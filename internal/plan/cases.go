package plan

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"

	"github.com/ruletrial/ruletrial/internal/suite"
)

// fate is what the head does to a case.
type fate int

const (
	kept fate = iota
	added
	edited
	removed
)

// entry is a case on its way into a plan.
type entry struct {
	suite.Case
	file string
	// content is the case without its id and source.
	content string
	// step is set for a fixture case, and headStep if the head has that case too.
	step, headStep *suite.Step
	fate           fate
}

// entriesOf lists the cases of some suites. One that two suites have, as copies of a skill do, counts once.
func entriesOf(suites []loaded) []entry {
	var entries []entry
	seen := map[[2]string]bool{}
	for _, l := range suites {
		for _, c := range l.Cases {
			bare := c
			bare.ID, bare.Source = "", ""
			content, _ := json.Marshal(bare) // a case that was loaded is plain data
			e := entry{Case: c, file: l.path, content: string(content)}
			if i := slices.IndexFunc(l.Steps, func(s suite.Step) bool { return slices.Contains(s.CaseIDs, c.ID) }); i >= 0 {
				e.step = &l.Steps[i]
			}
			if key := [2]string{c.ID, e.content}; !seen[key] {
				seen[key], entries = true, append(entries, e)
			}
		}
	}
	return entries
}

// setFates sets the fate of every case of both revisions. A case is known by its content
// before its id, because numbers shift when a case is inserted.
func setFates(before, after []entry) {
	for i := range before {
		before[i].fate = removed
	}
	for i := range after {
		after[i].fate = added
	}
	for _, pass := range []struct {
		key  func(entry) string
		fate fate
	}{
		{func(e entry) string { return e.ID + "\x00" + e.content }, kept},
		{func(e entry) string { return e.content }, kept},
		{func(e entry) string { return e.ID + "\x00" + path.Base(e.file) }, edited},
	} {
		waiting := map[string][]*entry{}
		for i := range after {
			if e := &after[i]; e.fate == added {
				waiting[pass.key(*e)] = append(waiting[pass.key(*e)], e)
			}
		}
		for i := range before {
			e := &before[i]
			if key := pass.key(*e); e.fate == removed && len(waiting[key]) > 0 {
				twin := waiting[key][0]
				waiting[key] = waiting[key][1:]
				e.fate, e.headStep, twin.fate = pass.fate, twin.step, pass.fate
			}
		}
	}
}

// makeUnique renames the later of two cases that share an id, after its file.
func makeUnique(entries []entry) {
	given, taken := map[string]bool{}, map[string]bool{}
	for _, e := range entries {
		given[e.ID] = true
	}
	for i := range entries {
		e := &entries[i]
		if taken[e.ID] {
			id := stem(e.file) + "/" + e.ID
			e.ID = id
			for n := 2; taken[e.ID] || given[e.ID]; n++ {
				e.ID = fmt.Sprintf("%s-%d", id, n)
			}
		}
		taken[e.ID] = true
	}
}
