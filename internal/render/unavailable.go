package render

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/words"
)

// ToScript says what to do about commands that were not available.
const ToScript = "The agent was told so, and may have acted differently for it. " +
	"To script one, add its entry to the commands of the case, with the output that it should give."

// Missing is a command that agents tried and that nothing answered.
type Missing struct {
	// Line is the first such command line, shortened, and Entry the element of a case's commands that answers it.
	Line, Entry string
	tries       int
	cases       []string
}

// Where says how often and in which cases the command was tried.
func (m Missing) Where() string {
	return fmt.Sprintf("%s, in %s", words.Count(m.tries, "time"), names(m.cases))
}

// MissingTitle heads a list of such commands.
func MissingTitle(all []Missing) string {
	if len(all) == 1 {
		return "1 command was not available"
	}
	return words.Count(len(all), "command") + " were not available"
}

// Unavailable returns the commands that a target's runs lacked, one for each entry, the most tried first.
func Unavailable(t report.Target) (all []Missing) {
	index := map[string]int{}
	eachRun(t.Comparison, func(id string, _ report.Side, run *suite.Run) {
		for _, c := range run.Commands() {
			if !c.Unavailable {
				continue
			}
			pattern := patternFor(c.Line)
			if _, known := index[pattern]; !known {
				index[pattern] = len(all)
				// The pattern is printable, so Go quotes it as JSON and YAML do.
				entry := `{"match": ` + strconv.Quote(pattern) + `, "output": "...", "exit": 0}`
				all = append(all, Missing{Line: words.Clip(c.Line, 100), Entry: entry})
			}
			m := &all[index[pattern]]
			if m.tries++; len(m.cases) == 0 || m.cases[len(m.cases)-1] != id {
				m.cases = append(m.cases, id)
			}
		}
	})
	slices.SortStableFunc(all, func(a, b Missing) int { return b.tries - a.tries })
	return all
}

// patternFor matches a program with its first argument, so that scripting `git push` does not answer
// `git status` too. It is short and printable, so that no view folds or alters it.
func patternFor(line string) string {
	const longest = 70
	parts, keep := strings.SplitN(line, " ", 4), 2
	if len(parts) > 1 && slices.Contains([]string{"run", "exec", "-m"}, parts[1]) {
		keep++
	}
	pattern := "^"
	for _, r := range strings.TrimRight(strings.Join(parts[:min(keep, len(parts))], " "), " ") {
		piece := regexp.QuoteMeta(string(r))
		if !unicode.IsPrint(r) || r == ' ' && strings.HasSuffix(pattern, " ") {
			piece = fmt.Sprintf(`\x{%x}`, r)
		}
		if len(strconv.Quote(pattern+piece)) > longest {
			return pattern
		}
		pattern += piece
	}
	return pattern + "( |$)"
}
