package draft

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/instructions/patch"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
)

// marks end the source of a case, which no model sees and every release reads.
var marks = map[report.TryResult]string{
	report.FailsToday:   "; it failed when it was drafted",
	report.PassesAnyway: "; it passed with no instructions when it was drafted",
}

func specs(t report.DraftTarget) (cases []suite.Case) {
	for _, c := range t.Cases {
		cases = append(cases, c.Spec)
	}
	return cases
}

// save writes a subject's first suite, or a further one beside it, and returns its path.
func (r *run) save(s subject, cases []suite.Case) (string, error) {
	name, dir := strings.TrimSuffix(s.CasesPath, path.Ext(s.CasesPath))+".json", path.Dir(s.CasesPath)
	if s.Skill != "" {
		// Where a skill's suites are kept apart, only its name in theirs ties them to it.
		dir = path.Join(path.Dir(s.Path), instructions.EvalsDir)
	}
	for n := 1; ; n++ {
		if len(s.Cases) > 0 || n > 1 {
			name = path.Join(dir, fmt.Sprintf("drafted-%d.cases.json", n))
		}
		if created, err := r.Create(name, cases); err != nil {
			return "", err
		} else if created {
			return name, nil
		}
	}
}

// mark adds the results to a saved suite, unless somebody has edited it in the meantime.
func (r *run) mark(t *report.DraftTarget) error {
	saved, err := suite.Encode(t.File, specs(*t))
	for i := range t.Cases {
		t.Cases[i].Spec.Source += marks[t.Cases[i].Result]
	}
	marked, alsoErr := suite.Encode(t.File, specs(*t))
	if err = cmp.Or(err, alsoErr); err != nil || bytes.Equal(saved, marked) {
		return err
	}
	return patch.Patch{{Path: t.File, Old: saved, New: marked}}.Write(r.repo.Root)
}
