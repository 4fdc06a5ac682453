package render

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/words"
)

// style is the parameter of an ANSI colour code, or "" for none.
type style string

const (
	plain  style = ""
	bold   style = "1"
	faint  style = "2"
	strong style = "1;4"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
)

func (t Tone) style() style { return [...]style{Good: green, Caution: yellow, Bad: red}[t] }

type terminal struct {
	strings.Builder
	color bool
	first func(instructions.Hunk) bool
}

// line writes text as one line.
func (t *terminal) line(indent int, s style, text string) { t.spaced(indent, s, oneLine(text)) }

// spaced writes a line and keeps its spaces. No text in it can carry a code of its own.
func (t *terminal) spaced(indent int, s style, text string) {
	fmt.Fprintf(t, "%*s%s\n", indent, "", t.paint(s, Inert(strings.ReplaceAll(text, "\n", " "))))
}

func (t *terminal) paint(s style, text string) string {
	if t.color && s != plain && text != "" {
		return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
	}
	return text
}

// contrasted writes a label and an answer, with the pieces that differ underlined. They are those of a Line.
func (t *terminal) contrasted(indent int, label string, pieces []Piece) {
	for _, p := range pieces {
		label += t.paint(map[bool]style{true: strong}[p.Differs], p.Text)
	}
	fmt.Fprintf(t, "%*s%s\n", indent, "", label)
}

func (t *terminal) note(indent int, level diag.Level, text string) {
	if level == diag.Warning {
		t.line(indent, yellow, "warning: "+text)
	} else {
		t.line(indent, faint, "note: "+text)
	}
}

// Terminal writes the summary of a report: each target, and the verdict last, where the eye is.
func Terminal(w io.Writer, r report.Report, color bool) error {
	t := &terminal{color: color, first: once()}
	if g, ok := r.(*report.Gate); ok {
		t.gate(g)
	} else {
		t.sheet(SheetOf(r))
	}
	_, err := io.WriteString(w, t.String())
	return err
}

// BeforePatch is Terminal for a command that goes on to print the report's patch, and then names the next step itself.
func BeforePatch(w io.Writer, r report.Report, color bool) error {
	t, sheet := &terminal{color: color, first: once()}, SheetOf(r)
	if f, ok := r.(*report.Fix); ok && f.Patch != nil {
		sheet.Next = nil
	}
	t.sheet(sheet)
	_, err := io.WriteString(w, t.String())
	return err
}

func (t *terminal) gate(g *report.Gate) {
	for _, target := range WorstFirst(g) {
		t.target(g, target)
		t.WriteString("\n")
	}
	for _, s := range g.Skipped {
		t.line(0, faint, "skipped: "+s.Path+": "+Label(s.Reason))
	}
	open, folded := notesOn(g, false)
	t.notes(open, folded)
	if len(g.Skipped)+len(open)+len(folded) > 0 {
		t.WriteString("\n")
	}
	t.usage(&g.Header)
	if sides := sidesOf(g); sides != "" {
		t.line(0, faint, sides+".")
	}
	t.line(0, plain, Headline(g))
	if !g.DryRun {
		t.line(0, bold+";"+OverallTone(g).style(), "Verdict: "+strings.ToLower(Title(g))+". "+GateStatus(g))
	}
	t.next(NextStep(g))
}

func (t *terminal) next(step Prose) {
	if step != nil {
		t.line(0, plain, "Next: "+step.String())
	}
}

// notes writes those that a comment has in the open, then every other warning, and a few of the rest.
func (t *terminal) notes(open, folded []note) {
	const most = 4
	var left []note
	for i, n := range slices.Concat(open, folded) {
		if i >= len(open)+most && !isWarning(n.Diagnostic) {
			left = append(left, n)
		} else if len(n.places) > 0 {
			t.note(0, n.Level, n.places[0]+": "+n.text())
		} else {
			t.note(0, n.Level, n.text())
		}
	}
	if left != nil {
		t.line(0, faint, "and "+countNotes(left)+" more, in the report that --out writes")
	}
}

func (t *terminal) usage(h *report.Header) {
	if facts := Usage(h); len(facts) > 0 {
		t.line(0, faint, strings.Join(facts, ". ")+".")
	}
}

func (t *terminal) target(g *report.Gate, target report.Target) {
	if g.DryRun {
		t.planned(target)
		return
	}
	t.line(0, bold, fmt.Sprintf("%s: %s", Caption(target), Label(target.Verdict)))
	facts := Size(target) + "."
	if c := target.Comparison; c != nil && len(target.Drafted) == 0 {
		facts = fmt.Sprintf("%s: %s. %s", words.Count(len(c.Cases), "case"), CountsOf(c), facts)
		if length := AnswerGrowth(c); length != "" {
			facts += " Answer length " + length + "."
		}
	}
	t.line(2, plain, facts)
	if len(g.Targets) > 1 {
		t.line(2, ToneOf(target.Verdict).style(), TargetSummary(target))
	}
	if len(g.CaseGlobs) > 0 && target.Comparison != nil {
		t.pairs(target.Comparison)
	} else {
		// Beside other targets, one that passes is not worth a screen of answers.
		t.cases(examples(target.Comparison), len(g.Targets) == 1 || ToneOf(target.Verdict) != Good)
	}
	for _, h := range target.Blame {
		t.hunk("To blame: "+Place(h), h)
	}
	t.passRates(gradedCases(target))
	t.coverage(g, target)
	t.unavailable(Unavailable(target))
}

