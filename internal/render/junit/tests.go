package junit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/render"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/verdict"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
)

// wholeTarget names the test that speaks for a target where no case does.
const wholeTarget = "(verdict)"

// maxSteps is the most steps of a run that fit in a line.
const maxSteps = 12

func tests(g *report.Gate, t report.Target) (all []testCase) {
	v, fails := derive.Fails(g, t)
	if t.Comparison != nil && len(t.Drafted) == 0 {
		all = caseTests(t, fails)
	}
	why := &result{Message: lines(render.Explanation(g, t))}
	explained := slices.ContainsFunc(all, func(c testCase) bool { return c.Failure != nil || c.Error != nil })
	switch {
	case explained:
	case fails && v == verdict.Incomplete:
		all = append(all, testCase{Name: wholeTarget, Error: why})
	case fails:
		all = append(all, testCase{Name: wholeTarget, Failure: why})
	case len(all) == 0 || render.ToneOf(t.Verdict) == render.Caution:
		all = append(all, testCase{Name: wholeTarget, Skipped: why})
	}
	return all
}

func caseTests(t report.Target, fails bool) []testCase {
	c := t.Comparison
	statuses := render.StatusesOf(c)
	all := make([]testCase, len(c.Cases))
	for i, rc := range c.Cases {
		test, said := testCase{Name: lines(rc.ID)}, render.Name(rc.ID)+" "+render.StatusSummary(rc, statuses[i])
		concern := render.ConcernOf(rc)
		harmful := statuses[i] == render.Lost || statuses[i] == render.FailsCheck
		switch {
		case fails && harmful:
			parting, rest := evidence(rc, c.Suite[i])
			message := strings.TrimSuffix(said+". "+parting, ". ")
			test.Failure = &result{lines(message), lines(append(rest, blamed(t)...)...)}
		case fails && concern == render.ConcernError:
			test.Error = &result{lines(said), lines(callFailures(rc)...)}
		case harmful:
			test.Skipped = &result{Message: lines(said + ", which does not fail this gate")}
		case rc.Status != report.Evaluated || concern == render.ConcernOpen ||
			rc.Better == verdict.Abstain || rc.NeverPasses():
			test.Skipped = &result{Message: lines(said)}
		default:
			test.Output = lines(said)
		}
		if rates := render.PassRates(rc); rates != "" {
			test.Output = lines(append([]string{said, "Answers that pass: " + rates}, render.UnmetCriteria(rc)...)...)
		}
		all[i] = test
	}
	return all
}

// evidence shows the first trial that the case lost, or else in which it failed a check, and where its runs parted.
func evidence(c report.Case, spec suite.Case) (parting string, said []string) {
	said = []string{"Input: " + spec.Input}
	if spec.Criteria != "" {
		said = append(said, "Criteria: "+spec.Criteria)
	}
	at := slices.IndexFunc(c.Trials, func(t report.Trial) bool { return t.Better == verdict.Old })
	if at < 0 {
		at = slices.IndexFunc(c.Trials, func(t report.Trial) bool { return derive.Evidence(t).NewFails })
	}
	if at < 0 {
		return "", said
	}
	t := c.Trials[at]
	answers := render.Excerpts(render.Answer(t, report.Old), render.Answer(t, report.New), maxLine-100)
	for _, side := range []report.Side{report.Old, report.New} {
		name := report.Sides[string]{Old: "Old", New: "New"}.Of(side)
		if run := t.Runs[side]; run != nil {
			said = append(said, name+" steps: "+strings.Join(render.Steps(run, maxSteps), " → "))
		}
		said = append(said, name+" answer: "+answers.Of(side))
	}
	for _, check := range t.Checks[report.New] {
		if !check.Passed {
			said = append(said, fmt.Sprintf("Failed check %s: %s", check.Kind, check.Value))
		}
	}
	for _, j := range t.Judgments {
		said = append(said, render.JudgeHeading(j)+": "+j.Reason)
	}
	return render.PartingOf(spec, t).String(), said
}

func callFailures(c report.Case) (said []string) {
	for _, t := range c.Trials {
		if t.Status == report.Failed {
			said = append(said, fmt.Sprintf("Trial %d: %s", t.Number, render.CallFailure(t)))
		}
	}
	return said
}
