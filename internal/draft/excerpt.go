package draft

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/render"
	"github.com/ruletrial/ruletrial/internal/transcript"
)

// excerptText is an excerpt as the model gets it. It is safe for a terminal, so a dry run can print it as it is.
func excerptText(e transcript.Excerpt, clean func(string) string) string {
	how := map[transcript.Manner]string{
		transcript.Interrupted: "The person interrupted the agent.\n",
		transcript.Refused:     "The person refused an action.\n",
	}[e.Manner]
	return render.Inert(seenText(e, clean) + tagged("answer", clean(e.Turn.Answer)) + how +
		tagged("next", clean(e.Correction)) + "\nWrite the case, or none.")
}

// seenText is what the agent had been told and had done when it answered.
func seenText(e transcript.Excerpt, clean func(string) string) string {
	var earlier, actions strings.Builder
	for _, turn := range e.Earlier {
		fmt.Fprintf(&earlier, "Person: %s\nAgent: %s\n", clean(turn.Request), clean(turn.Answer))
	}
	for _, a := range e.Turn.Actions {
		actions.WriteString(clean(actionLine(a)) + "\n" +
			prefixed("  > ", clean(a.Input)) + prefixed("  | ", clean(a.Output)))
	}
	if e.Turn.Omitted > 0 {
		fmt.Fprintf(&actions, "[%d more actions are left out]\n", e.Turn.Omitted)
	}
	return tagged("earlier", earlier.String()) + tagged("request", clean(e.Turn.Request)) +
		tagged("actions", actions.String())
}

func actionLine(a transcript.Action) string {
	line := map[transcript.Kind]string{
		transcript.Shell: "Ran: " + a.Command, transcript.ReadFile: "Read: " + a.Path,
		transcript.WriteFile: "Wrote: " + a.Path, transcript.EditFile: "Edited: " + a.Path,
		transcript.OtherTool: "Called: " + a.Tool,
	}[a.Kind]
	if a.Dir != "" {
		line += " (in " + a.Dir + ")"
	}
	if a.Refused {
		line += " (refused)"
	} else if a.ExitCode != 0 {
		line += fmt.Sprintf(" (exit code %d)", a.ExitCode)
	}
	return line
}

// leakTest returns a test for a text that quotes an excerpt's correction: five of its words in a row, or all of a
// shorter one, that the agent had not seen before. A single word is no quote.
func leakTest(e transcript.Excerpt) func(text string) bool {
	const quote = 5
	delimited := func(text string) string { return "-" + slug(text) + "-" }
	said, seen := strings.Split(slug(e.Correction), "-"), delimited(seenText(e, strings.TrimSpace))
	var quotes []string
	for i, n := 0, min(quote, len(said)); i+n <= len(said) && len(slug(e.Correction)) > 2*quote; i++ {
		if q := delimited(strings.Join(said[i:i+n], " ")); !strings.Contains(seen, q) {
			quotes = append(quotes, q)
		}
	}
	return func(text string) bool {
		text = delimited(text)
		return slices.ContainsFunc(quotes, func(q string) bool { return strings.Contains(text, q) })
	}
}
