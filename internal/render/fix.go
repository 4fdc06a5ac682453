package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/instructions/patch"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/verdict"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
	"github.com/ruletrial/ruletrial/internal/verdict/fix"
	"github.com/ruletrial/ruletrial/internal/words"
)

func wordFix(f *report.Fix) {
	// The gates within a fix have worded themselves. A checkpoint may share the proofs with the run.
	if f.Status == report.Running {
		return
	}
	for _, p := range f.Proofs {
		for _, r := range p.Recoveries {
			WordComparison(r.Comparison)
		}
	}
}

func fixSheet(f *report.Fix) (sheet Sheet) {
	var targets []string
	for _, c := range f.Cases {
		if !slices.Contains(targets, c.Target) {
			targets, sheet.Sections = append(targets, c.Target), append(sheet.Sections, fixSection(f, c.Target))
		}
	}
	if len(f.Candidates)+len(f.Setbacks) > 0 {
		sheet.Sections = append(sheet.Sections, searchSection(f))
	}
	switch sheet.Tone = Bad; {
	case f.DryRun:
		sheet.Headline = fixForecast(f)
	case f.Result == report.Fixed:
		sheet.Title, sheet.Tone, sheet.Headline = "Fix proved", Good, FixSummary(f)
	case f.Result == report.NothingToFix:
		sheet.Title, sheet.Tone, sheet.Headline = "Nothing to fix", Good, nothingToFix(f)
	case f.Result == report.NotARegression:
		sheet.Title, sheet.Headline = "No patch", notARegression(f.Check)
	case f.Result == report.NotProved:
		sheet.Title, sheet.Headline = "No fix proved", notProved(f)
	default:
		sheet.Title, sheet.Headline = "Incomplete", fixShortfall(f)
	}
	if f.Strict && f.Check != nil {
		sheet.Headline += " This is by the confirm policy. Yours is strict, under which one lost trial " +
			"blocks an edit, so check can still fail."
	}
	sheet.Next = afterFix(f, sheet.Sections)
	return sheet
}

// FixSummary says what a proved patch does, and what shows that it helps.
func FixSummary(f *report.Fix) string {
	p := f.LastProof()
	text := "A patch that " + candidateName(f.Candidates[p.Candidate], p.Files) + " is proved on fresh trials: "
	names, one := goalNames(f)
	verb := map[bool]string{true: " recovers", false: " recover"}[one]
	if f.Check == nil {
		verb = map[bool]string{true: " now passes", false: " now pass"}[one]
	}
	if p.Gate == nil || len(p.Gate.Targets) == 0 {
		return text + names + verb + ", and the instructions that it touches are as in the base."
	}
	if text += names + verb + ", and the suite passes the gate."; f.Patch.Kind != report.Revert {
		text += " A model wrote it: read it before you keep it."
	}
	return text
}

// goalIDs lists the cases that a patch is for.
func goalIDs(f *report.Fix) (ids []string) {
	for _, c := range f.Cases {
		if !c.PassesAlready() && !slices.Contains(ids, c.Spec.ID) {
			ids = append(ids, c.Spec.ID)
		}
	}
	return ids
}

// goalNames names those cases, and says whether there is one.
func goalNames(f *report.Fix) (string, bool) {
	ids := goalIDs(f)
	for i, id := range ids {
		ids[i] = Name(id)
	}
	if len(ids) > 3 {
		return words.Count(len(ids), "case"), false
	}
	return words.List(ids), len(ids) == 1
}

// candidateName goes on from "A patch that". The files are known once it has had a proof.
func candidateName(c report.FixCandidate, files []report.PatchedFile) string {
	var places []string
	for _, h := range c.Hunks {
		places = append(places, Place(h))
	}
	for i := 0; c.Hunks == nil && i < len(files); i++ {
		places = append(places, files[i].Path)
	}
	if len(places) > 3 {
		places = append(places[:2], words.Count(len(places)-2, "more place"))
	}
	verb := map[report.CandidateKind]string{report.Revert: "takes back", report.Rewrite: "rewrites"}[c.Kind]
	return cmp.Or(verb, "edits") + " " + cmp.Or(words.List(places), "the instructions")
}

func fixForecast(f *report.Fix) string {
	limit := fmt.Sprintf(" Expect some hundreds of calls in all, and never more than max-calls, %s.",
		words.Number(f.Budget.MaxCalls))
	proof := fmt.Sprintf("A proof takes about %d trials for each, and the gate on the whole suite; "+
		"there are %d at most.", 2*fix.ProofTrials, fix.MostProofs)
	switch {
	case f.Check == nil:
		return fmt.Sprintf("%s would be answered %d times, in up to %s. For those that fail, a model would propose "+
			"edits. %s", words.Count(len(f.Cases), "case"), fix.FirstLook,
			words.Count(f.Budget.FirstRound, "call"), proof) + limit
	case f.Budget.FirstRound == 0:
		return nothingToFix(f)
	}
	return fmt.Sprintf("The change would be checked first: %s, with up to %s in the first round, or none if check has "+
		"just run. For cases that regress, reverts and rewrites would be screened. %s",
		words.Count(len(f.Check.Targets), "target"), words.Count(f.Budget.FirstRound, "call"), proof) + limit
}

