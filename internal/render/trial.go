package render

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/report"
)

// CallFailure says which call of a trial failed and why, and what to do about it.
func CallFailure(t report.Trial) string {
	if t.Hint == "" {
		return failedCall(t)
	}
	return failedCall(t) + " Hint: " + t.Hint + "."
}

func failedCall(t report.Trial) string {
	call := map[report.Stage]string{report.GenerateOld: " for the old answer", report.GenerateNew: " for the new answer",
		report.FirstJudge: " to the judge", report.SecondJudge: " to the judge"}[t.Stage]
	if t.Alone() && t.Stage == report.GenerateNew {
		call = " for the answer"
	}
	text := "The call" + call + " failed"
	if why := cmp.Or(t.Message, Label(t.Error)); why != "" {
		text += ": " + strings.TrimSuffix(why, ".")
	}
	return text + "."
}

// letters finds the names under which a judge knows the two answers.
var letters = regexp.MustCompile(`\b[ABb]\b|(?i:\b(answer|response|run)[ _][ab]\b)`)

// JudgeHeading goes before a judge's reason. A judge is not told which answer is the new one, so
// where its reason names one by a letter, the heading says which that is.
func JudgeHeading(j report.Judgment) string {
	order := j.PresentationOrder
	switch both := slices.Contains(order, report.Old) && slices.Contains(order, report.New); {
	case both && letters.MatchString(j.Reason):
		return fmt.Sprintf("Judge, who calls the %s answer A and the %s one B", order[0], order[1])
	case both:
		return fmt.Sprintf("Judge, who read the %s answer first", order[0])
	default:
		return "Judge"
	}
}

// GradingHeading goes before the reason for the grades of one answer, which the judge saw in both places.
func GradingHeading(j report.Judgment) string {
	if letters.MatchString(j.Reason) {
		return "Judge, who calls this answer both A and B"
	}
	return "Judge"
}
