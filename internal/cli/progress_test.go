package cli

import (
	"strings"
	"testing"
	"testing/synctest"
	"unicode/utf8"

	"github.com/ruletrial/ruletrial/internal/experiment"
	"github.com/ruletrial/ruletrial/internal/model"
	"github.com/ruletrial/ruletrial/internal/render"
)

func TestTheBarTellsOfAWaitAtOnceAndInOneLine(t *testing.T) {
	// Off a terminal, the library draws for this many columns.
	const columns = 80
	for want, pace := range map[string]model.Pace{
		"rate limit":                      {},
		"60 requests a minute":            {PerMinute: 60},
		"about 1,200 requests a minute":   {PerMinute: 1200, Measured: true},
		"2,000,000 input tokens a minute": {PerMinute: 2000000, Measure: model.InputTokens},
	} {
		// No time passes between the two updates.
		synctest.Test(t, func(t *testing.T) {
			var screen strings.Builder
			b := &bar{to: &screen, columns: columns}
			b.draw(experiment.Progress{Ended: 1000, Planned: 2000})
			b.draw(experiment.Progress{Ended: 1000, Planned: 2000, Pace: &pace})
			frames := strings.Split(screen.String(), "\r")
			if last := frames[len(frames)-1]; !strings.Contains(last, want) || !strings.Contains(last, "(1000/2000)") {
				t.Errorf("%q lacks %q", last, want)
			}
			for _, frame := range frames {
				if utf8.RuneCountInString(frame) > columns {
					t.Errorf("%q wraps", frame)
				}
			}
		})
		for room := range columns {
			if label := render.WaitingLabel(pace, room); len(label) > max(room, len("Waiting")) {
				t.Errorf("%q is more than %d columns", label, room)
			}
		}
	}
}

func TestTheBarOfExcerptsLeavesTheLineFreeAtItsEnd(t *testing.T) {
	var screen strings.Builder
	b := &bar{to: &screen, columns: 80}
	b.draw(experiment.Progress{Ended: 1, Planned: 2, Unit: "Excerpts"})
	b.draw(experiment.Progress{Ended: 2, Planned: 2, Unit: "Excerpts"})
	if got := screen.String(); !strings.Contains(got, "Excerpts") || !strings.HasSuffix(got, " \r") {
		t.Errorf("got %q", got)
	}
}

func TestAWaitBeforeTheFirstTrialCountsNone(t *testing.T) {
	var log strings.Builder
	update, _ := (&app{stderr: &log}).progress()
	update(experiment.Progress{Pace: &model.Pace{}})
	update(experiment.Progress{Planned: 12, Pace: &model.Pace{PerMinute: 60}})
	if want := "Before the trials, waiting for the provider's rate limit.\n" +
		"0 of 12 trials, waiting for the provider's rate limit of 60 requests a minute.\n"; log.String() != want {
		t.Errorf("got %q", &log)
	}
}
