package cli

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/study/propose"
	"github.com/ruletrial/ruletrial/internal/testkit/gittest"
	"github.com/ruletrial/ruletrial/internal/verdict/fix"
)

// failing has an uncommitted suite. Its cases f0, f1 and so on pass under HELP, or each under ONLY and its id.
// A case c0 fails under HARM.
func failing(suite string) *scene {
	return &scene{base: gittest.Files{"AGENTS.md": ruleList(2, nil)},
		edit: gittest.Files{"AGENTS.md": ruleList(2, nil), suitePath: suite},
		answer: func(a asked) string {
			id, says := strings.TrimPrefix(a.input, "task "), func(word string) bool { return strings.Contains(a.text, word) }
			if id[0] == 'f' && !says("HELP") && !says("ONLY"+id) || id == "c0" && says("HARM") {
				return a.says("bad")
			}
			return a.says("good")
		}}
}

// adding proposes each of some rules for the end of a file.
func adding(name string, rules ...string) func(propose.Question) []propose.Proposal {
	return func(propose.Question) (all []propose.Proposal) {
		for _, rule := range rules {
			all = append(all, propose.Proposal{Edits: []propose.Replacement{{Path: name, Replace: rule}}})
		}
		return all
	}
}

func TestFixMendsTheOnlyCaseOfANewSuite(t *testing.T) {
	suite := cases("f", 1, "criteria: Says good")
	s := failing(suite)
	s.proposer = adding("AGENTS.md", "- HELP, at much greater length.", "- No use.", "- HELP now.")
	r := s.fix(t, "--case", "f0", "--write")
	r.offers(t, report.Edit)
	r.says(t, "f0 now passes", "There is no other case to hold out")
	s.holds(t, "AGENTS.md", ruleList(2, nil)+"- HELP now.\n")
	s.holds(t, suitePath, suite)
	if o := s.check(t); o.code != 0 || o.firstCase().Passes.New.Failed > 0 || o.firstCase().Passes.Old.Passed > 0 {
		t.Errorf("check exits %d:\n%s", o.code, o.views["stdout"])
	}
	s.fix(t, "--case", "f0").endsWith(t, report.NothingToFix, 0, "f0 already passes")
}

func TestFixProvesAnEditOnCasesThatTheProposerNeverSaw(t *testing.T) {
	for rule, want := range map[string]fix.Outcome{"- ONLYf0.": fix.StillFails, "- HELP and HARM.": fix.Blocked} {
		t.Run(rule, func(t *testing.T) {
			s := failing(cases("f", 2, "checks: {contains: [good]}") + cases("c", 1, "checks: {contains: [good]}"))
			s.proposer = adding("AGENTS.md", rule)
			r := s.fix(t, "--case", "f*", "--write")
			r.endsWith(t, report.NotProved, 3,
				map[fix.Outcome]string{fix.StillFails: "f1, which was held out, passed only 0", fix.Blocked: "c0 worse"}[want])
			if s.holds(t, "AGENTS.md", ruleList(2, nil)); !slices.Equal(r.outcomes(), []fix.Outcome{want}) {
				t.Errorf("the proofs ended %v", r.outcomes())
			}
			asked := strings.Join(s.questions, "\n")
			if !strings.Contains(asked, "task f0") || strings.Contains(asked, "f1") || strings.Contains(asked, "c0") {
				t.Errorf("the proposer was asked:\n%s", asked)
			}
		})
	}
}

func TestFixRefusesAnEditThatCheats(t *testing.T) {
	s := failing(cases("f", 1, "checks: {contains: [good]}") + cases("c", 1, "checks: {contains: [good]}"))
	s.proposer = func(q propose.Question) []propose.Proposal {
		return append(adding(suitePath, "# HELP")(q), adding("AGENTS.md", "- HELP with Task F0.", "- HELP with task c0.",
			"- HELP, see @notes.md", "- HELP"+strings.Repeat(" more", 200))(q)...)
	}
	r := s.fix(t, "--case", "f0")
	r.endsWith(t, report.NotProved, 3, "none of the instructions", "pastes a case's input", "adds an import",
		"at most 600 should do", "no proposal could be used")
	if slices.ContainsFunc(r.Candidates, func(c report.FixCandidate) bool { return c.Refused == "" }) {
		t.Errorf("one was tried: %+v", r.Candidates)
	}
	if len(s.questions) != fix.MostRounds || !strings.Contains(s.questions[1], "pastes a case's input") {
		t.Errorf("the proposer was asked: %q", s.questions)
	}
}

