package suite

import (
	"embed"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/schema"
)

// MaxCases is the most cases that one suite may have.
const MaxCases = 20_000

// Format is the shape that a suite was recognised by.
type Format string

// The formats.
const (
	Native         Format = "native"
	SkillEvals     Format = "agent-skills"
	TriggerSet     Format = "trigger-set"
	Promptfoo      Format = "promptfoo"
	Fixtures       Format = "fixtures"
	Vally          Format = "vally"
	Waza           Format = "waza"
	SkillValidator Format = "skill-validator"
	Axis           Format = "axis"
	Expects        Format = "expects"
	Pydantic       Format = "pydantic-evals"
	// Unknown is a file that holds prompts in no shape that is read. All its cases are left out.
	Unknown Format = "unknown"
)

// The findings that reading a suite can give.
const (
	CheckNotRun       diag.Code = "check_not_run"
	CaseLeftOut       diag.Code = "case_left_out"
	MissingAttachment diag.Code = "missing_attachment"
	BinaryAttachment  diag.Code = "binary_attachment"
	SkippedAttachment diag.Code = "skipped_attachment"
	UnsupportedStep   diag.Code = "unsupported_step"
)

// ErrNotSuite marks a well-formed file of another shape, such as results or a fixture.
var ErrNotSuite = errors.New("not a suite")

// Options say what a suite file cannot.
type Options struct {
	// SkillDir is the directory of the skill under test. Attachments are also looked for there.
	SkillDir string
	// InputVar is the promptfoo variable that holds a case's input.
	InputVar string
	// UnderTest are the files whose change is being compared. They are never attached,
	// since one revision of them would reach both sides and hide the difference.
	UnderTest []string
	// Named is set for a file that the user or the settings chose, and not for one that was found.
	Named bool
}

// Suite is a file or a fixture directory, as it is understood.
type Suite struct {
	Format Format
	// Cases have unique ids. There may be none.
	Cases []Case
	// SkillName is set where the file names its skill.
	SkillName string
	// Skills are all those that the file names for its cases, and CaseSkills those that a case names, by its id.
	Skills     []string
	CaseSkills map[string][]string
	// PerTarget is set if another SkillDir or UnderTest could give another result.
	PerTarget bool
	// Steps is set for a fixture directory. Each of its cases belongs to one step.
	Steps []Step
	// Includes are the other files that were read as part of this suite, sorted. One
	// that looks like a suite, such as promptfoo's tests.yaml, should not run again.
	Includes []string
	// Gaps are what the suite asks for and does not get. Findings say the same, once for each kind.
	Gaps     []Gap
	Findings []diag.Diagnostic
}

// IsSuiteName reports whether a file of this name may be a suite. A copy of our schemas is none.
func IsSuiteName(name string) bool {
	if slices.ContainsFunc(schema.All(), func(s schema.Schema) bool { return s.IsAt(name) }) {
		return false
	}
	return isTable(name) ||
		slices.Contains([]string{".json", ".jsonc", ".jsonl", ".ndjson", ".yaml", ".yml"}, extension(name))
}

func isTable(name string) bool { return extension(name) == ".csv" || extension(name) == ".tsv" }

func extension(name string) string { return strings.ToLower(path.Ext(name)) }

// Load reads one suite file, or the fixture directories at or under a directory.
// Whatever the suite refers to is read from fsys and nowhere else. An invalid suite
// gives an [*diag.Diagnostic], which wraps [ErrNotSuite] if the file is something else.
func Load(fsys fs.FS, name string, opts Options) (Suite, error) {
	return newLoader(fsys, name, opts).load()
}

// Parse is Load for a suite that is no file yet. It can refer to none.
func Parse(name, text string) (Suite, error) {
	l := newLoader(embed.FS{}, name, Options{})
	return l.finish(l.readText(text))
}
