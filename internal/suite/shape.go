package suite

import (
	"regexp"
	"slices"

	"github.com/ruletrial/ruletrial/internal/document"
)

var (
	suiteColumn = regexp.MustCompile(`(?i)__expected|should_trigger`)
	// suiteHeader matches an early row that has a column for the input and one for the judge.
	suiteHeader = regexp.MustCompile(`(?i)\A(?:.*\n){0,9}(?:.*[,;\t])?[" ]*(?:input|prompt|query|question)[" ]*` +
		`(?:[,;\t].*)?[,;\t][" ]*(?:criteria|expected)`)
)

// readText recognises a file's format by its shape and hands it to that reader.
func (l *loader) readText(text string) error {
	root, err := l.parse(l.name, text)
	// Tables are common as data, so only one that has a suite's columns can be a broken suite.
	table := isTable(l.name)
	meantAsSuite := !table || suiteColumn.MatchString(text) || suiteHeader.MatchString(text)
	switch {
	case err != nil && meantAsSuite:
		return err
	case !meantAsSuite && len(root.Items()) == 0:
		return l.notSuite("it is no table with an " + expectedColumn + " column")
	case root == nil:
		return l.notSuite("the file is empty")
	case root.IsScalar():
		return l.notSuite("it holds " + root.Kind().String() + ", not a list of cases")
	case pointsToNative(root):
		return l.readPointing(root)
	}
	if table && !isPromptfoo(root) {
		root.RenameColumns(snakeCase)
	}
	l.suite.SkillName, l.suite.Skills = skillName(root), l.skillsOfFile(root)
	if read := l.readerOf(root); read != nil {
		return read(value{root, l.name})
	}
	entries := entriesOf(root)
	switch {
	case len(entries) > MaxCases && (isNative(root) || isSkillEvals(root)):
		return l.tooManyCases(l.at(entries[MaxCases]))
	case isPromptfoo(root):
		return l.readPromptfoo(root)
	case isNative(root):
		return l.readNative(entries)
	case len(entries) > 0 && !slices.ContainsFunc(entries, func(n *document.Node) bool { return !isResult(n) }):
		return l.notSuite("it holds the results of a run")
	case isSkillEvals(root):
		return l.readSkillEvals(root)
	case table && meantAsSuite:
		return l.fail(place{l.name, 1}, "make the header the first row, with a column for the input",
			"the first row is not a header with an input and criteria, %s or should_trigger", expectedColumn)
	default:
		return l.readOther(root, entries)
	}
}

// readerOf returns the reader of a format that its top-level fields give away, or nil.
func (l *loader) readerOf(root *document.Node) func(value) error {
	switch {
	case isVally(root):
		return l.readVally
	case isWaza(root):
		return l.readWaza
	case isWazaTask(root):
		return l.readWazaTask
	case l.isAxisConfig(root):
		return l.readAxis
	case isAxisScenario(root):
		return l.readAxisScenario
	case isValidator(root):
		return l.readValidator
	case isExpects(root):
		return l.readExpects
	case isPydantic(root):
		return l.readPydantic
	default:
		return nil
	}
}

// listKeys are where files keep their list of cases.
var listKeys = []string{"evals", "cases", "test_cases", "testCases", "tests", "evaluations", "eval_cases", "scenarios",
	"trigger_evals", "trigger_tests", "triggers", "queries", "eval_queries", "output_evals", "quality_evals",
	"behavior_evals", "functional_evals"}

// entriesOf returns what may be a file's cases: its list, the lists in it, or itself.
func entriesOf(root *document.Node) []*document.Node {
	var entries []*document.Node
	wrapped := false
	for _, key := range listKeys {
		if list := root.Get(key); list.Kind() == document.List && !hasInput(root) {
			entries, wrapped = append(entries, list.Items()...), true
		}
	}
	if !wrapped {
		return root.Items()
	}
	return entries
}

func hasInput(n *document.Node) bool { return n.Has(inputKeys...) }

func isResult(n *document.Node) bool {
	return n.Get("passed", "pass", "triggered", "did_trigger").Kind() == document.Bool ||
		n.Get("trigger_rate", "pass_rate").Kind() == document.Number
}

// isNative errs towards yes, so that a slip in a native suite is an error and not a silent pass.
func isNative(root *document.Node) bool {
	if root.Has(listKeys...) && (len(root.Fields()) > 1 || !root.Has("cases")) {
		return false
	}
	return slices.ContainsFunc(entriesOf(root), func(n *document.Node) bool {
		switch {
		case n.Get("checks").Has(checkFields...):
			return true
		case hasInput(n) && !n.Has("input") || isResult(n):
			return false
		default:
			return nearlyNative(n)
		}
	})
}

// nearlyNative reports whether an entry is a native case but for a misspelt, renamed or missing field.
func nearlyNative(n *document.Node) bool {
	scripted := slices.ContainsFunc(n.Get("commands").Items(), func(c *document.Node) bool { return c.Has("match") })
	if n.Has("input") && (n.Has("criteria", "checks") || scripted) {
		return true
	}
	near := map[string]bool{}
	for _, f := range n.Fields() {
		field := document.Nearest(f.Key, caseFields)
		if field == "" && isExpectation(f) {
			return false
		}
		near[field] = true
	}
	judged, onlyOurs := near["criteria"] || near["checks"], !near[""]
	renamedInput := near["id"] && near["criteria"] && len(possibleInputs(n)) > 0
	return renamedInput || near["input"] && judged || near["id"] && onlyOurs && (near["input"] || judged)
}

func isSkillEvals(root *document.Node) bool {
	entries := entriesOf(root)
	switch {
	case root.Has("evals") && root.Has("skill_name"), len(triggerLists(root)) > 0:
		return true
	case len(entries) == 0:
		return root.Kind() == document.List || root.Has("evals", "cases")
	default:
		return slices.ContainsFunc(entries, func(n *document.Node) bool {
			converses := root.Has("evals") && userMessages(n.Get("turns")) != nil
			return converses || hasInput(n) && (root.Has("evals") || hasExpectation(n))
		})
	}
}
