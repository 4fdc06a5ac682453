package render

import (
	"fmt"

	"github.com/ruletrial/ruletrial/internal/instructions/patch"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/words"
)

// Offer is what the comment on a blocked pull request says of a fix. It is zero where none is looked for.
// The comment keeps it as JSON for later runs, where bytes are in base 64, so that no text lies there as it is.
type Offer struct {
	State OfferState `json:"state"`
	// Summary is the fix's result in words, which may hold any text.
	Summary []byte `json:"summary,omitempty"`
	// Patch is for a reader. It is empty if it is suggested, or too long.
	Patch    []byte   `json:"patch,omitempty"`
	Obstacle Obstacle `json:"obstacle,omitempty"`
	// Review and Evidence are addresses. They are trusted, and may be empty.
	Review   string `json:"review,omitempty"`
	Evidence string `json:"evidence,omitempty"`
}

// OfferState is how far the search for a fix has come.
type OfferState string

// The states. AsText is a proved patch that is no suggestion.
const (
	Searching    OfferState = "searching"
	Suggested    OfferState = "suggested"
	AsText       OfferState = "as_text"
	NoneProved   OfferState = "none_proved"
	NoBudget     OfferState = "no_budget"
	OutOfTime    OfferState = "out_of_time"
	SearchFailed OfferState = "failed"
)

// OfferLimit bounds the bytes of an offer's summary and patch.
const OfferLimit = 6000

// OfferOf returns the offer of a fix that has not been suggested, and whose report has an address or none.
func OfferOf(f *report.Fix, evidence string) Offer {
	o := Offer{State: SearchFailed, Evidence: evidence}
	switch {
	case f.Patch != nil:
		o.State, o.Summary = AsText, []byte(words.Clip(FixSummary(f), 400))
		for _, file := range f.Patch.Files {
			o.Patch = append(o.Patch, visible(patch.Unified(file.Path, file.Old, file.New))...)
		}
		if len(o.Summary)+len(o.Patch) > OfferLimit {
			o.Patch = nil
		}
	case f.Result != report.FixIncomplete:
		o.State = NoneProved
	case LimitReached(&f.Header):
		o.State = NoBudget
	}
	return o
}

// next is the step that a regression's comment names first, or nil if that is to run fix.
func (o Offer) next() Prose {
	switch o.State {
	case Suggested:
		return say("Read the fix that is suggested in a review, and commit it.")
	case AsText:
		return say("Read the fix below, and apply it.")
	case NoneProved:
		return say("No fix was proved, so edit the instructions yourself.")
	}
	return nil
}

func (o Offer) evidence() string {
	if o.Evidence == "" {
		return ""
	}
	return fmt.Sprintf(" [Report on the fix](%s)", o.Evidence)
}

// Markdown returns the offer on its own, for a job's summary.
func (o Offer) Markdown() string {
	m := markdown{room: fullRoom}
	m.offer(o)
	return m.String()
}

func (m *markdown) offer(o Offer) {
	if o.State == "" {
		return
	}
	summary := m.text(string(o.Summary))
	m.printf("\n**Fix:** %s%s\n", map[OfferState]string{
		Searching:  "one is being looked for. What comes of that is added here, unless the job is killed.",
		Suggested:  "[suggested in a review](" + o.Review + "). " + summary,
		AsText:     "not suggested, as " + obstacles[o.Obstacle] + ". " + summary,
		NoneProved: "none was proved. No other is looked for until the instructions change.",
		NoBudget: "none was proved within what the verdict left of `max-calls` and `max-cost`. " +
			"Raise them to try again.",
		OutOfTime:    "none was proved in the time that a job gives it.",
		SearchFailed: "none was proved: the search failed or was stopped. The next run tries again.",
	}[o.State], o.evidence())
	if o.State != AsText {
		return
	}
	if len(o.Patch) > 0 && len(o.Patch) <= 3*m.answer {
		m.printf("\n%s", fenced("diff", string(o.Patch)))
	}
	m.printf("\nThe report on the fix has the patch as `fix.patch`, for `git apply`.\n")
}
