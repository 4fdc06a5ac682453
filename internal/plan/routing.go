package plan

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/repo"
	"github.com/ruletrial/ruletrial/internal/suite"
)

// A model picks one skill from a list of all, so a description is tried on the trigger cases of its
// neighbours too: it may take their requests.

// triggerNames are the replies that count as picking the skill, on one side or the other.
func triggerNames(c *instructions.SkillChange) []string {
	return slices.Compact([]string{cmp.Or(c.New.Name, c.Old.Name), cmp.Or(c.Old.Name, c.New.Name)})
}

// competes reports whether a change puts a description before the model that was not there.
func competes(c instructions.Change) bool {
	return c.Skill != nil && c.Skill.Listing() && c.Status != instructions.Removed && !c.Skill.New.Hidden
}

// route adds the neighbours' cases, and lists the skills for the targets that have trigger cases
// to run. Only for that is every skill read.
func (p *planner) route(targets []Target, changes []instructions.Change) error {
	hasTriggers := func(t Target) bool {
		return slices.ContainsFunc(t.Cases, func(c Case) bool { return c.View == TriggerView })
	}
	shared := p.opts.Room != nil && slices.ContainsFunc(changes, competes)
	if !shared && !slices.ContainsFunc(targets, hasTriggers) {
		return nil
	}
	before, err := instructions.Skills(p.base.tree, p.scope)
	if err != nil {
		return err
	}
	after, err := instructions.Skills(p.head.tree, p.scope)
	if err != nil {
		return err
	}
	if shared {
		if err := p.addNeighbours(targets, changes, before, after); err != nil {
			return err
		}
	}
	for i, t := range targets {
		if skill := changes[i].Skill; hasTriggers(t) {
			// A skill that one agent hides on both sides is still listed by those that ignore its switch.
			was, is := skill.Old, skill.New
			if was.Hidden == is.Hidden || was.Name == "" {
				was.Hidden, is.Hidden = false, false
			}
			targets[i].setView(TriggerView, Sides{listing(before, was), listing(after, is)})
		}
	}
	return nil
}

// neighbour is a trigger case of a skill whose description is as it was.
type neighbour struct {
	suite.Case
	// target has the changed description that shares most words with the request, and shared is how many.
	target, shared int
}

// addNeighbours gives the targets as many of those cases as there is room for.
func (p *planner) addNeighbours(
	targets []Target, changes []instructions.Change, before, after []instructions.Skill,
) error {
	others := slices.DeleteFunc(slices.Clone(after), func(s instructions.Skill) bool {
		wasListed := slices.ContainsFunc(before, func(old instructions.Skill) bool { return old.Name == s.Name })
		return s.Dir == "" || !wasListed || slices.ContainsFunc(changes, func(c instructions.Change) bool {
			return competes(c) && c.Skill.New.Name == s.Name
		})
	})
	lib := p.bar()
	var found []neighbour
	if err := repo.Batch(func() {
		found = nil
		lib.forget()
		// A case that several skills share runs once.
		seen := map[[2]string]bool{}
		fresh := func(c instructions.Change) []entry {
			return slices.DeleteFunc(entriesOf(lib.suitesFor(c)), func(e entry) bool {
				key := [2]string{e.file, e.ID}
				again := seen[key]
				seen[key] = true
				return again || !e.IsTrigger()
			})
		}
		for _, c := range changes {
			if competes(c) {
				fresh(c)
			}
		}
		for _, s := range others {
			entries := fresh(s.Unchanged())
			makeUnique(entries)
			for _, e := range entries {
				e.ID = s.Name + ": " + e.ID
				found = append(found, neighbour{Case: e.ForSkill(s.Name)})
			}
		}
	}, p.base.tree, p.head.tree); err != nil {
		return err
	}
	rank(found, changes)
	room, left := p.opts.Room(targets), 0
	for _, n := range found {
		t := &targets[n.target]
		if room--; room < 0 || slices.ContainsFunc(t.Cases, func(c Case) bool { return c.ID == n.ID }) {
			left++
		} else {
			t.Cases = append(t.Cases, Case{Case: n.Case, View: TriggerView})
		}
	}
	p.noteNeighboursLeft(changes, left)
	return nil
}

var word = regexp.MustCompile(`\p{Han}|[\pL\pN]{4,}`)

func wordsOf(text string) map[string]bool {
	words := map[string]bool{}
	for _, w := range word.FindAllString(strings.ToLower(text), -1) {
		words[strings.TrimSuffix(w, "s")] = true
	}
	return words
}

// rank puts first the requests that are most likely to be taken: those that should reach their
// skill, and that share most words with a changed description.
func rank(cases []neighbour, changes []instructions.Change) {
	described := map[int]map[string]bool{}
	for i, c := range changes {
		if competes(c) {
			described[i] = wordsOf(c.Skill.New.Name + " " + c.Skill.New.Description)
		}
	}
	rivals := slices.Sorted(maps.Keys(described))
	for k := range cases {
		n, request := &cases[k], wordsOf(cases[k].Input)
		n.shared = -1
		for _, i := range rivals {
			shared := 0
			for w := range request {
				if described[i][w] {
					shared++
				}
			}
			if shared > n.shared {
				n.target, n.shared = i, shared
			}
		}
	}
	slices.SortStableFunc(cases, func(a, b neighbour) int {
		return cmp.Or(min(len(b.Checks.Triggers), 1)-min(len(a.Checks.Triggers), 1), b.shared-a.shared)
	})
}

// noteNeighboursLeft tells of the trigger cases for which the budget had no room.
func (p *planner) noteNeighboursLeft(changes []instructions.Change, left int) {
	if left == 0 {
		return
	}
	at := changes[slices.IndexFunc(changes, competes)].Skill.New.Origin
	p.note(at.Path, at.Line, diag.Notice, neighboursLeftOut,
		"Of the other skills' trigger cases, the %d least like this description do not run. Raise max-calls to run them.",
		left)
	p.findings[len(p.findings)-1].Counts = diag.Counts{"cases": left}
}

// maxListed is where Claude Code cuts a description in its list of skills.
const maxListed = 1536

// listing is the text that trigger cases are answered under. Of skills with one name, own is the one listed.
func listing(skills []instructions.Skill, own instructions.Skill) instructions.Text {
	if own.Name != "" && !own.Hidden {
		skills = append(slices.DeleteFunc(slices.Clone(skills), func(s instructions.Skill) bool {
			return s.Name == own.Name
		}), own)
		slices.SortFunc(skills, func(a, b instructions.Skill) int { return cmp.Compare(a.Name, b.Name) })
	}
	var items []suite.Skill
	for _, s := range skills {
		description := []rune(s.Description)
		items = append(items,
			suite.Skill{Name: s.Name, Description: string(description[:min(len(description), maxListed)])})
	}
	var b instructions.Builder
	for line := range strings.Lines(suite.TriggerInstruction(items)) {
		var origin instructions.Origin
		if strings.HasPrefix(line, "- ") {
			origin, skills = skills[0].Origin, skills[1:]
		}
		b.Add(line, origin)
	}
	return b.Text()
}
