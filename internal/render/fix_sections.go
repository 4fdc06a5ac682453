package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/verdict"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
	"github.com/ruletrial/ruletrial/internal/verdict/fix"
	"github.com/ruletrial/ruletrial/internal/words"
)

// fixSection tells how a target's cases do without a patch, and with the one that was proved.
func fixSection(f *report.Fix, target string) Section {
	s := Section{Path: target, Tone: Bad}
	var seen, held []string
	var scores []report.CaseScore
	goals := 0
	for _, c := range f.Cases {
		if c.Target != target {
			continue
		}
		s.Cases = append(s.Cases, fixRow(f, c))
		if c.Before != nil {
			scores = append(scores, *c.Before)
		}
		if c.PassesAlready() {
			continue
		} else if goals++; c.HeldOut {
			held = append(held, Name(c.Spec.ID))
		} else {
			seen = append(seen, Name(c.Spec.ID))
		}
	}
	if f.Check == nil && len(scores) > 0 {
		s.Notes = failedCalls(scores, specsOf(s.Cases))
	}
	switch {
	case f.Model == "":
		s.Label, s.Tone, s.Cases = words.Count(goals, "case")+" chosen", Good, nil
	case goals == 0:
		s.Label, s.Tone = "nothing to fix", Good
	case f.Patch != nil:
		s.Label, s.Tone = words.Count(goals, "case")+" fixed", Good
		s.Columns = []string{"Case", "Without the patch", "With it", "Against no patch"}
		for _, c := range f.Cases {
			if c.Target == target && !c.PassesAlready() {
				s.Rows = append(s.Rows, recoveryRow(f, c))
			}
		}
	case f.Check == nil:
		s.Label = words.Count(goals, "case") + " failing"
	default:
		s.Label = words.Count(goals, "case") + " regressed"
	}
	// What the proposer saw has no bearing on a revert.
	proposed := slices.ContainsFunc(f.Candidates, func(c report.FixCandidate) bool { return c.Kind != report.Revert })
	if proposed && (f.Patch == nil || f.Patch.Kind != report.Revert) {
		s.Summary = "The proposer saw " + cmp.Or(words.List(seen), "none of these cases") + ". " +
			heldOut(f, target, held)
	}
	if len(s.Rows) > 1 {
		s.Notes = append(s.Notes, diag.Diagnostic{Level: diag.Notice,
			Message: "Recovery is confirmed for these cases together, and not for each alone."})
	}
	return s
}

func specsOf(rows []CaseRow) (specs []suite.Case) {
	for _, r := range rows {
		specs = append(specs, r.Case)
	}
	return specs
}

// heldOut says which of a target's cases the proposer did not see.
func heldOut(f *report.Fix, target string, held []string) string {
	others := "the rest of the suite"
	for _, g := range f.Gates() {
		for _, t := range g.Targets {
			if t.Path != target {
				continue
			}
			n := len(slices.DeleteFunc(slices.Clone(t.CaseIDs), func(id string) bool {
				return slices.ContainsFunc(f.Cases,
					func(c report.FixCase) bool { return c.Spec.ID == id && !c.PassesAlready() })
			}))
			if others = words.Count(n, "other case"); n == 0 {
				others = ""
			}
		}
	}
	if others != "" {
		held = append(held, others)
	}
	if held == nil {
		return "There is no other case to hold out, so nothing shows that a patch works beyond that."
	}
	return "Held out for the proof: " + words.List(held) + "."
}

// fixRow has a case's trials: those of the proof's gate if it is fixed, and else those that show it failing.
func fixRow(f *report.Fix, c report.FixCase) CaseRow {
	row := CaseRow{Name: Name(c.Spec.ID), Case: c.Spec, Mark: Failing, Status: Lost}
	if f.Patch != nil && !c.PassesAlready() {
		row.Mark, row.Status, row.Score = Passing, Fixed, string(Fixed)
		row.Trials = derive.TrialsOf(f.LastProof().Gate, c)
		return row
	} else if c.Before != nil {
		return scoreRow(*c.Before, c.Spec, fix.FirstLook)
	}
	row.Trials = derive.TrialsOf(f.Check, c)
	var tally verdict.Tally
	for _, t := range row.Trials {
		tally.Add(t.Better)
	}
	row.Remark = fmt.Sprintf("lost %d of %s", tally.Losses, words.Count(tally.Total(), "trial"))
	return row
}

