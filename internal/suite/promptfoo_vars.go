package suite

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/document"
)

var (
	usualInputs = []string{"input", "question", "query", "prompt", "task", "message"}
	templateTag = regexp.MustCompile(`(?s)\{\{.*?\}\}|\{%.*?%\}`)
	identifier  = regexp.MustCompile(`[\pL_][\pL\pN_]*`)
	// A use of a variable by an assertion: in a template, or in its code.
	assertedVariable = regexp.MustCompile(`(?:\{\{\s*|vars\\?['"]?\]?(?:\.get\(|\.|\[)\\?['"]?)([\pL_][\pL\pN_]*)`)
	answerKeyName    = regexp.MustCompile(`(?i)^_|^(?:expect|reference|ground_?truth|gold|ideal|rubric|criteria|correct)|^answer$`)
	instructionFiles = []string{"SKILL.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md"}
)

// variables are a test's values by name.
type variables map[string]value

// promptVariables returns the names that the prompts use, or nil if one cannot be read.
func (p *promptfoo) promptVariables() map[string]bool {
	used := map[string]bool{}
	for _, prompt := range p.config.get("prompts").items() {
		if prompt.Has("raw", "id") {
			prompt = prompt.get("raw", "id")
		}
		text, err := p.text(prompt)
		tags := templateTag.FindAllString(text, -1)
		if err != nil || len(tags) == 0 || strings.HasPrefix(prompt.Text(), filePrefix) && strings.Contains(prompt.Text(), "*") {
			return nil
		}
		for _, name := range identifier.FindAllString(strings.Join(tags, " "), -1) {
			used[name] = true
		}
	}
	return pick(len(used) > 0, used, nil)
}

// readTest adds one case for each combination of a test's variables, as promptfoo runs it.
func (p *promptfoo) readTest(test value) error {
	vars, err := p.variablesOf(test)
	if err != nil {
		return err
	}
	asserts, err := p.assertionsOf(test)
	if err != nil {
		return err
	}
	var lists []string
	if keep, _ := truth(p.option(test, "disableVarExpansion").Node); !keep {
		for _, name := range slices.Sorted(maps.Keys(vars)) {
			if v := vars[name]; v.Kind() == document.List && len(v.Items()) > 0 && v.Items()[0].Kind() == document.String {
				lists = append(lists, name)
			}
		}
	}
	return p.expand(test, vars, lists, asserts)
}

func (p *promptfoo) expand(test value, vars variables, lists []string, asserts []assertion) error {
	if len(lists) == 0 {
		return p.addTest(test, vars, asserts)
	}
	list := vars[lists[0]]
	defer func() { vars[lists[0]] = list }()
	for _, item := range list.items() {
		vars[lists[0]] = item
		if err := p.expand(test, vars, lists[1:], asserts); err != nil {
			return err
		}
	}
	return nil
}

func (p *promptfoo) option(test value, name string) value {
	if own := test.get("options").get(name); own.Node != nil {
		return own
	}
	if column := test.get("__" + name); column.Text() != "" {
		return column
	}
	return p.defaults.get("options").get(name)
}

func (p *promptfoo) variablesOf(test value) (variables, error) {
	own := test.get("vars")
	if isRow(test.Node) && (extension(test.file) == ".csv" || !test.Has("description", "options", "metadata", "provider")) {
		own = test
	}
	vars := variables{}
	for _, source := range append(p.defaults.get("vars").items(), own.items()...) {
		source, err := p.follow(source)
		if err != nil {
			return nil, err
		}
		for _, f := range source.Fields() {
			if !strings.HasPrefix(f.Key, "__") {
				vars[f.Key] = value{f.Value, source.file}
			}
		}
	}
	return vars, nil
}

