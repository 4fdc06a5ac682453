package render

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ruletrial/ruletrial/internal/config"
	"github.com/ruletrial/ruletrial/internal/report"
)

// longestWord bounds an argument, in bytes, so that a command always fits in a comment.
const longestWord = 240

var bareWord = regexp.MustCompile(`^[\pL\pN_./][\pL\pN_./:+,~-]*$`)

// shellWord quotes text for a POSIX shell. What a view would alter, or a reader of a comment or a log would act
// on, is written as its bytes, so that the word can be shown as it is.
func shellWord(text string) string {
	var escaped strings.Builder
	needed, links := false, linkStart.FindAllStringIndex(text, -1)
	for i, size := 0, 0; i < len(text); i += size {
		var r rune
		r, size = utf8.DecodeRuneInString(text[i:])
		doubled := (r == ' ' || r == ':') && i > 0 && text[i-1] == text[i]
		linked := slices.ContainsFunc(links, func(match []int) bool { return match[0] == i })
		risky := doubled || linked || r == utf8.RuneError || !unicode.IsPrint(r) || strings.ContainsRune("`<[", r)
		if needed = needed || risky; !risky && r != '\'' && r != '\\' {
			escaped.WriteRune(r)
			continue
		}
		for _, b := range []byte(text[i : i+size]) {
			fmt.Fprintf(&escaped, `\%03o`, b)
		}
	}
	switch {
	case needed:
		return "$'" + escaped.String() + "'"
	case bareWord.MatchString(text):
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// command is the words of a command line, each fit to paste into a shell.
type command struct {
	words []string
	// withheld is true if the flags that choose the model have to be added.
	withheld bool
}

func ruletrial(words ...string) command {
	return command{words: append([]string{"ruletrial"}, words...)}
}

func (c command) with(words ...string) command {
	c.words = append(c.words[:len(c.words):len(c.words)], words...)
	return c
}

// flag adds one, unless it has no value or one that no run could have had.
func (c command) flag(name, value string) command {
	if word := shellWord(value); value != "" && len(word) <= longestWord {
		return c.with("--"+name, word)
	}
	return c
}

// path limits a command to a target, as seen from where a run started. With a path that is too long to show,
// it takes them all.
func (c command) path(o report.Origin, path string) command {
	if relative, err := filepath.Rel(o.Folder, path); err == nil && o.Folder != "" && path != "" {
		path = filepath.ToSlash(relative)
	}
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	if word := shellWord(path); path != "" && len(word) <= longestWord {
		return c.with(word)
	}
	return c
}

// onCase chooses a case, by a glob if its id is too long to show.
func (c command) onCase(id string) command {
	if len(shellWord(id)) <= longestWord {
		return c.flag("case", id)
	}
	runes := []rune(id)
	runes = runes[:min(len(runes), longestWord)]
	for len(shellWord(string(runes)+"*")) > longestWord {
		runes = runes[:len(runes)-1]
	}
	return c.flag("case", string(runes)+"*")
}

// like gives a command the models of an earlier run.
func (c command) like(models config.ModelFlags) command {
	c.withheld = models.Withheld
	return c.flag("model", models.Model).flag("judge-model", models.JudgeModel)
}

// again gives a command the revision and the models of an earlier run.
func (c command) again(o report.Origin) command { return c.flag("head", o.Head).like(o.ModelFlags) }

// drafting gives draft, which has no judge, the model of an earlier run. The demo's script cannot write cases.
func (c command) drafting(o report.Origin) command {
	if o.JudgeModel = ""; o.Model == config.DemoModel {
		o.Model = "BACKEND/MODEL"
	}
	return c.like(o.ModelFlags)
}

func (c command) String() string { return strings.Join(c.words, " ") }

// prose is the command as it follows "Run".
func (c command) prose() Prose {
	p := Prose{{c.String(), true}}
	if c.withheld {
		return say("{}, with this run's model settings,", p)
	}
	return p
}

// baseOf returns what --base needs to find a gate's old side.
func baseOf(g *report.Gate) string {
	if g.Origin.Door == "" {
		return fmt.Sprintf("%.12s", g.Base)
	}
	return g.Origin.Base
}

// fixOf returns the command that proposes a patch for a gate's regression.
func fixOf(g *report.Gate, t report.Target) command {
	c := ruletrial("fix").flag("base", baseOf(g))
	// A local command takes the head's cases unless it is told otherwise.
	if len(t.EditedCases)+len(t.RemovedCases) > 0 {
		c = c.flag("cases-from", string(config.FromBase))
	}
	// Under the default policy, fix would find nothing in a loss that only strict blocks.
	if ran := t.Comparison; ran != nil && ran.Config.Policy != config.Confirm {
		if c = c.flag("policy", string(config.Strict)); ran.Config.Repeats > 1 {
			c = c.flag("repeats", strconv.Itoa(ran.Config.Repeats))
		}
	}
	return c.again(g.Origin)
}

// checkOf returns the command that tries the work tree, with the base and the models of an earlier run.
func checkOf(o report.Origin) command {
	return ruletrial("check").flag("base", o.Base).like(o.ModelFlags)
}

// draftOf returns the command that drafts cases for a target's change.
func draftOf(g *report.Gate, t report.Target) command {
	return ruletrial("draft").path(g.Origin, t.Path).flag("base", baseOf(g)).drafting(g.Origin)
}

// inFile is " in PATH", or nothing for a path that is not known or too long to show.
func inFile(path string) Prose {
	if word := shellWord(path); path != "" && len(word) <= longestWord {
		return Prose{{Text: " in "}, {word, true}}
	}
	return nil
}
