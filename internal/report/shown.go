package report

import (
	"fmt"
	"strings"

	"github.com/ruletrial/ruletrial/internal/suite"
)

// maxSection is the most bytes of a run's calls, and of its changes, that a judge is shown.
const maxSection = 24 << 10

const withheld = "(withheld: it may quote the agent's instructions)"

// Shown returns what a judge sees of one side: the answer, or for a run the calls with their results,
// the later turns, the changed files and the last answer. It leaves out what an instruction file
// said, which would tell the sides apart, and the model's remarks between calls.
func (t Trial) Shown(side Side) string {
	run := t.Runs[side]
	if run == nil {
		return t.Answers[side]
	}
	var events, changes []string
	for _, step := range run.Steps {
		for _, call := range step.Calls {
			events = append(events, showCall(call))
		}
		if step.Turn != "" {
			events = append(events, "Agent:\n"+quote(step.Text), "User:\n"+quote(step.Turn))
		}
	}
	for _, c := range run.Changes {
		if c.Private {
			c.Diff = withheld
		}
		verb := "Edited"
		if c.Added {
			verb = "Added"
		} else if c.Deleted {
			verb = "Deleted"
		}
		changes = append(changes, fmt.Sprintf("%s file %q:\n%s", verb, c.Path, quote(c.Diff)))
	}
	last := "Last answer:\n" + quote(t.Answers[side])
	if run.OutOfSteps {
		last = "The agent was stopped at the limit of steps, and gave no last answer.\n"
	}
	return within(events) + within(changes) + last
}

func showCall(c suite.Call) string {
	if c.Private {
		c.Output = withheld
		if c.Scripted != "" {
			c.Output = "(a part is withheld; its programs printed this)\n" + c.Scripted
		}
	}
	outcome := "Result"
	if c.Failed {
		outcome = "Failed"
	}
	return fmt.Sprintf("Tool %q:\n%s%s:\n%s", c.Tool, quote(c.Subject), outcome, quote(c.Output))
}

// quote marks each line of a text, so that an answer cannot pose as a call or a result.
func quote(text string) string {
	return "| " + strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", "\n| ") + "\n"
}

// within joins entries. Where they are too long, each gets an equal share and keeps its start and its end.
func within(entries []string) string {
	whole := strings.Join(entries, "")
	if len(whole) <= maxSection {
		return whole
	}
	const least = 200
	var b strings.Builder
	half := max(least, maxSection/len(entries)) / 2
	for i, entry := range entries {
		if b.Len() > 2*maxSection {
			fmt.Fprintf(&b, "(%d more left out)\n", len(entries)-i)
			break
		}
		if len(entry) > 2*half {
			entry = strings.ToValidUTF8(entry[:half]+"\n| (cut)\n| "+entry[len(entry)-half:], "")
		}
		b.WriteString(entry)
	}
	return b.String()
}