// recoveryRow counts a case's fresh trials with a proved patch against the text without it.
func recoveryRow(f *report.Fix, c report.FixCase) Row {
	var tried report.Case
	for _, r := range f.LastProof().Recoveries {
		for _, rc := range r.Comparison.Cases {
			if r.Target == c.Target && rc.ID == c.Spec.ID {
				tried = rc
			}
		}
	}
	var tally verdict.Tally
	for _, t := range tried.Trials {
		tally.Add(t.Better)
	}
	passed := func(side report.Side) string {
		r := tried.Passes.Of(side)
		if r.Passed+r.Failed == 0 {
			return PassRate(tried, side)
		}
		return fmt.Sprintf("%d of %d pass", r.Passed, r.Total())
	}
	// The patched text is the old side there. An answer that wins by its checks is graded only in the gate.
	with := passed(report.Old)
	if good, trials := derive.PassesWith(f.LastProof(), c); c.Before != nil && trials > 0 {
		with = fmt.Sprintf("%d of %d pass", good, trials)
	}
	return Row{Mark: Passing, Cells: []string{Name(c.Spec.ID), passed(report.New), with,
		fmt.Sprintf("won %d, lost %d", tally.Losses, tally.Wins)}}
}

// searchSection tells what became of the candidates, and shows the patch.
func searchSection(f *report.Fix) Section {
	s := Section{Path: "Patch", Label: "none", Tone: Bad, Blocks: fixBlocks(f), Overall: true}
	note := func(level diag.Level, format string, args ...any) {
		d := diag.Diagnostic{Level: level, Message: fmt.Sprintf(format, args...)}
		if !slices.ContainsFunc(s.Notes, func(n diag.Diagnostic) bool { return n.Message == d.Message }) {
			s.Notes = append(s.Notes, d)
		}
	}
	written, short := 0, 0
	for i, c := range f.Candidates {
		if c.Kind == report.Revert {
			continue
		}
		proved := slices.ContainsFunc(f.Proofs, func(p report.FixProof) bool { return p.Candidate == i })
		if written++; c.Refused != "" {
			note(diag.Notice, "A proposal was refused: %s.", strings.TrimSuffix(c.Refused, "."))
		} else if c.Screened > 0 && !proved {
			short++
		}
	}
	if short > 0 {
		note(diag.Notice, "Of %s, %s did not help enough in the screening.",
			words.Count(written, "proposal"), words.Number(short))
	}
	// The headline tells of a run that was ended. Each step that then failed would only say it again.
	ended := f.Patch == nil && (f.Stopped != nil || LimitReached(&f.Header))
	for _, p := range f.Proofs {
		switch name := candidateName(f.Candidates[p.Candidate], p.Files); p.Outcome {
		case fix.Proved:
		case fix.Incomplete:
			if !ended {
				note(diag.Warning, "The proof of a patch that %s was cut short: %s.", name, proofFault(f, p))
			}
		default:
			note(diag.Notice, "A patch that %s failed its proof: %s.", name, proofFault(f, p))
		}
	}
	for i := 0; !ended && i < len(f.Setbacks); i++ {
		switch why := strings.TrimSuffix(f.Setbacks[i].Message, "."); f.Setbacks[i].Code {
		case report.ProposalFailed:
			note(diag.Warning, "A call for proposals gave none: %s.", why)
		case report.ScreeningFailed:
			note(diag.Warning, "A candidate could not be screened in full: %s.", why)
		case report.NoRoomToRewrite:
			note(diag.Warning,
				"The budget had no room to prove a rewrite and a revert. Raise max-calls or max-cost for that.")
		}
	}
	if f.Patch == nil {
		return s
	}
	last := f.LastProof()
	chosen := f.Candidates[last.Candidate]
	if s.Label, s.Tone = candidateName(chosen, last.Files), Good; chosen.Reason != "" {
		s.Summary = "The model's reason: " + chosen.Reason
	}
	var tried, bare []string
	for i := 0; last.Gate != nil && i < len(last.Gate.Targets); i++ {
		if t := last.Gate.Targets[i]; t.Comparison == nil {
			bare = append(bare, t.Path)
		} else {
			tried = append(tried, fmt.Sprintf("%s (%s)", t.Path, words.Count(len(t.CaseIDs), "case")))
		}
	}
	if tried != nil {
		note(diag.Notice, "The gate passed it on %s.", words.List(tried))
	}
	if bare != nil {
		note(diag.Warning, "With it these still differ from the base, and no case tests that: %s.", words.List(bare))
	}
	return s
}
