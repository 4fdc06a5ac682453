package suite

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/ruletrial/ruletrial/internal/document"
)

// waza reads a waza suite with its tasks, or one task.
type waza struct {
	*loader
	// spec is eval.yaml, whose graders apply to every task.
	spec value
}

func isWaza(root *document.Node) bool {
	return root.Has("skill", "graders", "metrics", "config", "name") && (root.Get("tasks_from").IsScalar() ||
		slices.ContainsFunc(root.Get("tasks").Items(), func(n *document.Node) bool {
			return isWazaTask(n) || n.Has("include") || IsSuiteName(n.Text()) || strings.HasSuffix(n.Text(), "*")
		}))
}

func isWazaTask(n *document.Node) bool {
	return n.Get("inputs").Has("prompt", "prompt_file") && n.Has("id", "name", "expected", "graders") && !hasInput(n)
}

func (l *loader) readWaza(spec value) error {
	l.suite.Format = Waza
	w := waza{l, spec}
	if table := spec.get("tasks_from"); table.Node != nil {
		if err := w.readTable(table); err != nil {
			return err
		}
	}
	seen := map[string]bool{l.name: true}
	for _, ref := range spec.get("tasks").items() {
		var err error
		if ref.Has("inputs") {
			err = w.readTask(ref)
		} else {
			err = w.readTaskFiles(pick(ref.Has("include"), ref.get("include"), ref), seen)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w waza) readTaskFiles(ref value, seen map[string]bool) error {
	names, err := w.find(ref)
	if err != nil {
		w.leaveOutAll(ref.place(), ref.Text(), 0, noSuchFile)
	}
	for _, name := range names {
		if seen[name] || !IsSuiteName(name) {
			continue
		}
		seen[name] = true
		tasks, fault := w.include(ref, name)
		for _, task := range tasks.items() {
			fault = cmp.Or(fault, w.readTask(task))
		}
		if fault != nil {
			return fault
		}
	}
	return w.spend(ref.place(), 64*len(names))
}

// readWazaTask reads a task alone, under the graders of the suite that it lies in.
func (l *loader) readWazaTask(task value) error {
	l.suite.Format = Waza
	w := waza{l, value{file: path.Join(path.Dir(path.Dir(l.name)), "eval.yaml")}}
	for dir, up := path.Dir(l.name), 0; up < 3 && w.spec.Node == nil; dir, up = path.Dir(dir), up+1 {
		for _, name := range []string{path.Join(dir, "eval.yaml"), path.Join(dir, "eval.yml")} {
			// A loader of its own keeps the suite from counting as a part of its task.
			if root, _ := newLoader(l.fsys, name, l.opts).readDocument(name); isWaza(root) {
				w.spec = value{root, name}
			}
		}
	}
	return w.readTask(task)
}

// readTable reads one task from each row. Its prompt may use the row's cells and the suite's inputs.
func (w waza) readTable(ref value) error {
	names, err := w.find(ref)
	if err != nil {
		return err
	}
	table, err := w.include(ref, names[0])
	if err != nil {
		return err
	}
	table.RenameColumns(snakeCase)
	first, last := 1, len(table.Items())
	if bounds := scalars(w.spec.Get("range")); len(bounds) == 2 {
		first, _ = strconv.Atoi(bounds[0])
		last, _ = strconv.Atoi(bounds[1])
	}
	for i, row := range table.items() {
		e := w.startTask(row, row, cmp.Or(row.Get("id").Text(), row.Get("name").Text()), row.Get("prompt").Text())
		if i+1 < first || i+1 > last {
			w.leaveOut(e.at, e.ID, switchedOff)
			continue
		}
		e.reportSlots(e.Input)
		if err := w.grade(e, value{}); err != nil {
			return err
		}
	}
	return nil
}

func (w waza) readTask(task value) error {
	inputs := task.get("inputs")
	input := inputs.Get("prompt").Text()
	if ref := inputs.get("prompt_file"); ref.Node != nil && isBlank(input) {
		names, err := w.find(ref)
		if err == nil {
			input, err = w.read(names[0])
		}
		if err != nil {
			return err
		}
	}
	e := w.startTask(task, value{}, task.Get("id", "name").Text(), input)
	if on, stated := truth(task.Get("enabled")); stated && !on {
		w.leaveOut(e.at, e.ID, switchedOff)
		return nil
	}
	e.Context, _ = e.filled(facts(inputs.Get("context")))
	e.readTurns("follow_up_prompts", inputs.get("follow_up_prompts"))
	for i, turn := range e.Turns {
		filled, _ := e.filled(turn)
		e.Turns[i] = pick(isBlank(filled), turn, filled)
	}
	// Other double braces in a task are its own text, such as a template to mend.
	e.reportSlots(strings.Join(wazaVariable.FindAllString(e.Input+e.Context+strings.Join(e.Turns, ""), -1), ""))
	for _, f := range inputs.Without("prompt", "prompt_file", "context", "files", "follow_up_prompts").Fields() {
		e.actionSetup(f.Key, inputs.get(f.Key))
	}
	from := path.Join(path.Dir(w.spec.file), cmp.Or(slashes(task.Get("context_dir").Text()), fixturesDir))
	var files []attachment
	for _, file := range inputs.get("files").items() {
		files = append(files, attachment{at: file.place(), ref: cmp.Or(file.Text(), file.Get("path").Text()),
			content: file.Get("content"), from: []string{from, slashes(task.Get("context_dir").Text())}})
	}
	if err := w.attachAll(&e.Case, files); err != nil {
		return err
	}
	e.wazaFields(task.get("expected"))
	return w.grade(e, task)
}

func (w waza) grade(e *entry, task value) error {
	if err := w.readMocks(e, task); err != nil {
		return err
	}
	e.actionSetup("mcp_mocks", pick(task.Has("mcp_mocks"), task, w.spec).get("mcp_mocks"))
	e.actionSetup("hooks", w.spec.get("hooks").get("before_task", "before_run"))
	if err := e.eachGrader(w.spec, task, func(kind string, grader value) { w.readGrader(e, kind, grader) }); err != nil {
		return err
	}
	return e.add()
}

func (w waza) readGrader(e *entry, kind string, grader value) {
	switch config := grader.get("config"); kind {
	case "text", "regex", "keyword":
		e.wazaFields(config)
	case "prompt":
		e.addRubric(cmp.Or(config.Get("prompt", "rubric"), grader.Get("rubric")))
	case "skill_invocation":
		e.expectSkills(kind, grader, config.Get("required_skills"), config.Get("forbidden_skills"))
	case "behavior", "tool_constraint", "tool_calls":
		e.wazaBehavior(config)
	case "action_sequence":
		e.wazaSequence(kind, config)
	case "file":
		e.wazaFile(kind, config)
	case "diff":
		w.readDiff(e, kind, config)
	default:
		e.actionCheck(cmp.Or(kind, grader.Text()), grader)
	}
}

// wazaFields reads a task's "expected", or the settings of a grader of text.
func (e *entry) wazaFields(fields value) {
	for _, f := range sortedFields(fields.Node) {
		v, negated := value{f.Value, fields.file}, isNegative(f.Key)
		if len(v.Items()) == 0 {
			continue
		}
		switch f.Key {
		case "should_trigger":
			e.expectFlag(f.Key, v)
		case "output_contains", "output_not_contains", "contains", "not_contains", "must_contain", "must_not_contain":
			e.addTexts(f.Key, v, substrings{negated: negated, ignoreCase: true})
		case "behavior":
			e.wazaBehavior(v)
		case "output_contains_any":
			e.addTexts(f.Key, v, substrings{anyOf: true, ignoreCase: true})
		case "contains_cs", "not_contains_cs":
			e.addTexts(f.Key, v, substrings{negated: negated})
		case "regex_match", "regex_not_match", "must_match", "must_not_match":
			e.addPatterns(f.Key, v, "", negated)
		default:
			e.actionCheck(f.Key, v)
		}
	}
}
