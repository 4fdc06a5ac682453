package draft

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/diag"
	"github.com/ruletrial/ruletrial/internal/instructions"
	"github.com/ruletrial/ruletrial/internal/secret"
	"github.com/ruletrial/ruletrial/internal/suite"
)

// maxParts is the most values of one field that are read. Each is put to the reader, and a model may ramble.
const maxParts = 30

// sift puts each part of a case to the reader on its own.
func (b *batch) sift(written object) (kept object, faults []error) {
	passes := func(field string, value any) bool {
		err := b.vet(field, value)
		if err != nil && !slices.ContainsFunc(faults, func(told error) bool { return told.Error() == err.Error() }) {
			faults = append(faults, err)
		}
		return err == nil
	}
	// valid returns the items of a list that pass, each as wrap puts it in the field.
	valid := func(field string, list any, wrap func([]any) any) []any {
		all := slices.DeleteFunc(slices.Clone(items(list)), unfilled)
		return slices.DeleteFunc(all[:min(len(all), maxParts)], func(item any) bool {
			return !passes(field, wrap([]any{item}))
		})
	}
	kept, checks := object{"input": written.text("input")}, object{}
	for _, field := range slices.Sorted(maps.Keys(written)) {
		switch value := written[field]; {
		case unfilled(value) || slices.Contains([]string{"id", "kind", "input", "source"}, field):
		case field == "files" || field == "commands":
			if list := valid(field, value, func(one []any) any { return one }); len(list) > 0 {
				kept[field] = list
			}
		case field == "checks" && objects(value) != nil:
			for _, o := range objects(value) {
				maps.Copy(checks, o)
			}
		case passes(field, value):
			kept[field] = value
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(checks)) {
		_, isList := checks[kind].([]any)
		switch whole := []string{string(suite.Order), string(suite.CallOrder), string(suite.JSON)}; {
		case unfilled(checks[kind]):
			delete(checks, kind)
		case isList && !slices.Contains(whole, kind):
			list := valid("checks", checks[kind], func(one []any) any { return object{kind: one} })
			if checks[kind] = list; len(list) == 0 {
				delete(checks, kind)
			}
		case !passes("checks", object{kind: checks[kind]}):
			delete(checks, kind)
		}
	}
	if len(checks) > 0 {
		kept["checks"] = checks
	}
	return kept, faults
}

// vet says why a case cannot have a field with this value, or returns nil.
func (b *batch) vet(field string, value any) error {
	if field == "files" {
		if err := vetFile(objects(value)); err != nil {
			return err
		}
	}
	probe := object{"id": "x", "input": "x", "criteria": "x"}
	probe[field] = value
	if !slices.Contains([]string{"context", "criteria", "checks", "files", "commands", "turns"}, field) {
		return fmt.Errorf("unknown field %.40q", field)
	}
	c, err := load(probe)
	switch {
	case err != nil:
		return err
	case c.NeedsTools() && !b.tools:
		return fmt.Errorf("%q needs tools, and the model has none here", field)
	case expectsMark(c):
		return fmt.Errorf("%q looks for a secret that was removed", field)
	case b.leaks != nil && b.leaks(shownToAgent(c)):
		return fmt.Errorf("%q would show the agent the correction", field)
	}
	return nil
}

// expectsMark reports whether a check or a command's pattern has the mark of a removed secret. No agent
// could meet such a check, and in a pattern the mark is a class of letters.
func expectsMark(c suite.Case) bool {
	checks, _ := json.Marshal(c.Checks) // they have been read from JSON
	texts := string(checks)
	for _, command := range c.Commands {
		texts += command.Match
	}
	return strings.Contains(strings.ReplaceAll(texts, `\`, ""), secret.Mark)
}

// shownToAgent is what an agent may learn from a case, beside its input. The context has the files too.
func shownToAgent(c suite.Case) string {
	text := c.Context
	for _, command := range c.Commands {
		for _, reply := range command.Replies {
			text += "\n" + reply.Output
		}
	}
	return text
}

// vetFile lets through only a file that the model wrote out itself. A bare path would send a file of the
// repository with every run, and a file of instructions would take the place of those under test.
func vetFile(file []object) error {
	if len(file) == 0 || file[0]["content"] == nil {
		return errors.New("a file has no content of its own")
	}
	name := path.Clean(file[0].text("path"))
	reserved := slices.ContainsFunc(strings.Split(strings.ToLower(name), "/"), func(part string) bool {
		return part == ".git" || strings.HasPrefix(part, instructions.CasesDir)
	})
	if !fs.ValidPath(name) || name == "." || name[0] == '~' || strings.ContainsAny(name, `\:`) || reserved {
		return fmt.Errorf("the file %.80q is outside the workspace", name)
	} else if instructions.IsInstructions(name) {
		return fmt.Errorf("the file %.80q would replace instructions", name)
	}
	return nil
}

// load reads one case as every run will.
func load(fields object) (suite.Case, error) {
	data, err := json.Marshal([]object{fields})
	if err != nil {
		return suite.Case{}, err
	}
	s, err := suite.Parse("drafted.json", string(data))
	if d, ok := errors.AsType[*diag.Diagnostic](err); ok {
		return suite.Case{}, errors.New(strings.TrimPrefix(d.Message, fmt.Sprintf("case %q: ", fields["id"])))
	} else if err != nil || s.Format != suite.Native || len(s.Cases) != 1 || len(s.Findings) > 0 {
		return suite.Case{}, cmp.Or(err, errors.New("it has neither criteria nor a check"))
	}
	return s.Cases[0], nil
}
