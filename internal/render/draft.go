package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
	"github.com/ruletrial/ruletrial/internal/words"
)

// draftNotes has the words of a draft's notes. {cause} is what a reader, a model or the system said.
var draftNotes = map[diag.Code]string{
	report.DraftFailed:   "No cases could be written: {cause}.",
	report.PartDropped:   "{case} is saved without a part that the model got wrong: {cause}.",
	report.CaseDropped:   "{case} is left out: {cause}.",
	report.NoCorrection:  `The model finds no correction at {case}: "{cause}".`,
	report.ExcerptFailed: "No case could be written for {case}: {cause}.",
	report.NotMarked:     "The results of the trials are not in the suite: {cause}.",
	report.NoMap:         "There is no map of coverage ({cause}), so the model looked for the gaps in a list of cases.",
	report.AllReached:    "In the model's opinion the cases that exist reach every rule, so these only add variety.",
	report.FewerCases:    "The model wrote fewer usable cases than it was asked for. To get more, run this again.",
	report.NotSaved:      "The suite could not be saved: {cause}.",
	report.NotListed:     "No run finds {path} yet. List that file under the target's cases in .ruletrial.yml.",
	report.TrialsLost:    "The cases are saved, but not all were tried: {cause}. To try them: ruletrial run",
	report.InWorkTree: "Move {path} out of the repository, or have git ignore it. " +
		"A transcript may hold secrets, and the agent runs of other commands can read it there.",
}

var tryResults = map[report.TryResult]string{
	report.NotTried:     "not tried",
	report.PassesToday:  "passes",
	report.FailsToday:   "fails today",
	report.PassesAnyway: "passes with no instructions",
}

// wordDraft words each note once: before that, its message is only the cause.
func wordDraft(d *report.Draft) {
	for _, t := range d.Targets {
		for i, n := range t.Notes {
			cause := strings.TrimSuffix(n.Message, ".")
			if n.Code == report.NoMap {
				cause = Label(cause)
			}
			if n.Hint != "" {
				cause += "; " + n.Hint
			}
			t.Notes[i].Message = strings.NewReplacer("{cause}", cause, "{path}", n.Path,
				"{case}", strings.Join(n.Cases, ", ")).Replace(draftNotes[n.Code])
		}
	}
}

func draftSheet(d *report.Draft) (sheet Sheet) {
	var sentences []string
	asked := 0
	for _, t := range d.Targets {
		sheet.Sections, asked = append(sheet.Sections, draftSection(d, t)), asked+t.Asked
		if t.File != "" {
			sentences = append(sentences,
				fmt.Sprintf("Wrote %s for %s to %s.", words.Count(len(t.Cases), "case"), t.Path, t.File))
		}
	}
	if len(sheet.Sections) > 0 {
		last := &sheet.Sections[len(sheet.Sections)-1]
		last.Notes = slices.Concat(last.Notes, notDrafted(d, "Left out, since a person has to read a draft", d.Left),
			notDrafted(d, "With no cases yet", d.Bare))
	}
	sheet.Title = words.Count(d.Written(), "case") + " drafted"
	switch from := cmp.Or(d.Transcripts, &report.Transcripts{}); {
	case d.DryRun && asked > 0:
		sentences = []string{draftForecast(d, asked)}
	case sentences != nil:
		sentences = append(sentences, "Read what the model wrote, and mend or delete what is wrong.")
		sheet.Next = afterDraft(d)
	case d.Stopped != nil || len(d.Targets) == 0:
	case slices.ContainsFunc(d.Targets[0].Notes, func(n diag.Diagnostic) bool { return n.Level == diag.Error }):
		sentences = []string{"No case was saved."}
	case from.Known > 0:
		sentences = []string{"Nothing was written: each correction that was read has a case already."}
	default:
		sentences = []string{"Nothing was written: the model finds no correction that a case could test."}
	}
	if sheet.Headline = strings.Join(sentences, " "); derive.ExitCode(d) != 0 {
		sheet.Tone = Bad
	}
	return sheet
}

// notDrafted is a note on targets that got no cases, or nothing if there are none.
func notDrafted(d *report.Draft, why string, paths []string) []diag.Diagnostic {
	if len(paths) == 0 {
		return nil
	}
	return []diag.Diagnostic{{Level: diag.Notice, Message: fmt.Sprintf("%s: %s. To draft some: %s",
		why, names(paths), ruletrial("draft").path(d.Origin, paths[0]).drafting(d.Origin))}}
}

func draftForecast(d *report.Draft, asked int) string {
	then := " and tried"
	if d.Repeats == 0 {
		then = ""
	} else if d.Budget.Expected > 0 {
		then += ", and the forecast takes each for an agent run"
	}
	text := fmt.Sprintf("Up to %s would be written%s. That makes %s; max-calls is %s.", words.Count(asked, "case"),
		then, FirstRound(d.Budget), words.Number(d.Budget.MaxCalls))
	if d.Transcripts == nil {
		return text
	}
	text += " The text on stdout is all that is sent to write them: each call has its first part, and one excerpt."
	if d.Repeats > 0 {
		text += " Trying them then sends the instructions and the new cases, as run does; --no-try leaves that out."
	}
	return text
}

