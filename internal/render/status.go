package render

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/verdict"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
	"github.com/ruletrial/ruletrial/internal/words"
)

// Status is what became of a case or a trial, in the word that every view has for it. A case has
// exactly one, and counts, labels and filters all come from it.
type Status string

// The statuses. A trial is Lost, Won, Tied, Unclear or NoResult.
const (
	// Lost is a case that the policy holds against the change, or a trial in which the old answer was better.
	Lost Status = "lost"
	// FailsCheck is a case that is not lost, and counts towards the verdict failed_checks.
	FailsCheck Status = "failing"
	// NoResult had a call fail, was left out, or was not run to its end.
	NoResult Status = "no result"
	// Unconfirmed is a case with a lost trial that reruns did not confirm. It is never counted as Lost.
	Unconfirmed Status = "unconfirmed"
	// Unclear has no winner: the judge could not tell or contradicted itself, or the trials disagree.
	Unclear Status = "unclear"
	Won     Status = "won"
	Tied    Status = "tied"
)

// The statuses that only studies and drafted cases have.
const (
	// Passes is an answer that was graded alone, or a case all of whose answers pass. Its opposite is FailsCheck.
	Passes Status = "passing"
	// NotGraded is an answer that neither a check nor the judge spoke on, or a case with one.
	NotGraded Status = "not graded"
	// Fell is a case that a past commit made worse.
	Fell Status = "fell"
	// Fixed is a case that a proved patch mends.
	Fixed Status = "fixed"
	// Drafted is a case that a model wrote, and that counts towards no result.
	Drafted Status = "drafted"
)

// Fails reports whether a case with the status is held against the instructions.
func (s Status) Fails() bool { return s == Lost || s == Fell || s == FailsCheck }

// Statuses lists them all, the weightiest first.
func Statuses() []Status {
	return []Status{Lost, Fell, FailsCheck, NoResult, Unconfirmed, Unclear, NotGraded, Fixed, Won, Tied, Passes, Drafted}
}

// StatusesOf returns the status of each of a comparison's cases.
func StatusesOf(c *report.Comparison) []Status {
	all := make([]Status, len(c.Cases))
	for i, decided := range derive.Decide(c).Cases {
		all[i] = caseStatus(c.Cases[i], decided.FailsChecks)
	}
	for _, i := range c.Regressed() {
		all[i] = Lost
	}
	return all
}

func caseStatus(c report.Case, failsChecks bool) Status {
	switch {
	case failsChecks:
		return FailsCheck
	case c.Status == report.Evaluated && unconfirmed(c):
		return Unconfirmed
	default:
		return outcome(c.Status, c.Better)
	}
}

func unconfirmed(c report.Case) bool {
	return c.Standing == verdict.Unconfirmed || c.Standing == verdict.Suspect || c.Standing == verdict.Repeating
}

// TrialStatus returns how a trial with two answers ended.
func TrialStatus(t report.Trial) Status { return outcome(t.Status, t.Better) }

// ResultStatus returns how a trial with one answer ended.
func ResultStatus(r report.Result) Status {
	known := map[report.Result]Status{report.Pass: Passes, report.Fail: FailsCheck, report.Ungraded: NotGraded}
	return cmp.Or(known[r], NoResult)
}

func outcome(s report.Status, better verdict.Outcome) Status {
	if s != report.Evaluated {
		return NoResult
	}
	return cmp.Or(map[verdict.Outcome]Status{verdict.Old: Lost, verdict.New: Won, verdict.Tie: Tied}[better], Unclear)
}

// Counts is how many cases have each status.
type Counts map[Status]int

// CountsOf counts a comparison's cases.
func CountsOf(c *report.Comparison) Counts {
	counts := Counts{}
	for _, s := range StatusesOf(c) {
		counts[s]++
	}
	return counts
}

// String names the statuses that some case has: "1 lost, 2 won, 6 tied".
func (c Counts) String() string {
	var parts []string
	for _, s := range Statuses() {
		if c[s] > 0 {
			parts = append(parts, s.Counted(c[s]))
		}
	}
	return strings.Join(parts, ", ")
}

// Counted says that n cases have the status.
func (s Status) Counted(n int) string {
	if strings.HasPrefix(string(s), "no ") {
		return words.Number(n) + " with " + string(s)
	}
	return words.Number(n) + " " + string(s)
}

// CaseSummary says how a case did, to follow its name: "lost 9 of 9 reruns". It starts with "lost" only if the case is.
func CaseSummary(c report.Case) string {
	var all verdict.Tally
	for _, t := range c.Trials {
		if t.Status == report.Evaluated {
			all.Add(t.Better)
		}
	}
	trials := words.Count(all.Total(), "trial")
	switch {
	case c.Standing == verdict.LeftOut:
		return "was left out"
	case c.Standing == verdict.Regressed && c.Reruns.Losses > 0:
		return fmt.Sprintf("lost %d of %s", c.Reruns.Losses, words.Count(c.Reruns.Total(), "rerun"))
	case c.Standing == verdict.Regressed || c.Standing == "" && c.Better == verdict.Old:
		return fmt.Sprintf("lost %d of %s", all.Losses, trials)
	case c.Status == report.Failed:
		return "had a call fail"
	case c.Status != report.Evaluated && all.Total() > 0:
		return "was not run to its end"
	case c.Status != report.Evaluated:
		return "was not run"
	case c.Standing == verdict.Repeating:
		return fmt.Sprintf("did worse in %d of %s, unconfirmed: the answers were the same each time", all.Losses, trials)
	case unconfirmed(c):
		return fmt.Sprintf("did worse in %d of %s, unconfirmed", all.Losses, trials)
	}
	text := cmp.Or(map[verdict.Outcome]string{verdict.New: fmt.Sprintf("won %d of %s", all.Wins, trials),
		verdict.Tie: "tied", verdict.Abstain: "is unclear: the judge could not tell"}[c.Better],
		"is unclear: it had no steady winner")
	if c.Standing == verdict.AlreadyFailing {
		text += ", and fails on both sides"
	}
	return text
}
