package script

import (
	"slices"
	"strings"
)

// mapQuestion asks which cases reach which hunk.
type mapQuestion struct {
	Hunks []struct {
		Hunk           int
		Removed, Added string
	}
	Cases []struct{ ID, Input, Checks string }
}

type opinion struct {
	Hunk    int      `json:"hunk"`
	Matters bool     `json:"matters"`
	Cases   []string `json:"cases"`
}

// reply ties a hunk to the cases whose answers or commands draw on it. One that keeps its keywords does not matter.
func (q mapQuestion) reply() map[string][]opinion {
	var opinions []opinion
	for _, hunk := range q.Hunks {
		o, both := opinion{Hunk: hunk.Hunk}, hunk.Removed+"\n"+hunk.Added
		reworded := slices.Equal(keywords(hunk.Removed), keywords(hunk.Added)) &&
			len(negation.FindAllString(hunk.Removed, -1)) == len(negation.FindAllString(hunk.Added, -1))
		for _, c := range q.Cases {
			h, rehearsed := habitFor(c.Input)
			reached := h.notices(hunk.Removed, hunk.Added)
			if !rehearsed {
				reached = len(bearing(rulesOf(both), c.Input)) > 0 ||
					strings.Contains(c.Checks, "ran: ") && len(commands(both, c.Input)) > 0
			}
			if o.Matters = o.Matters || reached || !rehearsed && !reworded; reached {
				o.Cases = append(o.Cases, c.ID)
			}
		}
		opinions = append(opinions, o)
	}
	return map[string][]opinion{"hunks": opinions}
}