func (p *promptfoo) addTest(test value, vars variables, asserts []assertion) error {
	if err := p.spend(test.place(), 256+16*(len(vars)+len(asserts))); err != nil {
		return err
	}
	shown := p.shownVariables(vars, asserts)
	inputVar, err := p.inputVariable(test, vars, shown)
	if err != nil {
		return err
	}
	input, err := p.text(vars[inputVar])
	c := Case{ID: p.newID(test.Get("description", "__description").Text(), input)}
	if err != nil {
		p.warn(test.place(), CaseLeftOut, "case %q is left out: its input %.200q cannot be read: %v", c.ID, vars[inputVar].Text(), err)
		return nil
	}
	if !isBlank(input) {
		c.Input = p.option(test, "prefix").Text() + p.renderLoosely(input, vars) + p.option(test, "suffix").Text()
	}
	c.Context = p.context(c.ID, vars, slices.DeleteFunc(shown, func(name string) bool { return name == inputVar }))
	p.applyAssertions(&c, test, asserts, vars)
	return p.add(test.place(), c)
}

// shownVariables are those that the model may see. The others hold the expected
// answer, or one revision of the instructions, which would reach both sides.
func (p *promptfoo) shownVariables(vars variables, asserts []assertion) []string {
	asserted := map[string]bool{}
	for _, a := range asserts {
		for _, use := range assertedVariable.FindAllStringSubmatch(a.text+plain(a.value.Node), -1) {
			asserted[use[1]] = true
		}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(vars)), func(name string) bool {
		ref, isFile := strings.CutPrefix(vars[name].Text(), filePrefix)
		switch {
		case isFile && slices.Contains(instructionFiles, path.Base(ref)):
			return true
		case p.prompted != nil:
			return !p.prompted[name]
		default:
			return len(vars) > 1 && (asserted[name] || answerKeyName.MatchString(name))
		}
	})
}

// inputVariable returns "" for a test without the variable, which is then left out.
func (p *promptfoo) inputVariable(test value, vars variables, shown []string) (string, error) {
	names := slices.Sorted(maps.Keys(vars))
	if p.opts.InputVar != "" {
		if _, ok := vars[p.opts.InputVar]; !ok && len(vars) > 0 {
			return "", p.fail(test.place(), "set input-var in .ruletrial.yml to one of "+document.Enumerate(names),
				"the test has no variable %q", p.opts.InputVar)
		}
		return p.opts.InputVar, nil
	}
	for _, usual := range usualInputs {
		if i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, usual) }); i >= 0 {
			return names[i], nil
		}
	}
	switch {
	case len(shown) == 1:
		return shown[0], nil
	case len(names) <= 1:
		return strings.Join(pick(p.prompted != nil, names, shown), ""), nil
	}
	return "", p.fail(test.place(), "name it in .ruletrial.yml, as input-var under this suite's entry in targets, or call it input",
		"cannot tell which variable is the input: %.300s", document.Enumerate(names))
}

func (p *promptfoo) context(id string, vars variables, names []string) string {
	var parts []string
	for _, name := range names {
		text, err := p.text(vars[name])
		if err != nil {
			p.warn(vars[name].place(), MissingAttachment, "case %q runs without %.200q: %v", id, vars[name].Text(), err)
		} else if !isBlank(text) {
			parts = append(parts, name+pick(strings.Contains(text, "\n"), ":\n", ": ")+text)
		}
	}
	return paragraphs(parts...)
}

// render fills in {{name}} and {{name.field}}. It reports whether that was all the template had.
func (p *promptfoo) render(template string, vars variables) (text string, complete bool) {
	complete = true
	size := 0
	text = templateTag.ReplaceAllStringFunc(template, func(tag string) string {
		steps := strings.Split(strings.TrimSpace(tag[2:len(tag)-2]), ".")
		v := vars[steps[0]]
		for _, step := range steps[1:] {
			v = v.get(step)
		}
		filled, err := p.text(v)
		if size += len(filled); v.Node == nil || err != nil || size > maxRendered {
			complete = false
			return tag
		}
		return filled
	})
	return text, complete
}

// maxRendered is the most text that variables may add to one template.
const maxRendered = 1 << 20

// renderLoosely is for an input, where braces that are no variable are the user's own text.
func (p *promptfoo) renderLoosely(template string, vars variables) string {
	text, _ := p.render(template, vars)
	return text
}
