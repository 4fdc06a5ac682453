package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/coverage"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/document/textfile"
	"github.com/ruletrial/ruletrial/internal/experiment"
	"github.com/ruletrial/ruletrial/internal/model"
	"github.com/ruletrial/ruletrial/internal/plan"
	"github.com/ruletrial/ruletrial/internal/render"
	"github.com/ruletrial/ruletrial/internal/report"
	"github.com/ruletrial/ruletrial/internal/suite"
	"github.com/ruletrial/ruletrial/internal/verdict/derive"
	"github.com/ruletrial/ruletrial/internal/version"
)

type compareOptions struct {
	*config.Settings
	old, new, cases, out string
}

func (a *app) compare() *cobra.Command {
	o := compareOptions{Settings: config.New()}
	var outOfRange error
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
				if !cmd.Flag(name).Changed {
					return usageError{fmt.Errorf("--%s is required", name)}
				}
			}
			if o.Generator.Choice() == "" {
				return usageError{errors.New("one of --model, --adapter and --prompt-command is required")}
			}
			if outOfRange != nil {
				return outOfRange
			}
			return a.runCompare(cmd.Context(), o)
		},
	}
	cmd.Flags().StringVar(&o.old, "old", "", "`FILE` with the old instructions")
	cmd.Flags().StringVar(&o.new, "new", "", "`FILE` with the new instructions")
	cmd.Flags().StringVar(&o.cases, "cases", "", "`FILE` with the suite")
	cmd.Flags().StringVar(&o.out, "out", "", "`FILE` for the report; it must not exist")
	o.Bind(cmd.Flags(), config.ForCompare)
	cmd.Flags().VisitAll(func(f *pflag.Flag) { f.Value = rangeLater{f.Value, &outOfRange} })
	cmd.Flag("policy").DefValue, cmd.Flag("max-calls").DefValue = string(config.Strict), ""
	return cmd
}

// rangeLater keeps a number that is out of range for later: that is bad input, and a usage error comes first.
type rangeLater struct {
	pflag.Value
	err *error
}

func (v rangeLater) Set(text string) error {
	err := v.Value.Set(text)
	if errors.Is(err, strconv.ErrRange) {
		*v.err, err = err, nil
	}
	return err
}

func (a *app) runCompare(ctx context.Context, o compareOptions) error {
	models, err := model.OpenPair(ctx, o.Generator, o.Judge, a.env)
	if err = cmp.Or(err, o.CheckPrices(), a.admitScript(models)); err != nil {
		return err
	}
	target, findings, err := o.read()
	if err != nil {
		return err
	}
	store, err := a.openCache(o.Settings, false)
	if err != nil {
		return err
	}
	defer a.closeCache(store)

	tools := o.Tools
	if (target.HasAgentRuns() || tools == config.ToolsAlways) && !models.Generator.TakesTools(ctx) {
		tools = config.ToolsNever
	}
	for _, f := range target.UseTools(tools) {
		f.Path = o.cases
		if findings = append(findings, f); len(target.Cases) == 0 {
			return &f
		}
	}
	o.setDefaults(target)
	budget := experiment.Budget(o.Settings, target)
	executor := experiment.NewExecutor(ctx, o.Settings, models, store)
	if o.Policy == config.Confirm {
		target = coverage.Focus(target, nil)
	}
	comparison := executor.Comparisons(experiment.Rule(o.Settings, budget, 1), target)
	snapshot := func() *report.Comparison {
		c := comparison.Conclusion()[0]
		c.Usage, c.Stopped = new(executor.Usage()), executor.Stopped()
		render.WordComparison(c)
		return c
	}
	save := func() error {
		return report.Replace(o.out, 0o600, func(w io.Writer) error { return report.Encode(w, snapshot()) })
	}
	if err := report.Claim(o.out, snapshot()); err != nil {
		return err
	}

	a.announceCalls(o.Policy, budget)
	say(a.stderr, "Model: %s", models)
	a.warnOf(findings)
	if refusal := experiment.Refusal(budget); refusal != nil {
		executor.Stop(refusal)
	}
	var clearProgress func()
	executor.Progress, clearProgress = a.progress()
	stopCheckpoints := executor.Checkpoint(save)
	comparison.Run()
	clearProgress()
	if err := stopCheckpoints(); err != nil {
		return err
	}
	return errors.Join(save(), a.showComparison(snapshot(), o.new))
}

// setDefaults gives compare those of volna-skillcheck: the strict policy, one call at a time to a
// command, and no suite too large. The confirm policy decides on reruns itself, so it gets a limit with room.
func (o compareOptions) setDefaults(t plan.Target) {
	if !o.Given("policy") {
		o.Policy = config.Strict
	}
	if o.Generator.Adapter != "" || o.Judge.Adapter != "" {
		o.Concurrency = cmp.Or(o.Concurrency, 1)
	}
	switch {
	case o.Given("max-calls"):
	case o.Policy == config.Strict:
		o.MaxCalls = 0
	default:
		o.MaxCalls = max(o.MaxCalls, experiment.Ample(experiment.Budget(o.Settings, t).Planned()))
	}
}

func readInstructions(flag, path string) (string, error) {
	text, err := textfile.Read(path)
	if path == "" || err == nil && strings.TrimSpace(text) == "" {
		err = diag.Hint(fmt.Errorf("--%s %q is empty", flag, path), "give a file that holds instructions")
	}
	return text, err
}

func (o compareOptions) read() (t plan.Target, findings []diag.Diagnostic, err error) {
	if t.Text.Old.Content, err = readInstructions("old", o.old); err != nil {
		return t, nil, err
	}
	if t.Text.New.Content, err = readInstructions("new", o.new); err != nil {
		return t, nil, err
	}
	s, err := suite.LoadFile(o.cases)
	if err != nil {
		return t, nil, err
	}
	for _, c := range s.Cases {
		if !c.IsTrigger() {
			t.Cases = append(t.Cases, plan.Case{Case: c})
		}
	}
	const why = "trigger cases need the repository's other skills"
	if len(t.Cases) == 0 {
		return t, nil, diag.Hint(fmt.Errorf("%s: %s", o.cases, why), "run them with ruletrial check")
	} else if len(t.Cases) < len(s.Cases) {
		message := "Only check runs all of these: " + why + "."
		s.Findings = append(s.Findings, diag.Diagnostic{Path: o.cases, Level: diag.Warning, Message: message})
	}
	return t, s.Findings, nil
}

func (a *app) announceCalls(policy config.Policy, b report.Budget) {
	switch {
	case b.Expected > 0 && b.MaxCalls > 0:
		say(a.stderr, "At most %d model calls. The first round makes %s.", b.MaxCalls, render.FirstRound(b))
	case b.Expected > 0:
		say(a.stderr, "The first round makes %s.", render.FirstRound(b))
	case policy == config.Confirm:
		say(a.stderr, "At most %d model calls, and at most %d of them in the first round.",
			b.MaxCalls, min(b.FirstRound, b.MaxCalls))
	default:
		say(a.stderr, "At most %d model calls.", b.FirstRound)
	}
}

func (a *app) showComparison(c *report.Comparison, name string) error {
	a.code = c.Summary.Verdict.ExitCode()
	g := derive.AsGate(c)
	g.Targets[0].Path = name
	_ = a.summarize(a.stderr, g) // The result is the line on stdout.
	// A summary holds only numbers and a verdict, so each comma and colon is a separator.
	line, err := json.Marshal(c.Summary)
	_, failed := strings.NewReplacer(",", ", ", ":", ": ").WriteString(a.stdout, string(line)+"\n")
	return cmp.Or(err, failed)
}