const shipSkill = "skills/ship/SKILL.md"

func describedAs(name, description string) string {
	return fmt.Sprintf("---\nname: %s\ndescription: %s\nallowed-tools: Read\n---\n\nSteps.\n", name, description)
}

// twoSkills has a trigger case for each. That of ship needs the word tagged, and with ANY ship takes both.
func twoSkills() *scene {
	s := &scene{base: gittest.Files{shipSkill: describedAs("ship", "Ships."),
		"skills/pdf/SKILL.md":         describedAs("pdf", "Reads."),
		"skills/ship/evals/cases.yml": "- {id: release, input: Release it., checks: {triggers: []}}\n",
		"skills/pdf/evals/cases.yml":  "- {id: print, input: Print it., checks: {triggers: []}}\n"}}
	s.answer = func(a asked) string {
		switch {
		case strings.Contains(a.text, "ANY"), strings.Contains(a.text, "tagged") && a.input == "Release it.":
			return "ship"
		case a.input == "Print it.":
			return "pdf"
		}
		return "none"
	}
	return s
}

func TestFixRewritesADescriptionThatTakesANeighboursRequests(t *testing.T) {
	s := twoSkills()
	s.edit = gittest.Files{shipSkill: describedAs("ship", "Ships ANY time.") + "\nMore steps.\n"}
	s.proposer = rewriting("description: Ships what is tagged.")
	s.fix(t, "--write").offers(t, report.Rewrite)
	s.holds(t, shipSkill, describedAs("ship", "Ships what is tagged.")+"\nMore steps.\n")

	const greedy = "skills/all/SKILL.md"
	s.repo.Write(gittest.Files{greedy: describedAs("all", "Does ANY job.") + "\nMore steps.\n"})
	s.repo.Write(s.base)
	s.proposer = func(q propose.Question) []propose.Proposal {
		return rewriting(strings.Replace(q.Hunks[0].Now, "ANY", "one", 1))(q)
	}
	s.fix(t, "--write").offers(t, report.Rewrite)
	s.holds(t, greedy, describedAs("all", "Does one job.")+"\nMore steps.\n")
}

func TestFixDescribesASkillAndLeavesItsNeighbourItsRequests(t *testing.T) {
	s := twoSkills()
	s.proposer = func(q propose.Question) (all []propose.Proposal) {
		for _, text := range []string{"Ships. ANY time.", "Ships. Use when: a version is tagged."} {
			all = append(all, propose.Proposal{Descriptions: []propose.File{{Path: q.Files[0].Path, Text: text}}})
		}
		return all
	}
	r := s.fix(t, "--case", "release", "--write")
	r.offers(t, report.Edit)
	r.says(t, "pdf: print worse")
	s.holds(t, shipSkill, describedAs("ship", "'Ships. Use when: a version is tagged.'"))
	if !strings.Contains(s.questions[0], `"task":"describe"`) || !strings.Contains(s.questions[0], "pdf: Reads.") {
		t.Errorf("the proposer was asked: %s", s.questions[0])
	}
}

func TestFixStartsNoSearchWhoseProofCannotBePaid(t *testing.T) {
	s := failing(cases("f", 3, "checks: {contains: [good]}"))
	r := s.fix(t, "--case", "f*", "--max-calls", "70")
	r.endsWith(t, report.FixIncomplete, 1, "3 failing cases takes over 60 calls, and max-calls leaves 55",
		"Next: Choose fewer cases")
	if r.Usage.Calls != 3*fix.FirstLook {
		t.Errorf("%d calls", r.Usage.Calls)
	}
}

func TestFixSaysWhyAChosenCaseDoesNotRun(t *testing.T) {
	s := failing(cases("f", 1, "checks: {contains: [good]}"))
	s.fix(t, "--case", "f0", "--dry-run")
	says := func(want string, args ...string) {
		t.Helper()
		if said := s.fails(t, append([]string{"fix", "--case", "f0"}, args...)...); !strings.Contains(said, want) {
			t.Errorf("want %q:\n%s", want, said)
		}
	}
	s.repo.Write(gittest.Files{"skills/a/SKILL.md": "---\nname: a\ndescription: Ships.\n---\nShip.\n"})
	says("these paths have no cases", "skills/a")
	s.repo.Write(gittest.Files{"AGENTS.md": "\n"})
	says(suitePath + ":1: Nothing runs this suite of 1 case")
	says("an AGENTS.md that is not empty")
}
