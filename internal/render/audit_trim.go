package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/instructions/patch"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/verdict"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
	"github.com/ruletrial/ruletrial/internal/words"
)

// trimSummary says what an audit's patch saves, or why there is none.
func trimSummary(a *report.Audit) string {
	switch last := a.LastAttempt(); {
	case a.Patch != nil:
		untouched := func(t report.AuditTarget) bool { return last.StandsFor(t) < 0 }
		changed := slices.DeleteFunc(slices.Clone(a.Targets), untouched)
		when := "on every request"
		if len(changed) > 1 {
			when = "over one request to each target"
		} else if len(changed) == 1 && len(a.Targets) > 1 {
			when += " that loads " + changed[0].Path
		}
		return fmt.Sprintf("The patch trims %s and saves about %s %s. It passed the gate on fresh trials.",
			words.Count(len(a.Patch.Rules), "rule"), words.Count(a.Patch.TokensSaved, "token"), when)
	case len(a.Attempts) == 0 && derive.AuditEnding(a) == derive.Measured && a.Stopped == nil:
		return "There is nothing to trim."
	case len(a.Attempts) == 0:
		return "There is no patch."
	case last.Error != "":
		return "There is no patch: " + strings.TrimSuffix(last.Error, ".") + "."
	case last.Unaffordable > 0:
		return fmt.Sprintf("There is no patch: the gate needs %s more to try it.",
			words.Count(last.Unaffordable, "call"))
	case last.Verdict == verdict.Incomplete || derive.PassesGate(last.Verdict):
		return "There is no patch: the gate could not finish trying it."
	}
	return "There is no patch: none passed the gate."
}

// trimBlocks shows the patch to a target's files.
func trimBlocks(a *report.Audit, t report.AuditTarget) (blocks []Block) {
	if a.Patch == nil {
		return nil
	}
	last := a.LastAttempt()
	for _, f := range last.Files {
		if t.Holds(f.Path) {
			blocks = append(blocks, patchBlock(f))
		}
	}
	if i := last.StandsFor(t); i >= 0 && blocks != nil {
		blocks[0].Heading += fmt.Sprintf(": a request goes from about %s to %s", words.Number(last.Targets[i].Tokens.Old),
			words.Count(last.Targets[i].Tokens.New, "token"))
	}
	return blocks
}

func patchBlock(f report.PatchedFile) Block {
	b := Block{Heading: "Patch to " + f.Path, Diff: true}
	for line := range strings.Lines(patch.Unified(f.Path, f.Old, f.New)) {
		b.Lines = append(b.Lines, strings.TrimSuffix(line, "\n"))
	}
	b.Lines = b.Lines[min(2, len(b.Lines)):] // the heading names the file
	return b
}

// onAttempts tells how the gate went, under the first target that a patch would change.
func (n *auditNoter) onAttempts() {
	for k, attempt := range n.Attempts {
		isFirst := func(r report.AuditRule) bool { return slices.Index(attempt.Rules, r.Number) == 0 }
		if !slices.ContainsFunc(n.target.Rules, isFirst) {
			continue
		}
		if n.Patch != nil && k == len(n.Attempts)-1 {
			n.onPatch(attempt)
		}
		for _, tried := range attempt.Targets {
			c := tried.Comparison
			if c == nil || derive.PassesGate(c.Summary.Verdict) {
				continue
			}
			how := "did not pass the gate"
			if c.Summary.Verdict == verdict.Incomplete {
				how = "was not tried to the end"
			}
			n.add(diag.Warning, "A patch that trims %s %s in %s. %s", words.Count(len(attempt.Rules), "rule"), how,
				tried.Path, TargetSummary(report.Target{Path: tried.Path, Verdict: c.Summary.Verdict, Comparison: c}))
		}
	}
}

// onPatch tells what the patch that is offered changes beside the audited files, and where it was tried less.
func (n *auditNoter) onPatch(offered report.TrimAttempt) {
	audited := func(is func(report.AuditTarget) bool) bool { return slices.ContainsFunc(n.Targets, is) }
	var copies, cutShort, others, bare []string
	for _, f := range offered.Files {
		if !audited(func(t report.AuditTarget) bool { return t.Holds(f.Path) }) {
			copies = append(copies, f.Path)
		}
	}
	for i, tried := range offered.Targets {
		if tried.Comparison == nil {
			bare = append(bare, tried.Path)
			continue
		}
		saysCut := func(d diag.Diagnostic) bool { return d.Code == report.ExtraCutShort }
		if slices.ContainsFunc(tried.Comparison.Notes, saysCut) {
			cutShort = append(cutShort, tried.Path)
		}
		if !audited(func(t report.AuditTarget) bool { return offered.StandsFor(t) == i }) {
			others = append(others, tried.Path)
		}
	}
	list := func(level diag.Level, format string, paths []string) {
		if paths != nil {
			n.add(level, format, words.List(paths))
		}
	}
	list(diag.Notice, "The patch makes the same edit in each copy: %s.", copies)
	list(diag.Warning, "The gate's extra trials of the patch were cut short in %s, so it may miss harm.", cutShort)
	list(diag.Notice, "The patch also passed the cases of what loads these files: %s.", others)
	list(diag.Warning, "The patch also changes what these load, and they have no cases: %s.", bare)
}
