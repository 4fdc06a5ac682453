package suite

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/document"
	"github.com/ruletrial/ruletrial/internal/words"
)

var (
	usualInputs = []string{"input", "question", "query", "prompt", "task", "message",
		"user_input", "user_prompt", "user_message", "request"}
	templateTag = regexp.MustCompile(`(?s)\{\{.*?\}\}|\{%.*?%\}`)
	identifier  = regexp.MustCompile(`[\pL_][\pL\pN_]*`)
	// A use of a variable by an assertion: in a template, or in its code.
	assertedVariable = regexp.MustCompile(`(?:\{\{\s*|vars\\?['"]?\]?(?:\.get\(|\.|\[)\\?['"]?)([\pL_][\pL\pN_]*)`)
	answerKeyName    = regexp.MustCompile(`(?i)^_|^(?:expect|reference|ground_?truth|` +
		`gold|ideal|rubric|criteria|correct)|^answer$`)
	instructionFile = regexp.MustCompile(`^(?:\S*/)?(?:SKILL|AGENTS|CLAUDE|GEMINI)\.md$`)
	instructionName = regexp.MustCompile(`(?i)^(?:system|skill|instruction)`)
)

// variables are a test's values by name.
type variables map[string]value

func variablesIn(assertion string) []string {
	var names []string
	for _, use := range assertedVariable.FindAllStringSubmatch(assertion, -1) {
		names = append(names, use[1])
	}
	return names
}

// promptVariables returns the names that the prompts use, or nil if one cannot be read.
func (p *promptfoo) promptVariables() map[string]bool {
	used := map[string]bool{}
	for _, prompt := range p.config.get("prompts").items() {
		if prompt.Has("raw", "id") {
			prompt = prompt.get("raw", "id")
		}
		text, err := p.text(prompt)
		tags := templateTag.FindAllString(text, -1)
		if err != nil || len(tags) == 0 || strings.HasPrefix(prompt.Text(), filePrefix) &&
			strings.Contains(prompt.Text(), "*") {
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
	var lists []alternatives
	if keep, _ := truth(p.option(test, "disableVarExpansion").Node); !keep {
		for _, name := range slices.Sorted(maps.Keys(vars)) {
			if values := p.valuesOf(name, vars[name]); len(values) > 0 {
				lists = append(lists, alternatives{name, values})
			}
		}
	}
	return p.expand(test, vars, lists, asserts)
}

// alternatives are the values that a variable takes in turn.
type alternatives struct {
	name   string
	values []value
}

// valuesOf returns the items of a list of texts, with each glob as the files that it matches.
func (p *promptfoo) valuesOf(name string, v value) []value {
	if items := v.Items(); len(items) == 0 || items[0].Kind() != document.String {
		return nil
	}
	var values []value
	for _, item := range v.items() {
		var files []string
		if text := item.Text(); strings.HasPrefix(text, filePrefix) && !loadsInstructions(name, text) {
			// A reference that matches nothing is reported where it is read.
			files, _ = p.find(item)
		}
		if len(files) < 2 {
			values = append(values, item)
			continue
		}
		for _, file := range files {
			values = append(values, value{document.NewText(1, filePrefix+path.Base(file)), file})
		}
	}
	return values
}

func loadsInstructions(name, text string) bool {
	return instructionFile.MatchString(text) || strings.HasPrefix(text, filePrefix) && instructionName.MatchString(name)
}

func (p *promptfoo) expand(test value, vars variables, lists []alternatives, asserts []assertion) error {
	if len(lists) == 0 {
		return p.addTest(test, vars, asserts)
	}
	for _, item := range lists[0].values {
		vars[lists[0].name] = item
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
	if isRow(test.Node) &&
		(isTable(test.file) || !test.Has("description", "options", "metadata", "provider")) {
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
	source, inputVar := p.ownPrompt(test), ""
	if source.Node != nil {
		shown = nil
	} else {
		var err error
		if inputVar, err = p.inputVariable(test, vars, shown); err != nil {
			return err
		}
		source = vars[inputVar]
	}
	input, err := p.text(source)
	e := p.newEntry(test, test.Get("description", "__description").Text(), input)
	c := &e.Case
	if err != nil {
		p.leaveOut(e.at, c.ID, fmt.Sprintf("its input %.200q cannot be read: %v", source.Text(), err))
		return nil
	}
	if !isBlank(input) {
		// Braces that are no variable are the user's own text.
		input, _ = p.render(input, vars)
		c.Input = p.option(test, "prefix").Text() + input + p.option(test, "suffix").Text()
	}
	if p.route(e, test, asserts, vars) {
		return e.add()
	}
	c.Context = p.context(c.ID, vars, slices.DeleteFunc(shown, func(name string) bool { return name == inputVar }))
	p.applyAssertions(e, test, asserts, vars)
	return e.add()
}

// ownPrompt returns the one prompt that a test picks by label, where prompts use no
// variable: such a configuration keeps its inputs there.
func (p *promptfoo) ownPrompt(test value) value {
	if labels := test.Get("prompts").Items(); len(labels) == 1 && p.prompted == nil && p.opts.InputVar == "" {
		for _, prompt := range p.config.get("prompts").items() {
			if _, err := p.text(prompt.get("raw", "id")); prompt.Get("label").Text() == labels[0].Text() &&
				!errors.Is(err, errNeedsCode) {
				return prompt.get("raw", "id")
			}
		}
	}
	return value{}
}

// shownVariables are those that the model may see. The others hold the expected
// answer, or one revision of the instructions, which would reach both sides.
func (p *promptfoo) shownVariables(vars variables, asserts []assertion) []string {
	asserted := map[string]bool{}
	for _, a := range asserts {
		for _, name := range a.uses {
			asserted[name] = true
		}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(vars)), func(name string) bool {
		switch {
		case loadsInstructions(name, vars[name].Text()):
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
			return "", p.fail(test.place(), "set input-var in .ruletrial.yml to one of "+words.Enumerate(names),
				"the test has no variable %q", p.opts.InputVar)
		}
		return p.opts.InputVar, nil
	}
	for _, usual := range usualInputs {
		for _, name := range names {
			if strings.EqualFold(name, usual) && !instructionFile.MatchString(vars[name].Text()) {
				return name, nil
			}
		}
	}
	switch {
	case len(shown) == 1:
		return shown[0], nil
	case len(names) <= 1:
		return "", nil
	}
	return "", p.fail(test.place(),
		"name it in .ruletrial.yml, as input-var under this suite's entry in targets, or call it input",
		"cannot tell which variable is the input: %.300s", words.Enumerate(names))
}

func (p *promptfoo) context(id string, vars variables, names []string) string {
	var parts []string
	for _, name := range names {
		text, err := p.text(vars[name])
		if err != nil {
			p.runWithout(vars[name].place(), MissingAttachment, id, vars[name].Text(), err.Error())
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
		v := vars.standingFor(tag)
		filled, err := p.text(v)
		if size += len(filled); v.Node == nil || err != nil || size > maxRendered {
			complete = false
			return tag
		}
		return filled
	})
	return text, complete
}

// standingFor returns the variable that a template is nothing but a tag for.
func (vars variables) standingFor(template string) value {
	tag := strings.TrimSpace(template)
	if tag == "" || templateTag.FindString(tag) != tag {
		return value{}
	}
	steps := strings.Split(strings.TrimSpace(tag[2:len(tag)-2]), ".")
	v := vars[steps[0]]
	for _, step := range steps[1:] {
		v = v.get(step)
	}
	return v
}

// maxRendered is the most text that variables may add to one template.
const maxRendered = 1 << 20
