package page

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/render"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/words"
)

const (
	// A run in full shows at most maxEvents events and maxFiles changed files, and maxOutput characters of each text.
	maxEvents, maxFiles, maxOutput = 60, 10, 2000
	// pageRoom is about the most bytes that runs in full take on a page. The others get briefLines lines each.
	pageRoom, briefLines = 1 << 20, 8
	// markup is about what the tags around an event or a line take.
	markup = 150
)

// room is what is left of pageRoom, and how many bytes of answers have been compared word by word, which
// pageRoom bounds too. The worst cases come first, and so get it.
type room struct{ bytes, compared int }

// run is one side's steps: in full as Events and Files, or Brief.
type run struct {
	Events []event
	// PartsAtEnd is true where the other run goes on after this one has stopped calling.
	PartsAtEnd bool
	Files      []file
	MoreFiles  int
	Brief      []string
}

// event is a tool's call, or what has a Label: a remark, a turn, instructions that arrived, or a gap.
type event struct {
	Label, Text                              string
	Tool, Subject, Result, Arguments, Output string
	// Parts marks the first call that the other run does not share, and Named one that the parting speaks of.
	Parts, Named bool
}

type file struct {
	Verb, Path string
	Blocks     []block
}

// run returns a side's steps, or nil for an answer in one call.
func (r *room) run(t report.Trial, side report.Side, p render.Parting, full bool) *run {
	stored := t.Runs[side]
	if stored == nil {
		return nil
	}
	if !full {
		return &run{Brief: render.Steps(stored, briefLines)}
	}
	at := -1
	if len(p.Spans) > 0 {
		at = partingCall(t.Runs[report.Old].Calls(), t.Runs[report.New].Calls())
	}
	shown := &run{Events: shorten(events(stored, at, p)), PartsAtEnd: at == len(stored.Calls()),
		MoreFiles: max(0, len(stored.Changes)-maxFiles)}
	for _, e := range shown.Events {
		r.bytes -= markup + len(e.Text) + len(e.Tool) + len(e.Subject) + len(e.Arguments) + len(e.Output)
	}
	for _, c := range stored.Changes[:min(len(stored.Changes), maxFiles)] {
		shown.Files = append(shown.Files, newFile(c))
		r.bytes -= markup + min(len(c.Diff), 2*maxOutput) + 12*length(shown.Files[len(shown.Files)-1].Blocks)
	}
	return shown
}

// partingCall returns the index of the first call in which two runs differ, or -1.
func partingCall(old, new []suite.Call) int {
	for i := range max(len(old), len(new)) {
		if i >= min(len(old), len(new)) || !render.SameCall(old[i], new[i]) {
			return i
		}
	}
	return -1
}

func events(r *suite.Run, partsAt int, p render.Parting) (all []event) {
	say := func(label, text string) {
		if strings.TrimSpace(text) != "" {
			all = append(all, event{Label: label, Text: words.Clip(text, maxOutput)})
		}
	}
	calls := 0
	for _, step := range r.Steps {
		say("Agent", step.Text)
		for _, call := range step.Calls {
			e := event{Tool: words.Clip(call.Tool, 40), Subject: words.Clip(call.Subject, 200),
				Result: render.CallResult(call), Output: ends(call.Output), Parts: calls == partsAt, Named: p.Names(call)}
			// Arguments say something new where there is more to them than the subject.
			if e.Subject == "" || e.Subject != call.Subject || strings.Count(call.Arguments, `":`) > 1 {
				e.Arguments = ends(call.Arguments)
			}
			all, calls = append(all, e), calls+1
		}
		say("Instructions arrive", strings.Join(step.Loaded, ", "))
		say("User", step.Turn)
	}
	return all
}

// ends keeps both ends of a long text, since a program's verdict comes last.
func ends(text string) string {
	if text = strings.TrimRight(text, "\n"); len(text) <= maxOutput {
		return text
	}
	return strings.ToValidUTF8(
		text[:maxOutput/2]+"\n[Cut here. The report's JSON has more.]\n"+text[len(text)-maxOutput/2:], "")
}

// shorten keeps a long run's start and end, and between them the first few calls that are marked.
func shorten(all []event) (kept []event) {
	const end = maxEvents * 2 / 5
	if len(all) <= maxEvents {
		return all
	}
	marks, left := maxEvents-2*end, 0
	for i, e := range all {
		if i >= end && i < len(all)-end {
			if marks <= 0 || !e.Parts && !e.Named {
				left++
				continue
			}
			marks -= 2
		}
		if left > 0 {
			kept = append(kept, event{Label: "⋯", Text: words.Number(left) + " more, in the report's JSON"})
		}
		kept, left = append(kept, e), 0
	}
	return kept
}

func newFile(c suite.Change) file {
	f := file{Verb: "Edited", Path: words.Clip(c.Path, 200)}
	if c.Added {
		f.Verb = "Added"
	} else if c.Deleted {
		f.Verb = "Deleted"
	}
	var removed, added []string
	var lines []line
	flush := func() { lines, removed, added = slices.Concat(lines, changed(removed, added)), nil, nil }
	for _, text := range split(words.Clip(c.Diff, 2*maxOutput)) {
		switch sign := cmp.Or(text, " ")[0]; sign {
		case '-':
			removed = append(removed, text[1:])
		case '+':
			added = append(added, text[1:])
		case '\\': // "\ No newline at end of file"
		default:
			flush()
			lines = append(lines, line{Before: strings.TrimPrefix(text, " ")})
		}
	}
	if flush(); len(lines) == 0 {
		f.Blocks = []block{{Gap: "no lines to show"}}
	} else {
		f.Blocks = []block{{Lines: lines}}
	}
	return f
}
