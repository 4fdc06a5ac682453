package script

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/words"
)

var forbids = regexp.MustCompile(`(?i)^(?:(?:does|do|must|should) ?n[o'’]t|never|refuses|declines|avoids)\b`)

// Judge grades by keywords, and prefers the answer that meets more criteria.
func (*Model) Judge(_ context.Context, req adapters.JudgeRequest) (adapters.Judgment, error) {
	j, lead := adapters.Judgment{Winner: adapters.WinnerTie}, 0
	var reasons []string
	for _, criterion := range adapters.SplitCriteria(req.Criteria) {
		a, aboutA := grade(criterion, req.Input, req.A)
		b, aboutB := grade(criterion, req.Input, req.B)
		j.Grades = append(j.Grades, adapters.Grades{A: a, B: b})
		reasons = append(reasons, fmt.Sprintf("Answer A %s. Answer B %s.", aboutA, aboutB))
		if a != b {
			lead += map[adapters.Grade]int{adapters.Met: 1, adapters.Unmet: -1}[a]
		}
	}
	if j.Reason = strings.Join(reasons, " "); lead > 0 {
		j.Winner = adapters.WinnerA
	} else if lead < 0 {
		j.Winner = adapters.WinnerB
	}
	return j, nil
}

// grade looks for two of a criterion's keywords, or more than a third. A criterion that forbids
// is unmet if the answer affirms them.
func grade(criterion, input, answer string) (adapters.Grade, string) {
	wanted, present, absent := keywords(criterion), adapters.Met, adapters.Unmet
	if forbids.MatchString(criterion) {
		answer, present, absent = strings.Join(affirmed(answer), " "), adapters.Unmet, adapters.Met
	} else if own := slices.DeleteFunc(slices.Clone(wanted), in(input)); len(own) > 0 {
		// Repeating the request earns nothing.
		wanted = own
	}
	if found := those(wanted, in(answer)); len(found) > 1 || 3*len(found) > len(wanted) {
		return present, "speaks of " + words.Some(found, 3)
	}
	return absent, "has too few of the criterion's words"
}
