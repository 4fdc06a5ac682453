package suite

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/words"
)

// Gap is one thing that a suite asks for and does not get.
type Gap struct {
	Code diag.Code
	Path string
	Line int
	// Case is the id of the case that it is in, if it is in one.
	Case string
	// Subject is the check, file, field or step that is not used. Reason says why.
	Subject, Reason string
	// LeftOut is how many cases do not run for it. Those that cannot be counted, as a script's, are one.
	LeftOut int
}

// The reasons that callers tell apart.
const (
	switchedOff  = "it is switched off"
	partOfChange = "it is part of the change"
)

// The names in the Counts of a suite's findings.
const (
	// CountLeftOut is the cases that do not run at all.
	CountLeftOut = "cases_left_out"
	// CountCases is the cases that run without something, and CountChecks and CountAttachments what they lack.
	CountCases       = "cases"
	CountChecks      = "checks"
	CountAttachments = "attachments"
)

// DueToChange reports whether the gap is there only because of the files that are being compared.
func (g Gap) DueToChange() bool { return g.Reason == partOfChange }

// Finding words one gap.
func (g Gap) Finding() diag.Diagnostic {
	var what string
	switch {
	case g.Code == UnsupportedStep:
		what = fmt.Sprintf("step %.80q is skipped", g.Subject)
	case g.Code == CaseLeftOut && g.Case != "":
		what = fmt.Sprintf("case %.80q is left out", g.Case)
	case g.Code == CaseLeftOut && g.Subject != "":
		what = fmt.Sprintf("the cases under %.200q are left out", g.Subject)
	case g.Code == CaseLeftOut:
		what = amount(g.LeftOut, "case is", "cases are") + " left out"
	case g.Code == CheckNotRun:
		what = pick(g.Case == "", "", fmt.Sprintf("case %.80q: ", g.Case)) +
			fmt.Sprintf("the %.80q check is not run", g.Subject)
	default:
		what = fmt.Sprintf("case %.80q runs without %.200q", g.Case, g.Subject)
	}
	return diag.Diagnostic{Path: g.Path, Line: g.Line, Code: g.Code, Message: what + ": " + g.Reason,
		Level: pick(g.Reason == switchedOff, diag.Notice, diag.Warning)}
}

// Fold returns one finding for each kind of gap of one suite, in the place of the first of that kind.
func Fold(gaps []Gap) []diag.Diagnostic {
	var findings []diag.Diagnostic
	for _, kind := range groupBy(gaps, func(g Gap) string { return string(g.Code) }) {
		findings = append(findings, foldKind(kind))
	}
	return findings
}

func foldKind(gaps []Gap) diag.Diagnostic {
	f := gaps[0].Finding()
	f.Cases = distinct(gaps, func(g Gap) string { return g.Case })
	leftOut := 0
	for _, g := range gaps {
		leftOut += g.LeftOut
		if g.Reason != switchedOff {
			f.Level = diag.Warning
		}
	}
	var what string
	switch cases := amount(len(f.Cases), "case", "cases"); f.Code {
	case CaseLeftOut, UnsupportedStep:
		f.Counts, what = diag.Counts{CountLeftOut: leftOut}, amount(leftOut, "case is", "cases are")+" left out"
	case CheckNotRun:
		f.Counts = diag.Counts{CountChecks: len(gaps), CountCases: len(f.Cases)}
		what = fmt.Sprintf("%d checks%s are not run", len(gaps), pick(len(f.Cases) == 0, "", " in "+cases))
	default:
		f.Counts = diag.Counts{CountAttachments: len(gaps), CountCases: len(f.Cases)}
		what = fmt.Sprintf("%d attachments of %s do not reach the model", len(gaps), cases)
	}
	if len(gaps) > 1 {
		f.Message = what + ": " + byReason(gaps)
	}
	return f
}

// byReason writes `"a" and "b" (one reason); "c" (another)`.
func byReason(gaps []Gap) string {
	const most = 3
	reasons := groupBy(gaps, func(g Gap) string { return g.Reason })
	var parts []string
	for _, same := range reasons[:min(most, len(reasons))] {
		names := distinct(same, func(g Gap) string { return pick(g.Subject == "", g.Case, g.Subject) })
		parts = append(parts, strings.TrimSpace(Quote(names)+" ("+same[0].Reason+")"))
	}
	if len(reasons) > most {
		parts = append(parts, "and others")
	}
	return strings.Join(parts, "; ")
}

// Quote lists the first few of some names for a message.
func Quote(names []string) string {
	const most = 5
	var quoted []string
	for _, name := range names[:min(most, len(names))] {
		quoted = append(quoted, fmt.Sprintf("%.120q", name))
	}
	if len(names) > most {
		quoted = append(quoted, strconv.Itoa(len(names)-most)+" more")
	}
	return words.Enumerate(quoted)
}

func amount(n int, one, several string) string {
	return strconv.Itoa(n) + " " + pick(n == 1, one, several)
}

// groupBy keeps the order in which the keys first appear.
func groupBy(gaps []Gap, key func(Gap) string) [][]Gap {
	var groups [][]Gap
	index := map[string]int{}
	for _, g := range gaps {
		i, known := index[key(g)]
		if !known {
			i, groups = len(groups), append(groups, nil)
			index[key(g)] = i
		}
		groups[i] = append(groups[i], g)
	}
	return groups
}

func distinct(gaps []Gap, name func(Gap) string) []string {
	var names []string
	for _, same := range groupBy(gaps, name) {
		names = append(names, name(same[0]))
	}
	return slices.DeleteFunc(names, isBlank)
}

// maxGaps bounds what defaults can multiply. Cases that are left out are counted past it.
const maxGaps = 5 * MaxCases

func (l *loader) record(at place, g Gap) {
	g.Path, g.Line, g.Reason = l.show(at.file), at.line, fmt.Sprintf("%.300s", g.Reason)
	if g.LeftOut > 0 || len(l.suite.Gaps) < maxGaps {
		l.suite.Gaps = append(l.suite.Gaps, g)
	}
}

func (l *loader) leaveOut(at place, id, reason string) {
	l.record(at, Gap{Code: CaseLeftOut, Case: id, Reason: reason, LeftOut: 1})
}

// leaveOutAll is for the cases under a field or a reference, or with no subject for those of the file.
func (l *loader) leaveOutAll(at place, subject string, cases int, reason string) {
	l.record(at, Gap{Code: CaseLeftOut, Subject: subject, Reason: reason, LeftOut: max(cases, 1)})
}

func (l *loader) skipCheck(at place, id, kind, reason string) {
	l.record(at, Gap{Code: CheckNotRun, Case: id, Subject: kind, Reason: reason})
}

// runWithout is for a file or a field that the model is not given.
func (l *loader) runWithout(at place, code diag.Code, id, subject, reason string) {
	// A file of the change is in the workspace, as each side has it.
	l.lacks += pick(reason == partOfChange, 0, 1)
	l.record(at, Gap{Code: code, Case: id, Subject: subject, Reason: reason})
}
