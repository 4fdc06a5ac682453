package draft

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/adapters"
	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/words"
)

const (
	// triggerCount is two queries of each kind.
	triggerCount = 8
	// The most bytes of a prompt that go to the instructions, and to each list: the change, the rules, the cases.
	maxText, maxList = 40_000, 8_000
)

var (
	//go:embed brief.txt
	brief string
	//go:embed checks.txt
	onChecks string
	//go:embed actions.txt
	onActions string
)

// briefed completes a brief with the parts that a case may have.
func briefed(text string, tools bool) string {
	parts := onChecks
	if tools {
		parts += onActions
	}
	return strings.Replace(text, "{parts}", parts, 1)
}

// request is what to write cases for.
type request struct {
	text instructions.Text
	// change has the hunks to test, and missed the rules that no case reaches, each as the hunk that removes it.
	change, missed []instructions.Hunk
	existing       []suite.Case
	// skill is the skill's name, if the instructions are one. It gets trigger cases too.
	skill string
	// count is the number of cases to ask for, trigger cases aside.
	count int
	// tools says that agent runs are welcome.
	tools bool
}

// controlsAmong is how many of so many cases are not about the change.
func controlsAmong(count int) int { return count / 3 }

func (req request) prompt() adapters.GenerateRequest {
	var change, missed, existing []string
	for _, h := range req.change {
		share := max(maxList/len(req.change), 600) / 2
		change = append(change, prefixed("-", words.Clip(h.Removed, share))+prefixed("+", words.Clip(h.Added, 2*share)))
	}
	for _, h := range req.missed {
		missed = append(missed, "- "+flat(strings.TrimLeft(h.Removed, "-* "), 400))
	}
	// The last cases are those of earlier drafts, which a model is most likely to write again.
	for _, c := range slices.Backward(req.existing) {
		existing = append(existing, strings.TrimSuffix("- "+flat(c.Input, 120)+" => "+flat(c.Criteria, 120), " => "))
	}
	material := tagged("instructions", req.shownText()) + tagged("change", list(change)) +
		tagged("untested", list(missed)) + tagged("existing", list(existing))
	return adapters.GenerateRequest{Instruction: briefed(brief, req.tools), Context: material, Input: req.task()}
}

func (req request) task() string {
	const (
		ofChange  = "%d that test the rules which the change adds, alters or removes, and %d controls that test "
		leftAlone = "rules it leaves alone, which the text before it already handles."
	)
	controls := controlsAmong(req.count)
	task := fmt.Sprintf("Write %d cases: ", req.count)
	switch {
	case req.change != nil && req.missed != nil:
		task += fmt.Sprintf(ofChange+"the rules under <untested>.", req.count-controls, controls)
	case req.change != nil:
		task += fmt.Sprintf(ofChange+leftAlone, req.count-controls, controls)
	case req.missed != nil:
		task += "all test the rules under <untested>, one case for each rule before any has a second."
	case req.existing != nil:
		task += "all test rules of the instructions, first of all those that no case under <existing> tests."
	default:
		task += fmt.Sprintf("%d that test the most important rules of the instructions, "+
			"and %d controls, ordinary requests that any good instructions must not spoil.", req.count-controls, controls)
	}
	if req.existing != nil {
		task += " Repeat no case under <existing>."
	}
	if req.skill == "" {
		return task + ` Leave "triggers" empty.`
	}
	return task + fmt.Sprintf("\n\nThe instructions are a skill named %q, "+
		"which the agent loads only when a request calls for it. Also write %d triggers, two of each kind: "+
		`"explicit" names the skill; "implicit" asks for its job without naming it; `+
		`"contextual" has that need inside a longer story; `+
		`"negative" shares words with it and does not need it.`, req.skill, triggerCount)
}

// shownText is the instructions, or of long ones the start and the lines nearest to what is to be tested.
func (req request) shownText() string {
	const opening, longestLine = 20, 2000
	if len(req.text.Content) <= maxText {
		return req.text.Content
	}
	lines := strings.Split(strings.TrimSuffix(req.text.Content, "\n"), "\n")
	aims, centres := map[instructions.Origin]bool{}, []int{}
	for _, h := range slices.Concat(req.change, req.missed) {
		aims[instructions.Origin{Path: h.Path, Line: h.Line}] = true
	}
	for i, o := range req.text.Origins {
		if aims[o] {
			centres = append(centres, i)
		}
	}
	if len(centres) == 0 {
		// With nothing to aim at, each draft moves on to another part.
		centres = []int{len(req.existing) * maxText / 8 % len(req.text.Content) * len(lines) / len(req.text.Content)}
	}
	shown, room := make([]bool, len(lines)), maxText
	show := func(i int) {
		if i >= 0 && i < len(lines) && !shown[i] && room > 0 {
			lines[i], shown[i] = words.Clip(lines[i], longestLine), true
			room -= len(lines[i]) + 1
		}
	}
	for distance := 0; distance < len(lines) && room > 0; distance++ {
		for _, centre := range centres {
			show(centre - distance)
			show(centre + distance)
		}
		if distance < opening {
			show(distance)
		}
	}
	var text strings.Builder
	for i, line := range lines {
		if shown[i] {
			text.WriteString(line + "\n")
		} else if i == 0 || shown[i-1] {
			text.WriteString("[…]\n")
		}
	}
	return text.String()
}

// list joins as many items as a list has room for, and at least one.
func list(items []string) string {
	var text strings.Builder
	for i, item := range items {
		if i > 0 && text.Len()+len(item) > maxList {
			fmt.Fprintf(&text, "[… and %d more]", len(items)-i)
			break
		}
		text.WriteString(item + "\n")
	}
	return text.String()
}

// tagged sets a text apart, or is empty if the text is.
func tagged(tag, text string) string {
	if text = strings.TrimRight(text, "\n"); text == "" {
		return ""
	}
	return fmt.Sprintf("<%s>\n%s\n</%[1]s>\n", tag, text)
}

func prefixed(sign, text string) (all string) {
	for line := range strings.Lines(text) {
		all += sign + strings.TrimSuffix(line, "\n") + "\n"
	}
	return all
}

func flat(text string, limit int) string {
	return words.Clip(strings.Join(strings.Fields(text), " "), limit)
}
