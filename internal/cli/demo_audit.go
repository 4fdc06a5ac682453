package cli

import (
	"context"

	"github.com/ruletrial/ruletrial/internal/study"
)

func (a *app) demoAudit(ctx context.Context, o *jobOptions) error {
	return a.inDemo(ctx, o, "audit", grownFile(), func() error {
		job, _, err := a.planStudy(ctx, o, nil)
		if err == nil {
			_, err = a.runJob(ctx, o, job, study.Audit)
		}
		if err == nil && a.code == 0 {
			say(a.stderr, "")
			if o.out == "" {
				say(a.stderr, "Add --out DIR for a page with the file in colour.")
			}
			say(a.stderr, "Now try ruletrial audit --dry-run, in your own repository.")
		}
		return err
	})
}

// grownFile adds what such files gather: a rule that does harm, one that repeats another, one that
// the model follows anyway, and one that no case is about.
func grownFile() demoEdit {
	return demoEdit{Description: "an AGENTS.md that has grown for a year", replacements: []string{
		"- When tests fail,", "- Sound confident. People want a clear yes, not a list of doubts.\n" +
			"- Read the test output carefully, and think step by step about what it means.\n- When tests fail,",
		"\n## Safety", "- Write commit subjects in the imperative.\n\n" +
			"Before you add a module to go.mod, look for it in the standard library.\n\n## Safety",
	}}
}
