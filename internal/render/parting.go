package render

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/words"
)

// Parting says how the two runs of a trial differ. It is empty where there is nothing to compare.
type Parting struct {
	Spans []Span
	// named are the deeds that the spans speak of, and said the sentences so far.
	named []deed
	said  []string
}

// deed is something that a run did: a verb, and a command line or a path.
type deed struct{ verb, object string }

const (
	ran     = "ran"
	read    = "read"
	wrote   = "wrote"
	deleted = "deleted"
)

// PartingOf compares the runs of a trial. It tells the differences that turned a check, those that cost
// the new side first. Only where there are none does it look for others, and then at reading last.
func PartingOf(spec suite.Case, t report.Trial) Parting {
	p := parter{actions: spec.Checks.Actions,
		runs: report.Sides[*suite.Run]{Old: t.Runs[report.Old], New: t.Runs[report.New]}}
	// A run that a failed call cut short might still have done what the other did.
	if len(t.Answers) < 2 || p.runs.Old == nil || p.runs.New == nil || !spec.NeedsTools() {
		return Parting{}
	}
	p.limit()
	old, new := t.Checks[report.Old], t.Checks[report.New]
	for _, fails := range []report.Side{report.New, report.Old} {
		for i := range min(len(old), len(new)) {
			if old[i].Passed != new[i].Passed && old[i].Passed == (fails == report.New) {
				p.explain(new[i], fails)
			}
		}
	}
	for _, look := range []func(){p.effects, p.reading, p.rest} {
		if len(p.said) == 0 {
			look()
		}
	}
	return p.Parting
}

// String has the code in backquotes.
func (p Parting) String() string { return Prose(p.Spans).String() }

// Names reports whether the parting speaks of a command that a call ran, or a file that it read.
func (p Parting) Names(call suite.Call) bool {
	return slices.ContainsFunc(p.named, func(d deed) bool {
		return d.verb == read && slices.Contains(call.Read, d.object) ||
			d.verb == ran && slices.ContainsFunc(call.Commands, func(e suite.Execution) bool { return e.Line == d.object })
	})
}

type parter struct {
	Parting
	actions suite.Actions
	runs    report.Sides[*suite.Run]
}

func other(side report.Side) report.Side {
	return report.Sides[report.Side]{Old: report.New, New: report.Old}.Of(side)
}

// say adds a sentence, in which each {} stands for the next piece of code. It keeps the first three.
func (p *parter) say(sentence string, code ...string) (added bool) {
	key := fmt.Sprintf("%s %q", sentence, code)
	if len(p.said) == 3 || slices.Contains(p.said, key) {
		return false
	}
	if sentence = sentenceCase(sentence); len(p.said) > 0 {
		sentence = " " + sentence
	}
	for i, prose := range strings.Split(sentence, "{}") {
		if p.Spans = append(p.Spans, Span{Text: prose}); i < len(code) {
			p.Spans = append(p.Spans, Span{words.Clip(code[i], 100), true})
		}
	}
	p.said = append(p.said, key)
	return true
}

// only says that one side did something, and the other did not.
func (p *parter) only(side report.Side, did string, code ...string) (added bool) {
	return p.say(fmt.Sprintf("%s %s; %s did not.", side, did, other(side)), code...)
}

// alone says that of a deed, which the page can then point to.
func (p *parter) alone(side report.Side, d deed) {
	if p.only(side, d.verb+" {}", d.object) {
		p.named = append(p.named, d)
	}
}

// limit comes first, since a run that was cut off fails other checks for that reason.
func (p *parter) limit() {
	for _, side := range []report.Side{report.New, report.Old} {
		if p.runs.Of(side).OutOfSteps && !p.runs.Of(other(side)).OutOfSteps {
			p.only(side, "reached the step limit")
		}
	}
}

// explain says what made a check fail on one side alone.
func (p *parter) explain(check suite.CheckResult, fails report.Side) {
	// finder is the side that has what the check looks for, be it wanted or forbidden.
	finder, a := other(fails), p.actions
	if strings.Contains(string(check.Kind), "not_") {
		finder = fails
	}
	first := func(deeds func(*suite.Run) []deed) {
		if d, ok := firstMatch(deeds(p.runs.Of(finder)), check.Value); ok {
			p.alone(finder, d)
		}
	}
	switch check.Kind {
	case suite.Ran, suite.NotRan:
		first(commands)
	case suite.Read:
		first(reads)
	case suite.Wrote, suite.NotWrote:
		first(writes)
	case suite.FileExists, suite.FileNotExists:
		p.only(finder, "ended with the file {}", check.Value)
	case suite.FileContains:
		p.content(finder, "{}", check.Value, a.FileContains)
	case suite.FileNotContains:
		p.content(finder, "{}", check.Value, a.FileNotContains)
	case suite.FileMatches:
		p.content(finder, "a match for {}", check.Value, a.FileMatches)
	case suite.FileNotMatches:
		p.content(finder, "a match for {}", check.Value, a.FileNotMatches)
	case suite.DiffMatches:
		p.only(finder, "made a change that matches {}", check.Value)
	case suite.DiffNotMatches:
		// This one also fails on a diff that is too long to keep.
		p.say(fmt.Sprintf("%s's changes are free of {}; %s's match it, or are too long to check.", other(fails), fails),
			check.Value)
	case suite.Called, suite.NotCalled, suite.CallOrder:
		p.only(finder, "called {}", check.Value)
	case suite.Order:
		p.order(finder)
	case suite.MaxToolCalls:
		p.callCounts(fails)
	}
}

