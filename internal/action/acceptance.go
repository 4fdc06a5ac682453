package action

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
)

const acceptLabel = report.AcceptLabel

// grant is a person's acceptance of certain texts.
type grant struct {
	By string `json:"by"`
	// Texts is one digest over those of all targets, so that it has the same size for any change.
	Texts string `json:"texts"`
}

func textsOf(rep *report.Gate) string {
	hash := sha256.New()
	for _, target := range rep.Targets {
		fmt.Fprintf(hash, "%q %s\n", target.Path, target.Digest)
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// ruling is what a run made of the label.
type ruling struct {
	// grant is what the comment must record from now on, or nil to keep what it has.
	grant *grant
	// note says why a label that is there does not count. It is safe as Markdown.
	note string
}

const labelAgain = "To accept the change as it is now, someone with write access removes the label and adds it again."

// applyLabel accepts the report's verdict if the label stands and was put on these texts by
// someone with write access. Whatever cannot be established is not accepted.
func (s *step) applyLabel(ctx context.Context, rep *report.Gate) (ruling, error) {
	number := s.flow.queuedPull()
	if s.pull != nil {
		number = s.pull.Number
	}
	if number == 0 || rep.DryRun || len(rep.Targets) == 0 || rep.Passed && !s.startedByLabel() {
		return ruling{}, nil
	}
	// The event's own labels will not do: a job that is run again gets its old event.
	now, err := s.client.PullRequest(ctx, number)
	if err != nil || !now.HasLabel(acceptLabel) {
		return ruling{}, err
	}
	var r ruling
	var held state
	if s.startedByLabel() {
		if r, err = s.grantOfSender(ctx, rep); err != nil || r.note != "" {
			return r, err
		}
		held.Accepted = *r.grant
	} else if _, held, err = s.thread(number).find(ctx); err != nil {
		return r, err
	}
	switch {
	case held.Accepted == grant{}:
		rep.Origin.VoidLabel = report.LabelUnrecorded
		r.note = fmt.Sprintf("The label `%s` does not count: "+
			"no run has recorded that someone with write access added it. %s", acceptLabel, labelAgain)
	case held.Accepted.Texts != textsOf(rep):
		rep.Origin.VoidLabel = report.LabelLapsed
		r.note = fmt.Sprintf("The label `%s` has lapsed: the instructions have changed since it was added. %s",
			acceptLabel, labelAgain)
	case !rep.Passed:
		derive.Accept(rep, report.Acceptance{By: held.Accepted.By, Label: acceptLabel})
		if !rep.Passed {
			r.note = fmt.Sprintf("The label `%s` does not cover calls that failed or a run that was stopped. "+
				"Run the job again.", acceptLabel)
		}
	}
	return r, nil
}

func (s *step) startedByLabel() bool {
	event := s.flow.event
	return s.pull != nil && s.pull == s.flow.pull() && event.Action == "labeled" && event.Label.Is(acceptLabel)
}

// grantOfSender checks who added the label. Adding one needs only the triage role.
func (s *step) grantOfSender(ctx context.Context, rep *report.Gate) (ruling, error) {
	sender := s.flow.event.Sender.Login
	allowed, err := s.client.CanWrite(ctx, sender)
	switch {
	case err != nil:
		return ruling{}, err
	case !allowed:
		rep.Origin.VoidLabel = report.LabelUnauthorized
		return ruling{&grant{},
			fmt.Sprintf("The label `%s` does not count: `%s` has no write access. %s", acceptLabel, sender, labelAgain)}, nil
	}
	return ruling{grant: &grant{By: sender, Texts: textsOf(rep)}}, nil
}
