package suite

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/document"
	"github.com/ruletrial/ruletrial/internal/document/textfile"
)

// loader is the state of reading one suite, which the readers of all formats share.
type loader struct {
	fsys fs.FS
	name string
	opts Options
	// show turns a name in fsys into the path that the user knows the file by.
	show func(name string) string

	suite     Suite
	texts     map[string]string
	documents map[string]*document.Node
	// verbatim has the UTF-8 files whose line ends or byte-order mark differ from what texts has.
	verbatim map[string]string
	// binary are the attachments that are no text.
	binary []string
	// ids counts the cases that asked for each id.
	ids map[string]int
	// tools has those that each of another agent's names stands for.
	tools map[string][]string
	// spent is the text that the cases have taken so far, in bytes.
	spent int
	// lacks counts the files and steps of set-up that cases have had to do without.
	lacks int
}

// place is a line of a file in the loader's file system.
type place struct {
	file string
	line int
}

func newLoader(fsys fs.FS, name string, opts Options) *loader {
	return &loader{fsys: fsys, name: name, opts: opts, show: func(name string) string { return name },
		texts: map[string]string{}, verbatim: map[string]string{}, documents: map[string]*document.Node{},
		ids: map[string]int{}, tools: map[string][]string{}, suite: Suite{CaseSkills: map[string][]string{}}}
}

func (l *loader) load() (Suite, error) {
	if info, err := fs.Stat(l.fsys, l.name); err == nil && info.IsDir() {
		return l.finish(l.readFixtures())
	}
	text, err := l.read(l.name)
	if err != nil {
		return Suite{}, err
	}
	return l.finish(l.readText(text))
}

func (l *loader) finish(err error) (Suite, error) {
	if err != nil {
		return Suite{}, err
	}
	delete(l.texts, l.name)
	includes := slices.AppendSeq(l.binary, maps.Keys(l.texts))
	slices.Sort(includes)
	l.suite.Includes = slices.Compact(includes)
	l.suite.Findings = Fold(l.suite.Gaps)
	return l.suite, nil
}

var errNotRegular = errors.New("not a regular file")

// errNotText wraps the failure to decode a file, to tell it from a failure to reach one.
type errNotText struct{ error }

func (e errNotText) Unwrap() error { return e.error }

func (l *loader) read(name string) (string, error) {
	if text, ok := l.texts[name]; ok {
		return text, nil
	}
	info, err := fs.Stat(l.fsys, name)
	switch {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", &fs.PathError{Op: "read", Path: l.show(name), Err: errNotRegular}
	case info.Size() > textfile.MaxSize:
		return "", errNotText{textfile.TooLarge(l.show(name))}
	}
	f, err := l.fsys.Open(name)
	if err != nil {
		return "", err
	}
	defer f.Close()
	var raw strings.Builder
	text, err := textfile.ReadAll(l.show(name), io.TeeReader(f, &raw))
	if err != nil {
		return "", errNotText{err}
	}
	if raw.String() != text && utf8.ValidString(raw.String()) {
		l.verbatim[name] = raw.String()
	}
	l.texts[name] = text
	return text, nil
}

// parse takes the syntax from the extension or, for a pipe, from the first character.
func (l *loader) parse(name, text string) (*document.Node, error) {
	start := strings.TrimSpace(text)
	switch ext := extension(name); {
	case ext == ".csv":
		return document.ParseCSV(l.show(name), text)
	case ext == ".tsv":
		return document.ParseTSV(l.show(name), text)
	case ext == ".jsonc":
		return document.ParseJSONC(l.show(name), text)
	case ext == ".yaml" || ext == ".yml":
		return document.ParseYAML(l.show(name), text)
	case IsSuiteName(name) || strings.HasPrefix(start, "[") || strings.HasPrefix(start, "{"):
		return document.ParseJSON(l.show(name), text)
	default:
		return document.ParseYAML(l.show(name), text)
	}
}

func (l *loader) readDocument(name string) (*document.Node, error) {
	if root, ok := l.documents[name]; ok {
		return root, nil
	}
	text, err := l.read(name)
	if err != nil {
		return nil, err
	}
	root, err := l.parse(name, text)
	if err == nil {
		l.documents[name] = root
	}
	return root, err
}

func (l *loader) at(n *document.Node) place { return place{l.name, n.Line()} }

func (l *loader) fail(at place, remedy, format string, args ...any) *diag.Diagnostic {
	return &diag.Diagnostic{Path: l.show(at.file), Line: at.line, Message: fmt.Sprintf(format, args...), Hint: remedy}
}

func (l *loader) notSuite(cause string) *diag.Diagnostic {
	err := l.fail(place{l.name, 1},
		`a suite is a list such as [{"id": "greeting", "input": "Hello", "criteria": "Is brief"}]; `+
			"the formats in docs/formats.md are read too", "not a suite: %s", cause)
	err.Err = ErrNotSuite
	return err
}

// spend bounds what attachments, defaults and templates can multiply a small file to.
func (l *loader) spend(at place, bytes int) error {
	if l.spent += bytes; l.spent > document.MaxText {
		return l.fail(at, "attach less, or split the suite",
			"the cases and their attachments pass the limit of %d MiB", document.MaxText>>20)
	}
	return nil
}

// add keeps a case, or reports why it is left out.
func (l *loader) add(at place, c Case) error {
	if c.NeedsTools() {
		c.showFiles()
	}
	switch {
	case isBlank(c.Input):
		l.leaveOut(at, c.ID, "it has no input")
	case !c.isDecidable():
		l.leaveOut(at, c.ID, "it has nothing to judge or check")
	case len(l.suite.Cases) == MaxCases:
		return l.tooManyCases(at)
	default:
		l.suite.Cases = append(l.suite.Cases, c)
	}
	return l.spend(at, c.size())
}

func (l *loader) tooManyCases(at place) error {
	return l.fail(at, "split the suite", "more than the limit of %d cases", MaxCases)
}

var idWord = regexp.MustCompile(`[\pL\pN\pM]+`)

// newID returns a unique id for a case of another tool. One without an id is named
// after its input, not its position, so that inserting a case renames no other.
func (l *loader) newID(id, input string) string {
	if id = oneLine(id); id == "" {
		id = fmt.Sprintf("%.48s", strings.ToLower(strings.Join(idWord.FindAllString(input, 6), "-")))
	}
	if id == "" {
		id = "case"
	}
	unique := id
	for l.ids[unique] > 0 {
		l.ids[id]++
		unique = fmt.Sprintf("%s-%d", id, l.ids[id])
	}
	l.ids[unique] = 1
	return unique
}