// afterDraft follows a draft that has saved cases. A fix that is only printed would have to be proved twice.
func afterDraft(d *report.Draft) Prose {
	for _, t := range d.Targets {
		for _, c := range t.Cases {
			if c.Result == report.FailsToday {
				return say("Run {} to have a rule proved and written for a case that fails today.",
					ruletrial("fix").onCase(c.Spec.ID).with("--write").again(d.Origin).prose())
			}
		}
	}
	return say("Commit the cases. After an edit to the instructions, run {} to try it on them.",
		checkOf(d.Origin).prose())
}

func draftSection(d *report.Draft, t report.DraftTarget) Section {
	s := Section{Path: t.Path, Label: words.Count(len(t.Cases), "new case"), Summary: draftAim(d, t),
		Columns: []string{"case", "kind", "trial", "input"}}
	if d.Model == "" && t.Asked > 0 {
		s.Label = "up to " + words.Count(t.Asked, "new case")
	}
	var scores []report.CaseScore
	var specs []suite.Case
	anyway := diag.Diagnostic{Code: report.PassAnyway, Level: diag.Notice}
	for _, c := range t.Cases {
		row, result := scoreRow(c.Today, c.Spec, d.Repeats), tryResults[c.Result]
		if c.Result == report.NotTried && c.Today.Ungraded > 0 {
			result = string(NotGraded)
		}
		if c.Result == report.PassesAnyway && !c.Control {
			row.Mark, row.Remark, anyway.Cases = Unsettled, result, append(anyway.Cases, c.Spec.ID)
		} else if c.Today.Trials == 0 {
			row.Mark, row.Status, row.Remark = Unsettled, Drafted, result
		}
		s.Cases, scores, specs = append(s.Cases, row), append(scores, c.Today), append(specs, c.Spec)
		s.Listing = append(s.Listing, Row{Mark: row.Mark,
			Cells: []string{c.Spec.ID, kindOf(c), result, words.Clip(oneLine(c.Spec.Input), 60)}})
	}
	for _, n := range t.Notes {
		if n.Level == diag.Error {
			n.Level, s.Tone = diag.Warning, Bad
		}
		s.Notes = append(s.Notes, n)
	}
	s.Notes = slices.Concat(s.Notes, failedCalls(scores, specs), Worded(derive.ScoreNotes(scores, specs)),
		unscripted(s.Cases))
	if anyway.Cases != nil {
		s.Notes = append(s.Notes, wordNote(nil, anyway))
	}
	if t.File == "" && specs != nil {
		var text strings.Builder
		_ = report.Encode(&text, specs) // they have been read as a suite
		s.Blocks = []Block{{Heading: "The cases, for you to save", Lines: strings.Split(text.String(), "\n")}}
	}
	return s
}

func kindOf(c report.DraftedCase) string {
	switch {
	case c.Control:
		return "control"
	case c.Spec.IsTrigger():
		return "trigger"
	case c.Spec.NeedsTools():
		return "agent run"
	}
	return "answer"
}

// Unread lists what was found among transcripts and not read, or is "".
func Unread(t *report.Transcripts) string {
	var parts []string
	for _, part := range []struct {
		n          int
		noun, rest string
	}{
		{t.Elsewhere, "conversation", " outside this repository"}, {t.Skipped, "file", " of no known format"},
		{t.BrokenLines, "broken line", ""},
	} {
		if part.n > 0 {
			parts = append(parts, words.Count(part.n, part.noun)+part.rest)
		}
	}
	return strings.Join(parts, ", ")
}

// draftAim says what a target's cases were written for.
func draftAim(d *report.Draft, t report.DraftTarget) string {
	if from := d.Transcripts; from != nil {
		text := fmt.Sprintf("Found %s in %s.", words.Count(from.Excerpts+from.Known+from.Left, "possible correction"),
			words.Count(from.Conversations, "conversation"))
		if from.Known > 0 {
			text += fmt.Sprintf(" With a case already: %s.", words.Number(from.Known))
		}
		if from.Left > 0 {
			text += fmt.Sprintf(" Left for a higher --count: %s.", words.Number(from.Left))
		}
		if from.Unlikely > 0 {
			text += fmt.Sprintf(" Follow-ups with no sign of a correction: %s.", words.Number(from.Unlikely))
		}
		if unread := Unread(from); unread != "" {
			text += " Passed over: " + unread + "."
		}
		return text
	}
	places := func(all []report.Passage) string {
		var each []string
		for _, p := range all {
			each = append(each, fmt.Sprintf("%s:%d", p.Path, p.Line))
		}
		return words.List(each)
	}
	var aims []string
	if t.Change != nil {
		aims = append(aims, "the change at "+places(t.Change))
	}
	if t.Missed != nil {
		aims = append(aims, "the rules that no case reached, at "+places(t.Missed))
	}
	switch {
	case aims != nil:
		return "For " + strings.Join(aims, ", and for ") + "."
	case t.Existing > 0:
		return fmt.Sprintf("For what its %s may miss.", words.Count(t.Existing, "case"))
	}
	return "For its main rules."
}
