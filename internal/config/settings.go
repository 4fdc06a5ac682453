// Package config is the settings of a run: defaults, .ruletrial.yml, and flags or the Action's
// inputs go in, and one Settings value comes out. A table defines each setting for all of them.
package config

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/pflag"

	"github.com/ruletrial/ruletrial/internal/diag"
)

// Settings say what a run calls, how much it may spend and what it takes to pass.
type Settings struct {
	Generator, Judge ModelSpec

	Policy           Policy
	Alpha            float64
	Repeats, MinWins int
	FailOn           []VerdictName
	CasesFrom        CasesFrom

	// Cases are globs of the ids to run, and FailUnder the lowest pass rate of a run, or 0.
	Cases     []string
	FailUnder float64
	// Without and AgainstModel give a run an old side: no instructions, or another model, at AgainstPrice.
	Without      bool
	AgainstModel string
	AgainstPrice *Price
	// Since is the revision that a history starts from, or "".
	Since string

	Tools ToolUse
	// MaxSteps is the most steps that the model takes in one agent run.
	MaxSteps int

	Seed    int64
	Timeout time.Duration
	// Concurrency is 0 for the models' default, and MaxCalls 0 for no limit.
	Concurrency, MaxCalls int
	// MaxCost is in dollars, and 0 for no limit.
	MaxCost  float64
	CacheDir string
	NoCache  bool

	// given has the names that a flag or an input has set.
	given map[string]bool
}

// ModelSpec is one model as flags or inputs name it. Empty fields mean the default.
type ModelSpec struct {
	// Model (BACKEND/MODEL), Adapter and PromptCommand exclude each other.
	Model         string
	Adapter       string
	PromptCommand string

	BaseURL   string
	APIKeyEnv string
	// APIKey is the key itself, as the Action receives it. It outranks APIKeyEnv.
	APIKey string

	Temperature    *float64
	Reasoning      string
	MaxTokens      int
	MaxTokensField string
	ResponseFormat string
	OpenAIAPI      OpenAIAPI

	Price *Price
}

// DemoModel chooses a script in place of a model. Only a flag may, so that no gate passes on it unnoticed.
const DemoModel = "demo"

// DemoIsNoGate is the error for DemoModel in a setting that a gate would keep using.
func DemoIsNoGate(setting string) error {
	return diag.Hint(fmt.Errorf("%s: %s is a script and no language model, so no gate may use it", setting, DemoModel),
		"name a real one, such as openai/MODEL; to try the script, run ruletrial check --model %s", DemoModel)
}

// Choice is the model or the command, or "" if none is chosen.
func (s ModelSpec) Choice() string { return cmp.Or(s.Model, s.Adapter, s.PromptCommand) }

// Policy is a way to get from trials to a verdict.
type Policy string

// The policies.
const (
	// Strict takes every trial at face value: one loss is a regression.
	Strict Policy = "strict"
	// Confirm reruns what looks suspicious and bounds the chance of a false alarm.
	Confirm Policy = "confirm"
)

// VerdictName is a verdict as fail-on spells it.
type VerdictName string

// CasesFrom names the revision whose settings and cases set the bar.
type CasesFrom string

// The revisions that can set the bar.
const (
	FromBase CasesFrom = "base"
	FromHead CasesFrom = "head"
)

// ToolUse says which cases run with tools.
type ToolUse string

// The uses of tools.
const (
	// ToolsAuto gives tools to the cases that ask for them.
	ToolsAuto   ToolUse = "auto"
	ToolsAlways ToolUse = "always"
	ToolsNever  ToolUse = "never"
)

// OpenAIAPI is one of the APIs that the openai backend speaks.
type OpenAIAPI string

// The APIs.
const (
	ChatAPI      OpenAIAPI = "chat"
	ResponsesAPI OpenAIAPI = "responses"
)

// New returns the defaults.
func New() *Settings {
	s := &Settings{given: map[string]bool{}}
	for _, row := range s.Table() {
		if row.Default != "" {
			// A test shows that every default is valid.
			_ = row.set(row.Name, row.Default)
		}
	}
	return s
}

// Bind declares the settings of a scope as flags that write to s, but for those of some names.
func (s *Settings) Bind(flags *pflag.FlagSet, scope Scope, except ...string) {
	for _, row := range s.Table() {
		if row.Scope <= scope && !slices.Contains(except, row.Name) {
			s.bind(flags, row)
		}
	}
}

// BindNamed declares the settings of these names as flags, whatever their scope.
func (s *Settings) BindNamed(flags *pflag.FlagSet, names ...string) {
	for _, name := range names {
		s.bind(flags, s.row(name))
	}
}

func (s *Settings) bind(flags *pflag.FlagSet, row Setting) {
	if f := flags.VarPF(flagValue{row, s}, row.Name, "", row.Help); row.placeholder == "bool" {
		f.NoOptDefVal = "true"
	}
}

type flagValue struct {
	Setting
	settings *Settings
}

func (f flagValue) String() string { return f.Default }
func (f flagValue) Type() string   { return f.placeholder }

func (f flagValue) Set(text string) error {
	err := f.set(f.Name, text)
	if err == nil && text != "" {
		f.settings.given[f.Name] = true
	}
	return err
}

// Given reports whether a flag or an input has set the setting of this name.
func (s *Settings) Given(name string) bool { return s.given[name] }

// Apply takes from a file what no flag or input has set. The file's models count only
// for a local command: in the Action, a file must not decide where a key goes.
func (s *Settings) Apply(f File, local bool) {
	for _, row := range s.Table() {
		if text, ok := f.Values[row.Name]; ok && !s.given[row.Name] && (local || row.File == InFile) {
			// Parse has checked the value.
			_ = row.set(row.Name, text)
		}
	}
	for name, spec := range map[string]*ModelSpec{"model": &s.Generator, "judge-model": &s.Judge} {
		if !s.given[name] && spec.Adapter+spec.PromptCommand != "" {
			spec.Model = ""
		}
	}
	// The file's price is that of the file's model, where it names one.
	for role, spec := range map[string]*ModelSpec{"": &s.Generator, "judge-": &s.Judge} {
		if named := f.Values[role+"model"]; named != "" && !s.given[role+"price"] &&
			named != cmp.Or(spec.Choice(), s.Generator.Choice(), named) {
			spec.Price = nil
		}
	}
}
