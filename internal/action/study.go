package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/document"
	"github.com/ruletrial/ruletrial/internal/experiment"
	"github.com/ruletrial/ruletrial/internal/github"
	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/render"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/study"
	"github.com/ruletrial/ruletrial/internal/verdict"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
	"github.com/ruletrial/ruletrial/internal/words"
)

const commandCheck = "check"

// task is what a value of the input command stands for.
type task struct {
	name string
	// own are the inputs that it takes, of those that some command does not.
	own []string
	// question is that of a study, for its planned job.
	question func(ctx context.Context, s *step, job experiment.Job) (experiment.Question, error)
}

func tasks() []task {
	plain := func(q experiment.Question) func(context.Context, *step, experiment.Job) (experiment.Question, error) {
		return func(context.Context, *step, experiment.Job) (experiment.Question, error) { return q, nil }
	}
	return []task{
		{commandCheck, []string{"base", "pull-request", "draft-cases", "cases-from", "suggest",
			"fail-on", "policy", "min-wins"}, nil},
		{"run", []string{"case", "fail-under", "without", "against-model", "against-price",
			"fail-on", "policy", "min-wins"}, plain(study.Run)},
		{"audit", nil, plain(study.Audit)},
		{"history", []string{"since", "case"},
			func(_ context.Context, s *step, job experiment.Job) (experiment.Question, error) {
				return study.History(s.client.Log(job.Head)), nil
			}},
	}
}

// findTask refuses another command's input, which would have no effect: a bar that is set must hold.
func findTask(name string, isSet func(input string) bool) (task, error) {
	all := tasks()
	var names []string
	for _, c := range all {
		names = append(names, c.name)
	}
	at := slices.Index(names, name)
	if at < 0 {
		remedy := "the commands are " + words.Enumerate(names)
		if nearest := document.Nearest(name, names); nearest != "" {
			remedy = fmt.Sprintf("did you mean %q? The commands are %s", nearest, words.Enumerate(names))
		}
		return all[0], diag.Hint(fmt.Errorf("input command: %.40q is not a command", name), "%s", remedy)
	}
	stray := func(input string) bool { return isSet(input) && !slices.Contains(all[at].own, input) }
	for _, other := range all {
		if k := slices.IndexFunc(other.own, stray); k >= 0 {
			return all[at], diag.Hint(fmt.Errorf("input %s: the command %s does not take it", other.own[k], name),
				"set command: %s, or leave the input out", other.name)
		}
	}
	return all[at], nil
}

// prepareStudy reads one revision: the input head, else the run's commit.
func (s *step) prepareStudy(ctx context.Context) (job experiment.Job, ask experiment.Question, err error) {
	commit, err := s.client.Resolve(ctx, cmp.Or(s.in.head, s.flow.env.Get("GITHUB_SHA"), "HEAD"))
	if errors.Is(err, github.ErrNotFound) && s.in.head != "" {
		// The log names the nearest branch or tag.
		_, unknown := s.client.Log("").Commit(ctx, s.in.head)
		err = cmp.Or(unknown, err)
	}
	if err != nil {
		return job, nil, err
	}
	s.log.logf("The command %s, on %.7s.", s.in.task.name, commit)
	if s.tested, err = s.client.Revision(ctx, commit); err != nil {
		return job, nil, err
	}
	if job, err = study.NewJob(s.tested, s.in.settings, plan.Options{Paths: s.in.pathList()}, false); err != nil {
		return job, nil, err
	}
	ask, err = s.in.task.question(ctx, s, job)
	return job, ask, err
}

// What the output verdict holds for a report that has none of the gate's, beside verdict.Incomplete.
const (
	studyPassed verdict.Verdict = "completed"
	studyFailed verdict.Verdict = "failed"
)

// publishStudy shows a report everywhere but in a comment. No label applies to it.
func (s *step) publishStudy(limits deadlines, r report.Report, files reportFiles) {
	out, _ := s.show(limits, r, files, render.Links{}, "")
	h := r.Common()
	out.needsModel = h.Budget.FirstRound > 0
	g, isGate := r.(*report.Gate)
	switch code := derive.ExitCode(r); {
	case isGate:
		out.verdict = g.Verdict
		s.annotate(limits, g)
	case h.DryRun:
		out.verdict = verdict.NotEvaluated
	case code == 0:
		out.verdict = studyPassed
	default:
		out.verdict = map[bool]verdict.Verdict{true: verdict.Incomplete, false: studyFailed}[code == exitFailed]
		s.log.say(diag.Error, render.SheetOf(r).Summary())
	}
	s.setOutputs(out)
}
