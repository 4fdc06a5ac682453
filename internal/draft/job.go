package draft

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/experiment"
	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/repo/gitrev"
	"github.com/ruletrial/ruletrial/internal/suite"
)

// maxSubjects is the most targets that one draft writes cases for: a person has to read them.
const maxSubjects = 10

// Options are what a command line says of a draft.
type Options struct {
	// Scope has the paths, and what no agent may find. Base is the revision that a change is taken from, or "".
	Scope plan.Options
	Base  string
	// From are transcripts, or folders of them. Env has the keys and the home folder, which are kept out of them.
	From []string
	Env  []string
	// Count is the most cases for a target, or 0 for the default.
	Count int
	NoTry bool
	// Create adds a suite to the work tree, unless something is in its place.
	Create func(name string, cases []suite.Case) (created bool, err error)
	// Writing is told before the model is asked for a target's cases.
	Writing func(target string)
}

// Job is a draft for a work tree.
type Job struct {
	experiment.Job
	Options
	repo     *gitrev.Repo
	file     config.File
	all      []plan.Target
	subjects []subject
	// left are the paths of the targets that were too many.
	left []string
	// corrections is set if the cases come from transcripts.
	corrections *corrections
}

// NewJob finds what to write cases for, and all that is wrong with the input. It calls no model.
func NewJob(ctx context.Context, repo *gitrev.Repo, s *config.Settings, o Options) (*Job, error) {
	tree, err := repo.WorkTree(ctx)
	if err != nil {
		return nil, err
	}
	job := &Job{Job: experiment.Job{Head: tree.Commit(), WorkTree: true, Settings: s}, Options: o, repo: repo}
	if job.file, err = plan.SettingsOf(tree); err != nil {
		return nil, err
	}
	s.Apply(job.file, true)
	found, err := plan.Survey(tree, job.file)
	if job.all = found.Targets; err != nil {
		return nil, err
	} else if len(job.all) == 0 {
		return nil, diag.Hint(errors.New("found no instructions to write cases for"),
			"%s, or list your file under targets in %s", startInstructions, config.FileName)
	}
	if err := job.choose(ctx, survey{tree, job.all, plan.Owners(job.all)}); err != nil {
		return nil, err
	}
	for _, t := range job.subjects {
		if repo.Ignores(ctx, t.CasesPath) {
			return nil, diag.Hint(fmt.Errorf("git ignores %s, so cases there would not count", t.CasesPath),
				"take it out of .gitignore")
		}
	}
	// A suite that cannot be read would hide its cases from the model, and stop the trials.
	if _, err := plan.Revision(tree, job.file, job.scope()); err != nil {
		return nil, err
	}
	if len(o.From) > 0 {
		job.corrections, err = job.readCorrections(ctx, tree)
	} else {
		job.Count = cmp.Or(o.Count, defaultCount(s))
	}
	// Under this policy a useless reply is asked for again. No verdict is drawn here.
	s.Policy = config.Confirm
	return job, cmp.Or(err, s.CheckPrices())
}

func (job *Job) choose(ctx context.Context, s survey) (err error) {
	paths := job.Options.Scope.Paths
	if len(job.From) > 0 {
		job.subjects, err = s.forCorrections(paths)
		return err
	}
	var changes plan.Plan
	// With no commit or no default branch there is no change to write for, only the rules.
	if base, head, err := job.repo.Compare(ctx, job.Base, ""); err == nil {
		changes, err = plan.Build(base, head, job.file, plan.Options{CasesFrom: config.FromHead, Paths: paths})
		if err != nil {
			return err
		}
	} else if job.Base != "" {
		return err
	}
	job.subjects, err = s.choose(paths, changes.Targets)
	if len(job.subjects) > maxSubjects {
		for _, t := range job.subjects[maxSubjects:] {
			job.left = append(job.left, t.Path)
		}
		job.subjects = job.subjects[:maxSubjects]
	}
	return err
}

// scope plans the subjects as a run does.
func (job *Job) scope() plan.Options {
	scope := plan.Options{Tools: job.Settings.Tools, Unseen: job.Options.Scope.Unseen}
	if job.corrections != nil {
		// A transcript has its secrets still, and the correction that the agent is to do without.
		scope.Unseen = slices.Concat(scope.Unseen, job.corrections.inWorkTree)
	}
	for _, s := range job.subjects {
		scope.Paths = append(scope.Paths, s.Path)
	}
	return scope
}

// bare returns the targets with no cases that share no suite with a subject, and are not named as left.
func (job *Job) bare() (paths []string) {
	for _, t := range job.all {
		shares := func(s subject) bool { return s.CasesPath == t.CasesPath }
		if len(t.Cases) == 0 && !slices.ContainsFunc(job.subjects, shares) && !slices.Contains(job.left, t.Path) {
			paths = append(paths, t.Path)
		}
	}
	return paths
}

func (s subject) existing() (cases []suite.Case) {
	for _, c := range s.Cases {
		cases = append(cases, c.Case)
	}
	return cases
}
