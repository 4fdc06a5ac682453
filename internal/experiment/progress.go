package experiment

import (
	"time"

	"github.com/ruletrial/ruletrial/internal/model"
)

// lingers is how long a rate limit is still told after a call has waited for it, so that a line does not flicker.
const lingers = 10 * time.Second

// Progress is how far a run has come.
type Progress struct {
	// Ended and Planned count trials, or what Unit names if it is set.
	Ended, Planned int
	Unit           string
	// Pace is the rate limit that is holding the run back, or nil.
	Pace *model.Pace
}

func (e *Executor) advance(ended int64, planned int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.planned += planned
	p := Progress{Ended: int(e.ended.Add(ended)), Planned: e.planned}
	if time.Since(e.waited) < lingers {
		p.Pace = new(e.pace)
	}
	if e.Progress != nil {
		e.Progress(p)
	}
}

// Counting starts to tell the progress of some calls that are no trials, and returns what to call as each ends.
func (e *Executor) Counting(unit string, planned int) (ended func()) {
	p := Progress{Planned: planned, Unit: unit}
	tell := func(more int) {
		e.mu.Lock()
		defer e.mu.Unlock()
		if p.Ended += more; e.Progress != nil {
			e.Progress(p)
		}
	}
	tell(0)
	return func() { tell(1) }
}

func (e *Executor) waiting(pace model.Pace) {
	e.mu.Lock()
	e.pace, e.waited = pace, time.Now()
	e.mu.Unlock()
	e.advance(0, 0)
}