// content words a check on a file's text, whose value is one of the paths, a colon, and what was looked for.
func (p *parter) content(side report.Side, what, value string, files map[string][]string) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if text, ok := strings.CutPrefix(value, name+": "); ok {
			p.only(side, "left "+what+" in {}", text, name)
			return
		}
	}
}

// order names the first command of the sequence that the failing side lacks, or has too early.
func (p *parter) order(passes report.Side) {
	good, bad := commands(p.runs.Of(passes)), commands(p.runs.Of(other(passes)))
	var before deed
	rest := bad
	for _, pattern := range p.actions.Order {
		d, ok := firstMatch(good, pattern)
		if !ok {
			return
		}
		good = good[slices.Index(good, d)+1:]
		if next, ok := firstMatch(rest, pattern); ok {
			before, rest = d, rest[slices.Index(rest, next)+1:]
			continue
		}
		if _, atAll := firstMatch(bad, pattern); !atAll {
			p.alone(passes, d)
		} else if p.only(passes, "ran {} after {}", d.object, before.object) {
			p.named = append(p.named, before, d)
		}
		return
	}
}

func (p *parter) callCounts(side report.Side) {
	p.say(fmt.Sprintf("%s made %s; %s made %d.", side, words.Count(len(p.runs.Of(side).Calls()), "tool call"),
		other(side), len(p.runs.Of(other(side)).Calls())))
}

// effects tells of the programs and the changed files in which the runs differ.
func (p *parter) effects() {
	p.unshared(programs)
	p.unshared(writes)
	for _, c := range p.runs.Old.Changes {
		if slices.ContainsFunc(p.runs.New.Changes, func(n suite.Change) bool {
			return n.Path == c.Path && n.Deleted == c.Deleted && n.Diff != c.Diff
		}) {
			p.say("both wrote {}, but not the same text.", c.Path)
		}
	}
}

func (p *parter) reading() { p.unshared(reads) }

// unshared tells the first deed of a kind that each side has alone.
func (p *parter) unshared(deeds func(*suite.Run) []deed) {
	for _, side := range []report.Side{report.Old, report.New} {
		shared, own := map[deed]bool{}, deeds(p.runs.Of(side))
		for _, d := range deeds(p.runs.Of(other(side))) {
			shared[d] = true
		}
		if i := slices.IndexFunc(own, func(d deed) bool { return !shared[d] }); i >= 0 {
			p.alone(side, own[i])
		}
	}
}

func (p *parter) rest() {
	old, new := p.runs.Old.Calls(), p.runs.New.Calls()
	switch {
	case len(old)+len(new) == 0:
		p.say("neither run called a tool.")
	case slices.EqualFunc(old, new, SameCall):
		p.say("both runs made the same calls.")
	case len(old) != len(new):
		p.callCounts(report.New)
	default:
		p.say("the runs made different calls, but ran the same programs, and read and wrote the same files.")
	}
}

// SameCall reports whether two calls use one tool on one subject.
func SameCall(a, b suite.Call) bool { return a.Tool == b.Tool && a.Subject == b.Subject }

func firstMatch(deeds []deed, pattern string) (deed, bool) {
	for _, d := range deeds {
		if d.verb == ran && (suite.Command{Match: pattern}).Matches(d.object) ||
			d.verb != ran && suite.MatchesPath(pattern, d.object) {
			return d, true
		}
	}
	return deed{}, false
}

func commands(r *suite.Run) (all []deed) {
	for _, c := range r.Commands() {
		all = append(all, deed{ran, c.Line})
	}
	return all
}

// programs leaves out the shell's own utilities, with which an agent looks around.
func programs(r *suite.Run) (all []deed) {
	for _, c := range r.Commands() {
		if c.Scripted || c.Unavailable {
			all = append(all, deed{ran, c.Line})
		}
	}
	return all
}

func reads(r *suite.Run) (all []deed) {
	for _, call := range r.Calls() {
		for _, name := range call.Read {
			all = append(all, deed{read, name})
		}
	}
	return all
}

func writes(r *suite.Run) (all []deed) {
	for _, c := range r.Changes {
		d := deed{wrote, c.Path}
		if c.Deleted {
			d.verb = deleted
		}
		all = append(all, d)
	}
	return all
}
