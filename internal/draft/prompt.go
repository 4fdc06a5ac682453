package draft

import (
	_ "embed"
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/ruletrial/ruletrial/adapters"
)

// triggerCount is two queries of each kind.
const triggerCount = 8

//go:embed brief.txt
var brief string

func (req Request) prompt() adapters.GenerateRequest {
	controls := req.Count / 3
	var material, task strings.Builder
	fmt.Fprintf(&material, "<instructions>\n%s\n</instructions>\n", req.New)
	if req.Old == req.New || req.Old == "" {
		fmt.Fprintf(&task, "Write %d cases: %d that test the most important rules of the instructions, "+
			"and %d controls, ordinary requests that any good instructions must not spoil.",
			req.Count, req.Count-controls, controls)
	} else {
		fmt.Fprintf(&material, "\n<change>\n%s</change>\n", udiff.Unified("before", "after", req.Old, req.New))
		fmt.Fprintf(&task, "Write %d cases: %d that test the rules which the change adds, "+
			"alters or removes, and %d controls that test rules it leaves alone, which the text before it already handles.",
			req.Count, req.Count-controls, controls)
	}
	if req.Skill == "" {
		task.WriteString(` Leave "triggers" empty.`)
	} else {
		fmt.Fprintf(&task, "\n\nThe instructions are a skill named %q, "+
			"which the agent loads only when a request calls for it. Also write %d triggers, two of each kind: "+
			`"explicit" names the skill; "implicit" asks for its job without naming it; `+
			`"contextual" has that need inside a longer story; `+
			`"negative" shares words with it and does not need it.`, req.Skill, triggerCount)
	}
	return adapters.GenerateRequest{Instruction: brief, Context: material.String(), Input: task.String()}
}
