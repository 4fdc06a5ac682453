package chat

import (
	"encoding/json"
	"strings"

	"github.com/ruletrial/ruletrial/adapters"
)

// ReadGrades returns a judge's grades for these criteria, or nil if they cannot be matched to
// them. Grades are optional, so bad ones never cost the judgment.
func ReadGrades(data json.RawMessage, criteria string) (grades []adapters.Grades) {
	if json.Unmarshal(data, &grades) != nil || len(grades) == 0 {
		return nil
	}
	for i, g := range grades {
		grades[i] = adapters.Grades{A: readGrade(g.A), B: readGrade(g.B)}
	}
	switch len(adapters.SplitCriteria(criteria)) {
	case len(grades):
		return grades
	case 1:
		// The judge graded the sentences of one criterion apart.
		for _, g := range grades[1:] {
			grades[0] = adapters.Grades{A: both(grades[0].A, g.A), B: both(grades[0].B, g.B)}
		}
		return grades[:1]
	}
	return nil
}

func readGrade(text adapters.Grade) adapters.Grade {
	if g := adapters.Grade(strings.ToLower(strings.TrimSpace(string(text)))); g == adapters.Met || g == adapters.Unmet {
		return g
	}
	return adapters.Unknown
}

func both(a, b adapters.Grade) adapters.Grade {
	if a == adapters.Unmet || b == adapters.Met {
		return a
	}
	return b
}
