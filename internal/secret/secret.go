// Package secret takes tokens, keys, passwords and home folders out of text that is about to leave the
// machine. Text goes in, and comes out with a mark in place of each.
package secret

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ruletrial/ruletrial/internal/config/environ"
)

// Mark stands where a secret stood.
const Mark = "[redacted]"

// Remover finds secrets by their shape and their surroundings, and remembers each, so that it also goes
// where nothing gives it away. It is not safe for concurrent use.
type Remover struct {
	known map[string]bool
	homes *regexp.Regexp
}

// NewRemover returns a Remover that knows the keys and the home folder in an environment.
func NewRemover(env []string) *Remover {
	e := environ.Env(env)
	r := &Remover{known: map[string]bool{}, homes: homes(e.Get("HOME"), e.Get("USERPROFILE"))}
	for _, key := range e.Keys() {
		// Local servers are given placeholders such as "x" and "ollama".
		if len(key) >= 8 {
			r.Remember(key)
		}
	}
	for _, value := range Labelled(strings.Join(env, "\n")) {
		r.Remember(value)
	}
	return r
}

// Remember has a value removed from every later text.
func (r *Remover) Remember(value string) { r.known[strings.Clone(value)] = true }

// span is a range of a text's bytes.
type span struct{ start, end int }

// unescaped takes off what JSON, URLs, diffs and Markdown put between a name and its value, or right before a key.
// It pads with spaces, so a place in its result is the same place in the text.
var unescaped = strings.NewReplacer(`\n`, " \n", `\r`, "  ", `\t`, "  ", "\n+", "\n ", "\n-  ", "\n   ", "**", "  ",
	`\u003d`, "     =", `\u0026`, "     &", `\u003c`, "     <", `\u003e`, "     >", `\u0022`, "      ",
	`\u0027`, "      ", "%20", "   ", "%22", "   ", "%3D", "  =", "%3A", "  :", "%26", "  &")

// spelledColour is a terminal's colour as JSON or a program's source spells it.
var spelledColour = regexp.MustCompile(`\\+(?:u001[bB]|x1[bB]|033|e)\[[0-9;]*[mK]`)

// Clean returns a text without its secrets and those met before, and with "~" for a home folder.
func (r *Remover) Clean(text string) string {
	found := r.find(text)
	// A colour may stand in the middle of a secret. It may also be source code, so it goes only along with one.
	if colours := spelledColour.FindAllStringIndex(text, -1); colours != nil {
		plain := spelledColour.ReplaceAllString(text, "")
		if all := append(r.find(plain), uncoloured(found, colours)...); len(all) > 0 {
			text, found = plain, all
		}
	}
	return r.homes.ReplaceAllString(marked(text, found), "${1}${3}~${2}")
}

// uncoloured returns where spans lie once the colours are taken out of their text.
func uncoloured(spans []span, colours [][]int) (moved []span) {
	for _, s := range spans {
		to := s
		for _, c := range colours {
			to.start -= max(0, min(c[1], s.start)-c[0])
			to.end -= max(0, min(c[1], s.end)-c[0])
		}
		if to.start < to.end {
			moved = append(moved, to)
		}
	}
	return moved
}

// find returns the secrets in a text, in no order, and remembers the distinctive ones.
func (r *Remover) find(text string) []span {
	found := slices.Concat(byRules(text), byLabels(text))
	if plain := unescaped.Replace(text); plain != text {
		found = slices.Concat(found, byRules(plain), byLabels(plain))
	}
	for _, s := range found {
		if value := text[s.start:s.end]; distinctive(value) {
			r.Remember(value)
		}
	}
	found = append(found, byChance(text)...)
	for value := range r.known {
		for from := 0; ; {
			i := strings.Index(text[from:], value)
			if i < 0 {
				break
			}
			from += i + len(value)
			found = append(found, span{from - len(value), from})
		}
	}
	return found
}

// marked returns a text with one Mark for each run of spans that touch.
func marked(text string, found []span) string {
	slices.SortFunc(found, func(a, b span) int { return a.start - b.start })
	var out strings.Builder
	end := 0
	for i, s := range found {
		if i == 0 || s.start > end {
			out.WriteString(text[end:s.start] + Mark)
		}
		end = max(end, s.end)
	}
	return out.String() + text[end:]
}

// distinctive reports whether a value can be removed wherever it stands. A password such as "postgres" cannot.
func distinctive(value string) bool {
	return len(value) <= 512 && !strings.Contains(value, Mark) &&
		(len(value) >= 16 || len(value) >= 6 && mixed(value))
}

// mixed reports whether a value has both letters and digits.
func mixed(value string) bool {
	return strings.ContainsAny(value, "0123456789") && strings.ToLower(value) != strings.ToUpper(value)
}

// homes matches a home folder of any system. Its first or third group comes before it, and its second after it.
func homes(own ...string) *regexp.Regexp {
	const name = `[\pL\pN_](?:[\pL\pN_.@-]*[\pL\pN_])?`
	var folders string
	for _, folder := range own {
		// A container's home may be "/" or "/tmp".
		if folder = strings.TrimRight(folder, `/\`); strings.Count(folder, "/")+strings.Count(folder, `\`) > 1 {
			folders += regexp.QuoteMeta(strings.ToValidUTF8(folder, "\uFFFD")) + `\b|`
		}
	}
	return regexp.MustCompile(`(^|\\[nrt]|-[A-Za-z]|[^\w.~-])(?:` + folders +
		`(?i:[a-z]:[/\\]+Users[/\\]+)(?:` + name + `(?: ` + name + `){1,2}([/\\])|` + name + `)|` +
		`(?:/var|/usr|(?:/mnt|/cygdrive)?/[a-z])?/(?:home|Users)/` + name + `|/root\b)|` +
		// Claude Code names folders after a path, with dashes for its slashes.
		`([/\\])(?:[A-Z]-)?-(?:home|Users)-[^\s/\\-]+`)
}
