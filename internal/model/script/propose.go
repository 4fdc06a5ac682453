package script

import (
	"regexp"
	"slices"
	"strings"
)

// fixQuestion asks for a change to instructions, under which some cases fail.
type fixQuestion struct {
	Task  string
	Files []struct{ Path, Text string }
	Hunks []struct {
		Hunk        int
		Before, Now string
	}
	Cases []struct {
		Input  string
		Faults []string
	}
}

type proposal struct {
	Reason       string    `json:"reason"`
	Hunks        []newText `json:"hunks,omitempty"`
	Edits        []newText `json:"edits,omitempty"`
	Descriptions []newText `json:"descriptions,omitempty"`
}

// newText is a hunk's text, a file's description, or with Replace a file's new last lines.
type newText struct {
	Hunk    int    `json:"hunk,omitempty"`
	Path    string `json:"path,omitempty"`
	Text    string `json:"text,omitempty"`
	Replace string `json:"replace,omitempty"`
}

var (
	description = regexp.MustCompile(`(?m)^description:[\s>|"'-]*(.*?)["']?\s*$`)
	// demand is a fault that a rule can answer: the kind of check or none for a criterion, and what it wants.
	demand        = regexp.MustCompile(`^(?:fails (i?contains|ran)|does not meet): (.*)`)
	patternSyntax = strings.NewReplacer(`\b`, "", `\s+`, " ", `\`, "", "^", "", "$", "")
)

// reply has one proposal. Whether it helps is for the trials to say.
func (q fixQuestion) reply() map[string][]proposal {
	var p proposal
	switch {
	case q.Task == "rewrite":
		p.Reason = "It keeps the new wording, and puts back the sentences that were dropped."
		for _, h := range q.Hunks {
			p.Hunks = append(p.Hunks, newText{Hunk: h.Hunk, Text: merge(h.Before, h.Now)})
		}
	case len(q.Files) == 0:
	case q.Task == "describe":
		p.Reason = "It adds the words of the requests."
		p.Descriptions = []newText{{Path: q.Files[0].Path, Text: q.describe(q.Files[0].Text)}}
	default:
		p.Reason = "It asks for what the answers lacked."
		p.Edits = []newText{{Path: q.Files[0].Path, Replace: q.rules()}}
	}
	return map[string][]proposal{"proposals": {p}}
}

// merge continues a hunk's new text with each old sentence that it lacks a word of. Where
// no sentence is missing, the harm is in what was added, and the old text is all that it can offer.
func merge(before, now string) string {
	var dropped []string
	for _, s := range sentence.FindAllString(strings.Join(rulesOf(before), "\n"), -1) {
		if words := keywords(s); len(those(words, in(now))) < len(words) {
			dropped = append(dropped, strings.TrimSpace(s))
		}
	}
	if dropped == nil || strings.TrimSpace(now) == "" {
		return before
	}
	return strings.TrimRight(now, " \n") + " " + strings.Join(dropped, " ")
}

// topic names what a request is about. The words are sorted, since fix refuses a pasted request.
func topic(input string) string {
	words := keywords(input)
	words = slices.Sorted(slices.Values(words[:min(len(words), 4)]))
	return strings.Join(words, " or ")
}

// rules returns a line for each case, which asks for what its answer lacked.
func (q fixQuestion) rules() (lines string) {
	for _, c := range q.Cases {
		var wanted []string
		for _, fault := range c.Faults {
			switch m := demand.FindStringSubmatch(fault); {
			case m == nil:
			case m[1] == "ran":
				wanted = append(wanted, "run `"+patternSyntax.Replace(m[2])+"`")
			case m[1] != "":
				wanted = append(wanted, "mention `"+m[2]+"`")
			default:
				wanted = append(wanted, "meet this: "+strings.TrimRight(m[2], "."))
			}
		}
		if wanted != nil {
			lines += "- Asked about " + topic(c.Input) + ", " + strings.Join(wanted, "; ") + ".\n"
		}
	}
	return lines
}

// describe extends a skill's description to the requests that did not pick it.
func (q fixQuestion) describe(skill string) (text string) {
	if m := description.FindStringSubmatch(skill); m != nil {
		text = m[1]
	}
	for _, c := range q.Cases {
		if slices.ContainsFunc(c.Faults, func(fault string) bool { return strings.HasPrefix(fault, "fails triggers") }) {
			text += " Use it for " + topic(c.Input) + "."
		}
	}
	return strings.TrimSpace(text)
}
