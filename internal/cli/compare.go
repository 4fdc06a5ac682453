package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ruletrial/ruletrial/internal/compare"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/document/textfile"
	"github.com/ruletrial/ruletrial/internal/evidence"
	"github.com/ruletrial/ruletrial/internal/model"
	"github.com/ruletrial/ruletrial/internal/options"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/trial"
	"github.com/ruletrial/ruletrial/internal/verdict"
	"github.com/ruletrial/ruletrial/internal/version"
)

type compareOptions struct {
	*options.Options
	old, new, cases, out string
}

func (a *app) compare() *cobra.Command {
	o := compareOptions{Options: options.New()}
	cmd := &cobra.Command{
		Use:   "compare --old FILE --new FILE --cases FILE --out FILE",
		Short: "Compare two instruction files, with no git",
		Long: `Compares two files on one suite, writes the evidence to --out and prints its summary as one
line of JSON. It takes volna-skillcheck's flags, and its default policy is strict.

Exit codes: 0 improvement, 1 bad input or incomplete, 2 regression, failed checks or a
usage error, 3 any other verdict, 130 interrupted.`,
		Version: version.String(), Args: arguments(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			for _, name := range []string{"old", "new", "cases", "out"} {
				if cmd.Flag(name).Value.String() == "" {
					return usageError{fmt.Errorf("--%s is required", name)}
				}
			}
			return a.runCompare(cmd.Context(), o)
		},
	}
	cmd.Flags().StringVar(&o.old, "old", "", "`FILE` with the old instructions")
	cmd.Flags().StringVar(&o.new, "new", "", "`FILE` with the new instructions")
	cmd.Flags().StringVar(&o.cases, "cases", "", "`FILE` with the suite")
	cmd.Flags().StringVar(&o.out, "out", "", "`FILE` for the report; it must not exist")
	o.BindCompare(cmd.Flags())
	return cmd
}

func (a *app) runCompare(ctx context.Context, o compareOptions) error {
	models, err := o.Open(ctx, a.env)
	if errors.Is(err, model.ErrNoModel) {
		return usageError{errors.New("one of --model, --adapter and --prompt-command is required")}
	} else if err != nil {
		return err
	}
	in, findings, err := o.read()
	if err != nil {
		return err
	}
	store, err := a.openCache(o.Options, false)
	if err != nil {
		return err
	}
	defer a.closeCache(store)

	settings := o.CompareSettings(in.Cases)
	budget := settings.Budget(in.Cases)
	in.Rule = settings.Rule(budget, 1)
	runner := trial.NewRunner(ctx, settings.Settings, models, store)
	comparison := compare.New(runner, in)
	snapshot := func() *report.Comparison {
		c := comparison.Report()
		c.Usage, c.Stopped = new(runner.Usage()), runner.Stopped()
		return c
	}
	file, err := evidence.Claim(o.out, snapshot())
	if err != nil {
		return err
	}

	a.announceCalls(in.Rule, budget)
	a.announce(models)
	a.warnOf(findings)
	if refusal := compare.Refusal(budget); refusal != nil {
		runner.Stop(diag.Hint(errors.New(refusal.Message), "%s", refusal.Hint))
	}
	var clearProgress func()
	runner.Progress, clearProgress = a.progress()
	stopCheckpoints := runner.Checkpoint(func() error { return file.Write(snapshot()) })
	comparison.Run()
	clearProgress()
	if err := stopCheckpoints(); err != nil {
		return err
	}
	result := snapshot()
	return errors.Join(a.showComparison(result, o.new), file.Write(result))
}

func (o compareOptions) read() (in compare.Input, findings []diag.Diagnostic, err error) {
	if in.Instructions.Old, err = textfile.Read(o.old); err != nil {
		return in, nil, err
	}
	if in.Instructions.New, err = textfile.Read(o.new); err != nil {
		return in, nil, err
	}
	s, err := suite.LoadFile(o.cases)
	if err != nil {
		return in, nil, err
	}
	for _, c := range slices.DeleteFunc(slices.Clone(s.Cases), suite.Case.IsTrigger) {
		in.Cases = append(in.Cases, compare.Case{Case: c})
	}
	const why = "trigger cases need the repository's other skills"
	if len(in.Cases) == 0 {
		return in, nil, diag.Hint(fmt.Errorf("%s: %s", o.cases, why), "run them with ruletrial check")
	} else if len(in.Cases) < len(s.Cases) {
		s.Findings = append(s.Findings, diag.Diagnostic{Path: o.cases, Level: diag.Warning, Message: "Only check runs all of these: " + why + "."})
	}
	return in, s.Findings, nil
}

func (a *app) announceCalls(rule verdict.Rule, b report.Budget) {
	if rule.Policy == verdict.Confirm {
		say(a.stderr, "At most %d model calls, and at most %d of them in the first round.", b.MaxCalls, min(b.FirstRound, b.MaxCalls))
	} else {
		say(a.stderr, "At most %d model calls.", b.FirstRound)
	}
}

func (a *app) showComparison(c *report.Comparison, name string) error {
	a.code = c.Summary.Verdict.ExitCode()
	g := c.AsGate()
	g.Targets[0].Path = name
	return errors.Join(a.summarize(a.stderr, g), json.NewEncoder(a.stdout).Encode(c.Summary))
}
