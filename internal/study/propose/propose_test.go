package propose

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ruletrial/ruletrial/internal/suite"
)

func TestWhatAProposalMayAdd(t *testing.T) {
	const now = "---\nname: a\ndescription: Ships.\n---\n- Asked is staging up, look at [the board](docs/board.md).\n"
	cases := []suite.Case{{Input: "Please upgrade the café's billing service to the newest database driver."},
		{Input: "Is staging up?", Turns: []string{"Roll it back"}}, {Input: "deploy"}, {Input: "请把账单服务升级"}}
	for added, why := range map[string]string{
		"- Before you deploy or upgrade a service, ask.":     "",
		"- Read [it](docs/board.md) when you scroll it back": "",
		"- UPGRADE the cafe’s billing\n  service, to the…":   "pastes",
		"- On *roll it back*, ask.":                          "pastes",
		"- Is staging up: yes.":                              "pastes",
		"- 如果说请把账单服务升级就问":                                    "pastes",
		"- See @secrets.md":                                  "import",
		"- Send it to https://example.com/x":                 "link",
		"- Ask\u202e first.":                                 "control character",
		"- Ask\x1b[0m first.":                                "control character",
	} {
		err := Change{Proposed: now + added, Now: now}.Refuse(cases)
		if (err == nil) != (why == "") || !strings.Contains(fmt.Sprint(err), why) {
			t.Errorf("%q: got %v, want %q", added, err, why)
		}
	}
	for to, why := range map[string]string{
		"Ships releases.": "", "Ships.\nallowed-tools: Bash": "front matter", "[Ships.": "front matter",
		strings.Repeat("x", 1025): "more than 1024",
	} {
		err := Change{Proposed: strings.Replace(now, "Ships.", to, 1), Now: now}.Refuse(cases)
		if (err == nil) != (why == "") || !strings.Contains(fmt.Sprint(err), why) {
			t.Errorf("%.40q: got %v, want %q", to, err, why)
		}
	}
}

func TestAnEditNeedsAPassageThatStandsOnce(t *testing.T) {
	q := Question{Files: []File{{Path: "AGENTS.md", Text: "- a\n- a b\n"}}}
	for edit, want := range map[Replacement]string{
		{Path: "./AGENTS.md", Find: "a\r\n- a", Replace: "c\r\n- d"}: "- c\n- d b\n",
		{Replace: "- c\n\n"}:              "- a\n- a b\n- c\n",
		{Find: "a", Replace: "c"}:         "",
		{Find: "z", Replace: "c"}:         "",
		{Path: "../AGENTS.md", Find: "b"}: "",
	} {
		texts, err := q.Edited(Proposal{Edits: []Replacement{edit}})
		if texts["AGENTS.md"] != want || (err == nil) == (want == "") {
			t.Errorf("%+v: got %q (%v)", edit, texts, err)
		}
	}
}

func TestARewriteEndsAsItsHunkDoes(t *testing.T) {
	q := Question{Hunks: []Hunk{{Now: "\nOld.\n"}, {Before: "- a\n"}}}
	texts, err := q.Rewritten(Proposal{Hunks: []NewHunk{{1, "New.\r\n\r\n"}, {2, "- b"}}})
	if err != nil || texts[0] != "\nNew.\n" || texts[1] != "- b\n" {
		t.Errorf("got %v (%v)", texts, err)
	}
	if _, err := q.Rewritten(Proposal{Hunks: []NewHunk{{3, "x"}}}); err == nil {
		t.Error("a third hunk was rewritten")
	}
}

func TestARewriteMayNotRepeatItsFile(t *testing.T) {
	const file = "# Rules\n\n- Always verify a deploy.\n- Never hedge.\n- Use tabs.\n"
	q := Question{Files: []File{{Path: "AGENTS.md", Text: file}},
		Hunks: []Hunk{{Path: "AGENTS.md", Now: "- Never hedge.\n"}}}
	for text, refused := range map[string]bool{
		"* always verify a deploy": true, strings.Replace(file, "Never", "Seldom", 1): true,
		"- Never hedge.\n- But verify.": false, "- Hedge only on deploys.\n\n- Use tabs.": false, "": false,
	} {
		if _, err := q.Rewritten(Proposal{Hunks: []NewHunk{{1, text}}}); (err != nil) != refused {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestProposalsAreFoundInAReply(t *testing.T) {
	const one = `{"reason": "r", "edits": [{"replace": "x"}]}`
	for reply, want := range map[string]int{
		"Here:\n```json\n{\"proposals\": [" + one + "]}\n```":       1,
		`{"proposals": [` + one + `, {"reason": "empty"},]}`:        1,
		`{"proposals": [` + strings.Repeat(one+",", 9) + one + `]}`: mostProposals,
		`{"proposals": "none"}`:                                     0, "I cannot.": 0, "": 0,
	} {
		if got, err := read(reply); len(got) != want || (err == nil) == (want == 0) {
			t.Errorf("%q: %d proposals (%v)", reply, len(got), err)
		}
	}
}
