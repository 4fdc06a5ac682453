package config

import (
	"math"
	"slices"
)

// Scope says which commands take a setting. Each scope includes those before it.
type Scope int

// The scopes.
const (
	// ForGenerator serves the commands that call one model, and ForModels those with a judge too.
	ForGenerator Scope = iota
	ForModels
	ForCompare
	ForGate
	// ForStudy is what only run, audit or history takes. Each binds its own by name.
	ForStudy
	ForAction
)

// FileUse says whether .ruletrial.yml may hold a setting.
type FileUse int

// The uses.
const (
	NotInFile FileUse = iota
	InFile
	InFileLocally
)

// Setting is a flag, an input of the Action and perhaps a key of the file, all of one name.
type Setting struct {
	Name  string
	Scope Scope
	File  FileUse
	value
	Default, Help string
}

// Table defines every setting, bound to its field of s. After a change to it, go generate
// rewrites the inputs in action.yml, the table in the manual and the schema of the file.
//
//go:generate go test -run Generated -update
func (s *Settings) Table() []Setting {
	rows := modelRows(&s.Generator)
	for _, row := range modelRows(&s.Judge) {
		row.Name, row.Help, row.Scope = "judge-"+row.Name, "as "+row.Name+", for the judge", max(row.Scope, ForModels)
		rows = append(rows, row)
	}
	return append(rows, []Setting{
		{"fail-on", ForGate, InFile, verdicts(&s.FailOn), "incomplete,regression,failed_checks",
			"the verdicts that fail the gate, or none"},
		{"policy", ForCompare, InFile, oneOf(&s.Policy, Confirm, Strict), "confirm",
			"confirm reruns a loss before it blocks; strict, the default of compare, blocks on any"},
		{"alpha", ForCompare, InFile, share(&s.Alpha), "0.05",
			"the bound on the chance of blocking a harmless change, under confirm"},
		{"repeats", ForCompare, InFile, count(&s.Repeats, 1000), "1",
			"trials of each case in the first round, up to 1,000"},
		{"min-wins", ForCompare, InFile, count(&s.MinWins, math.MaxInt32), "5",
			"the fewest cases that an improvement rests on"},
		{"max-calls", ForCompare, InFile, count(&s.MaxCalls, math.MaxInt32), "2000",
			"a hard limit on paid calls, retries included; compare takes any suite unless it is given"},
		{"max-cost", ForCompare, InFile, dollars(&s.MaxCost), "",
			"a hard limit on the cost in dollars, give or take the calls in flight; it needs a price"},
		{"tools", ForCompare, InFile, oneOf(&s.Tools, ToolsAuto, ToolsAlways, ToolsNever), "auto",
			"which cases run with tools: auto for those that script commands or check actions, always or never"},
		{"max-steps", ForCompare, InFile, count(&s.MaxSteps, 1000), "30",
			"the most steps of the model in one agent run, up to 1,000; each is a paid call"},
		{"cases-from", ForGate, NotInFile, oneOf(&s.CasesFrom, FromBase, FromHead), "",
			"the revision whose cases and settings set the bar; by default head locally, base in the Action"},
		{"seed", ForCompare, NotInFile, integer(&s.Seed), "0",
			"fixes the order in which sides answer and are judged, not the model's sampling"},
		{"timeout", ForGenerator, NotInFile, duration(&s.Timeout), "120",
			"the limit on one call, in seconds or as a duration such as 2m"},
		{"concurrency", ForCompare, NotInFile, count(&s.Concurrency, 1024), "",
			"calls in flight, up to 1,024; by default 16 for an API and 4 for a program"},
		{"cache-dir", ForCompare, NotInFile, text(&s.CacheDir, "DIR"), "",
			"keeps replies there, those of commands too; in the Action it must be outside the workspace"},
		{"no-cache", ForCompare, NotInFile, boolean(&s.NoCache), "", "neither read nor write the cache"},
		{"case", ForStudy, NotInFile, lines(&s.Cases, "ID"), "",
			"only the cases that match this id or glob; repeat it for more. With it, run prints answers, steps and grades"},
		{"since", ForStudy, NotInFile, text(&s.Since, "REF"), "",
			"for history: start from this branch, tag or commit; by default the last 10 changes are tried"},
		{"fail-under", ForStudy, InFile, rate(&s.FailUnder), "",
			"for run: fail when a smaller share of the trials passes, such as 0.9 or 90%"},
		{"without", ForStudy, NotInFile, boolean(&s.Without), "",
			"for run: compare with no instructions, to see their lift and the cases that pass anyway"},
		{"against-model", ForStudy, NotInFile, text(&s.AgainstModel, "BACKEND/MODEL"), "",
			"for run: compare with this model as the old side, under the same instructions and one judge"},
		{"against-price", ForStudy, NotInFile, price(&s.AgainstPrice), "", "for run: as price, for against-model"},
	}...)
}

// row returns the setting of a name that the table has.
func (s *Settings) row(name string) Setting {
	table := s.Table()
	return table[slices.IndexFunc(table, func(row Setting) bool { return row.Name == name })]
}

func modelRows(m *ModelSpec) []Setting {
	return []Setting{
		{"model", ForGenerator, InFileLocally, text(&m.Model, "BACKEND/MODEL"), "",
			"the model, as BACKEND/MODEL; the backends are openai, anthropic, claude, codex, opencode and gemini"},
		{"api-key", ForAction, NotInFile, text(&m.APIKey, "KEY"), "", "the key for the model; pass a secret"},
		{"api-key-env", ForGenerator, NotInFile, text(&m.APIKeyEnv, "NAME"), "",
			"the environment variable that holds the key; by default the vendor's, or an agent CLI's login"},
		{"base-url", ForGenerator, NotInFile, text(&m.BaseURL, "URL"), "",
			"the API's address, for any server but the vendor's"},
		{"adapter", ForGenerator, NotInFile, text(&m.Adapter, "COMMAND"), "",
			"a command that speaks the adapter protocol, in place of a model"},
		{"prompt-command", ForGenerator, NotInFile, text(&m.PromptCommand, "COMMAND"), "",
			"a command that reads a prompt and prints the answer, in place of a model"},
		{"temperature", ForGenerator, NotInFile, temperature(&m.Temperature), "",
			"for openai: the sampling temperature, from 0 to 2; by default none is sent"},
		{"reasoning", ForGenerator, NotInFile, text(&m.Reasoning, "EFFORT"), "",
			"the reasoning effort, such as low or high; opencode's variant; not for gemini. By default none is sent"},
		{"max-tokens", ForGenerator, NotInFile, count(&m.MaxTokens, math.MaxInt32), "",
			"for openai, anthropic and claude: the most tokens in a reply, with reasoning; 16000 for anthropic by default"},
		{"max-tokens-field", ForGenerator, NotInFile, text(&m.MaxTokensField, "FIELD"), "",
			"for openai: the field for that limit, max_completion_tokens by default, or max_tokens"},
		{"response-format", ForGenerator, NotInFile, text(&m.ResponseFormat, "FORMAT"), "",
			"for openai and anthropic: how a judge is held to JSON; json_schema by default, json_object (openai) or text"},
		{"openai-api", ForGenerator, NotInFile, oneOf(&m.OpenAIAPI, ChatAPI, ResponsesAPI), "",
			"the API of an openai model, chat or responses; by default responses for steps at OpenAI, and else chat"},
		{"price", ForCompare, InFile, price(&m.Price), "",
			"dollars per million tokens, for calls whose cost the provider does not state; CACHED is INPUT by default"},
	}
}
