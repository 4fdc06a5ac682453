package cli

import (
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/internal/testkit/fakemodel"
	"github.com/ruletrial/ruletrial/internal/testkit/gittest"
)

var nextCommand = regexp.MustCompile("(?m)^Next: [^`]*`ruletrial ([^`]+)`")

// follow runs the command that an output names as the next step.
func (s *studio) follow(printed string) string {
	s.Helper()
	m := nextCommand.FindStringSubmatch(printed)
	if m == nil {
		s.Fatalf("no next command in:\n%s", printed)
	}
	return s.run(0, strings.Fields(m[1])...)
}

func TestACorrectionBecomesARuleByTheStepsThatTheOutputNames(t *testing.T) {
	s := newStudio(t, gittest.Files{"AGENTS.md": "Be brief.\n"})
	model := httptest.NewServer(fakemodel.Learner())
	defer model.Close()
	s.url = model.URL

	drafted := s.run(0, "draft", "--from", s.conversation("Add left-pad.", "npm install left-pad", usePnpm))
	s.says(drafted, "correction agent run fails today")
	fixed := s.follow(drafted)
	s.says(fixed, "correction 0 of 9 pass 10 of 10 pass", "+Run `pnpm add` for that.", "Patched AGENTS.md.")
	s.says(s.follow(fixed), "correction: old 0 of 6, new 6 of 6", "The gate passes.")

	// A pull request takes its cases from the base, and those that it adds besides.
	s.repo.Branch("topic")
	s.repo.Commit(nil)
	s.says(s.run(0, "check", "--cases-from", "base"), "correction: old 0 of 6, new 6 of 6")
}

func TestTheNextCommandWorksInTheFolderWhereTheRunStarted(t *testing.T) {
	s := newStudio(t, gittest.Files{"AGENTS.md": "Be brief.\n", "docs/guide.md": "", "web/AGENTS.md": "Say beta.\n"})
	s.repo.Write(gittest.Files{"web/AGENTS.md": "Say omega.\n"})
	for _, folder := range []string{"web", "../docs"} {
		t.Chdir(folder)
		s.says(s.run(0, append([]string{"draft", "--dry-run"}, s.hinted(nextCommand.FindString(s.run(0, "check")))...)...),
			"web/AGENTS.md: up to")
	}
}

func TestTheNextCommandOfAStudyDraftsForItsGapAndNotForAnotherChange(t *testing.T) {
	const has = "- {id: alpha, input: old request, checks: {contains: alpha}}\n"
	s := newStudio(t, gittest.Files{"a/AGENTS.md": "- Say alpha.\n- Say beta.\n", "a/" + suitePath: has,
		"b/AGENTS.md": "Say zeta.\n", "c/AGENTS.md": "Say zeta.\n"})
	s.repo.Write(gittest.Files{"c/AGENTS.md": "Say omega.\n"})
	for folder, printed := range map[string]string{"a": s.run(0, "audit", "a"), "b": s.run(1, "run", "b")} {
		s.says(s.run(0, append([]string{"draft", "--dry-run"}, s.hinted(nextCommand.FindString(printed))...)...),
			folder+"/AGENTS.md: up to")
	}
}
