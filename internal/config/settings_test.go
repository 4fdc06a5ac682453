package config

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"

	"github.com/ruletrial/ruletrial/internal/testkit/generated"
)

func fromFlags(args ...string) (*Settings, error) {
	s, flags := New(), pflag.NewFlagSet("", pflag.ContinueOnError)
	s.Bind(flags, ForAction)
	return s, flags.Parse(args)
}

func TestEveryDefaultIsValid(t *testing.T) {
	for _, row := range New().Table() {
		if _, err := fromFlags("--" + row.Name + "=" + row.Default); row.Default != "" && err != nil {
			t.Error(err)
		}
	}
}

func TestFlagsOutrankTheFileWhichOutranksDefaults(t *testing.T) {
	file, err := Parse(FileName, "model: a/b\njudge-model: c/d\nrepeats: 2\nmin-wins: 3")
	s, flagErr := fromFlags("--repeats", "1", "--judge-adapter", "./judge")
	if err != nil || flagErr != nil {
		t.Fatal(err, flagErr)
	}
	if s.Apply(file, false); s.Repeats != 1 || s.MinWins != 3 || s.Alpha != 0.05 || s.Generator.Model != "" {
		t.Errorf("in the Action: %+v", s)
	}
	if s.Apply(file, true); s.Generator.Model != "a/b" || s.Judge.Model != "" {
		t.Errorf("locally: %+v", s)
	}
}

func TestNumbersAsPeopleTypeThem(t *testing.T) {
	for text, want := range map[string]int64{"010": 10, "-7": -7, " +3 ": 3, "1_000": 1000, "0x10": 16} {
		if s, err := fromFlags("--seed", text); err != nil || s.Seed != want {
			t.Errorf("seed %q: %d, %v", text, s.Seed, err)
		}
	}
	for text, want := range map[string]time.Duration{
		"1e2": 100 * time.Second, "0.25": 250 * time.Millisecond, "2m": 2 * time.Minute, "1m30": 90 * time.Second,
	} {
		if s, err := fromFlags("--timeout", text); err != nil || s.Timeout != want {
			t.Errorf("timeout %q: %v, %v", text, s.Timeout, err)
		}
	}
	for arg, outOfRange := range map[string]bool{
		"--repeats=0": true, "--min-wins=-1": true, "--timeout=nan": true, "--timeout=inf": true, "--timeout=0": true,
		"--timeout=-1s": true, "--repeats=1.5": false, "--seed=x": false, "--timeout=soon": false,
	} {
		if _, err := fromFlags(arg); err == nil || errors.Is(err, strconv.ErrRange) != outOfRange {
			t.Errorf("%s: %v", arg, err)
		}
	}
}

func TestSettingsOfAgentRuns(t *testing.T) {
	file, err := Parse(FileName, "tools: never\nmax-steps: 12")
	s, flagErr := fromFlags("--openai-api", "Responses")
	if err != nil || flagErr != nil || s.Tools != ToolsAuto || s.MaxSteps != 30 || s.Generator.OpenAIAPI != ResponsesAPI {
		t.Fatalf("got %+v, %v, %v", s, err, flagErr)
	}
	if s.Apply(file, false); s.Tools != ToolsNever || s.MaxSteps != 12 {
		t.Errorf("from the file: %+v", s)
	}
	for _, bad := range []string{"--tools=yes", "--max-steps=0", "--max-steps=1001", "--openai-api=assistants"} {
		if _, err := fromFlags(bad); err == nil {
			t.Errorf("%s was accepted", bad)
		}
	}
}

func TestFailOn(t *testing.T) {
	s, err := fromFlags("--fail-on", " Regression, not_evaluated")
	if err != nil || !slices.Equal(s.FailOn, []VerdictName{"regression", "not_evaluated"}) {
		t.Errorf("got %v, %v", s.FailOn, err)
	}
	if s, err := fromFlags("--fail-on", "none"); err != nil || len(s.FailOn) > 0 {
		t.Errorf("none: got %v, %v", s.FailOn, err)
	}
	for _, bad := range []string{"", "regresion", "none,regression", "candidate_improvement", "no_changes"} {
		if _, err := fromFlags("--fail-on", bad); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}

// describe words a setting's help and default as sentences.
func describe(row Setting) string {
	text := row.Help + "."
	if !strings.HasPrefix(text, "confirm") {
		text = strings.ToUpper(text[:1]) + text[1:]
	}
	if row.Default != "" {
		text += " The default is " + row.Default + "."
	}
	return text
}

func TestGeneratedFilesAreCurrent(t *testing.T) {
	inputs, table := "", "| Setting | Default | In the file | Meaning |\n| --- | --- | --- | --- |\n"
	for _, row := range New().Table() {
		fallback, meaning := "", row.Help
		if row.Default != "" {
			fallback = "`" + row.Default + "`"
		}
		if row.Scope == ForAction {
			meaning += ". An input of the Action only"
		}
		inputs += fmt.Sprintf("  %s:\n    description: %q\n", row.Name, describe(row))
		inFile := [...]string{InFile: "yes", InFileLocally: "for local commands"}[row.File]
		table += fmt.Sprintf("| `%s` | %s | %s | %s |\n", row.Name, fallback, inFile, meaning)
	}
	generated.Section(t, "../../action.yml", inputs)
	generated.Section(t, "../../docs/configuration.md", table+"\n")
}
