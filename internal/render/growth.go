package render

import (
	"fmt"

	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/words"
)

// Growth says how the instructions' size changed: "+120 bytes (+4%)".
func Growth(t report.Target) string {
	change := t.Size.New - t.Size.Old
	if t.Status == instructions.Unchanged {
		return words.Count(t.Size.New, "byte")
	}
	text := words.Count(change, "byte")
	if change > 0 {
		text = "+" + text
	}
	if t.Size.Old == 0 || change == 0 {
		return text
	}
	return fmt.Sprintf("%s (%s)", text, percentChange(t.Size.Old, t.Size.New))
}

// AnswerGrowth says how the length of answers changed in the first trial of each case, or "" without answers.
// A run that reached the step limit has none, which is not brevity.
func AnswerGrowth(c *report.Comparison) string {
	var old, new int
	for _, rc := range c.Cases {
		if len(rc.Trials) > 0 && rc.Trials[0].Status == report.Evaluated && !outOfSteps(rc.Trials[0]) {
			old, new = old+len(rc.Trials[0].Answers[report.Old]), new+len(rc.Trials[0].Answers[report.New])
		}
	}
	if old == 0 {
		return ""
	}
	return percentChange(old, new)
}

func outOfSteps(t report.Trial) bool {
	for _, run := range t.Runs {
		if run != nil && run.OutOfSteps {
			return true
		}
	}
	return false
}

func percentChange(old, new int) string {
	text := fmt.Sprintf("%+.0f%%", 100*float64(new-old)/float64(old))
	if text[1:] == "0%" {
		return "0%"
	}
	return text
}
