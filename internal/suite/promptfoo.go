package suite

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/ruletrial/ruletrial/internal/document"
)

const (
	filePrefix     = "file://"
	expectedColumn = "__expected"
)

// value is a node with the file that it is in, which its own references start from.
type value struct {
	*document.Node
	file string
}

func (v value) get(keys ...string) value { return value{v.Get(keys...), v.file} }
func (v value) place() place             { return place{v.file, v.Line()} }

func (v value) items() []value {
	var list []value
	for _, item := range v.Items() {
		list = append(list, value{item, v.file})
	}
	return list
}

// promptfoo reads a promptfoo configuration, or a file of its tests.
type promptfoo struct {
	*loader
	config, defaults value
	// defaultAsserts apply to every test.
	defaultAsserts []assertion
	// prompted are the variables that the configuration's prompts use, where those can be read.
	prompted map[string]bool
	// open are the test files being read, to catch one that includes itself.
	open []string
}

func isPromptfoo(root *document.Node) bool {
	tests := root.Get("tests")
	if root.Has("prompts", "providers", "targets", "defaultTest") && root.Has("tests", "scenarios") &&
		!slices.ContainsFunc(tests.Items(), hasInput) {
		return true
	}
	return slices.ContainsFunc(pick(tests != nil, tests, root).Items(), func(n *document.Node) bool {
		return n.Has("vars", "assert") && !hasInput(n) || isRow(n) && slices.ContainsFunc(n.Fields(), isExpectedColumn) ||
			tests != nil && strings.HasPrefix(n.Text(), filePrefix)
	})
}

// isRow reports whether a test is flat, with a column for each variable.
func isRow(n *document.Node) bool { return !n.Has("vars", "assert") }

func isExpectedColumn(f document.Field) bool { return strings.HasPrefix(f.Key, expectedColumn) }

func (l *loader) readPromptfoo(root *document.Node) error {
	l.suite.Format = Promptfoo
	p := promptfoo{loader: l, config: value{root, l.name}, open: []string{l.name}}
	if !root.Has("tests", "scenarios") {
		return p.readTests(p.config)
	}
	var err error
	if p.defaults, err = p.follow(p.config.get("defaultTest")); err != nil {
		return err
	}
	if err := p.collect(p.defaults.get("assert"), 0, &p.defaultAsserts); err != nil {
		return err
	}
	p.prompted = p.promptVariables()
	if scenarios := p.config.get("scenarios"); scenarios.Node != nil {
		l.warn(scenarios.place(), CaseLeftOut, `the cases under "scenarios" are left out: only "tests" is read`)
	}
	return p.readTests(p.config.get("tests"))
}

func (p *promptfoo) readTests(tests value) error {
	for _, test := range tests.items() {
		var err error
		switch {
		case test.Kind() == document.String:
			err = p.readTestFiles(test)
		case test.Has("path") && isRow(test.Node) && test.file == p.name:
			err = p.readTestFiles(test.get("path"))
		case test.Has("$ref"):
			p.warn(test.place(), CaseLeftOut, "the test at $ref %.200q is left out: name its file with file://",
				test.Get("$ref").Text())
		default:
			err = p.readTest(test)
		}
		// Files that include each other many times over must run out of budget too.
		if err == nil {
			err = p.spend(test.place(), 64)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *promptfoo) readTestFiles(ref value) error {
	pattern := strings.TrimPrefix(ref.Text(), filePrefix)
	if strings.Contains(pattern, "://") || !IsSuiteName(pattern) && !strings.ContainsAny(path.Base(pattern), "*{") {
		p.warn(ref.place(), CaseLeftOut, "the tests in %.200q are left out: only YAML, "+
			"JSON, JSON Lines and CSV files in the repository are read", ref.Text())
		return nil
	}
	names, err := p.find(ref)
	if err != nil {
		return err
	}
	for _, name := range names {
		isOpen := slices.Contains(p.open, name)
		if isOpen && len(names) == 1 {
			return p.fail(ref.place(), "remove the reference", "%q includes itself", name)
		}
		if isOpen || !IsSuiteName(name) {
			continue
		}
		tests, err := p.include(ref, name)
		if err != nil {
			return err
		}
		p.open = append(p.open, name)
		if err := p.readTests(pick(tests.Has("tests"), tests.get("tests"), tests)); err != nil {
			return err
		}
		p.open = p.open[:len(p.open)-1]
	}
	return nil
}

// find returns the files that a reference or a glob names, from the file that holds
// it, the configuration or the root.
func (p *promptfoo) find(ref value) ([]string, error) {
	pattern := strings.TrimPrefix(ref.Text(), filePrefix)
	for _, dir := range []string{path.Dir(ref.file), path.Dir(p.name), "."} {
		name, inside := resolve(dir, pattern)
		if !inside {
			continue
		}
		if p.exists(name) {
			return []string{name}, nil
		}
		if names := p.glob(dir, pattern); len(names) > 0 {
			return names, nil
		}
	}
	return nil, p.fail(ref.place(), "correct the path, which starts from the file that holds it",
		"%.200q names no file in the repository", ref.Text())
}

// glob keeps dir out of the pattern, since a directory's name may hold brackets.
func (p *promptfoo) glob(dir, pattern string) []string {
	base, pattern := doublestar.SplitPattern(pattern)
	dir = path.Join(dir, base)
	sub, err := fs.Sub(p.fsys, dir)
	if err != nil || strings.Count(pattern, "{") > 4 {
		return nil
	}
	matches, _ := doublestar.Glob(sub, pattern, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	var names []string
	for _, match := range matches {
		if name, inside := resolve(dir, match); inside {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func (p *promptfoo) include(ref value, name string) (value, error) {
	root, err := p.readDocument(name)
	if err != nil {
		return value{}, err
	}
	return value{root, name}, p.spend(ref.place(), len(p.texts[name]))
}

// follow returns the data that a file reference stands for, and any other value as it is.
func (p *promptfoo) follow(v value) (value, error) {
	if v.Kind() != document.String || !IsSuiteName(v.Text()) {
		return v, nil
	}
	names, err := p.find(v)
	if err != nil {
		return value{}, err
	}
	return p.include(v, names[0])
}

var errNeedsCode = errors.New("it is computed by a program")

// text returns a value's text, or that of the file that it refers to.
func (p *promptfoo) text(v value) (string, error) {
	if !strings.HasPrefix(v.Text(), filePrefix) {
		return plain(v.Node), nil
	}
	file, _, _ := strings.Cut(strings.TrimPrefix(v.Text(), filePrefix), ":")
	if slices.Contains([]string{".js", ".cjs", ".mjs", ".ts", ".py", ".rb"}, extension(file)) {
		return "", errNeedsCode
	}
	names, err := p.find(v)
	if err != nil {
		return "", errors.New("there is no such file in the repository")
	}
	if p.isUnderTest(names[0]) {
		return "", errors.New("it is part of the change")
	}
	text, err := p.read(names[0])
	return strings.TrimSpace(text), err
}
