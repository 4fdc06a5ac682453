package adapters

import (
	"regexp"
	"strings"
)

// Grade says whether an answer meets a criterion.
type Grade string

// The grades. Unknown is also that of a criterion that only compares, such as "shorter is better".
const (
	Met     Grade = "met"
	Unmet   Grade = "unmet"
	Unknown Grade = "unknown"
)

// Grades are those of both answers for one criterion.
type Grades struct {
	A Grade `json:"a"`
	B Grade `json:"b"`
}

var (
	itemStart = regexp.MustCompile(`(?m)^(?:[-*]|\d+[.)]) `)
	// partStart is where an item or a paragraph that is not indented begins.
	partStart = regexp.MustCompile(`(?m)^(?:[-*]|\d+[.)]) |\n\n\S`)
)

// SplitCriteria returns the criteria that a judge grades, in order. Text with no list is one criterion.
// Otherwise each item and each paragraph is one, except that a paragraph which ends in a colon
// is put before each item below it.
func SplitCriteria(text string) (criteria []string) {
	starts, heading := []int{0}, ""
	if itemStart.MatchString(text) {
		for _, at := range partStart.FindAllStringIndex(text, -1) {
			starts = append(starts, at[0])
		}
	}
	for i, start := range starts {
		part := text[start:]
		if i+1 < len(starts) {
			part = text[start:starts[i+1]]
		}
		part = strings.TrimSpace(part)
		switch mark := itemStart.FindString(part); {
		case part == "":
		case mark != "" && strings.HasPrefix(part, mark):
			criteria = append(criteria, heading+part[len(mark):])
		case strings.HasSuffix(part, ":") && i+1 < len(starts):
			heading = part + " "
		default:
			criteria = append(criteria, part)
		}
	}
	return criteria
}
