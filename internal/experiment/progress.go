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

// Tell passes on the progress of calls that are no trials.
func (e *Executor) Tell(p Progress) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.Progress != nil {
		e.Progress(p)
	}
}

func (e *Executor) waiting(pace model.Pace) {
	e.mu.Lock()
	e.pace, e.waited = pace, time.Now()
	e.mu.Unlock()
	e.advance(0, 0)
}
