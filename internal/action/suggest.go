package action

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/experiment"
	"github.com/ruletrial/ruletrial/internal/github"
	"github.com/ruletrial/ruletrial/internal/model/cache"
	"github.com/ruletrial/ruletrial/internal/render"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/study"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
)

const (
	// fixPatience bounds the search for a fix, since the check stays open until the step ends.
	fixPatience = 10 * time.Minute
	// fixPart names the folder of a fix's report, and ends the name of its artifact.
	fixPart = "fix"
)

// search is what came of looking for a fix for certain texts. The comment records it, so that it is paid for once.
type search struct {
	Texts string `json:"texts"`
	// Limits is set where they ended the search, which other limits start again.
	Limits string `json:"limits,omitempty"`
	render.Offer
}

func (s *step) limits() string { return fmt.Sprint(s.in.settings.MaxCalls, " ", s.in.settings.MaxCost) }

// isAnswered reports whether an earlier search stands for the one that this run would make for some texts.
func (s *step) isAnswered(earlier search, texts string) bool {
	return earlier.Texts == texts && cmp.Or(earlier.Limits, s.limits()) == s.limits()
}

// suggests reports whether the run looks after the suggestions on a pull request.
func (s *step) suggests() bool {
	return s.in.suggest && s.pull != nil && s.pull.State == "open" &&
		(s.in.head == "" || s.tested.Commit() == s.pull.Head.Commit)
}

// offer returns what the comment says of a fix before this run has looked for one.
func (s *step) offer(ctx context.Context, rep *report.Gate) render.Offer {
	if !s.suggests() || rep.Passed || derive.Standstill(&report.Fix{Check: rep}) != "" {
		return render.Offer{}
	}
	_, held, err := s.thread(s.pull.Number).find(ctx)
	switch {
	case err != nil:
		return s.failedOffer(err)
	case s.isAnswered(held.Fix, textsOf(rep)):
		return held.Fix.Offer
	}
	return render.Offer{State: render.Searching}
}

func (s *step) failedOffer(err error) render.Offer {
	s.log.warn(fmt.Errorf("no fix is suggested: %w", err))
	return render.Offer{State: render.SearchFailed}
}

// suggest follows a verdict that has been published. It withdraws the suggestions for other texts, looks for a fix
// if that was promised, and says what came of it. Nothing here changes the verdict. It reports whether it looked.
func (s *step) suggest(ctx context.Context, limits deadlines, job experiment.Job, shown published) bool {
	if !s.suggests() || s.overtaken {
		return false
	}
	found := search{Texts: textsOf(shown.Gate)}
	var standing *github.Comment
	var err error
	if shown.comment != nil {
		standing, err = s.thread(s.pull.Number).withdrawOthers(limits.comment, found.Texts)
	}
	switch {
	case shown.links.Fix.State != render.Searching:
		s.log.warn(err)
		return false
	case err != nil:
		found.Offer = s.failedOffer(err)
	case standing != nil:
		found.Offer = render.Offer{State: render.Suggested, Review: standing.URL}
	case shown.comment == nil:
		s.searchUnlessCached(ctx, limits, job, &shown, &found)
	default:
		s.search(ctx, limits, job, &shown, &found)
	}
	s.log.summarize(found.Markdown())
	if shown.links.Fix = found.Offer; shown.comment != nil {
		p := shown.post()
		if p.after = shown.comment; found.State != render.SearchFailed {
			p.fix = &found
		}
		s.comment(limits.comment, p)
	}
	return true
}

// searchUnlessCached is for a run that may not write the comment. Its record goes beside the verdict's replies.
func (s *step) searchUnlessCached(
	ctx context.Context, limits deadlines, job experiment.Job, shown *published, found *search,
) {
	store, _ := job.Cache() // The gate has opened it.
	if store == nil {
		s.search(ctx, limits, job, shown, found)
		return
	}
	key := cache.NewKey("search for a fix", found.Texts)
	var held search
	if record, _ := store.Get(key); json.Unmarshal(record, &held) == nil && s.isAnswered(held, found.Texts) {
		*found = held
		return
	}
	if s.search(ctx, limits, job, shown, found); found.State != render.SearchFailed {
		record, _ := json.Marshal(found) // It is strings and bytes.
		store.Put(key, record)
	}
}

// search has a fix proved and suggested, and adds what that cost to the verdict's.
func (s *step) search(ctx context.Context, limits deadlines, job experiment.Job, shown *published, found *search) {
	if render.LimitReached(&shown.Header) {
		found.Limits, found.Offer = s.limits(), render.Offer{State: render.NoBudget}
		return
	}
	files, err := s.openReportDir(fixPart)
	if err != nil {
		found.Offer = s.failedOffer(err)
		return
	}
	defer s.handOver(files)
	s.log.logf("The verdict is published. Looking for a fix, for at most %.0f minutes.", s.patience.Minutes())
	patient, cancel := context.WithTimeout(ctx, s.patience)
	defer cancel()
	job.Checkpoint = files.Checkpoint
	r, err := study.Fix(s.planned, shown.Gate)(patient, job)
	late := patient.Err() != nil && ctx.Err() == nil
	f, _ := r.(*report.Fix)
	if f != nil {
		shown.Gate = new(*shown.Gate)
		shown.Usage = shown.Usage.Plus(f.Usage)
	}
	if err != nil {
		found.Offer = s.failedOffer(err)
		return
	}
	_, links := s.show(limits, f, files, render.Links{}, "")
	switch found.Offer = render.OfferOf(f, links.Artifact); {
	case f.Patch != nil && shown.comment == nil:
		found.Obstacle = render.CannotWrite
	case f.Patch != nil:
		s.post(limits.comment, f, shown.comment, found)
	case late:
		found.State = render.OutOfTime
	case found.State == render.NoBudget:
		found.Limits = s.limits()
	case found.State == render.SearchFailed:
		s.log.say(diag.Warning, render.SheetOf(f).Summary())
	}
}