func (t *terminal) unavailable(all []Missing) {
	const most = 4
	if len(all) > 0 {
		t.note(2, diag.Notice, MissingTitle(all)+". "+ToScript)
	}
	for _, m := range all[:min(len(all), most)] {
		t.line(4, faint, "Tried `"+m.Line+"` "+m.Where()+":")
		t.line(6, plain, m.Entry)
	}
	if len(all) > most {
		t.line(4, faint, fmt.Sprintf("and %d more in the report", len(all)-most))
	}
}

func (t *terminal) hunk(heading string, h instructions.Hunk) {
	if !t.first(h) {
		return
	}
	t.line(2, bold, heading)
	for _, line := range quote(h) {
		t.line(4, map[byte]style{'-': red, '+': green}[line[0]], line)
	}
}

func (t *terminal) coverage(g *report.Gate, target report.Target) {
	if text := Reach(target); text != "" {
		t.line(2, plain, text)
	}
	_, unreached := target.Reach()
	const most = 4
	for _, h := range unreached[:min(len(unreached), most)] {
		t.hunk("Not tested: "+Place(h.Hunk)+". "+Unreached(h), h.Hunk)
	}
	if more := len(unreached) - most; more > 0 {
		t.line(2, plain, "Not tested: "+words.Count(more, "more change")+", which the report has.")
	}
	if len(unreached) > 0 && !nextReaches(g, target) {
		t.line(2, yellow, ToReach(g, target).String())
	}
}

// passRates lists the cases in focus and those in which some answer did not pass, and counts the others.
func (t *terminal) passRates(graded []report.Case) {
	const most = 12
	cases := slices.DeleteFunc(slices.Clone(graded), func(c report.Case) bool {
		return c.FocusTrials == 0 && c.Passes.Old.Passed+c.Passes.New.Passed == c.Passes.Old.Total()+c.Passes.New.Total()
	})
	flawless := len(graded) - len(cases)
	if len(cases) == 0 {
		if flawless > 0 {
			t.line(2, plain, "Every answer passes in "+words.Count(flawless, "case")+".")
		}
		return
	}
	t.line(2, plain, "Answers that pass:")
	for _, c := range cases[:min(len(cases), most)] {
		t.line(4, plain, Name(c.ID)+": "+PassRates(c))
	}
	if len(cases) > most {
		t.line(4, faint, fmt.Sprintf("and %d more in the report", len(cases)-most))
	}
	if flawless > 0 {
		t.line(4, faint, "every answer in "+words.Count(flawless, "other case"))
	}
}

// cases names every example up to a screenful, and may show the answers of the first few.
func (t *terminal) cases(shown []example, withAnswers bool) {
	const named, opened, width, steps = 12, 3, 200, 6
	for i, e := range shown[:min(len(shown), named)] {
		s := plain
		if ConcernOf(e.Case) >= ConcernOpen {
			s = red
		}
		t.line(2, s, Name(e.ID)+" "+StatusSummary(e.Case, e.status))
		if parting := PartingOf(e.spec, e.trial).String(); parting != "" && e.decisive() {
			t.line(4, bold, parting)
		}
		if !withAnswers || i >= opened || ConcernOf(e.Case) < ConcernFailing {
			continue
		}
		t.line(4, plain, "Input: "+words.Clip(e.spec.Input, width))
		answers := Abridged(Line(Answer(e.trial, report.Old)), Line(Answer(e.trial, report.New)), width)
		for _, side := range []report.Side{report.Old, report.New} {
			name := sentenceCase(string(side))
			if run := e.trial.Runs[side]; run != nil {
				t.line(4, faint, name+" steps: "+strings.Join(Steps(run, steps), " → "))
			}
			t.contrasted(4, name+": ", answers.Of(side))
		}
		for _, line := range e.grounds() {
			t.line(4, faint, words.Clip(line, width))
		}
	}
	if len(shown) > named {
		t.line(2, faint, fmt.Sprintf("and %d more", len(shown)-named))
	}
}

func (t *terminal) planned(target report.Target) {
	t.line(0, bold, Caption(target))
	if target.Status != instructions.Unchanged {
		t.line(2, plain, Size(target)+". Changed: "+words.List(target.ChangedFiles))
	}
	if len(target.CaseIDs) == 0 {
		t.note(2, diag.Warning, Reasons(target))
	} else {
		t.line(2, plain, words.Count(len(target.CaseIDs), "case")+": "+strings.Join(target.CaseIDs, ", "))
	}
}
