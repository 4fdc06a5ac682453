package propose

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/instructions"
)

// Rewritten returns the new text of each hunk that a proposal rewrites, by its index in the question.
func (q Question) Rewritten(p Proposal) (map[int]string, error) {
	texts := map[int]string{}
	for _, h := range p.Hunks {
		if h.Number < 1 || h.Number > len(q.Hunks) {
			return nil, fmt.Errorf("there is no hunk %d", h.Number)
		}
		// It ends as the hunk does, so that it joins no line, and a file with no last line end gets none.
		was, text := q.Hunks[h.Number-1], strings.TrimRight(withLF(h.Text), "\n")
		if q.repeats(was, text) {
			return nil, errors.New("it repeats lines that the file has already")
		}
		model := was.Now
		if model == "" {
			model = was.Before
		}
		if text != "" && model != "" {
			blank := model[:len(model)-len(strings.TrimLeft(model, "\n"))]
			text = blank + strings.TrimLeft(text, "\n") + model[len(strings.TrimRight(model, "\n")):]
		}
		texts[h.Number-1] = text
	}
	if len(texts) == 0 {
		return nil, errors.New("it rewrites no hunk")
	}
	return texts, nil
}

// repeats reports whether a hunk's new text is mostly lines that stand elsewhere in its file, as when a model
// sends back the whole file. That passes a proof as the revert does, and leaves the rules in the file twice.
func (q Question) repeats(h Hunk, text string) bool {
	i := slices.IndexFunc(q.Files, func(f File) bool { return f.Path == h.Path })
	if i < 0 {
		return false
	}
	elsewhere := map[string]bool{}
	for line := range strings.Lines(q.Files[i].Text) {
		elsewhere[wordsOf(line).text] = true
	}
	for line := range strings.Lines(h.Now + "\n" + h.Before) {
		elsewhere[wordsOf(line).text] = false
	}
	repeated, all := 0, 0
	for line := range strings.Lines(text) {
		letters := wordsOf(line).text
		if all += len(letters); elsewhere[letters] {
			repeated += len(letters)
		}
	}
	return 2*repeated > all
}

// Edited returns the new text of each file that a proposal edits or describes anew, by path.
func (q Question) Edited(p Proposal) (map[string]string, error) {
	texts := map[string]string{}
	change := func(name string, to func(string) (string, error)) (err error) {
		i := slices.IndexFunc(q.Files, func(f File) bool { return f.Path == path.Clean(name) || name == "" })
		if i < 0 {
			return fmt.Errorf("it edits %.80q, which is none of the instructions that it was given", name)
		}
		text, edited := texts[q.Files[i].Path]
		if !edited {
			text = q.Files[i].Text
		}
		texts[q.Files[i].Path], err = to(text)
		return err
	}
	for _, e := range p.Edits {
		if err := change(e.Path, e.apply); err != nil {
			return nil, err
		}
	}
	for _, d := range p.Descriptions {
		if err := change(d.Path, d.describe); err != nil {
			return nil, err
		}
	}
	return texts, nil
}

func (e Replacement) apply(text string) (string, error) {
	find, replace := withLF(e.Find), withLF(e.Replace)
	switch n := strings.Count(text, find); {
	case find == "":
		body := strings.TrimRight(text, "\n")
		return body + "\n" + strings.TrimRight(replace, "\n") + text[len(body):], nil
	case n != 1:
		return "", fmt.Errorf("the passage to replace stands %d times in the file, and not once", n)
	}
	return strings.Replace(text, find, replace, 1), nil
}

func (d File) describe(text string) (string, error) {
	// YAML would spell a control character as an escape, which an agent reads back.
	if err := refuseControls(withLF(d.Text), ""); err != nil {
		return "", err
	}
	described, ok := instructions.WithDescription(text, d.Text)
	if !ok {
		return "", errors.New("the file has no front matter to hold a description")
	}
	return described, nil
}

func withLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }
