package derive

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

// study is a kind of report with its logic.
type study interface {
	// derive sets every conclusion from the evidence, and reads no stored one.
	derive()
	// exitCode is that of a study that was no dry run, and that nothing stopped.
	exitCode() int
	// evidence checks hashes and trials. What derive sets is compared without it.
	evidence(*differences)
}

func studyOf(s report.Report) study {
	switch s := s.(type) {
	case *report.History:
		return history{s}
	case *report.Run:
		return run{s}
	case *report.Audit:
		return audited{s}
	case *report.Draft:
		return drafted{s}
	case *report.Fix:
		return fixed{s}
	default:
		panic(fmt.Sprintf("no logic for a %T", s))
	}
}

// Study derives a study's conclusions from its evidence.
func Study(s report.Study) {
	studyOf(s).derive()
	s.Common().Passed = ExitCode(s) == 0
}

// ExitCode is 0 for a report that passes. That of a study which did not reach its end is 1.
func ExitCode(r report.Report) int {
	if g, ok := r.(*report.Gate); ok {
		return gateExitCode(g)
	}
	switch h := r.Common(); {
	case h.DryRun:
		return 0
	case h.Stopped != nil || h.Status != report.Completed:
		return verdict.Incomplete.ExitCode()
	}
	return studyOf(r).exitCode()
}

// VerifyStudy returns what differs between a study's stored values and those that its evidence
// gives. It leaves the derived values in the report.
func VerifyStudy(s report.Study) []string {
	var d differences
	h := s.Common()
	expect(&d, "", "dry_run", h.DryRun, h.DryRun && h.Model == "")
	studyOf(s).evidence(&d)
	stored := asTree(s)
	Study(s)
	d.trees("", stored, asTree(s))
	return d
}

// asTree returns a report as the maps, lists and values of its JSON.
func asTree(s report.Study) (tree any) {
	_ = json.Unmarshal(asStored(s), &tree) // it has just been encoded
	return tree
}

// trees compares two values of JSON. Sentences are left out, since they are only the codes in words.
func (d *differences) trees(at string, stored, derived any) {
	storedFields, isObject := stored.(map[string]any)
	derivedFields, alsoObject := derived.(map[string]any)
	storedItems, derivedItems := items(stored), items(derived)
	switch {
	case isObject && alsoObject:
		names := slices.AppendSeq(slices.Collect(maps.Keys(storedFields)), maps.Keys(derivedFields))
		slices.Sort(names)
		for _, name := range slices.Compact(names) {
			if name != "message" && name != "hint" {
				d.trees(at+"."+name, storedFields[name], derivedFields[name])
			}
		}
	case len(storedItems) > 0 && len(storedItems) == len(derivedItems):
		for i := range storedItems {
			d.trees(fmt.Sprintf("%s[%d]", at, i), storedItems[i], derivedItems[i])
		}
	case strings.HasSuffix(at, ".notes") && len(storedItems)+len(derivedItems) == 0:
	case !reflect.DeepEqual(stored, derived):
		d.add(strings.TrimPrefix(at, "."),
			fmt.Sprintf(" is stored as %.200s, and the evidence gives %.200s", asStored(stored), asStored(derived)))
	}
}

// items returns those of a list of JSON, but for the note on the length of answers. That is advice, no conclusion
// rests on it, and reports differ in how large a difference it takes.
func items(list any) []any {
	all, _ := list.([]any)
	return slices.DeleteFunc(slices.Clone(all), func(item any) bool {
		fields, _ := item.(map[string]any)
		return fields["code"] == string(report.LongerWins)
	})
}

// scored checks the evidence of a case whose answers were graded alone.
func (d *differences) scored(where string, s *report.CaseScore, c suite.Case) {
	expect(d, where, "the id of a case", s.ID, c.ID)
	for n := range s.Evidence {
		d.alone(fmt.Sprintf("%scase %s, trial %d: ", where, s.ID, n+1), &s.Evidence[n], c)
	}
}

// alone runs the checks of a trial with one answer again.
func (d *differences) alone(where string, t *report.Trial, c suite.Case) {
	if t.Status == report.Evaluated {
		stored := t.Checks
		t.Checks = map[report.Side][]suite.CheckResult{}
		d.answer(where, t, report.New, stored[report.New], c)
	}
}