func nothingToFix(f *report.Fix) string {
	switch {
	case f.Check == nil && len(f.Cases) == 1:
		return fmt.Sprintf("Nothing to fix: %s already passes, in %d trials of %[2]d.",
			Name(f.Cases[0].Spec.ID), fix.FirstLook)
	case f.Check == nil:
		return fmt.Sprintf("Nothing to fix: all %s already pass, in %d trials each.", words.Count(len(f.Cases), "case"),
			fix.FirstLook)
	case len(f.Check.Targets) == 0:
		return "Nothing to fix: no instructions differ from the base."
	case f.Check.Verdict == verdict.NotEvaluated && f.Budget.FirstRound == 0:
		return "Nothing to fix: the change has no cases, so nothing blocks it."
	case f.Strict:
		return fmt.Sprintf("Nothing to fix: no case is confirmed worse (%s).", Label(f.Check.Verdict))
	}
	return fmt.Sprintf("Nothing to fix: the change is not blocked (%s).", Label(f.Check.Verdict))
}

func notARegression(g *report.Gate) string {
	if ids := derive.FailingAdded(g); ids != nil {
		return fmt.Sprintf("No patch: this change adds %s whose checks fail under the old text too, so no revert helps.",
			words.Count(len(ids), "case"))
	}
	return fmt.Sprintf("No patch: the verdict is %s, which fail-on lists, and no case regressed.", Label(g.Verdict))
}

func notProved(f *report.Fix) string {
	why, screened := "no proposal could be used", func(c report.FixCandidate) bool { return c.Screened > 0 }
	if n := len(f.Proofs); n > 0 {
		why = proofFault(f, f.LastProof())
		if why = "with the one patch that came to a proof, " + why; n > 1 {
			why = fmt.Sprintf("%d proofs failed; in the last, %s", n, proofFault(f, f.LastProof()))
		}
	} else if slices.ContainsFunc(f.Candidates, screened) {
		why = "with each patch that was tried, a case still fails"
	}
	return "No fix is proved: " + why + "."
}

// proofFault says why a proof failed.
func proofFault(f *report.Fix, p report.FixProof) string {
	switch p.Outcome {
	case fix.Unconfirmed:
		if slices.ContainsFunc(p.Recoveries, func(r report.Recovery) bool {
			return slices.ContainsFunc(r.Comparison.Cases,
				func(c report.Case) bool { return c.Standing == verdict.Repeating })
		}) {
			return "the model only repeated its answers, which confirms nothing unless the case has a check"
		}
		return "the cases were not confirmed better than without it"
	case fix.StillFails:
		for _, c := range f.Cases {
			if good, trials := derive.PassesWith(p, c); !c.PassesAlready() && !fix.Passes(good, trials) {
				held := map[bool]string{true: ", which was held out,"}[c.HeldOut]
				return fmt.Sprintf("%s%s passed only %d of %d", Name(c.Spec.ID), held, good, trials)
			}
		}
	case fix.Blocked:
		g, by := p.Gate, "the gate"
		if p.Recheck != nil {
			g, by = p.Recheck, "check, with its cached answers,"
		}
		for _, t := range g.Targets {
			if c := t.Comparison; c != nil && len(c.Regressed()) > 0 {
				return fmt.Sprintf("%s found %s worse in %s", by, Name(c.Cases[c.Regressed()[0]].ID), t.Path)
			}
		}
		return fmt.Sprintf("%s gave the verdict %s", by, Label(g.Verdict))
	}
	return strings.TrimSuffix(cmp.Or(failureIn(p), "it could not be tried to the end"), ".")
}

// failureIn returns the message of a call that failed in a proof, or "".
func failureIn(p report.FixProof) string {
	for _, c := range p.Comparisons() {
		for _, tried := range c.Cases {
			if t, found := firstFailure(tried.Trials); found {
				return t.Message
			}
		}
	}
	return ""
}

func fixShortfall(f *report.Fix) string {
	switch tooMany := f.Setback(report.NoRoomToProve); {
	case f.Stopped != nil || f.Status != report.Completed:
		return "No fix is proved."
	case tooMany != nil:
		return "No fix was looked for: " + tooMany.Message + "."
	case LimitReached(&f.Header):
		return "No fix is proved: the budget ended first."
	case f.Check != nil && f.Check.Verdict == verdict.Incomplete:
		return "No fix was looked for, since the check is incomplete. " + Headline(f.Check)
	case f.Check == nil && len(f.Cases) == 0:
		return noCases
	case refusedRevert(f) != "":
		return "No fix is proved: the change cannot be taken back: " + refusedRevert(f) + "."
	}
	return "No fix is proved: calls failed."
}

// refusedRevert says why some revert could not be tried, or is "".
func refusedRevert(f *report.Fix) string {
	for _, c := range f.Candidates {
		if c.Kind == report.Revert && c.Refused != "" {
			return strings.TrimSuffix(c.Refused, ".")
		}
	}
	return ""
}

// fixBlocks shows a proved patch. On a terminal the command prints it.
func fixBlocks(f *report.Fix) (blocks []Block) {
	for i := 0; f.Patch != nil && i < len(f.Patch.Files); i++ {
		file := f.Patch.Files[i]
		b := patchBlock(file)
		if b.OffTerminal = true; file.Is == patch.Absent {
			b.Heading += ", which deletes it"
		} else if file.Was == patch.Absent {
			b.Heading += ", which restores it"
		}
		blocks = append(blocks, b)
	}
	return blocks
}
