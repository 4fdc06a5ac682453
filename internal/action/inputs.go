package action

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/github"
)

const inputToken = "github-token"

// inputs are the values under a step's `with`.
type inputs struct {
	settings *config.Settings
	// task is what command names, or check if that is nothing valid.
	task    task
	command string

	token              string
	base, head         string
	pullRequest        uint
	paths              string
	draftCases         bool
	dryRun             bool
	evaluateMergeQueue bool
	comment            bool
	suggest            bool
	commentKey         string
	artifact           bool
	artifactName       string
	retentionDays      uint
	reportDir          string
}

// declare returns every input as a flag, so that inputs and the local commands'
// flags of the same name are parsed by the same code.
func (in *inputs) declare() *pflag.FlagSet {
	set := pflag.NewFlagSet("inputs", pflag.ContinueOnError)
	in.settings = config.New()
	in.settings.Bind(set, config.ForAction)
	set.StringVar(&in.token, inputToken, "", "")
	set.StringVar(&in.command, "command", commandCheck, "")
	set.StringVar(&in.base, "base", "", "")
	set.StringVar(&in.head, "head", "", "")
	set.UintVar(&in.pullRequest, "pull-request", 0, "")
	set.StringVar(&in.paths, "paths", "", "")
	set.BoolVar(&in.draftCases, "draft-cases", false, "")
	set.BoolVar(&in.dryRun, "dry-run", false, "")
	set.BoolVar(&in.evaluateMergeQueue, "evaluate-merge-queue", false, "")
	set.BoolVar(&in.comment, "comment", true, "")
	set.BoolVar(&in.suggest, "suggest", false, "")
	set.StringVar(&in.commentKey, "comment-key", "", "")
	set.BoolVar(&in.artifact, "artifact", true, "")
	set.StringVar(&in.artifactName, "artifact-name", "", "")
	set.UintVar(&in.retentionDays, "retention-days", 0, "")
	set.StringVar(&in.reportDir, "report-dir", "ruletrial-report", "")
	return set
}

// readInputs returns the first bad input as an error, and the good ones all the same:
// they say which comment has to be corrected.
func readInputs(get func(name string) string) (*inputs, error) {
	in := &inputs{}
	var first, badCommand error
	given := map[string]bool{}
	in.declare().VisitAll(func(flag *pflag.Flag) {
		value := get(flag.Name)
		if value == "" {
			return
		}
		given[flag.Name] = !strings.EqualFold(value, "false")
		if err := flag.Value.Set(value); err != nil {
			first = cmp.Or(first,
				diag.Hint(fmt.Errorf("input %s: %q is not valid", flag.Name, value), "%s", remedyFor(flag, err)))
			// A failed Set leaves a zero, which is not always the default.
			_ = flag.Value.Set(flag.DefValue)
		}
	})
	if in.dryRun {
		in.comment, in.suggest, in.artifact = false, false, false
	}
	in.task, badCommand = findTask(strings.ToLower(in.command), func(name string) bool { return given[name] })
	return in, cmp.Or(badCommand, first, in.check())
}

func (in *inputs) isStudy() bool { return in.task.name != commandCheck }

// leg tells this step's comment and cache from those of the job's other matrix legs, which the runner does not.
func (in *inputs) leg() string {
	return cmp.Or(in.commentKey, strings.Join(slices.Sorted(slices.Values(in.pathList())), "\n"))
}

// remedyFor rewords pflag's own errors. Those of our flags say what to give.
func remedyFor(flag *pflag.Flag, err error) string {
	switch flag.Value.Type() {
	case "bool":
		return "give true or false"
	case "uint":
		return "give a whole number"
	}
	return diag.HintOf(err)
}

func (in *inputs) check() error {
	switch s := in.settings; {
	case slices.Contains([]string{s.Generator.Model, s.Judge.Model, s.AgainstModel}, config.DemoModel):
		return config.DemoIsNoGate("the Action's model")
	case in.pullRequest != 0 && in.base+in.head != "":
		return diag.Hint(errors.New("the input pull-request is set together with base or head"),
			"set either pull-request, or base and head")
	case in.suggest && !in.comment:
		return diag.Hint(errors.New("the input suggest needs the comment, which records that a fix has been paid for"),
			"leave out either suggest or comment")
	case strings.ContainsAny(in.artifactName, github.NotInArtifactName):
		return diag.Hint(fmt.Errorf("input artifact-name: GitHub refuses the name %q", in.artifactName),
			`leave out " \ / : < > | * ? and line breaks`)
	}
	return nil
}

// pathList splits the input paths at line ends, and at commas in a line that has no {a,b} glob.
func (in *inputs) pathList() []string {
	var paths []string
	for line := range strings.Lines(in.paths) {
		parts := []string{line}
		if !strings.Contains(line, "{") {
			parts = strings.Split(line, ",")
		}
		for _, part := range parts {
			if part = strings.TrimSpace(part); part != "" {
				paths = append(paths, part)
			}
		}
	}
	return paths
}
