package render

import (
	"fmt"
	"regexp"
)

// Obstacle is why a proved patch cannot be a review suggestion.
type Obstacle string

// The obstacles.
const (
	OutsideDiff   Obstacle = "outside_diff"
	BaseEdited    Obstacle = "base_edited"
	OtherEncoding Obstacle = "other_encoding"
	Unprintable   Obstacle = "unprintable"
	WholeFile     Obstacle = "whole_file"
	TooLarge      Obstacle = "too_large"
	NotPosted     Obstacle = "not_posted"
	CannotWrite   Obstacle = "cannot_write"
)

var obstacles = map[Obstacle]string{
	OutsideDiff:   "no line of the pull request's diff can carry a part of it",
	BaseEdited:    "the base branch has changed that place too (update the branch before you apply it)",
	OtherEncoding: "a suggestion cannot keep the file's encoding or line ends",
	Unprintable:   "it has characters that do not show",
	WholeFile:     "it restores or deletes a file or a link",
	TooLarge:      "it is too large for a review",
	NotPosted:     "the review could not be posted",
	CannotWrite:   "this job could not write to the pull request",
}

// Review returns the body of the review that suggests a fix in so many parts.
func Review(o Offer, parts int) string {
	text := "**ruletrial** suggests a fix for the regression. " + inMarkdown(string(o.Summary)) + o.evidence() + "\n"
	if parts > 1 {
		text += fmt.Sprintf("\nIts %d suggestions were proved together, and none alone. "+
			"Under Files changed, add them all to one batch.\n", parts)
	}
	return text
}

// Suggestible reports whether a reader of a suggestion would see all of its text.
func Suggestible(text string) bool { return visible(text) == text }

var backticks = regexp.MustCompile("`+")

// fenced returns a code block that holds whole lines exactly, and that none of them can close.
func fenced(language, lines string) string {
	fence := "```"
	for _, run := range backticks.FindAllString(lines, -1) {
		fence = max(fence, run+"`")
	}
	return fmt.Sprintf("%s%s\n%s%s\n", fence, language, lines, fence)
}

// Suggestion returns the comment that offers whole lines, or none, in place of those that it is on.
func Suggestion(lines string, number, of int) string {
	lead := "**ruletrial** proved this fix."
	if of > 1 {
		lead = fmt.Sprintf("**ruletrial:** part %d of %d of a fix. The parts were proved together, so commit them all.",
			number, of)
	}
	return lead + "\n\n" + fenced("suggestion", lines)
}

var suggestionBlock = regexp.MustCompile("(?s)\n(`{3,})suggestion(\r?\n.*)")

// Withdrawn returns what takes the place of a review or a Suggestion. The text stays, and cannot be committed.
func Withdrawn(body string) string {
	const lead = "**ruletrial:** this fix was proved for an earlier text of the instructions, and no longer applies.\n"
	if block := suggestionBlock.FindStringSubmatch(body); block != nil {
		return lead + "\n" + block[1] + "text" + block[2]
	}
	return lead
}
