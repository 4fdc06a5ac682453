package plan

import "slices"

// Owners says for each loaded file which target answers for its rules: its own, or else the one that loads the
// least beside it. A nested file's target thus leaves the root's rules to the root.
func Owners(all []Target) map[string]string {
	all = slices.SortedStableFunc(slices.Values(all), func(a, b Target) int {
		return len(b.Text.New.AtStart().Origins) - len(a.Text.New.AtStart().Origins)
	})
	owner := map[string]string{}
	own := func(t Target, names ...string) {
		for _, name := range names {
			owner[name] = t.Path
		}
	}
	for _, t := range all {
		own(t, t.Text.New.Paths()...)
	}
	// One that starts with a file outranks one that only points to it.
	for _, t := range all {
		own(t, t.Text.New.AtStart().Paths()...)
	}
	for _, t := range all {
		if slices.Contains(t.Text.New.Paths(), t.Path) {
			own(t, t.Path)
		}
	}
	return owner
}
