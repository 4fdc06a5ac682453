package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/words"
)

// Steps tells a run in at most so many short lines, of which there must be room for three. Repeats
// are counted, and a run that is still too long keeps its start and its end.
func Steps(run *suite.Run, most int) []string {
	var lines []string
	last, times := "", 0
	add := func(line string) {
		if line == last {
			times++
			lines[len(lines)-1] = fmt.Sprintf("%s, %d times", line, times)
			return
		}
		lines, last, times = append(lines, line), line, 1
	}
	short := func(text string) string { return oneLine(words.Clip(text, 80)) }
	for _, step := range run.Steps {
		for _, call := range step.Calls {
			line := strings.TrimSuffix(cmp.Or(short(call.Tool), "(no name)")+": "+short(call.Subject), ": ")
			if result := CallResult(call); result != "" {
				line += " (" + result + ")"
			}
			add(line)
		}
		for _, name := range step.Loaded {
			add("instructions arrive: " + short(name))
		}
		if step.Turn != "" {
			add("agent: " + cmp.Or(short(step.Text), "(nothing)"))
			add("user: " + short(step.Turn))
		}
	}
	if len(lines) == 0 {
		return []string{"no tool calls"}
	}
	if over := len(lines) - most + 1; over > 1 {
		lines = slices.Replace(lines, most/2, most/2+over, fmt.Sprintf("… %d more", over))
	}
	return lines
}

// CallResult says in a word or two what went wrong in a call, or is "".
func CallResult(call suite.Call) string {
	if slices.ContainsFunc(call.Commands, func(c suite.Execution) bool { return c.Unavailable }) {
		return "not available"
	}
	// A scripted program's failure counts even where a pipe hides it from the shell.
	for i, c := range slices.Backward(call.Commands) {
		if c.Exit > 0 && (c.Scripted || call.Failed && i == len(call.Commands)-1) {
			return fmt.Sprintf("exit %d", c.Exit)
		}
	}
	if call.Failed {
		return "failed"
	}
	return ""
}

// NoAnswer says why a side of a trial has no text, or is "" if it has one.
func NoAnswer(t report.Trial, side report.Side) string {
	answer, answered := t.Answers[side]
	switch run := t.Runs[side]; {
	case strings.TrimSpace(answer) != "":
		return ""
	case run != nil && run.OutOfSteps:
		return "No answer: the run reached the step limit"
	case run != nil && answered:
		return "No answer: the agent stopped without a word"
	}
	return "No answer"
}

// Answer is a side's last text, or in brackets why it has none.
func Answer(t report.Trial, side report.Side) string {
	if why := NoAnswer(t, side); why != "" {
		return "(" + why + ")"
	}
	return t.Answers[side]
}

// Checks returns those that are worth showing. Every agent run has to finish, which is news only when it does not.
func Checks(all []suite.CheckResult) []suite.CheckResult {
	return slices.DeleteFunc(slices.Clone(all), func(c suite.CheckResult) bool {
		return c.Kind == suite.Finished && c.Passed
	})
}

// HasAgentRuns reports whether any case of a comparison, which may be nil, gets tools.
func HasAgentRuns(c *report.Comparison) bool {
	return c != nil && slices.ContainsFunc(c.Suite, suite.Case.NeedsTools)
}

// eachRun visits the runs of a comparison, which may be nil, in the order of its cases.
func eachRun(c *report.Comparison, visit func(id string, side report.Side, run *suite.Run)) {
	if c == nil {
		return
	}
	for _, rc := range c.Cases {
		for _, t := range rc.Trials {
			for _, side := range []report.Side{report.Old, report.New} {
				if run := t.Runs[side]; run != nil {
					visit(rc.ID, side, run)
				}
			}
		}
	}
}

// stepLimit tells of the runs that the limit on steps ended, or is "".
func stepLimit(c *report.Comparison) string {
	var ids []string
	ended := map[report.Side]int{}
	eachRun(c, func(id string, side report.Side, run *suite.Run) {
		if run.OutOfSteps {
			ended[side]++
			ids = append(ids, id)
		}
	})
	if ids == nil {
		return ""
	}
	return fmt.Sprintf("%s reached the step limit, %d old and %d new, in %s. Such a run does not pass. "+
		"Raise max-steps if the task needs more.",
		words.Count(len(ids), "run"), ended[report.Old], ended[report.New], names(slices.Compact(ids)))
}
