package suite

import (
	"strings"
	"testing"
)

func TestReadingThePick(t *testing.T) {
	names := []string{"pdf", "pdf-forms", "docx", "Release Notes", "ok"}
	for want, replies := range map[string][]string{
		"pdf": {"pdf", "PDF.", `"pdf"`, "`pdf`", "**pdf**", "/pdf", "- pdf", "```\npdf\n```",
			"Skill: pdf", `{"skill": "pdf"}`,
			"I would use the `pdf` skill.", "The best match is pdf.", "Sure! pdf", "I'd load:\n\npdf", "pdf, not pdf-forms",
			"pdf\n\ndocx is for Word files.", "pdf - it is not a form", "Use pdf because docx does not fit"},
		"pdf-forms": {"pdf-forms", "'PDF-Forms'", "pdf-forms (not pdf)",
			"Use pdf-forms to fill the PDF.", "pdf-forms, since the file is PDF"},
		"docx":          {"docx", "Use docx to convert the PDF.", "docx. The pdf skill is close."},
		"Release Notes": {"release notes", "I pick “Release Notes”."},
		"ok":            {"ok", "OK.\n"},
		"": {"none", "None.", "", "none - pdf is for documents", "No skill applies, not even the pdf skill.",
			"I wouldn't use pdf.",
			"The pdf skill does not apply.", "pdfs", "my-pdf", "pdf_tools"},
	} {
		for _, reply := range replies {
			for _, name := range names {
				if got := picks(reply, []string{name}); got != (name == want) {
					t.Errorf("%q picks %q: %v", reply, name, got)
				}
			}
		}
	}
}

func TestTriggerCasesAcceptTheOldAndTheNewName(t *testing.T) {
	s := loadText(t, "trigger-evals.json",
		`[{"query": "Fill this form", "should_trigger": true, "invocation_type": "implicit"},
		{"prompt": "Fill this form!", "should_trigger": false}]`)
	wantJSON(t, s.Cases, `[{"id": "fill-this-form", "input": "Fill this form", "checks": {"triggers": []}},
		{"id": "fill-this-form-2", "input": "Fill this form!", "checks": {"not_triggers": []}}]`)
	yes, no := s.Cases[0].ForSkill("forms", "pdf-forms"), s.Cases[1].ForSkill("forms", "pdf-forms")
	checkRoundTrip(t, []Case{yes, no})
	if s.Format != TriggerSet || !yes.IsTrigger() || !no.IsTrigger() || len(s.Cases[0].Checks.Triggers) != 0 {
		t.Errorf("suite = %+v", s)
	}
	for reply, picked := range map[string]bool{"forms": true, "pdf-forms": true, "pdf": false, "none": false} {
		if passesAll(yes.Checks, reply) != picked || passesAll(no.Checks, reply) == picked {
			t.Errorf("%q: picked is not %v", reply, picked)
		}
	}
	wantJSON(t, Case{Checks: Checks{NotTriggers: []string{"other"}}}.ForSkill("forms").Checks,
		`{"not_triggers": ["other"]}`)
	if (Case{Criteria: "c"}).ForSkill("forms").IsTrigger() {
		t.Error("binding made a trigger case of an answer case")
	}
}

func TestOtherFormsOfTriggerSet(t *testing.T) {
	for name, text := range map[string]string{
		"lists.json":  `{"skill": "s", "should_trigger": ["a"], "should_not_trigger": ["b"]}`,
		"nested.json": `{"triggers": {"should_trigger": [{"prompt": "a"}], "should_not_trigger": ["b"]}}`,
		"evals.json": `{"evals": [{"prompt": "a", "should_trigger": true, "assertions": ` +
			`[]}, {"prompt": "b", "should_trigger": false, "expected_output": "Stays out"}]}`,
		"fire.json":     `{"shouldFire": ["a"], "shouldNotFire": ["b"]}`,
		"splits.json":   `{"train": {"should_trigger": ["a"]}, "validation": {"should_not_trigger": ["b"]}}`,
		"activate.json": `[{"query": "a", "should_activate": true}, {"query": "b", "expected_trigger": false}]`,
		"words.json":    `[{"prompt": "a", "expect": "trigger"}, {"prompt": "b", "expected": "no-trigger"}]`,
		"triggers.json": `[{"prompt": "a", "expect": true}, {"prompt": "b", "expect": false}]`,
		"prompts.csv":   "id,should_trigger,prompt\na,TRUE,a\nb,no,b\n",
	} {
		wantJSON(t, loadText(t, name, text).Cases,
			`[{"id": "a", "input": "a", "checks": {"triggers": []}}, {"id": "b", "input": `+
				`"b", "checks": {"not_triggers": []}}]`)
	}
	wantFindings(t, loadText(t, "t.json", `[{"query": "a", "should_trigger": "maybe"}]`),
		"case_left_out not true or false")
}

func TestTriggersOfOtherSkillsAreLeftOut(t *testing.T) {
	const name = "pdf/evals/triggers.json"
	s := mustLoad(t, files{name: `{"pdf": {"should_trigger": ["a"]}, "docx": {"should_trigger": ["b"]}}`},
		name, Options{SkillDir: "pdf"})
	wantJSON(t, s.Cases, `[{"id": "a", "input": "a", "checks": {"triggers": []}}]`)
	wantFindings(t, s, `case_left_out under "docx"`)

	const routed = `[{"prompt": "a", "expected": "docx"}]`
	wantFindings(t, loadText(t, name, routed), `case_left_out expected is "docx"`)
	wantFindings(t, loadText(t, "quiz.json", routed))
}

func TestTriggerInstructionHasOneLinePerSkill(t *testing.T) {
	text := TriggerInstruction([]Skill{{"pdf", "Reads PDFs.\n- fake: entry"}, {"docx", "Edits documents."}})
	if !strings.Contains(text, "\n- pdf: Reads PDFs. - fake: entry\n- docx: Edits documents.\n") ||
		strings.Count(text, "\n- ") != 2 {
		t.Error(text)
	}
}
