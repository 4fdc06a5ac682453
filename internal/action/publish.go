package action

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/github"
	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/render"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/verdict"
)

// outputs are what later steps get.
type outputs struct {
	verdict                            verdict.Verdict
	passed, needsModel                 bool
	reportDir, artifactURL, commentURL string
}

func (o outputs) byName() [][2]string {
	return [][2]string{
		{"verdict", string(o.verdict)}, {"passed", fmt.Sprint(o.passed)}, {"needs-model", fmt.Sprint(o.needsModel)},
		{"report-dir", o.reportDir}, {"artifact-url", o.artifactURL}, {"comment-url", o.commentURL},
	}
}

func (s *step) setOutputs(o outputs) {
	for _, output := range o.byName() {
		s.log.setOutput(output[0], output[1])
	}
}

// published is a verdict as the pull request has it.
type published struct {
	*report.Gate
	links  render.Links
	footer string
	// comment is nil if this run wrote none.
	comment *github.Comment
}

func (p published) post() post {
	return post{body: render.Markdown(p.Gate, p.links, bodyLimit) + p.footer, texts: textsOf(p.Gate)}
}

// publish settles the label and shows the report everywhere. Nothing that fails here
// changes the verdict.
func (s *step) publish(limits deadlines, rep *report.Gate, files reportFiles) published {
	label, err := s.applyLabel(limits.artifact, rep)
	if err != nil {
		s.log.warn(fmt.Errorf("the label %s, if it is there, could not be checked: %w", acceptLabel, err))
	}
	var footer string
	if label.note != "" {
		footer = "\n\n" + label.note + "\n"
		s.log.say(diag.Warning, label.note)
	}
	unchanged := rep.Verdict == verdict.NoChanges
	files.upload = files.upload && !unchanged
	out, links := s.show(limits, rep, files, render.Links{Fix: s.offer(limits.artifact, rep)}, footer)
	out.verdict, out.needsModel = rep.Verdict, s.needsModel(rep)
	shown := published{Gate: rep, links: links, footer: footer}
	p := shown.post()
	p.grant, p.onlyCorrect = label.grant, unchanged && !rep.OnlyUntried() && !lowersTheBar(rep)
	shown.comment = s.comment(limits.comment, p)
	out.commentURL = addressOf(shown.comment)
	// These come last because GitHub shows only the first ten of each level.
	s.annotate(limits, rep)
	s.setOutputs(out)
	return shown
}

// show puts a report in the log, the files, the artifact if one is wanted, and the job's summary.
func (s *step) show(
	limits deadlines, r report.Report, files reportFiles, links render.Links, footer string,
) (outputs, render.Links) {
	var summary strings.Builder
	_ = render.Terminal(&summary, r, false) // A Builder cannot fail.
	s.log.logf("%s", &summary)

	out := outputs{passed: r.Common().Passed, reportDir: s.reportPath()}
	err := files.Write(r)
	if err == nil && files.upload {
		out.artifactURL, err = s.upload(limits.artifact, files)
	}
	s.log.warn(err)

	links.Artifact, links.Run = out.artifactURL, s.flow.runURL()
	room := render.SummaryLimit
	if s.in.suggest {
		room /= 3 // The summary also gets the report on a fix, and what came of that.
	}
	s.log.summarize(render.Markdown(r, links, room-len(footer)-1) + footer)
	return out, links
}

func (s *step) annotate(limits deadlines, rep *report.Gate) {
	if !rep.DryRun {
		for _, a := range s.onHead(limits.comment, render.Annotations(rep)) {
			s.log.annotate(a)
		}
	}
}

// lowersTheBar reports whether a change deletes cases, or may have no target only because it
// brings settings that exclude one. Reviewers must hear of that.
func lowersTheBar(rep *report.Gate) bool {
	return slices.ContainsFunc(rep.Findings, func(f diag.Diagnostic) bool {
		ownSettings := f.Code == plan.SettingsFromHead && len(rep.Skipped) > 0
		return f.Level == diag.Warning && (ownSettings || f.Code == plan.CasesRemoved)
	})
}

// comment returns nil if none was written.
func (s *step) comment(ctx context.Context, p post) *github.Comment {
	if s.pull == nil || !s.in.comment {
		return nil
	}
	p.head = s.pull.Head.Commit
	written, err := s.thread(s.pull.Number).update(ctx, p)
	if errors.Is(err, errOvertaken) {
		s.overtaken = true
		s.log.logf("Note: %v.", err)
		return nil
	}
	if s.flow.eventName == onPullRequest && s.pull.FromFork() {
		err = diag.Hint(err, "GitHub gives a pull request from a fork a read-only token; the job summary has the same text")
	}
	s.log.warn(err)
	return written
}

func addressOf(c *github.Comment) string {
	if c == nil {
		return ""
	}
	return c.URL
}

// publishFailure stands in for a verdict, so that no earlier one is taken for this commit's.
func (s *step) publishFailure(ctx context.Context, err error) {
	s.log.say(diag.Error, withRemedy(err))
	body := render.Failure(err.Error(), remedyOf(err), render.Links{Run: s.flow.runURL()})
	s.log.summarize(body)
	written := s.comment(ctx, post{body: body, onlyCorrect: true})
	s.setOutputs(outputs{verdict: verdict.Incomplete, commentURL: addressOf(written)})
}

func (s *step) publishQueuePass() {
	const why = "Passed without a test: the pull request already has its verdict. " +
		"Set evaluate-merge-queue to test the merge group too."
	s.log.say(diag.Notice, why)
	s.log.summarize("### ruletrial: merge queue\n\n" + why)
	s.setOutputs(outputs{verdict: verdict.NotEvaluated, passed: true})
}
